name: cohere
description: Chat, version 1
extends: _cohere
paths: [/v1/chat]
api: cohere_v1
parts: [text, tool, document_citation]
reasoning: none
tool_input: object
finish_reasons:
  stop: COMPLETE
  stop_sequence: STOP_SEQUENCE
  tool_calls: COMPLETE
  length: MAX_TOKENS
  refusal: COMPLETE
  content_filter: ERROR_TOXIC
response_template: cohere/response.json.j2
stream:
  encoding: ndjson
  content_type: application/stream+json
  tool_arguments: whole
  lifecycle:
    on_start: {template_path: cohere/stream_start.json.j2}
    on_chunk: {template_path: cohere/stream_chunk.json.j2}
    on_stop: {template_path: cohere/stream_end.json.j2}
    on_error: {template_path: cohere/chat_v1_events.j2}
