cohere.input_type:
  description: No `input_type` for a v3 model
  evidence: The SDK's types; langchain-ai/langchainjs#3894
  at: input_type
  models: embed-.*v3
  missing: true
  message: "invalid request: valid input_type must be provided with the provided model"

cohere.batch_size:
  description: Over 96 texts
  evidence: The SDK's types; misbahsy/RAGTune#2
  at: texts
  longer_than: 96
  message: "invalid request: total number of texts must be at most 96 - received {length}"
