gemini.batch_size:
  - description: Over 100 embeddings in a batch; on Vertex AI, over 250 instances
    evidence: vercel/ai#16575; topoteretes/cognee#4856; onyx-dot-app/onyx#2343
    at: requests
    longer_than: 100
    message: "* BatchEmbedContentsRequest.requests: at most 100 requests can be in one batch\n"
  - at: instances
    longer_than: 250
    message: "250 instance(s) is allowed per prediction. Actual: {length}"
