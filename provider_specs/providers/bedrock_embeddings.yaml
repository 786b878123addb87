# InvokeModel carries each maker's own body. An ARN names no maker, so fields tell them apart too.
name: bedrock_titan_embeddings
provider: bedrock
description: InvokeModel, with Titan embeddings
extends: [_embeddings, _bedrock]
check_sets: [bedrock_embeddings]
paths: ["/model/{model:path}/invoke"]
match: {model: titan-embed, fields: [inputText, inputImage]}
response_headers:
  x-amzn-bedrock-input-token-count: "{{ usage.input if not error }}"
response_body: |
  {# compact #}{% set vector = vectors|first %}{"embedding":{{ vector|tojson }},
    {% if "-v1" not in model %}"embeddingsByType":{
      {% for kind in json.embeddingTypes or ["float"] %}{{ "," if not loop.first }}
        {{ kind|string|tojson }}:{{ quantised(vector, "bits" if kind == "binary" else kind)|tojson }}
      {% endfor %}},
    {% endif %}"inputTextTokenCount":{{ usage.input }}}
---
name: bedrock_cohere_embeddings
provider: bedrock
description: InvokeModel, with Cohere embeddings
extends: bedrock_titan_embeddings
paths: ["/model/{model:path}/invoke"]
match: {model: 'cohere\.embed', fields: [texts, input_type]}
# Embed v4, which alone has these fields, answers as version 2 of Cohere's own API does.
request_mapping:
  version: '{{ 2 if "embed-v4" in model or json.output_dimension or json.inputs else 1 }}'
response_template: cohere/embed.json.j2
---
name: bedrock_nova_embeddings
provider: bedrock
description: InvokeModel, with Nova embeddings
extends: bedrock_titan_embeddings
paths: ["/model/{model:path}/invoke"]
match: {model: nova.*embed, fields: [singleEmbeddingParams]}
response_body: '{"embeddings":[{"embeddingType":"TEXT","embedding":{{ vectors|first|tojson }}}]}'
