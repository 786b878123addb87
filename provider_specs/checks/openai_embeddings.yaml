param: null
---
openai.embedding_input:
  - description: An input that is empty or an object, one of over 8,192 tokens, or 300,000 in all
    evidence: The SDK's `EmbeddingCreateParams`; error text quoted in public
    at: [input, "input[*]"]
    one_of: [""]
    message: "Invalid '{path}': input cannot be an empty string."
  - at: input[*]
    one_of: []
    function: objects
    message: "Invalid 'input': expected a string or token array."
  - at: [input, "input[*]"]
    one_of: []
    function: too_many_tokens
    argument: 8192
    message: "Invalid '{path}': maximum input length is 8192 tokens."
  - at: input
    one_of: []
    function: too_many_tokens_in_all
    argument: 300000
    message: "Invalid 'input': maximum request size is 300000 tokens per request."

openai.dimensions:
  - description: "`dimensions` on ada-002, or more than the model has"
    evidence: The SDK's `EmbeddingCreateParams`; error text quoted in public
    at: dimensions
    models: ada-002
    message: This model does not support specifying dimensions.
  - &too_many
    models: embedding-3-small
    above: 1536
    message: Invalid value for 'dimensions' = {value}. Must be less than or equal to {limit}.
  - {<<: *too_many, models: embedding-3-large, above: 3072}

openai.encoding_format:
  description: An `encoding_format` other than `float` and `base64`
  evidence: The SDK's `EmbeddingCreateParams`; error text quoted in public
  at: encoding_format
  other_than: [float, base64]
  message: "Invalid value for 'encoding_format' = {value}. Supported values: ['float', 'base64']."
