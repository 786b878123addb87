bedrock.stream_in_body:
  description: "`stream` in Claude's body"
  evidence: sigoden/aichat#543
  at: stream
  message: "stream: Extra inputs are not permitted"
