openai.tool_form:
  - description: A tool, or a choice of one, in another API's form
    evidence: The SDK's types; error text quoted in public
    at: ["tools[type=function].function", "tools[*].type", "tool_choice[type=function].function"]
    missing: true
    code: missing_required_parameter
    message: "Missing required parameter: '{path}'."
  - at: tools[*].type
    missing: false
    other_than: [function, custom]
    code: invalid_value
    message: "Invalid value: '{value}'. Supported values are: 'function' and 'custom'."

openai.unknown_parameter:
  - description: A parameter that the API does not have
    evidence: The SDK's types; nashsu/llm_wiki#336; error text quoted in public
    keys: [
      audio, frequency_penalty, function_call, functions, logit_bias, logprobs,
      max_completion_tokens, max_tokens, messages, metadata, modalities, model, moderation, n,
      parallel_tool_calls, prediction, presence_penalty, prompt_cache_key, prompt_cache_options,
      prompt_cache_retention, reasoning_effort, response_format, safety_identifier, seed,
      service_tier, stop, store, stream, stream_options, temperature, tool_choice, tools,
      top_logprobs, top_p, user, verbosity, web_search_options,
      data_sources, dataSources, enhancements, user_security_context,  # Azure's
    ]
    models: &older ^(ft:)?(gpt-(3|4)|chatgpt)
    param: null
    message: "Unrecognized request argument supplied: {key}"
  - models: ^(?!(ft:)?(gpt-(3|4)|chatgpt))
    code: unknown_parameter
    param: "{key}"
    message: "Unknown parameter: '{key}'."

openai.too_many:
  - description: Over 128 tools, or over 4 stop sequences
    evidence: code-yeongyu/oh-my-openagent#2848; the SDK's types
    at: tools
    longer_than: 128
    code: array_above_max_length
    message: >-
      Invalid '{path}': array too long. Expected an array with maximum length {limit}, but got an
      array with length {length} instead.
  - {at: stop, when: "stop[4]", longer_than: 4}

openai.without_tools:
  description: "`tool_choice` or `parallel_tool_calls` with no tools"
  evidence: Error text quoted in public
  at: [tool_choice, parallel_tool_calls]
  unless: tools
  message: "Invalid value for '{key}': '{key}' is only allowed when 'tools' are specified."

openai.tool_choice_name:
  description: "`tool_choice` that names a tool that is not offered"
  evidence: Error text quoted in public
  at: tool_choice.function.name
  when: tools
  function: absent_tool
  param: function_call
  message: >-
    Invalid value for 'function_call': no function named '{name}' was specified in the 'functions'
    parameter.

openai.tool_schema:
  - description: A tool's schema with an array that has no `items`, or with a union or `enum` at its root
    evidence: langgenius/dify#32894; cecli-dev/cecli#281
    at: tools[*].function.parameters
    function: arrays_without_items
    argument: [items, prefixItems]  # reports differ on whether a tuple is refused
    code: invalid_function_parameters
    prefix: "Invalid schema for function '{name}':"
    message: In context={context}, array schema missing items.
  - function: keywords_at_the_root
    argument: [oneOf, anyOf, allOf, enum, const, not]
    message: >-
      schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'const'/'not' at
      the top level.

openai.stream_options:
  description: "`stream_options` without `stream`"
  evidence: The SDK's types; error text quoted in public
  at: stream_options
  unless: stream
  message: The 'stream_options' parameter is only allowed when 'stream' is enabled.

openai.top_logprobs:
  - description: "`top_logprobs` without `logprobs`, or over 20"
    evidence: The SDK's types; error text quoted in public
    at: top_logprobs
    above: 0
    unless: logprobs
    message: The 'top_logprobs' parameter is only allowed when 'logprobs' is enabled.
  - above: 20
    unless: []
    message: "Invalid value for 'top_logprobs': must be less than or equal to 20."

openai.format_type:
  description: A `response_format` of an unknown type
  evidence: The SDK's types; error text quoted in public
  at: response_format.type
  other_than: [text, json_object, json_schema]
  code: invalid_value
  message: >-
    Invalid value: '{value}'. Supported values are: 'json_object', 'json_schema', and 'text'.

openai.json_word:
  description: JSON mode, with no message that says JSON. Responses' `instructions` do not count
  evidence: Error text quoted in public
  at: response_format[type=json_object]
  function: no_word_json
  param: messages
  message: >-
    'messages' must contain the word 'json' in some form, to use 'response_format' of type
    'json_object'.

openai.max_tokens:
  description: "`max_tokens` on o1, o3, o4, GPT-5 and GPT-6"
  evidence: ServiceNow/AgentLab#251
  at: max_tokens
  models: ^(ft:)?(o[134]\b|gpt-(5(?!-chat)|6)\b)
  code: unsupported_parameter
  message: >-
    Unsupported parameter: 'max_tokens' is not supported with this model. Use
    'max_completion_tokens' instead.

openai.both_token_limits:
  description: "`max_tokens` with `max_completion_tokens`"
  evidence: Error text quoted in public
  at: max_tokens
  when: max_completion_tokens
  code: invalid_parameter_combination
  message: Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.

openai.token_limit:
  - description: A limit over what GPT-4o or GPT-4.1 can write; on Responses, one under 16
    evidence: Error text quoted in public
    at: [max_tokens, max_completion_tokens]
    models: ^gpt-4o(-mini)?(-2024-(07|08|11)-\d\d)?$
    above: 16384
    param: max_tokens
    message: >-
      max_tokens is too large: {value}. This model supports at most {limit} completion tokens,
      whereas you provided {value}.
  - {models: '^gpt-4\.1(-mini|-nano)?(-2025-04-14)?$', above: 32768}

# GPT-5.1 to 5.4 reason only if they are asked to.
openai.reasoning_sampling:
  - description: >-
      `temperature`, `top_p`, a penalty or `logprobs` while o1, o3, o4, GPT-5 or GPT-6 reasons;
      `stop` on most of them
    evidence: NVIDIA-NeMo/Guardrails#1512; griptape-ai/griptape#1915; Pydantic AI's model profiles
    models: ^(ft:)?(o[134]\b|gpt-(5(?!-chat|\.)|5\.[56]|6)\b)
    unless: "[reasoning_effort=none]"
    at: temperature
    other_than: [1]
    code: unsupported_value
    message: >-
      Unsupported value: 'temperature' does not support {value} with this model. Only the default
      (1) value is supported.
  - &on_request {models: '^gpt-5\.[1-4]\b', when: reasoning_effort}
  - &top_p
    at: top_p
    code: unsupported_parameter
    message: "Unsupported parameter: '{key}' is not supported with this model."
  - <<: [*on_request, *top_p]
  - &others
    <<: *top_p
    at: [frequency_penalty, presence_penalty, logprobs]
    other_than: [0]
  - <<: [*on_request, *others]
  - <<: *top_p
    models: ^(o4-mini|o1-mini|gpt-5(-mini|-nano)?(-2025|$)|gpt-5\.4-(mini|nano)|gpt-5\.6)
    unless: []
    when: stop
    at: stop
    other_than: []

openai.reasoning_effort:
  - description: A reasoning effort that no model has, or any on GPT-3.5 and GPT-4 models
    evidence: umputun/tg-spam#304; the SDK's `ReasoningEffort`
    at: reasoning_effort
    models: *older
    param: null
    message: "Unrecognized request argument supplied: reasoning_effort"
  - models: null
    other_than: [none, minimal, low, medium, high, xhigh, max]
    code: unsupported_value
    param: reasoning_effort
    message: >-
      Unsupported value: 'reasoning_effort' does not support '{value}' with this model. Supported
      values are: 'none', 'low', 'medium', 'high', and 'xhigh'.

openai.model_lacks:
  - description: A system message on o1-mini; `web_search_options` on plain GPT-4o
    evidence: Recordings
    at: messages[role=system].role
    models: ^o1-mini
    code: unsupported_value
    message: "Unsupported value: '{path}' does not support 'system' with this model."
  - at: web_search_options
    models: ^gpt-4o(-mini)?(-20[\d-]+)?$
    code: null
    message: Web search options not supported with this model.

openai.content_type:
  - description: A part of a message in another API's form
    evidence: The SDK's types; error text quoted in public
    at: messages[*].content[*].type
    one_of: [
      input_text, output_text, input_image, input_file, image, document, tool_use, tool_result,
      thinking, redacted_thinking, video_url,
    ]
    code: invalid_value
    message: >-
      Invalid value: '{value}'. Supported values are: 'text', 'image_url', 'input_audio', 'refusal',
      'audio', and 'file'.
  - at: messages[*].content[*].image_url
    one_of: []
    not_a: object
    code: invalid_type
    message: "Invalid type for '{path}': expected an object, but got {type} instead."

openai.null_content:
  description: A message with no content, other than the assistant's
  evidence: The SDK's types; error text quoted in public
  at: messages[role=user|system|developer|tool].content
  missing: true
  param: messages.[{i}].content
  message: "Invalid value for 'content': expected a string, got null."

openai.empty_calls:
  description: An empty list of `tool_calls`
  evidence: Error text quoted in public
  at: messages[*].tool_calls
  shorter_than: 1
  code: empty_array
  message: >-
    Invalid '{path}': empty array. Expected an array with minimum length 1, but got an empty array
    instead.

openai.tool_result:
  - description: >-
      A result with no `tool_call_id`, one that comes twice, or one after the assistant has gone on
    evidence: microsoft/agent-framework#694; error text quoted in public
    at: messages[role=tool].tool_call_id
    missing: true
    param: messages.[{i}].tool_call_id
    message: "Missing parameter 'tool_call_id': messages with role 'tool' must have a 'tool_call_id'."
  - missing: false
    repeated: true
    function: repeated_results
    param: messages.[{i}].tool_call_id
    message: >-
      Invalid parameter: Duplicate value for 'tool_call_id' of '{id}', in messages[{first}] and
      messages[{i}].
  - at: messages[role=assistant].tool_calls
    function: results_after_a_reply
    param: messages
    message: >-
      An assistant message with 'tool_calls' must be followed by tool messages responding to each
      'tool_call_id'. The following tool_call_ids did not have response messages: {id}

openai.unknown_file:
  description: A file that was not uploaded here, or has gone
  evidence: Error text quoted in public
  at: messages[*].content[*].file.file_id
  unless_ours: file
  status: 404
  param: null
  message: "Files [{value}] were not found"
