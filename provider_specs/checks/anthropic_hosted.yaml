# On Bedrock and Vertex, the path names the model and the body names the version.
anthropic.version:
  description: No `anthropic_version` in the body
  evidence: QuantumNous/new-api#3339; the SDK's Bedrock and Vertex clients
  at: anthropic_version
  missing: true
  unless: prompt  # the older Text Completions body
  message: "anthropic_version: Field required"

anthropic.model_in_body:
  description: "`model` in the body"
  evidence: The SDK's Bedrock and Vertex clients; error text quoted in public
  at: model
  message: "model: Extra inputs are not permitted"
