name: openrouter
description: Chat Completions
extends: [_openrouter, _chat, _claude_caching]
paths: [/api/v1/chat/completions]
parts: [text, reasoning, refusal, tool, web_search, web_fetch, url_citation, logprobs]
reasoning: text
ids: {id: "gen-{time}-{base62:20}"}
caching: {repeated: {^openai/: 1024, ^google/gemini: 4096, ^google/gemini-2: 2048}}
variables: {role_with_lone_call: false, quotes_pages: true}
request_mapping:
  upstream: "{{ model.split('/')[0]|title|replace('Openai', 'OpenAI') }}"
stream:
  content_type: text/event-stream
  error_kinds: [server_error, overloaded, rate_limit, context_length]
  lifecycle:
    on_start: {template_body: ": OPENROUTER PROCESSING"}
    on_ping: {template_body: ": OPENROUTER PROCESSING"}
    on_error:
      template_body: |
        {# compact #}data: { {%- include "identity" %}{% include "chunk_head" %},
          "error":{"code":{{ error.status }},"message":{{ error.message|tojson }}},
          "choices":[{"index":0,"delta":{"content":""},"finish_reason":"error"}]}
response_template: openrouter/chat.json.j2
error_template: openrouter/chat_error.json.j2
errors: {error_in_200: {http_status: 200, event: null}}
snippets:
  details: '"type":"reasoning.text","format":"unknown","index":0'
  chat.content: |
    {"content":{{ choice.text|tojson }},"reasoning":{{ choice.reasoning|tojson }}
      {% if choice.reasoning %}
        ,"reasoning_details":[{ {%- include "details" %},"text":{{ choice.reasoning|tojson }},
        "signature":"{{ signature }}"}]
      {% endif %}}
  chat.call: '{"index":{{ part.tool_index }}}'
  chat.message: |
    {"refusal":{{ choice.refusal|tojson }}
      {% if choice.notes and choice.notes.citations %},{% include "openai/message_notes.j2" %}{% endif %}}
  chat.choice: |
    {"logprobs":{% include "openai/logprobs.j2" %},
      "native_finish_reason":{{ choice.finish_reason|tojson }}}
  chat.body: '{"provider":{{ upstream|tojson }},"service_tier":null,"system_fingerprint":null}'
  usage: |
    {% set prompt_price = 100 * usage.input - 90 * usage.cached + 25 * usage.cache_write %}
      {% set cost = (prompt_price + 100 * usage.output) / 100000000 %}
      {"prompt_tokens":{{ usage.input }},"completion_tokens":{{ usage.output }},
      "total_tokens":{{ usage.total }},"cost":{{ cost }},"is_byok":false,
      "prompt_tokens_details":{"cached_tokens":{{ usage.cached }},
        "cache_write_tokens":{{ usage.cache_write }},"audio_tokens":0,"video_tokens":0},
      "cost_details":{"upstream_inference_cost":{{ cost }},
        "upstream_inference_prompt_cost":{{ prompt_price / 100000000 }},
        "upstream_inference_completions_cost":{{ usage.output / 1000000 }}},
      "completion_tokens_details":{"reasoning_tokens":{{ usage.reasoning }},"image_tokens":0,
        "audio_tokens":0}
      {% if choice.notes and choice.notes.hosted.web_search %}
        {% set searches = choice.notes.hosted.web_search|length %}
        ,"server_tool_use_details":{"web_search_requests":{{ searches }},
        "tool_calls_requested":{{ searches }},"tool_calls_executed":{{ searches }}}
      {% endif %}}
  chat.chunk: '{"provider":{{ upstream|tojson }}}'
  chat.delta: |
    {"role":"assistant"
      {% if part.kind == "reasoning" %},"content":""
      {% elif part.kind in ("refusal", "tool") %},"content":null{% endif %}}
  chat.reasoning: |
    {"reasoning":{{ chunk|tojson }},
      "reasoning_details":[{ {%- include "details" %},"text":{{ chunk|tojson }}}]}
  last_delta: '{"content":"","role":"assistant"}'
  chat.chunk_choice: |
    {"finish_reason":{% include "finish" %},"native_finish_reason":{% include "finish" %},
      "logprobs":{% include "openai/logprobs.j2" %}}
  chat.chunk_end: "{}"
  usage_chunk: |
    data: {% include "before_delta" %}{% include "last_delta" %},
      "finish_reason":{% include "finish" %},"native_finish_reason":{% include "finish" %}}],
      "service_tier":"default","usage":{% include "usage" %}}
