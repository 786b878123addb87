# Google's Interactions API, in the revision whose replies are a list of `steps`.
name: _interaction_errors
extends: _google
content_type: application/json
indent: 0
body_end: ""
error_template: gemini/interactions/error.json.j2
variables:
  # Finish reasons that this API tells of as errors, each of which is that error's code.
  failures:
    safety: >-
      Request blocked due to safety violations (harmful content). Please modify your input and
      retry.
    malformed_function_call: The model generated a function call that could not be parsed.
  # The step for each kind of part that Google's own tools make.
  hosted_steps:
    web_search: google_search_call
    web_search_result: google_search_result
    web_fetch: url_context_call
    web_fetch_result: url_context_result
    code_execution: code_execution_call
    code_execution_result: code_execution_result
    file_search: file_search_call
    file_search_result: file_search_result
    mcp_call: mcp_server_tool_call
    mcp_call_result: mcp_server_tool_result
errors:
  4xx: {code: invalid_request}
  5xx: {code: api_error}
  401: {code: authentication}
  402: {code: payment_required}
  403: {code: permission_denied}
  404: &no_entity {code: not_found, message: Requested entity was not found.}
  409: {code: aborted}
  416: {code: out_of_range}
  429: {code: too_many_requests, message: &limited "Rate limit exceeded for model {model}."}
  499: {code: cancelled}
  501: {code: unimplemented}
  502: {code: bad_gateway}
  503: {code: service_unavailable}
  504: {code: deadline_exceeded}
  rate_limit: {message: *limited}
  quota_exhausted: {code: quota_exceeded}
  model_not_found: {message: "Model '{model}' not found."}
  not_stored: *no_entity
  no_previous: {status: 404, message: Requested entity was not found.}
---
name: gemini_interactions
provider: gemini
description: Interactions
extends: [_interaction_errors, _gemini_caching]
paths: [/v1beta/interactions, /v1/interactions, /v1alpha/interactions, /interactions]
api: interactions
tool_pairs: anywhere
store: true
parts: [
  text, reasoning, tool, web_search, web_fetch, code_execution, file_search, mcp_call, image, audio,
  url_citation, file_citation,
]
hosted_parts: {web_search: two, web_fetch: two, code_execution: two, file_search: two, mcp_call: two}
cited_text: joined
reasoning: block
tool_input: object
tool_input_apart: true
reasoning_apart: true
finish_reasons:
  stop: completed
  stop_sequence: completed
  refusal: completed
  tool_calls: requires_action
  length: incomplete
  content_filter: safety
  bad_tool_json: malformed_function_call
ids:
  id: v1_Chd{base62:64}
  call: &call "{base36:8}"
  web_search: *call
  web_fetch: *call
  code_execution: *call
  file_search: *call
  mcp_call: *call
response_template: gemini/interactions/interaction.json.j2
failed_template: gemini/interactions/failed.json.j2
stream:
  frame_format: raw
  content_type: text/event-stream
  tool_arguments: whole
  error_kinds: [server_error, overloaded, rate_limit, quota_exhausted]
  delta_kinds: [
    web_search, web_search_result, web_fetch, web_fetch_result, code_execution,
    code_execution_result, file_search, file_search_result, mcp_call, mcp_call_result, image, audio,
  ]
  delta_event: step.delta
  lifecycle:
    on_start: {template_path: gemini/interactions/start.j2}
    on_part_start: {template_path: gemini/interactions/step_start.j2}
    on_chunk: {template_path: gemini/interactions/step_delta.j2}
    on_part_stop: {template_path: gemini/interactions/step_stop.j2}
    on_stop: {template_path: gemini/interactions/stop.j2}
    on_error: {template_path: gemini/interactions/stream_error.j2}
snippets:
  # Every real reply has a thought, if only for its signature. One is put first where ours has none.
  step_index: '{{ part.index if parts[0].kind == "reasoning" else part.index + 1 }}'
  stream_id: '"{{ id if request.keep != "nothing" }}"'
  identity: |
    "object":"interaction","{{ "agent" if json|get("agent") else "model" }}":{{ model|tojson }}
errors:
  prompt_filtered:
    code: prohibited_content
    message: "Input blocked: the prompt has prohibited content."
---
name: _stored_interaction
extends: _interaction_errors
action_path: :[a-zA-Z]+$
---
name: gemini_interactions_get
provider: gemini
description: A stored interaction
extends: _stored_interaction
paths:
  - /v1beta/interactions/{id}
  - /v1/interactions/{id}
  - /v1alpha/interactions/{id}
  - /interactions/{id}
methods: [GET]
action: load
response_headers: {content-type: '{{ "text/event-stream" if query.stream == "true" else "application/json" }}'}
response_template: gemini/interactions/stored.j2
---
name: gemini_interactions_delete
provider: gemini
description: Delete a stored interaction
extends: _stored_interaction
paths:
  - /v1beta/interactions/{id}
  - /v1/interactions/{id}
  - /v1alpha/interactions/{id}
  - /interactions/{id}
methods: [DELETE]
action: delete
response_body: "{}"
---
name: gemini_interactions_cancel
provider: gemini
description: Cancel an interaction; a 400, since each has finished
extends: _stored_interaction
# It takes no body, and each POST in the public `routes` refuses an empty one. So it has no `paths`.
matcher: ^(/v1(alpha)?(beta)?)?/interactions/(?P<id>[^/]+)/cancel$
action: load
response_body: '{{ refuse("Only a background interaction that is still running can be cancelled.") }}'
---
name: _vertex_key
errors:
  invalid_key: {status: 401, reason: null, message: Request had invalid authentication credentials.}
---
name: vertex_interactions
provider: vertex
description: Interactions
extends: [gemini_interactions, _vertex_key]
paths: ["/{version}/projects/{project}/locations/{location}/interactions", /v1beta1/interactions]
---
name: vertex_interactions_get
provider: vertex
description: A stored interaction
extends: [gemini_interactions_get, _vertex_key]
paths:
  - /{version}/projects/{project}/locations/{location}/interactions/{id}
  - /v1beta1/interactions/{id}
methods: [GET]
---
name: vertex_interactions_delete
provider: vertex
description: Delete a stored interaction
extends: [gemini_interactions_delete, _vertex_key]
paths:
  - /{version}/projects/{project}/locations/{location}/interactions/{id}
  - /v1beta1/interactions/{id}
methods: [DELETE]
---
name: vertex_interactions_cancel
provider: vertex
description: Cancel an interaction; a 400, since each has finished
extends: [gemini_interactions_cancel, _vertex_key]
matcher: ^(?!/v1/interactions)/v1(beta1)?(/projects/[^/]+/locations/[^/]+)?/interactions/(?P<id>[^/]+)/cancel$
