name: openai_responses
provider: openai
description: Responses
extends: _openai
check_sets: [openai_responses, openai_text, openai_strict]
paths: [/v1/responses, /responses]
api: responses
tool_pairs: anywhere
store: true
parts: [text, reasoning, refusal, tool]
reasoning: block
refusal: part
body_end: ""
finish_reasons: {length: max_output_tokens}
ids:
  id: resp_{hex:50}
  text: msg_{hex:50}
  reasoning: rs_{hex:50}
  tool: fc_{hex:50}
  custom: ctc_{hex:50}
  signature: gAAAAAB{base62:193}
request_mapping:
  settings: '{# compact #}{% include "openai/response_settings.j2" %}'
response_template: openai/responses.json.j2
failed_template: openai/response_failed.json.j2
stream:
  frame_format: raw
  error_kinds: [server_error, overloaded, rate_limit, quota_exhausted, context_length]
  delta_event: response.output_text.delta
  lifecycle:
    on_start: {template_path: openai/responses_stream/start.j2}
    on_part_start: {template_path: openai/responses_stream/part_start.j2}
    on_chunk: {template_path: openai/responses_stream/delta.j2}
    on_part_stop: {template_path: openai/responses_stream/part_stop.j2}
    on_stop: {template_path: openai/responses_stream/stop.j2}
    on_error: {template_path: openai/responses_stream/error.j2}
classic: {stream: {tool_arguments: whole}}
errors:
  model_not_found: {status: 400, param: model, message: "The requested model '{model}' does not exist."}
  context_length: {param: input, message: Your input exceeds the context window of this model.}
  orphan_result:
    param: input
    message: No tool call found for function call output with call_id {id}.
  unanswered_call: {param: input, message: "No tool output found for function call {id}."}
