# What Claude refuses of a request for a reply, on every host.
anthropic.unknown_parameter:
  description: A parameter that the API does not have
  evidence: The SDK's types; error text quoted in public
  keys: [
    billing_policy, cache_control, compaction, container, context_management, diagnostics,
    fallback_credit_token, fallbacks, inference_geo, max_tokens, mcp_servers, messages, metadata,
    model, output_config, output_format, resumption, server_timeout_minutes, service_tier, speed,
    stop_sequences, stream, system, temperature, thinking, thread, tool_choice, tools, top_k, top_p,
    user_profile_id, workspace_id,
    anthropic_beta, anthropic_version, amazon-bedrock-guardrailConfig,  # other hosts'
  ]
  unless: max_tokens_to_sample  # the older Text Completions body
  message: "{key}: Extra inputs are not permitted"

anthropic.range:
  description: "`temperature` or `top_p` over 1"
  evidence: Error text quoted in public
  at: [temperature, top_p]
  above: 1
  message: "{key}: range: 0..1"

anthropic.max_tokens:
  - description: "`max_tokens` over what a Claude 4 or 5 model can write"
    evidence: UKGovernmentBEIS/inspect_ai#2675; Pydantic AI's model profiles
    at: max_tokens
    models: claude-(opus-4-[678]|sonnet-4-6|[a-z]+-5)\b
    above: 128000
    message: >-
      max_tokens: {value} > {limit}, which is the maximum allowed number of output tokens for {model}
  - {models: 'claude-([a-z]+-4-5\b|sonnet-4(-0\b|-2025|@))', above: 64000}
  - {models: 'claude-opus-4(-[01]\b|-2025|@)', above: 32000}

anthropic.thinking_type:
  - description: A thinking budget on Opus 4.7 and later, or on Claude 5; adaptive thinking before 4.6
    evidence: Anthropic's docs on thinking; error text quoted in public
    at: thinking[type=enabled]
    models: &newest claude-(opus-4-[78]|[a-z]+-5)\b
    message: >-
      "thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive" and
      "output_config.effort" to control thinking behavior.
  - at: thinking[type=adaptive]
    models: claude-(3|[a-z]+-4(-[015]\b|-2025|@))
    message: adaptive thinking is not supported on this model

anthropic.thinking_budget:
  - description: A thinking budget that is missing, under 1,024, or not under `max_tokens`
    evidence: The SDK's `ThinkingConfigEnabledParam`; themaximalist/llm.js#30
    at: thinking[type=enabled].budget_tokens
    missing: true
    message: "thinking.enabled.budget_tokens: Field required"
  - missing: false
    below: 1024
    message: "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024"
  - missing: false
    function: budget_over_max_tokens
    argument: thinking.budget_tokens
    message: "`max_tokens` must be greater than `thinking.budget_tokens`."

anthropic.thinking_sampling:
  - description: Thinking with a `temperature` other than 1, a `top_k`, or a `top_p` under 0.95
    evidence: MartialBE/one-hub#529; error text quoted in public
    when: thinking[type=enabled|adaptive]
    at: temperature
    other_than: [1]
    message: "`temperature` may only be set to 1 when thinking is enabled."
  - {at: top_k, other_than: [-1], message: "`top_k` must be unset when thinking is enabled."}
  - at: top_p
    other_than: []
    below: 0.95
    message: "`top_p` must be greater than or equal to 0.95 or unset when thinking is enabled."

anthropic.sampling:
  - description: >-
      `temperature` with `top_p` on Claude 4.1 to 4.6; either, or `top_k`, on Opus 4.7 and later, or
      on Claude 5
    evidence: charmbracelet/mods#618; Pydantic AI's model profiles
    models: claude-[a-z]+-4-[156]\b
    when: top_p
    at: temperature
    message: >-
      `temperature` and `top_p` cannot both be specified for this model. Please use only one.
  - &deprecated
    models: *newest
    when: []
    other_than: [1]
    message: "`{key}` is deprecated for this model."
  - {<<: *deprecated, at: top_k, other_than: [-1]}
  - {<<: *deprecated, at: top_p, other_than: [], below: 0.99, one_of: [1]}

anthropic.forced_tool:
  - description: A forced tool with a thinking budget; any on Opus and Sonnet 5.5 and 5.6
    evidence: vercel/ai#17729; experientiallabs/experiential#804
    at: tool_choice[type=any|tool]
    when: thinking[type=enabled]
    message: Thinking may not be enabled when tool_choice forces tool use.
  - when: []
    models: claude-(opus|sonnet)-5-[56]\b
    message: 'tool_choice: type "tool" and "any" are not supported for this model.'

# Anthropic's docs now say that it turns thinking off instead, which was seen on Haiku 4.5.
anthropic.dropped_thinking:
  description: >-
    With a thinking budget, a turn of calls that lacks its thinking block, on Sonnet and Opus up to 4.5
  evidence: anthropics/claude-code#20692
  models: claude-(3-7|(sonnet|opus)-4(-[015]\b|-2025|@))
  at: thinking[type=enabled]
  function: calls_without_thinking
  unless_ours: call_without_reasoning
  message: >-
    messages.{i}.content.0.type: Expected `thinking` or `redacted_thinking`, but found `{found}`.
    When `thinking` is enabled, a final `assistant` message must start with a thinking block
    (preceeding the lastmost set of `tool_use` and `tool_result` blocks).

anthropic.prefill:
  - description: A prefill that ends in white space; any on Claude 4.6 and later
    evidence: tailcallhq/forgecode#1872; error text quoted in public
    at: messages[-1][role=assistant].content
    unless: [compaction, fallback_credit_token, resumption.token]  # with these, it is no prefill
    function: text_ending_in_white_space
    message: "messages: final assistant content cannot end with trailing whitespace"
  - models: claude-([a-z]+-4-[678]|[a-z]+-5)\b
    function: only_text
    message: >-
      This model does not support assistant message prefill. The conversation must end with a user
      message.

anthropic.stop_sequence:
  description: A stop sequence that is only white space
  evidence: BerriAI/litellm#3286
  at: stop_sequences[*]
  matches: \A\s*\Z
  message: "stop_sequences: each stop sequence must contain non-whitespace"

anthropic.effort:
  description: The effort `xhigh` on Claude 4.6
  evidence: A recording
  at: output_config.effort
  models: claude-[a-z]+-4-6\b
  one_of: [xhigh]
  message: >-
    This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.
