name: openrouter_embeddings
provider: openrouter
description: Embeddings
extends: [_embeddings, _openrouter]
paths: [/api/v1/embeddings]
response_template: openai/embeddings.json.j2
