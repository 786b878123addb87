name: gemini_count_tokens
provider: gemini
description: Count tokens
extends: _google
paths: ["/v1/models/{model}:countTokens", "/v1beta/models/{model}:countTokens"]
api: gemini
action: render
response_body: |
  {# compact #}{"totalTokens":{{ usage.input }},
    "promptTokensDetails":[{"modality":"TEXT","tokenCount":{{ usage.input }}}]}
