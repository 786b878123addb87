# What the Gemini API and Vertex AI refuse in the same words.
snake_case_too: true
---
gemini.unknown_parameter:
  - description: Another API's parameter, or a setting that is outside `generationConfig`
    evidence: Google's protocol definitions; error text quoted in public
    at: [
      messages, system, prompt, stream, toolChoice, responseFormat, maxTokens, maxOutputTokens,
      temperature, topP, topK, stop, stopSequences, thinkingConfig, responseSchema, responseMimeType,
    ]
    message: 'Invalid JSON payload received. Unknown name "{key}": Cannot find field.'
  - at: [generationConfig.maxTokens, generationConfig.stop, generationConfig.systemInstruction]
    message: >-
      Invalid JSON payload received. Unknown name "{key}" at 'generation_config': Cannot find field.

gemini.tool_form:
  description: A tool in another API's form
  evidence: Google's protocol definitions; error text quoted in public
  at: ["tools[*].function", "tools[*].inputSchema", "tools[*].parameters"]
  message: >-
    Invalid JSON payload received. Unknown name "{key}" at 'tools[{i}]': Cannot find field.

gemini.schema_keyword:
  - description: >-
      In `parameters` or `responseSchema`: `const`, `$schema`, an exclusive bound, `propertyNames`
      or a list of types. On the Gemini API, `additionalProperties`, `$ref` and `$defs` too
    evidence: openswarm-ai/openswarm#24; danny-avila/LibreChat#11761; zed-industries/zed#53919
    at: &schemas ["tools[*].functionDeclarations[*].parameters", generationConfig.responseSchema]
    function: unknown_fields
    argument: [const, $schema, exclusiveMinimum, exclusiveMaximum, propertyNames]
    message: >-
      Invalid JSON payload received. Unknown name "{keyword}" at '{snake}{within}': Cannot find field.
  - function: lists_of_types
    message: >-
      Invalid JSON payload received. Unknown name "type" at '{snake}{within}': Proto field is not
      repeating, cannot start list.

gemini.enum:
  description: In those schemas, an `enum` value that is not text
  evidence: microsoft/azure-devops-mcp#145
  at: *schemas
  function: enums_of_other_types
  message: Invalid value at '{snake}{within}.enum[{position}]' (TYPE_STRING), {found}

gemini.function_response:
  description: A function's `response` that is text, and not an object
  evidence: Google's protocol definitions; error text quoted in public
  at: contents[*].parts[*].functionResponse.response
  matches: ""
  message: >-
    Invalid value at '{snake}' (type.googleapis.com/google.protobuf.Struct), "..."

gemini.json_with_tools:
  description: Functions with the type `application/json`, before Gemini 3
  evidence: symfony/ai#1777; analyticalrohit/ai-blog-generator#17
  models: gemini-(1\.5|2\.[05])
  when: tools[*].functionDeclarations
  unless: toolConfig.functionCallingConfig[mode=NONE]
  at: generationConfig[responseMimeType=application/json]
  message: "Function calling with a response mime type: 'application/json' is unsupported"

gemini.duplicate_tools:
  description: Two functions with one name
  evidence: Error text quoted in public
  at: tools[*].functionDeclarations[*].name
  repeated: true
  message: "Duplicate function declaration found: {value}"

gemini.tool_name:
  description: >-
    A function's name that starts with a digit, is over 128 long, or has other than letters, digits
    and `_.:-`
  evidence: The SDK's `FunctionDeclaration`; google-gemini/gemini-cli#9535
  at: tools[*].functionDeclarations[*].name
  matches: ^(?![A-Za-z_][A-Za-z0-9_.:-]{0,127}\Z)
  message: >
    * GenerateContentRequest.{snake}: Invalid function name. Must start with a letter or an
    underscore. Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes
    (-), with a maximum length of 128.

gemini.system_role:
  description: A content whose role is `system`, before Gemini 3
  evidence: thomwebb/gac#47
  models: gemini-(1\.5|2\.[05])
  at: contents[role=system]
  message: "Please use a valid role: user, model."

gemini.beside_a_cache:
  description: A system instruction, tools or a tool config beside `cachedContent`
  evidence: Error text quoted in public
  at: [systemInstruction, tools, toolConfig]
  when: cachedContent
  longer_than: 0
  message: >-
    CachedContent can not be used with GenerateContent request setting system_instruction, tools or
    tool_config.

gemini.unknown_cache:
  description: Cached content that was not made here, or has gone
  evidence: Error text quoted in public
  at: cachedContent
  matches: .
  unless_ours: cache
  status: 403
  message: CachedContent not found (or permission denied)
