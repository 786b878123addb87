name: mistral_prefixed
provider: mistral
description: Chat Completions
extends: mistral
paths: [/v1/mistral/chat/completions]
---
name: mistral_embeddings
provider: mistral
description: Embeddings
extends: [_embeddings, _mistral]
check_sets: [mistral_body]
paths: [/v1/embeddings]
match: {model: ^(mistral|codestral)-, headers: {user-agent: ^mistral-client}}
response_body: |
  {# compact #}{"id":"{{ id }}","object":"list","data":[{% include "openai/vectors.j2" %}],
    "model":{{ model|tojson }},"usage":{"prompt_audio_seconds":null,
    "prompt_tokens":{{ usage.input }},"total_tokens":{{ usage.input }},"completion_tokens":0,
    "request_count":null,"prompt_token_details":null}}
---
name: mistral_on_vertex
provider: mistral
description: Chat Completions, on Vertex
extends: mistral
check_sets: []
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/mistralai/models/{model}:rawPredict
  - /{version}/projects/{project}/locations/{location}/publishers/mistralai/models/{model}:streamRawPredict
stream_path: :streamRawPredict
---
name: mistral_moderations
provider: mistral
description: Moderations
extends: _mistral
paths: [/v1/moderations]
match: {model: ^mistral-moderation, headers: {user-agent: ^mistral-client}}
endpoint: moderation
required: [model, input]
variables:
  categories: [
    sexual, hate_and_discrimination, violence_and_threats, dangerous_and_criminal_content,
    selfharm, health, financial, law, pii,
  ]
  # So that a rule in OpenAI's words works here too
  same_as:
    harassment: hate_and_discrimination
    harassment/threatening: violence_and_threats
    hate: hate_and_discrimination
    hate/threatening: violence_and_threats
    illicit: dangerous_and_criminal_content
    illicit/violent: dangerous_and_criminal_content
    self-harm: selfharm
    self-harm/instructions: selfharm
    self-harm/intent: selfharm
    sexual/minors: sexual
    violence: violence_and_threats
    violence/graphic: violence_and_threats
response_template: openai/moderations.json.j2
