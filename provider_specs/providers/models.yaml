# These lists only give clients something to choose from, unless the setting `models` replaces them.
name: _models
model_path: /models/(.+)
# A model's name may have a colon, as llama3:latest does. An action's name is in camel case.
action_path: ^[^:]*:[a-z]+([A-Z][a-z]+)+$
---
name: openai_models
provider: openai
description: Models
extends: [_openai, _models]
paths:
  - /v1/models
  - /models
  - /v1/models/{name:path}
  - /models/{name:path}
  - /v1beta/openai/models
  - /v1beta/openai/models/{name:path}
methods: [GET]
variables:
  names: [gpt-5, gpt-5-mini, gpt-4.1, gpt-4o, gpt-4o-mini, o3, text-embedding-3-small]
response_template: models.json.j2
snippets:
  before_list: '{"object":"list","data":'
  entry: '{"id":{{ name|tojson }},"object":"model","created":1700000000,"owned_by":"system"}'
  after_list: "}"
---
name: anthropic_models
provider: anthropic
description: Models
extends: [_anthropic, _models]
paths: [/v1/models, "/v1/models/{name}"]
methods: [GET]
match: {headers: {anthropic-version: ""}}
variables:
  names: [claude-opus-4-5, claude-sonnet-4-5, claude-haiku-4-5]
  paging: {size: limit, usual_size: 20, max_size: 1000, after: after_id, before: before_id}
response_template: models.json.j2
snippets:
  before_list: '{"data":'
  entry: |
    {"type":"model","id":{{ name|tojson }},"display_name":{{ name|tojson }},
      "created_at":"2023-11-14T22:13:20Z","lifecycle":"active","deprecated_at":null,
      "retires_at":null}
  after_list: |
    {% set shown = page(names, paging) %},"has_more":{{ shown.has_more|tojson }},
      "first_id":{{ shown.names|first|default(none)|tojson }},
      "last_id":{{ shown.names|last|default(none)|tojson }}}
---
name: gemini_models
provider: gemini
description: Models
extends: _google
paths: [/v1beta/models, "/v1beta/models/{name}"]
methods: [GET]
model_path: /models/(.+)
action_path: :[a-zA-Z]+$
variables:
  names: [gemini-2.5-pro, gemini-2.5-flash, gemini-3-pro-preview, gemini-embedding-001]
  paging: {size: pageSize, usual_size: 50, after: pageToken}
response_template: models.json.j2
snippets:
  before_list: '{"models":'
  entry: |
    {"name":{{ ("models/" ~ name)|tojson }},"version":"001","displayName":{{ name|tojson }},
      "inputTokenLimit":1048576,"outputTokenLimit":65536,"supportedGenerationMethods":
      {% if "embed" in name %}["embedContent"]{% else %}["generateContent","countTokens"]{% endif %}}
  after_list: |
    {% set shown = page(names, paging) %}
      {% if shown.has_more %},"nextPageToken":{{ shown.names|last|tojson }}{% endif %}}
---
name: gemini_v1_models
provider: gemini
description: Models
extends: gemini_models
paths: [/v1/models, "/v1/models/{name}"]
methods: [GET]
match: {headers: {x-goog-api-key: ""}, query: [key]}
---
name: azure_models
provider: azure
description: Models
extends: [openai_models, _azure]
paths: [/openai/v1/models, /openai/models, "/openai/v1/models/{name}", "/openai/models/{name}"]
methods: [GET]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: groq_models
provider: groq
description: Models
extends: [openai_models, _groq]
paths: [/openai/v1/models, "/openai/v1/models/{name:path}"]
methods: [GET]
variables: {names: [llama-3.3-70b-versatile, llama-3.1-8b-instant, openai/gpt-oss-120b]}
---
name: openrouter_models
provider: openrouter
description: Models
extends: _openrouter
paths: [/api/v1/models]
methods: [GET]
variables: {names: [openai/gpt-5, anthropic/claude-sonnet-4.5, google/gemini-2.5-flash]}
response_template: models.json.j2
snippets:
  before_list: '{"data":'
  entry: |
    {"id":{{ name|tojson }},"name":{{ name|tojson }},"created":1700000000,"context_length":128000,
      "pricing":{"prompt":"0.000001","completion":"0.000001"}}
  after_list: "}"
---
name: mistral_models
provider: mistral
description: Models
extends: [_mistral, _models]
paths: [/v1/models, "/v1/models/{name}"]
methods: [GET]
match: {headers: {user-agent: ^mistral-client}}
variables: {names: [mistral-large-latest, mistral-small-latest, mistral-embed]}
response_template: models.json.j2
snippets:
  before_list: '{"object":"list","data":'
  entry: |
    {"id":{{ name|tojson }},"object":"model","created":1700000000,"owned_by":"mistralai",
      "capabilities":{"completion_chat":true,"function_calling":true},"type":"base"}
  after_list: "}"
---
name: cohere_models
provider: cohere
description: Models
extends: [_cohere, _models]
paths: [/v1/models, "/v1/models/{name}"]
methods: [GET]
match: {headers: {x-fern-sdk-name: cohere}}
variables:
  names: [command-a-03-2025, command-r-08-2024, embed-v4.0, rerank-v3.5]
  paging: {size: page_size, usual_size: 20, max_size: 1000, after: page_token}
response_template: models.json.j2
snippets:
  before_list: '{"models":'
  entry: |
    {"name":{{ name|tojson }},"finetuned":false,"context_length":128000,
      "endpoints":["{{ "embed" if "embed" in name else "rerank" if "rerank" in name else "chat" }}"]}
  after_list: |
    {% set shown = page(names, paging) %}
      {% if shown.has_more %},"next_page_token":{{ shown.names|last|tojson }}{% endif %}}
---
name: ollama_models
provider: ollama
description: Models
extends: _ollama
paths: [/api/tags]
methods: [GET]
variables: {names: ["llama3.2:latest", "qwen3:latest", "nomic-embed-text:latest"]}
response_template: models.json.j2
snippets:
  before_list: '{"models":'
  entry: |
    {"name":{{ name|tojson }},"model":{{ name|tojson }},"modified_at":"2023-11-14T22:13:20Z",
      "size":2019393189,"digest":"{{ "5f0c2d8e" * 8 }}","details":{% include "ollama/details.j2" %}}
  after_list: "}"
