name: vertex_anthropic
provider: vertex
description: Anthropic's Messages
extends: [_vertex, _messages]
check_sets: [anthropic_hosted, anthropic_content, anthropic_settings]
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/anthropic/models/{model}:rawPredict
  - /{version}/projects/{project}/locations/{location}/publishers/anthropic/models/{model}:streamRawPredict
stream_path: :streamRawPredict
indent: 0
ids: {id: "msg_vrtx_01{base62:22}", call: "toolu_vrtx_01{base62:22}", request_id: "req_vrtx_011{base62:21}"}
error_template: vertex/anthropic_error.json.j2
snippets:
  # In a stream, an error is Anthropic's and not Google's.
  error_type: >-
    {{ {429: "rate_limit_error", 500: "api_error"}.get(error.status, "overloaded_error")|tojson }}
errors:
  check: {type: invalid_request_error}
  stream_error: {status: 529, type: overloaded_error, message: Overloaded}
