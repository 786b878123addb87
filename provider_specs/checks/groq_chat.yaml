groq.choices:
  description: "`n` over 1"
  evidence: The SDK's types; error text quoted in public
  at: n
  above: 1
  message: "'n' : number must be at most 1"

groq.logprobs:
  description: "`logprobs`"
  evidence: The SDK's types; error text quoted in public
  at: logprobs
  one_of: [true]
  message: "`logprobs` is not supported with this model"
