name: gemini_openai
provider: gemini
description: Chat Completions
extends: [_google, _chat]
paths: [/v1beta/openai/chat/completions, /v1beta/chat/completions]
indent: 0
refusal: text
ids: {id: "{base62:22}", call: "function-call-{digits:19}"}
stream: {tool_arguments: whole, content_type: text/event-stream}
error_template: gemini/error_in_list.json.j2
snippets:
  message_tail: ""
  choice_tail: ""
  body_tail: ""
  chunk_head: ""
  after_delta: ',"finish_reason":{% include "finish" %}}]}'
  usage: |
    {"prompt_tokens":{{ usage.input }},"completion_tokens":{{ usage.output }},
      "total_tokens":{{ usage.total }}}
  usage_chunk: |
    {% if request.include_usage %}
      data: { {%- include "identity" %},"choices":[],"usage":{% include "usage" %}}{% endif %}
