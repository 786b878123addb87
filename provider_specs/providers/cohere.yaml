name: cohere
description: Chat, version 1
extends: _cohere
paths: [/v1/chat]
api: cohere_v1
reasoning: none
tool_input: object
finish_reasons:
  stop: COMPLETE
  stop_sequence: STOP_SEQUENCE
  tool_calls: COMPLETE
  length: MAX_TOKENS
  refusal: COMPLETE
  content_filter: ERROR_TOXIC
response_template: cohere/chat_v1.json.j2
stream:
  encoding: ndjson
  content_type: application/stream+json
  tool_arguments: whole
  lifecycle:
    on_start: &events {template_path: cohere/chat_v1_events.j2}
    on_chunk: {template_path: cohere/chat_v1_delta.j2}
    on_stop: *events
    on_error: *events
