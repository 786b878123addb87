# What Claude refuses of messages and tools, on every host.
anthropic.tool_form:
  - description: A tool with no `input_schema`, or in OpenAI's form
    evidence: su-kaka/gcli2api#392; error text quoted in public
    at: tools[*].type
    one_of: [function]
    message: >-
      tools.{i}: Input tag 'function' found using 'type' does not match any of the expected tags:
      'bash_20250124', 'custom', 'text_editor_20250728', 'web_search_20250305'
  - at: tools[*]
    one_of: []
    function: custom_tool_lacking
    argument: [name, input_schema]
    message: "tools.{i}.custom.{key}: Field required"

anthropic.tool_name:
  - description: A tool's name with other than letters, digits, `_` and `-`, or over 128 long
    evidence: netclaw-dev/netclaw#1133; anthropics/claude-code#96152
    at: tools[*].name
    matches: "[^a-zA-Z0-9_-]|^$"
    message: "tools.{i}.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'"
  - matches: null
    longer_than: 128
    message: "tools.{i}.custom.name: String should have at most 128 characters"

anthropic.duplicate_tools:
  description: Two tools with one name
  evidence: anthropics/claude-code#10687
  at: tools[*].name
  repeated: true
  message: "tools: Tool names must be unique."

anthropic.tool_schema:
  - description: An `input_schema` that is not of type `object`, or has a union at its root
    evidence: Joouis/agent-maestro#163; Kilo-Org/kilocode#12238; anthropics/claude-code#44788
    at: tools[*].input_schema.type
    other_than: [object]
    message: "tools.{i}.custom.input_schema.type: Input should be 'object'"
  - other_than: []
    missing: true
    message: "tools.{i}.custom.input_schema.type: Field required"
  - at: ["tools[*].input_schema.oneOf", "tools[*].input_schema.anyOf"]
    other_than: []
    message: >-
      tools.{i}.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the
      top level

anthropic.open_schema:
  - description: "A format or a strict tool with an object that lacks `additionalProperties: false`"
    evidence: Anthropic's docs on structured outputs; error text quoted in public
    at: [output_config.format.schema, output_format.schema]
    function: open_objects
    prefix: "{dotted}:"
    message: For 'object' type, 'additionalProperties' must be explicitly set to false
  - {at: "tools[strict=true].input_schema", prefix: "tools.{i}.custom:"}

anthropic.tool_choice:
  - description: A forced tool that is not offered
    evidence: Error text quoted in public
    at: tool_choice[type=tool].name
    unless: [mcp_servers, thread, "messages[role=system]"]
    function: absent_tool
    message: Tool '{name}' not found in provided tools
  - unless: [tools, mcp_servers, thread, "messages[role=system]"]
    at: tool_choice[type=any]
    function: null
    message: tool_choice.any may only be specified while providing tools

anthropic.empty_text:
  - description: An empty text block; a message or a system prompt that is only white space
    evidence: experientiallabs/experiential#804
    at: messages[*].content[type=text].text
    shorter_than: 1
    message: "messages: text content blocks must be non-empty"
  - {at: "system[type=text].text", message: "system: text content blocks must be non-empty"}
  - at: ["messages[*].content", "messages[*].content[type=text].text"]
    shorter_than: null
    matches: \A\s+\Z
    function: blank_turns
    message: "messages: text content blocks must contain non-whitespace text"
  - at: system
    shorter_than: null
    function: only_white_space
    message: "system: text content blocks must contain non-whitespace text"

anthropic.empty_message:
  - description: A turn of the user's with no content; an error result with none
    evidence: jlevy/markform#153; error text quoted in public
    at: messages[role=user].content
    shorter_than: 1
    function: empty_user_turns
    message: "messages.{i}: user messages must have non-empty content"
  - at: messages[*].content[is_error=true].content
    function: null
    message: "messages.{i}.content.{j}.tool_result: content cannot be empty if `is_error` is true"

anthropic.system_message:
  - description: A system message that comes first; any on the Claude 3 models, and on Claude 4 up to 4.7
    evidence: ianarawjo/ChainForge#271; error text quoted in public
    at: messages[0][role=system].content
    longer_than: 0
    message: >-
      messages.0: use the top-level 'system' parameter for the initial system prompt; the
      directive-only form (content: [] with output_config) is accepted at any position
  - at: messages[role=system].content
    models: claude-(3|\w+-4(-[0-7]\b|-2025|@|$))
    message: role 'system' is not supported on this model

anthropic.content_type:
  - description: A block in OpenAI's form; an image that is not JPEG, PNG, GIF or WebP
    evidence: The SDK's types; error text quoted in public
    at: messages[*].content[*].type
    one_of: [image_url, input_text, output_text, input_image, input_audio, input_file]
    message: >-
      messages.{i}.content.{j}: Input tag '{value}' found using 'type' does not match any of the
      expected tags: 'document', 'image', 'text', 'thinking', 'tool_result', 'tool_use'
  - at: messages[*].content[type=image].source.media_type
    one_of: []
    other_than: [image/jpeg, image/png, image/gif, image/webp]
    message: >-
      messages.{i}.content.{j}.image.source.base64.media_type: Input should be 'image/jpeg',
      'image/png', 'image/gif' or 'image/webp'

anthropic.tool_use:
  - description: A replayed call whose id has other than letters, digits, `_` and `-`, or whose input is no object
    evidence: lijunzh/koda#501; error text quoted in public
    at: messages[*].content[type=tool_use].id
    matches: "[^a-zA-Z0-9_-]"
    unless_ours: scripted_call
    message: "messages.{i}.content.{j}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
  - at: messages[*].content[type=tool_use].input
    matches: null
    unless_ours: null
    not_a: object
    message: "messages.{i}.content.{j}.tool_use.input: Input should be an object"

anthropic.tool_result:
  - description: Text before a `tool_result`; two results for one call
    evidence: V1ki/dsh-plugin-subscriptions#22; vectorize-io/hindsight#4250
    at: messages[role=user].content
    function: results_after_text
    message: >-
      messages.{before}: `tool_use` ids were found without `tool_result` blocks immediately after: {id}.
      Each `tool_use` block must have a corresponding `tool_result` block in the next message.
  - function: repeated_result_blocks
    message: >-
      messages.{i}.content.{j}: each tool_use must have a single result. Found multiple
      `tool_result` blocks with id: {id}

anthropic.cache_control:
  description: Over four `cache_control`
  evidence: Anthropic's docs on prompt caching; error text quoted in public
  at:
    - tools[*].cache_control
    - system[*].cache_control
    - messages[*].content[*].cache_control
    - messages[*].content[*].content[*].cache_control
  more_than: 4
  message: A maximum of 4 blocks with cache_control may be provided. Found {count}.
