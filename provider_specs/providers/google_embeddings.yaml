name: gemini_batch_embed
provider: gemini
description: Embeddings, in a batch
extends: [_embeddings, _google]
check_sets: [google_embeddings]
paths:
  - /v1/models/{model}:batchEmbedContents
  - /v1beta/models/{model}:batchEmbedContents
  - /v1alpha/models/{model}:batchEmbedContents
  - /models/{model}:batchEmbedContents
response_body: |
  {# compact #}{"embeddings":[{% for vector in vectors %}{{ "," if not loop.first }}
    {"values":{{ vector|tojson }}}{% endfor %}]}
---
name: gemini_openai_embeddings
provider: gemini
description: Embeddings, in OpenAI's format
extends: [_embeddings, _google]
paths: [/v1beta/openai/embeddings]
response_template: openai/embeddings.json.j2
---
name: vertex_embeddings
provider: vertex
description: Embeddings
extends: [_embeddings, _vertex]
check_sets: [google_embeddings]
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/google/models/{model}:predict
  - /{version}/publishers/google/models/{model}:predict
response_body: |
  {# compact #}{# Every model's prediction comes here. Only an embedding's instances are `content`. #}
    {% if json.instances|rejectattr("content", "defined")|list or "bison" in model or "unicorn" in model %}
      {{ refuse("This mock has no prediction for " ~ model ~ " with these instances. It serves "
        ~ "Imagen, and text embeddings of `content`.") }}
    {% endif %}
    {"predictions":[{% for vector in vectors %}{{ "," if not loop.first }}
    {"embeddings":{"statistics":{"truncated":false,
    "token_count":{{ (usage.input / request.messages|length)|ceil }}},"values":{{ vector|tojson }}}}
    {% endfor %}],"metadata":{"billableCharacterCount":{{ usage.input * 4 }}}}
---
name: vertex_batch_embed
provider: vertex
description: Embeddings, in a batch
extends: [gemini_batch_embed, _vertex]
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/google/models/{model}:batchEmbedContents
  - /{version}/publishers/google/models/{model}:batchEmbedContents
---
name: vertex_embed_content
provider: vertex
description: Embeddings
extends: [gemini_embed, _vertex]
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/google/models/{model}:embedContent
  - /{version}/publishers/google/models/{model}:embedContent
