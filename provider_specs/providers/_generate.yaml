# Google's generateContent format.
name: _generate
extends: _gemini_caching
api: gemini
stream_path: :streamGenerateContent
tool_pairs: adjacent
parts: [
  text, reasoning, tool, web_search, web_fetch, file_search, code_execution, image, audio,
  url_citation, file_citation, logprobs,
]
hosted_parts: {web_search: noted, web_fetch: noted, file_search: noted, code_execution: two}
cited_text: joined
tool_input_apart: true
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
ids: {id: "{base62:22}", call: "{base36:8}", code_execution: "{base36:8}"}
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
  delta_kinds: [code_execution, code_execution_result, image, audio]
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
  usage_tail: |
    {% if choice.notes and (choice.notes.image_tokens or choice.notes.audio_tokens) %}
      ,"candidatesTokensDetails": [{% include "gemini/output_details.j2" %}]
      {% endif %},"serviceTier": "standard"
  identity: '"modelVersion": {{ model|tojson }},"responseId": {{ id|tojson }}'
