name: openai_batches
provider: openai
description: Batches
extends: _openai_resource
paths: [/v1/batches, /batches, /openai/v1/batches]
resource:
  kind: batch
  operations: {POST: create, GET: list, "GET /{id}": get, "POST /{id}/cancel": cancel}
  days: 30
  endpoints:
    /v1/chat/completions: /v1/chat/completions
    /v1/responses: /v1/responses
    /v1/completions: /v1/completions
    /v1/embeddings: /v1/embeddings
    /v1/moderations: /v1/moderations
    /v1/images/generations: /v1/images/generations
    /v1/images/edits: /v1/images/edits
    /v1/videos: /v1/videos
  result_template: openai/batch_result.json.j2
ids: {id: "batch_{hex:32}", file: "file-{base62:22}", result: "batch_req_{hex:32}"}
snippets: {one: '{% include "openai/batch.json.j2" %}'}
---
name: azure_batches
provider: azure
description: Batches
extends: [openai_batches, _azure, _azure_resource]
paths: [/openai/batches, /openai/v1/batches]
match: {headers: {api-key: ""}, query: [api-version]}
resource:
  endpoints:
    /chat/completions: &chat /openai/v1/chat/completions?api-version=v1
    /v1/chat/completions: *chat
    /responses: &responses /openai/v1/responses?api-version=v1
    /v1/responses: *responses
    /completions: &completions /openai/v1/completions?api-version=v1
    /v1/completions: *completions
    /embeddings: &embeddings /openai/v1/embeddings?api-version=v1
    /v1/embeddings: *embeddings
ids: {id: "batch_{uuid}", file: "file-{uuid}"}
---
name: anthropic_batches
provider: anthropic
description: Message batches
extends: _anthropic_resource
paths: [/v1/messages/batches, /messages/batches]
resource:
  kind: batch
  operations:
    POST: create
    GET: list
    GET /{id}: get
    DELETE /{id}: delete
    POST /{id}/cancel: cancel
    GET /{id}/results: content
  days: 29
  endpoints: {"": /v1/messages}
  result_template: anthropic/batch_result.json.j2
ids: {id: "msgbatch_01{base62:22}"}
snippets:
  one: '{% include "anthropic/batch.json.j2" %}'
  deleted: |
    {"id":{{ item.id|tojson }},"message_batch_id":{{ item.id|tojson }},"type":"message_batch_deleted"}
---
name: _gemini_batch
extends: _google_resource
resource:
  kind: batch
  days: 42
  window_hours: 48
  result_template: gemini/batch_result.json.j2
ids: {id: "{base36:36}"}
variables: {plural: operations}
snippets: {one: '{% include "gemini/batch.json.j2" %}'}
---
name: gemini_batch_create
provider: gemini
description: A new batch
extends: _gemini_batch
paths:
  - /v1beta/models/{model}:batchGenerateContent
  - /v1/models/{model}:batchGenerateContent
  - /v1alpha/models/{model}:batchGenerateContent
  - /models/{model}:batchGenerateContent
action_path: null
resource:
  operations: {POST: create}
  endpoints: {"": "/v1beta/models/{model}:generateContent"}
---
name: gemini_embed_batch_create
provider: gemini
description: A new batch of embeddings
extends: gemini_batch_create
paths:
  - /v1beta/models/{model}:asyncBatchEmbedContent
  - /v1/models/{model}:asyncBatchEmbedContent
  - /v1alpha/models/{model}:asyncBatchEmbedContent
  - /models/{model}:asyncBatchEmbedContent
resource: {endpoints: {"": "/v1beta/models/{model}:embedContent"}}
---
name: gemini_batches
provider: gemini
description: Batches
extends: _gemini_batch
paths: [/v1beta/batches, /v1alpha/batches]
resource:
  operations: {GET: list, "GET /{id}": get, "DELETE /{id}": delete, "POST /{id}:cancel": cancel}
---
name: gemini_v1_batches
provider: gemini
description: Batches
extends: gemini_batches
paths: [/v1/batches, /batches]
match: {headers: {x-goog-api-key: ""}, query: [key]}
