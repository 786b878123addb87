anthropic.counted_result:
  description: In a count of tokens, a result without its call
  evidence: RooCodeInc/Roo-Code#9873
  at: messages[*].content[type=tool_result]
  unless: thread
  function: results_without_calls
  message: >-
    unexpected `tool_use_id` found in `tool_result` blocks: {id}. Each `tool_result` block must have
    a corresponding `tool_use` block in the previous message.
