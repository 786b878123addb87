name: vertex_anthropic
provider: vertex
description: Anthropic's Messages
extends: [_vertex, _messages]
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/anthropic/models/{model}:rawPredict
  - /{version}/projects/{project}/locations/{location}/publishers/anthropic/models/{model}:streamRawPredict
stream_path: :streamRawPredict
indent: 0
ids: {id: "msg_vrtx_01{base62:22}", call: "toolu_vrtx_01{base62:22}"}
errors:
  stream_error: {status: 529, type: overloaded_error, message: Overloaded}
