# What Chat Completions and Responses refuse in the same words.
openai.range:
  - description: "`temperature`, `top_p` or a penalty out of range"
    evidence: A recording; error text quoted in public
    at: [temperature, frequency_penalty, presence_penalty]
    above: 2
    code: decimal_above_max_value
    message: >-
      Invalid '{path}': decimal above maximum value. Expected a value <= {limit}, but got {value}
      instead.
  - {at: top_p, above: 1}
  - at: [temperature, top_p]
    above: null
    below: 0
    code: decimal_below_min_value
    message: &below >-
      Invalid '{path}': decimal below minimum value. Expected a value >= {limit}, but got {value}
      instead.
  - at: [frequency_penalty, presence_penalty]
    above: null
    below: -2
    code: decimal_below_min_value
    message: *below

openai.metadata:
  description: "`metadata` with over 16 keys"
  evidence: The SDK's `Metadata`; error text quoted in public
  at: metadata
  longer_than: 16
  code: object_above_max_properties
  message: >-
    Invalid 'metadata': too many properties. Expected an object with at most 16 properties, but got
    an object with {length} properties instead.

openai.name:
  - description: >-
      The name of a tool, a replayed call or a format with other than letters, digits, `_` and `-`;
      a tool's name that is empty or over 128 long
    evidence: The SDK's `FunctionDefinition`; error text quoted in public
    at:
      - tools[*].function.name
      - tools[*].name
      - response_format.json_schema.name
      - text.format.name
    matches: "[^a-zA-Z0-9_-]"
    code: invalid_value
    message: >-
      Invalid '{path}': string does not match pattern. Expected a string that matches the pattern
      '^[a-zA-Z0-9_-]+$'.
  - at: ["messages[*].tool_calls[*].function.name", "input[type=function_call].name"]
    unless_ours: scripted_name
  - at: &tools ["tools[*].function.name", "tools[*].name"]
    matches: null
    longer_than: 128
    code: string_above_max_length
    message: &too_long >-
      Invalid '{path}': string too long. Expected a string with maximum length {limit}, but got a
      string with length {length} instead.
  - at: *tools
    matches: null
    shorter_than: 1
    code: empty_string
    message: >-
      Invalid '{path}': empty string. Expected a string with minimum length 1, but got an empty
      string instead.

openai.call_id:
  description: A replayed call's id that is over 64 long
  evidence: Error text quoted in public
  at: ["messages[*].tool_calls[*].id", "input[type=function_call].call_id"]
  longer_than: 64
  unless_ours: scripted_call
  code: string_above_max_length
  message: *too_long

openai.arguments:
  description: A replayed call's arguments that are not text
  evidence: The SDK's types; error text quoted in public
  at: ["messages[*].tool_calls[*].function.arguments", "input[type=function_call].arguments"]
  not_a: string
  code: invalid_type
  message: "Invalid type for '{path}': expected a string, but got {type} instead."

openai.format_name:
  description: A JSON Schema format with no `name`
  evidence: The SDK's types; error text quoted in public
  at: ["response_format[type=json_schema].json_schema.name", "text.format[type=json_schema].name"]
  missing: true
  code: missing_required_parameter
  message: "Missing required parameter: '{path}'."

openai.tool_choice_value:
  description: Another API's word for `tool_choice`, such as `any`
  evidence: The SDK's types; error text quoted in public
  at: tool_choice
  matches: ^(?!(none|auto|required)$)
  code: invalid_value
  message: "Invalid value: '{value}'. Supported values are: 'none', 'auto', and 'required'."

openai.parameters_root:
  description: A tool whose `parameters` have a type other than `object`
  evidence: vercel/ai#1485
  at: ["tools[*].function.parameters", "tools[type=function].parameters"]
  function: root_of_another_type
  code: invalid_function_parameters
  message: >-
    Invalid schema for function '{name}': schema must be a JSON Schema of 'type: "object"', got
    'type: "{found}"'.
