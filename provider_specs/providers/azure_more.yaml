# Groq has /openai/v1 too, so there Azure is known by its key header or its api-version.
name: azure_v1
provider: azure
description: Chat Completions
extends: azure
paths: [/openai/v1/chat/completions]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: azure_responses
provider: azure
description: Responses
extends: [openai_responses, _azure]
check_sets: [openai_responses, openai_text, openai_strict]
paths: [/openai/v1/responses, /openai/responses]
match: {headers: {api-key: ""}, query: [api-version]}
errors:
  model_not_found: {status: 404, param: null}
  prompt_filtered:
    code: content_filter
    param: prompt
    message: >-
      The response was filtered due to the prompt triggering Azure OpenAI's content management
      policy. Please modify your prompt and retry. To learn more about our content filtering
      policies please read our documentation: https://go.microsoft.com/fwlink/?linkid=2198766
    more:
      content_filters:
        - blocked: true
          source_type: prompt
          content_filter_results:
            hate: &safe {filtered: false, severity: safe}
            sexual: *safe
            violence: {filtered: true, severity: medium}
            self_harm: *safe
            jailbreak: {detected: false, filtered: false}
---
name: azure_completions
provider: azure
description: Legacy completions
extends: [openai_completions, _azure]
check_sets: [azure_deployment]
paths: ["/openai/deployments/{model}/completions", /openai/v1/completions]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: azure_embeddings
provider: azure
description: Embeddings
extends: [embeddings, _azure]
check_sets: [azure_deployment, openai_embeddings]
paths: ["/openai/deployments/{model}/embeddings", /models/embeddings]
model_path: /deployments/([^/]+)
priority: 1
---
name: azure_v1_embeddings
provider: azure
description: Embeddings
extends: azure_embeddings
paths: [/openai/v1/embeddings]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: azure_count_tokens
provider: azure
description: Count tokens
extends: [openai_count_tokens, _azure]
paths: [/openai/v1/responses/input_tokens]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: azure_responses_compact
provider: azure
description: Compact a conversation
extends: [openai_responses_compact, _azure]
paths: [/openai/v1/responses/compact, /openai/responses/compact]
match: {headers: {api-key: ""}, query: [api-version]}
