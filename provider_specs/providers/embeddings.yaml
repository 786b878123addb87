name: embeddings
provider: openai
description: Embeddings
extends: [_embeddings, _openai]
paths: [/v1/embeddings, /embeddings]
response_template: openai/embeddings.json.j2
