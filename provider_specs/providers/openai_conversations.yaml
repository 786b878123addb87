name: openai_conversations
provider: openai
description: Conversations
extends: _openai_resource
paths: [/v1/conversations, /conversations, /openai/v1/conversations, /openai/conversations]
resource:
  kind: conversation
  takes_no_body: true
  operations: {POST: create, "GET /{id}": get, "POST /{id}": update, "DELETE /{id}": delete}
ids: {id: "conv_{hex:48}", stem: "{hex:42}"}
variables: {object: conversation}
snippets:
  one: '{% include "openai/conversation.json.j2" %}'
---
name: openai_conversation_items
provider: openai
description: The items of a conversation
extends: _openai_resource
paths:
  - /v1/conversations/{parent}/items
  - /conversations/{parent}/items
  - /openai/v1/conversations/{parent}/items
  - /openai/conversations/{parent}/items
resource:
  kind: item
  operations: {POST: create, GET: list, "GET /{id}": get, "DELETE /{id}": delete}
ids: {stem: "{hex:42}"}
snippets:
  one: '{% include "openai/response_input.j2" %}'
  deleted: '{% include "openai/conversation.json.j2" %}'
