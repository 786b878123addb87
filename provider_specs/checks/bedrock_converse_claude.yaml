# Converse passes on what Claude itself refuses. The ids are those of Anthropic's own API.
models: anthropic\.
prefix: "The model returned the following errors:"
---
anthropic.thinking_budget:
  - at: additionalModelRequestFields.thinking[type=enabled].budget_tokens
    below: 1024
    message: "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024"
  - below: null
    function: budget_over_max_tokens
    argument: additionalModelRequestFields.thinking.budget_tokens
    message: "`max_tokens` must be greater than `thinking.budget_tokens`."

anthropic.thinking_sampling:
  when: additionalModelRequestFields.thinking[type=enabled]
  at: inferenceConfig.temperature
  other_than: [1]
  message: "`temperature` may only be set to 1 when thinking is enabled."

anthropic.sampling:
  models: claude-[a-z]+-4-[156]\b
  when: inferenceConfig.topP
  at: inferenceConfig.temperature
  message: "`temperature` and `top_p` cannot both be specified for this model. Please use only one."

anthropic.forced_tool:
  at: [toolConfig.toolChoice.any, toolConfig.toolChoice.tool]
  when: additionalModelRequestFields.thinking[type=enabled]
  message: Thinking may not be enabled when tool_choice forces tool use.

anthropic.dropped_thinking:
  models: claude-(3-7|(sonnet|opus)-4(-[015]\b|-2025))
  at: additionalModelRequestFields.thinking[type=enabled]
  function: calls_without_thinking
  unless_ours: call_without_reasoning
  message: >-
    messages.{i}.content.0.type: Expected `thinking` or `redacted_thinking`, but found `{found}`.
    When `thinking` is enabled, a final `assistant` message must start with a thinking block
    (preceeding the lastmost set of `tool_use` and `tool_result` blocks).

anthropic.prefill:
  at: messages[-1][role=assistant].content
  function: text_ending_in_white_space
  message: "messages: final assistant content cannot end with trailing whitespace"

anthropic.cache_control:
  at: ["toolConfig.tools[*].cachePoint", "system[*].cachePoint", "messages[*].content[*].cachePoint"]
  more_than: 4
  message: A maximum of 4 blocks with cache_control may be provided. Found {count}.
