name: mistral
description: Chat Completions
extends: [_mistral, _chat]
check_sets: [mistral_body, mistral_chat]
paths: [/v1/chat/completions]
priority: 1
match:
  model: ^(ft:)?(open-)?(mistral|mixtral|ministral|magistral|codestral|devstral|pixtral|voxtral)-
  headers: {user-agent: ^mistral-client}
reasoning: text
refusal: text
finish_reasons: {content_filter: null}
ids: {id: "{hex:32}", call: "{base62:9}"}
variables: {role_with_lone_call: false}
stream: &calls_at_end {tool_arguments: at_end}
classic: {stream: *calls_at_end}
response_template: openai/chat_completion.json.j2
snippets:
  chat.content: |
    {"content":
      {% if choice.reasoning %}
        [{"type":"thinking","thinking":[{"type":"text","text":{{ choice.reasoning|tojson }}}],
        "closed":true}
        {% if choice.text %},{"type":"text","text":{{ choice.text|tojson }}}{% endif %}]
      {% else %}{{ (choice.text or "")|tojson }}{% endif %}}
  chat.call_type: "{}"
  chat.call: '{"index":{{ part.tool_index }}}'
  chat.message: '{% if choice.tool_calls %}{}{% else %}{"tool_calls":null}{% endif %}'
  chat.choice: "{}"
  chat.body: "{}"
  usage: |
    {"prompt_tokens":{{ usage.input }},"total_tokens":{{ usage.total }},
      "completion_tokens":{{ usage.output }}
      {% if usage.cached %},"prompt_tokens_details":{"cached_tokens":{{ usage.cached }}}{% endif %}}
  chat.chunk: "{}"
  role_delta: '{"role":"assistant","content":""}'
  chat.reasoning: |
    {"content":[{"type":"thinking","thinking":[{"type":"text","text":{{ chunk|tojson }}}]}]}
  last_delta: |
    {"content":""{% if choice.tool_calls %},{% include "openai/calls.j2" %}{% endif %}}
  chat.chunk_choice: '{"finish_reason":{% include "finish" %}}'
  chat.chunk_end: '{% if hook == "on_stop" %}{"usage":{% include "usage" %}}{% else %}{}{% endif %}'
  usage_chunk: ""
