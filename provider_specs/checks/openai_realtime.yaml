# These are run on each event that a client sends, and on the handshake's `query`.
openai.realtime_model:
  description: A Realtime socket that names no model
  evidence: Error text quoted in public
  at: query.model
  unless: [query.deployment, query.intent]
  missing: true
  code: missing_model
  param: null
  message: You must provide a model parameter, for example /v1/realtime?model=gpt-realtime

openai.realtime_session_type:
  description: Realtime settings with no `type`
  evidence: The SDK's types
  at: session.type
  missing: true
  code: missing_required_parameter
  message: "Missing required parameter: '{path}'."

openai.realtime_parameter:
  - description: A setting that Realtime does not have, such as one of its beta
    evidence: The SDK's types; error text quoted in public
    at: session
    keys: [
      type, model, instructions, output_modalities, audio, tools, tool_choice, parallel_tool_calls,
      max_output_tokens, include, prompt, reasoning, tracing, truncation,
    ]
    code: unknown_parameter
    message: "Unknown parameter: '{path}'."
  - {at: session.audio, keys: [input, output]}
  - {at: session.audio.input, keys: [format, noise_reduction, transcription, turn_detection]}
  - {at: session.audio.output, keys: [format, speed, voice]}
  - at: response
    keys: [
      instructions, output_modalities, audio, tools, tool_choice, parallel_tool_calls,
      max_output_tokens, prompt, reasoning, conversation, input, metadata,
    ]

openai.realtime_voice:
  description: A voice that Realtime does not have
  evidence: The SDK's types; error text quoted in public
  at: [session.audio.output.voice, response.audio.output.voice]
  matches: ^(?!(alloy|ash|ballad|coral|echo|sage|shimmer|verse|marin|cedar)$)
  code: invalid_value
  message: >-
    Invalid value: '{value}'. Supported values are: 'alloy', 'ash', 'ballad', 'coral', 'echo',
    'sage', 'shimmer', 'verse', 'marin', and 'cedar'.

openai.realtime_rate:
  description: On Realtime, PCM at another rate than 24 kHz
  evidence: The SDK's types
  at: [session.audio.input.format.rate, session.audio.output.format.rate]
  other_than: [24000]
  code: invalid_value
  message: "Invalid '{path}': expected 24000, but got {value} instead."

openai.realtime_id:
  description: On Realtime, an item's id of over 32 characters, such as a UUID
  evidence: Error text quoted in public
  at: [item.id, "item[type=function_call].call_id"]
  longer_than: 32
  code: string_above_max_length
  message: >-
    Invalid '{path}': string too long. Expected a string with maximum length {limit}, but got a
    string with length {length} instead.
