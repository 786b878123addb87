# Google's generateContent format.
name: _generate
api: gemini
stream_path: :streamGenerateContent
tool_pairs: adjacent
parts: [text, reasoning, tool]
tool_input: object
reasoning_apart: true
finish_reasons:
  stop: STOP
  stop_sequence: STOP
  tool_calls: STOP
  length: MAX_TOKENS
  refusal: PROHIBITED_CONTENT
  content_filter: SAFETY
  bad_tool_json: MALFORMED_FUNCTION_CALL
ids: {id: "{base62:22}", call: "{base36:8}"}
variables: {classic: false, call_ids: true}
response_template: gemini/response.json.j2
stream:
  encoding: sse-or-array
  content_type: text/event-stream
  line_end: "\r\n"
  comments: false
  error_kinds: [server_error, overloaded]
  tool_arguments: whole
  merge_last_chunk: true
  lifecycle:
    on_chunk: {template_path: gemini/stream_chunk.json.j2}
    on_stop: {template_path: gemini/stream_final.json.j2}
classic:
  variables: {classic: true}
  stream: {line_end: "\n", merge_last_chunk: false}
errors: {prompt_filtered: {http_status: 200, event: null, block_reason: PROHIBITED_CONTENT}}
error_template: gemini/error_or_block.json.j2
snippets:
  index: ',"index": {{ choice.index }}'
  prompt_details: |
    "promptTokensDetails": [{"modality": "TEXT","tokenCount": {{ usage.input }}}]
      {% if usage.cached %},"cachedContentTokenCount": {{ usage.cached }}{% endif %}
  usage_tail: ',"serviceTier": "standard"'
  identity: '"modelVersion": {{ model|tojson }},"responseId": {{ id|tojson }}'
