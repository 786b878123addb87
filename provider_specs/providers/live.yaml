# Google's Live API. A turn's body is that of generateContent, with the session's own facts in `turn`.
name: _live
extends: _hearing
api: live
socket:
  protocol: live
  events_template: gemini/live/events.j2
  binary: true
  close_codes: {4xx: 1007, 401: 1008, 403: 1008, 404: 1008, 429: 1011, 5xx: 1011}
parts: [text, reasoning, tool, audio]
tool_input: object
reasoning_apart: true
finish_reasons: {bad_tool_json: MALFORMED_FUNCTION_CALL, content_filter: GENERATED_CONTENT_SAFETY}
ids: {session: "{uuid}", call: "function-call-{digits:19}"}
variables:
  thinks_unasked: 2\.5-flash.*native-audio
  # Gemini 3 waits for a tool's result. These models end their turn after so many seconds without it.
  awaits_results: [['2\.[05]', 2]]
  output: response
  shows_session: false
stream:
  encoding: ndjson
  tool_arguments: at_end
  delta_kinds: [audio]
  audio_chunks: true
  error_kinds: [server_error, overloaded, rate_limit, quota_exhausted]
  lifecycle:
    on_chunk: {template_path: gemini/live/chunk.j2}
    on_part_stop: {template_path: gemini/live/thought.j2}
    on_stop: {template_path: gemini/live/stop.j2}
errors:
  stream_error: {status: 500, message: Internal error encountered.}
  expired: {status: 504, message: Deadline expired before operation could complete.}
  out_of_order: {message: "Request contains an invalid argument. {message}"}
  signal_with_detection:
    message: Explicit activity control is not supported when automatic activity detection is enabled.
  no_session: {status: 404, message: BidiGenerateContent session not found}
---
name: gemini_live
provider: gemini
description: Live
extends: [_google, _live]
check_sets: [google_live]
paths: ["/ws/google.ai.generativelanguage.{version}.GenerativeService.BidiGenerateContent"]
---
name: vertex_live
provider: vertex
description: Live
extends: [_vertex, _live]
check_sets: [google_live]
paths: ["/ws/google.cloud.aiplatform.{version}.LlmBidiService/BidiGenerateContent"]
variables:
  awaits_results: [['2\.5-flash.*native-audio', 0], ['2\.[05]', 2]]
  output: candidates
  shows_session: true
