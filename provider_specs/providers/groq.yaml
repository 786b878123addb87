name: groq
description: Chat Completions
extends: [_groq, _chat]
check_sets: [groq_chat]
paths: [/openai/v1/chat/completions, /groq/v1/chat/completions]
reasoning: text
refusal: text
finish_reasons: {content_filter: null}
ids: {id: "chatcmpl-{uuid}", call: "{base36:9}"}
variables: {role_with_lone_call: false}
stream: {tool_arguments: whole, content_type: text/event-stream}
response_template: groq/chat.json.j2
errors:
  tool_use_failed:
    code: tool_use_failed
    event: error
    failed_generation: '<function=lookup{"query": "weather"}</function>'
    message: >-
      Failed to call a function. Please adjust your prompt. See 'failed_generation' for more details.
snippets:
  chat.content: |
    { {%- if choice.text is not none %}
        "content":{{ choice.text|tojson }}{{ "," if choice.reasoning }}
      {% endif %}{% if choice.reasoning %}"reasoning":{{ choice.reasoning|tojson }}{% endif %}}
  chat.message: "{}"
  usage: |
    {"queue_time":0.004,"prompt_tokens":{{ usage.input }},"prompt_time":0.001,
      "completion_tokens":{{ usage.output }},"completion_time":{{ latency_ms / 1000 }},
      "total_tokens":{{ usage.total }},"total_time":{{ (latency_ms + 1) / 1000 }}
      {% if usage.cached %},"prompt_tokens_details":{"cached_tokens":{{ usage.cached }}}{% endif %}
      {% if streaming or usage.reasoning %}
        ,"completion_tokens_details":{"reasoning_tokens":{{ usage.reasoning }}}
      {% endif %}}
  chat.body: |
    {"usage_breakdown":null,"system_fingerprint":"fp_5f0c2d8e41",
      "x_groq":{"id":"{{ request_id }}"},"service_tier":{% include "tier" %}}
  tier: '{{ (json.service_tier if json|get("service_tier") in ("flex", "performance") else "on_demand")|tojson }}'
  chat.chunk: '{"system_fingerprint":"fp_5f0c2d8e41"}'
  role_delta: '{"role":"assistant","content":""}'
  chat.reasoning: '{"reasoning":{{ chunk|tojson }},"channel":"analysis"}'
  chat.chunk_end: |
    {% if hook == "on_start" %}{"x_groq":{"id":"{{ request_id }}"}}
      {% elif hook == "on_stop" %}
        {"x_groq":{"id":"{{ request_id }}","usage":{% include "usage" %}},
        "usage":{% include "usage" %}}
      {% else %}{}{% endif %}
  usage_chunk: ""
