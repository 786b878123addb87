name: _stored_response
extends: _openai
action_path: :|/(compact|input_tokens)$
---
name: openai_responses_get
provider: openai
description: A stored response
extends: _stored_response
paths: ["/v1/responses/{id}", "/openai/v1/responses/{id}", "/openai/responses/{id}", "/responses/{id}"]
methods: [GET]
action: load
response_body: |-
  {%- if query.stream == "true" %}
    {{ refuse("This response cannot be streamed because it was not created with background=true.", "stream") }}
  {% endif %}{{ stored.response|tojson(indent=2) }}
---
name: openai_responses_cancel
provider: openai
description: Cancel a response in the background
extends: _openai
paths: [/v1/responses, /openai/v1/responses, /openai/responses, /responses]
resource: {kind: response, operations: {"POST /{id}/cancel": cancel}}
response_body: "{{ stored.item|tojson(indent=2) }}"
---
name: openai_responses_delete
provider: openai
description: Delete a stored response
extends: _stored_response
paths: ["/v1/responses/{id}", "/openai/v1/responses/{id}", "/openai/responses/{id}", "/responses/{id}"]
methods: [DELETE]
action: delete
response_body: '{"id":"{{ params.id }}","object":"response.deleted","deleted":true}'
---
name: openai_responses_items
provider: openai
description: The input of a stored response
extends: _stored_response
paths:
  - /v1/responses/{id}/input_items
  - /openai/responses/{id}/input_items
  - /responses/{id}/input_items
methods: [GET]
action: load
response_body: |
  {# compact #}{"object":"list","data":[{% for item in stored.input %}{{ "," if not loop.first }}
    {% include "openai/response_input.j2" %}{% endfor %}],
    "first_id":{{ stored.input[0].id|default(none)|tojson }},"has_more":{{ stored.has_more|tojson }},
    "last_id":{{ stored.input[-1].id|default(none)|tojson }}}
---
name: openai_responses_compact
provider: openai
description: Compact a conversation
extends: _openai
paths: [/v1/responses/compact, /responses/compact]
api: responses
action: render
required: [model]
ids: {id: "resp_{hex:50}", stem: "{hex:42}", signature: "gAAAAAB{base62:193}"}
response_template: openai/compacted.json.j2
