name: embeddings
provider: openai
description: Embeddings
extends: [_embeddings, _openai]
check_sets: [openai_model, openai_embeddings]
paths: [/v1/embeddings, /embeddings]
response_template: openai/embeddings.json.j2
