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
paths: [/v1/embeddings]
match: {model: ^(mistral|codestral)-, headers: {user-agent: ^mistral-client}}
response_body: |
  {# compact #}{"id":"{{ id }}","object":"list","data":[{% include "openai/vectors.j2" %}],
    "model":{{ model|tojson }},"usage":{"prompt_audio_seconds":null,
    "prompt_tokens":{{ usage.input }},"total_tokens":{{ usage.input }},"completion_tokens":0,
    "request_count":null,"prompt_token_details":null}}
