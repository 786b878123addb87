openai.tool_form:
  description: A tool, or a choice of one, in another API's form
  evidence: The SDK's types; error text quoted in public
  at: ["tools[type=function].name", "tools[*].type", "tool_choice[type=function].name"]
  missing: true
  code: missing_required_parameter
  message: "Missing required parameter: '{path}'."

openai.unknown_parameter:
  - description: A parameter that the API does not have
    evidence: The SDK's types; error text quoted in public
    at: messages
    code: unsupported_parameter
    param: null
    prefix: "Unsupported parameter: '{key}'. In the Responses API, this parameter has moved to"
    message: "'input'. Try again with the new parameter."
  - {at: response_format, message: "'text.format'. Try again with the new parameter."}
  - {at: reasoning_effort, message: "'reasoning.effort'. Try again with the new parameter."}
  - &unknown
    at: stream_options.include_usage
    code: unknown_parameter
    param: "{path}"
    prefix: ""
    message: "Unknown parameter: '{path}'."
  - <<: *unknown
    at: []
    keys: [
      access_programs, background, background_options, context_management, conversation, image,
      include, input, instructions, max_output_tokens, max_tool_calls, metadata, model, moderation,
      multi_agent, parallel_tool_calls, previous_response_id, prompt, prompt_cache_key,
      prompt_cache_options, prompt_cache_retention, reasoning, safety_identifier, service_tier,
      storage_routing, store, stream, stream_options, temperature, text, tool_choice, tools,
      top_logprobs, top_p, truncation, user,
      client_metadata, frequency_penalty, presence_penalty,  # which the SDK does not list
      agent, agent_reference, structured_inputs, user_security_context,  # Azure's
    ]

openai.token_limit:
  description: A limit over what GPT-4o or GPT-4.1 can write; on Responses, one under 16
  evidence: Error text quoted in public
  at: max_output_tokens
  below: 16
  code: integer_below_min_value
  message: >-
    Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got
    {value} instead.

openai.empty_input:
  description: No input at all
  evidence: Error text quoted in public
  at: input
  one_of: [[]]
  unless: [previous_response_id, prompt, conversation]
  code: missing_required_parameter
  param: null
  message: One of "input" or "previous_response_id" or 'prompt' or 'conversation' must be provided.

# Tools may also come from a stored prompt, or in an item of the input.
openai.without_tools:
  description: "`tool_choice` or `parallel_tool_calls` with no tools"
  evidence: Error text quoted in public
  at: tool_choice
  one_of: [required]
  unless: [tools, prompt, "input[*].tools", previous_response_id, conversation]
  message: Tool choice 'required' must be specified with 'tools' parameter.

openai.tool_choice_name:
  description: "`tool_choice` that names a tool that is not offered"
  evidence: Error text quoted in public
  at: tool_choice[type=function].name
  unless: [prompt, "input[*].tools", previous_response_id, conversation, "tools[type=mcp]"]
  function: absent_tool
  param: tool_choice
  message: Tool choice '{name}' not found in 'tools' parameter.

openai.json_word:
  description: JSON mode, with no message that says JSON. Responses' `instructions` do not count
  evidence: Error text quoted in public
  at: text.format[type=json_object]
  unless: [previous_response_id, prompt, conversation, "input[type=item_reference]"]
  function: no_word_json
  param: input
  message: >-
    Response input messages must contain the word 'json' in some form to use 'text.format' of type
    'json_object'.

# GPT-5.1 to 5.4 reason only if they are asked to.
openai.reasoning_sampling:
  - description: >-
      `temperature`, `top_p`, a penalty or `logprobs` while o1, o3, o4, GPT-5 or GPT-6 reasons;
      `stop` on most of them
    evidence: Pydantic AI's model profiles; error text quoted in public
    models: ^(ft:)?(o[134]\b|gpt-(5(?!-chat|\.)|5\.[56]|6)\b)
    unless: reasoning[effort=none]
    at: [temperature, top_p]
    other_than: [1]
    message: "Unsupported parameter: '{key}' is not supported with this model."
  - {models: '^gpt-5\.[1-4]\b', when: reasoning.effort}

openai.reasoning_effort:
  - description: A reasoning effort that no model has, or any on GPT-3.5 and GPT-4 models
    evidence: The SDK's `ReasoningEffort`; error text quoted in public
    at: reasoning.effort
    models: ^(ft:)?(gpt-(3|4)|chatgpt)
    code: unsupported_parameter
    message: "Unsupported parameter: 'reasoning.effort' is not supported with this model."
  - models: null
    other_than: [none, minimal, low, medium, high, xhigh, max]
    code: invalid_value
    message: >-
      Invalid value: '{value}'. Supported values are: 'none', 'minimal', 'low', 'medium', 'high',
      'xhigh', and 'max'.

openai.content_type:
  - description: A part of a message in another API's form
    evidence: The SDK's types; error text quoted in public
    at: input[role=user|assistant|system|developer].content[*].type
    one_of: [text, image_url, image, file, document, tool_use, tool_result]
    code: invalid_value
    message: >-
      Invalid value: '{value}'. Supported values are: 'input_text', 'input_image', 'output_text',
      'refusal', 'input_file', 'computer_screenshot', and 'summary_text'.
  - at: input[role=assistant].content[*].type
    one_of: [input_text, input_image, input_file]
    param: input[{i}].content[{j}]
    message: "Invalid value: '{value}'. Supported values are: 'output_text' and 'refusal'."

openai.unstored_reasoning:
  description: >-
    With `store: false`, a reasoning item that has no `encrypted_content` and was never stored
  evidence: vercel/ai#7543; continuedev/continue#9101
  at: input[type=reasoning|item_reference]
  when: "[store=false]"
  function: bare_reasoning
  unless_ours: stored_reasoning
  status: 404
  param: input
  message: >-
    Item with id '{id}' not found. Items are not persisted when `store` is set to false. Try again
    with `store` set to true, or remove this item from your input.

openai.lone_reasoning:
  description: A stored reasoning item without the item that followed it
  evidence: A recording
  at: input[type=reasoning]
  unless: "[store=false]"
  function: reasoning_without_its_item
  unless_ours: last_reasoning
  param: input
  message: Item '{id}' of type 'reasoning' was provided without its required following item.

openai.two_histories:
  description: Both `conversation` and `previous_response_id`
  evidence: The SDK's types; error text quoted in public
  at: conversation
  when: previous_response_id
  code: mutually_exclusive_parameters
  param: null
  message: >-
    Mutually exclusive parameters: ''. Ensure you are only providing one of:
    'previous_response_id' or 'conversation'.

openai.unknown_file:
  description: A file that was not uploaded here, or has gone
  evidence: Error text quoted in public
  at: ["input[*].content[*].file_id", "input[*].output[*].file_id", "tools[*].container.file_ids[*]"]
  unless_ours: file
  status: 404
  param: input
  message: "Files [{value}] were not found"

openai.unknown_vector_store:
  description: A vector store that was not made here, or has gone
  evidence: Error text quoted in public
  at: tools[type=file_search].vector_store_ids[*]
  unless_ours: vector_store
  status: 404
  param: null
  message: "Vector store with id ['{value}'] not found."

openai.unknown_conversation:
  - description: A conversation that was not made here, or has gone
    evidence: Error text quoted in public
    at: conversation
    matches: .
    unless_ours: conversation
    status: 404
    param: null
    message: Conversation with id '{value}' not found.
  - at: conversation.id
