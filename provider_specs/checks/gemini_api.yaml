# What the Gemini API refuses, and Vertex AI takes or words otherwise.
snake_case_too: true
---
gemini.schema_keyword:
  at: ["tools[*].functionDeclarations[*].parameters", generationConfig.responseSchema]
  function: unknown_fields
  argument: [additionalProperties, additional_properties, $ref, $defs]
  message: >-
    Invalid JSON payload received. Unknown name "{keyword}" at '{snake}{within}': Cannot find field.

gemini.tool_schema:
  - description: In `parameters`, an array with no `items`, or a required property that is not there
    evidence: cline/cline#7926; moltis-org/moltis#849
    at: tools[*].functionDeclarations[*].parameters
    function: itemless_arrays
    message: "* GenerateContentRequest.{snake}{named}.items: missing field.\n"
  - function: undefined_properties
    message: "* GenerateContentRequest.{snake}{named}.required[{position}]: property is not defined\n"

gemini.thought_signature:
  description: On Gemini 3, a call of the current turn that is sent back without its `thoughtSignature`
  evidence: Google's docs on thought signatures; manthanabc/paws#103
  models: gemini-3(?!.*image)
  at: contents[*].parts[*].functionCall
  function: unsigned_calls
  message: >-
    Function call is missing a thought_signature in functionCall parts. This is required for tools
    to work correctly, and missing thought_signature may lead to degraded model performance.
    Additional data, function call `default_api:{name}` , position {nth}. Please refer to
    https://ai.google.dev/gemini-api/docs/thought-signatures for more details.

gemini.empty_parts:
  description: A content of the user's with no parts
  evidence: egoist/chatwise-releases#250; agno-agi/agno#5843
  at: contents[role=user].parts
  one_of: [[]]
  message: "* GenerateContentRequest.contents[{i}].parts: contents.parts must not be empty.\n"

gemini.range:
  - description: A `temperature` outside 0 to 2, over 8 candidates, or over 5 stop sequences
    evidence: Google's protocol definitions; error text quoted in public
    at: generationConfig.temperature
    above: 2
    below: 0
    prefix: "* GenerateContentRequest.{snake}:"
    message: "temperature must be in the range [0.0, 2.0].\n"
  - at: generationConfig.candidateCount
    above: 8
    message: "candidate_count must be in the range [1, 8].\n"
  - at: generationConfig.stopSequences
    when: generationConfig.stopSequences[5]
    longer_than: 5
    message: "the number of stop_sequences must not exceed 5\n"

gemini.thinking:
  - description: A thinking budget with a level; a level, or a budget of 0, on Gemini 2.5 Pro
    evidence: vercel/ai#8027; juspay/neurolink#1707; error text quoted in public
    at: generationConfig.thinkingConfig.thinkingLevel
    other_than: [0, THINKING_LEVEL_UNSPECIFIED]
    when: generationConfig.thinkingConfig.thinkingBudget
    message: You can only set only one of thinking budget and thinking level.
  - models: gemini-2\.5-pro
    when: []
    message: Thinking level is not supported for this model.
  - models: gemini-2\.5-pro
    when: []
    at: generationConfig.thinkingConfig.thinkingBudget
    other_than: []
    one_of: [0]
    message: Budget 0 is invalid. This model only works in thinking mode.

gemini.unknown_file:
  description: A file that was not uploaded here, or has gone
  evidence: Error text quoted in public
  at: contents[*].parts[*].fileData.fileUri
  matches: (\A|/v1(alpha|beta)?/)files/[a-z0-9-]{1,40}\Z
  unless_ours: file
  status: 403
  message: You do not have permission to access the File {value} or it may not exist.
