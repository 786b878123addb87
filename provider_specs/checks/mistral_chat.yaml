param: null
---
mistral.unknown_parameter:
  description: A parameter that the API does not have, such as `max_completion_tokens` or `store`
  evidence: The SDK's types; editor-code-assistant/eca#231; Gitlawb/openclaude#739
  keys: [
    frequency_penalty, guardrails, logprobs, max_tokens, messages, metadata, min_tokens, model, n,
    parallel_tool_calls, prediction, presence_penalty, prompt_cache_key, prompt_logprobs,
    prompt_mode, random_seed, reasoning_effort, repetition_penalty, response_format, safe_prompt,
    service_tier, stop, stream, temperature, tool_choice, tools, top_k, top_logprobs, top_p,
    top_prompt_logprobs, watermarking,
    stream_options,  # which the SDK does not list
  ]
  status: 422
  error: {problem: extra_forbidden}
  message: Extra inputs are not permitted

mistral.tool_form:
  description: A tool in another API's form
  evidence: The SDK's `Tool`
  at: tools[type=function].function
  missing: true
  status: 422
  error: {problem: missing}
  message: Field required

mistral.range:
  description: A `temperature` over 1.5
  evidence: Error text quoted in public
  at: temperature
  above: 1.5
  status: 422
  error: {problem: less_than_equal}
  message: Input should be less than or equal to 1.5

# Pydantic AI's profiles say that Mistral's newest models have stopped checking this.
mistral.call_id:
  description: >-
    A replayed call's id that is not nine letters and digits, except on Medium, Magistral and Devstral
  evidence: nearai/ironclaw#1241; pydantic/pydantic-ai#9096
  models: (mistral-(large|small)|open-mi|ministral|codestral|pixtral|voxtral)
  at: messages[*].tool_calls[*].id
  matches: ^(?![a-zA-Z0-9]{9}\Z)
  unless_ours: scripted_call
  type: invalid_function_call
  code: "3280"
  message: Tool call id was {value} but must be a-z, A-Z, 0-9, with a length of 9.

mistral.last_role:
  description: "A last message that is the assistant's, without `prefix: true`"
  evidence: QuantumNous/new-api#2858
  at: messages[-1][role=assistant]
  unless: messages[-1].prefix
  type: invalid_request_message_order
  code: "3230"
  message: >-
    Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant

mistral.empty_message:
  description: A message of the assistant's with neither content nor calls
  evidence: solbrowse/extension#16
  at: messages[role=assistant]
  function: says_nothing
  type: invalid_request_assistant_message
  code: "3240"
  message: Assistant message must have either content or tool_calls, but not none.
