name: openai_responses
provider: openai
description: Responses
extends: [_openai, _openai_caching]
check_sets: [openai_responses, openai_text, openai_strict]
paths: [/v1/responses, /responses]
api: responses
tool_pairs: anywhere
store: true
parts: [
  text, reasoning, refusal, tool, shell, patch, computer,
  web_search, web_fetch, code_execution, file_search, mcp_tools, mcp_call, mcp_approval,
  tool_search, compaction, image, url_citation, file_citation, logprobs,
]
hosted_parts: {tool_search: two}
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
  shell: sh_{hex:50}
  patch: apc_{hex:50}
  computer: cu_{hex:50}
  web_search: ws_{hex:50}
  web_fetch: ws_{hex:50}
  code_execution: ci_{hex:50}
  file_search: fs_{hex:50}
  mcp_tools: mcpl_{hex:50}
  mcp_call: mcp_{hex:50}
  mcp_approval: mcpr_{hex:50}
  tool_search: tsc_{hex:50}
  tool_search_result: tso_{hex:50}
  compaction: cmp_{hex:50}
  image: ig_{hex:50}
  container: cntr_{hex:48}
  signature: gAAAAAB{base62:193}
variables:
  # The events that tell how a tool's work is going, before and after the deltas of its input
  stages:
    web_search: &search
      before: [web_search_call.in_progress, web_search_call.searching]
      after: [web_search_call.completed]
    web_fetch: *search
    file_search:
      before: [file_search_call.in_progress, file_search_call.searching]
      after: [file_search_call.completed]
    code_execution:
      before: [code_interpreter_call.in_progress]
      after: [code_interpreter_call.interpreting, code_interpreter_call.completed]
    mcp_tools: {before: [mcp_list_tools.in_progress], after: [mcp_list_tools.completed]}
    mcp_call: {before: [mcp_call.in_progress], after: [mcp_call.completed], failed: [mcp_call.failed]}
    compaction: {before: [compaction.compacting]}
    image:
      before: [image_generation_call.in_progress, image_generation_call.generating]
      after: [image_generation_call.completed]
request_mapping:
  settings: '{# compact #}{% include "openai/response_settings.j2" %}'
response_template: openai/responses.json.j2
failed_template: openai/response_failed.json.j2
stream:
  frame_format: raw
  error_kinds: [server_error, overloaded, rate_limit, quota_exhausted, context_length]
  delta_kinds: [code_execution, mcp_call]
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
