# Each turn is answered by the spec that serves a POST to the same path.
name: _responses_socket
endpoint: handshake
socket: {protocol: responses, events_template: openai/responses_stream/socket.j2}
ids: {session: "{uuid}"}
errors:
  invalid_value: {code: invalid_value}
  unreadable: {code: invalid_json}
  bad_lane:
    code: invalid_stream_id
    param: stream_id
    message: >-
      The 'stream_id' field must be a non-empty string with at most 256 characters and may only
      contain letters, numbers, underscores, hyphens, and periods.
  too_many_lanes:
    code: websocket_stream_limit_reached
    param: stream_id
    message: >-
      This WebSocket connection has reached its maximum number of distinct stream IDs ({limit}).
      Reuse an existing stream_id or open a new WebSocket connection.
  expired:
    code: websocket_connection_limit_reached
    message: >-
      Responses websocket connection limit reached (60 minutes). Create a new websocket connection
      to continue.
---
name: openai_responses_socket
provider: openai
description: Responses
extends: [_openai, _responses_socket]
paths: [/v1/responses, /responses]
---
name: azure_responses_socket
provider: azure
description: Responses
extends: [_azure, _responses_socket]
paths: [/openai/v1/responses, /openai/responses]
