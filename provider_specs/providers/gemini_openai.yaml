name: gemini_openai
provider: gemini
description: Chat Completions
extends: [_google, _chat, _gemini_caching]
paths: [/v1beta/openai/chat/completions, /v1beta/chat/completions]
indent: 0
refusal: text
ids: {id: "{base62:22}", call: "function-call-{digits:19}"}
stream: {tool_arguments: whole, content_type: text/event-stream}
error_template: gemini/error_in_list.json.j2
snippets:
  chat.message: "{}"
  chat.choice: "{}"
  chat.body: "{}"
  chat.chunk: "{}"
  chat.chunk_choice: '{"finish_reason":{% include "finish" %}}'
  chat.chunk_end: "{}"
  usage: |
    {"prompt_tokens":{{ usage.input }},"completion_tokens":{{ usage.output }},
      "total_tokens":{{ usage.total }}
      {% if usage.cached %},"prompt_tokens_details":{"cached_tokens":{{ usage.cached }}}{% endif %}}
  usage_chunk: |
    {% if request.include_usage %}
      data: { {%- include "identity" %},"choices":[],"usage":{% include "usage" %}}{% endif %}
