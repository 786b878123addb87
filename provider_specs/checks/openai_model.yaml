# Azure names its model in the path, so it has no such check.
openai.no_model:
  description: No model, for embeddings or speech
  evidence: The SDK's types; error text quoted in public
  at: model
  missing: true
  param: null
  message: you must provide a model parameter
