bedrock.range:
  - description: "`temperature` or `topP` outside 0 to 1"
    evidence: Botocore's model; error text quoted in public
    at: [inferenceConfig.temperature, inferenceConfig.topP]
    above: 1
    prefix: &at_the_value >-
      1 validation error detected: Value '{value}' at '{members}' failed to satisfy constraint:
    message: Member must have value less than or equal to 1
  - {above: null, below: 0, message: Member must have value greater than or equal to 0}

bedrock.name:
  - description: A tool's name or a call's id with characters that it may not have, or over 64 long
    evidence: Botocore's model; openclaw/openclaw#12892
    at: toolConfig.tools[*].toolSpec.name
    matches: "[^a-zA-Z0-9_-]"
    prefix: *at_the_value
    message: "Member must satisfy regular expression pattern: [a-zA-Z0-9_-]+"
  - &too_long
    matches: null
    longer_than: 64
    message: Member must have length less than or equal to 64
  - at: messages[*].content[*].toolUse.name
    unless_ours: scripted_name
    prefix: &at >-
      1 validation error detected: Value at '{members}' failed to satisfy constraint:
  - &ids
    at: messages[*].content[*].toolUse.toolUseId
    matches: "[^a-zA-Z0-9_.:-]"
    unless_ours: scripted_call
    prefix: *at
    message: "Member must satisfy regular expression pattern: [a-zA-Z0-9_.:-]+"
  - <<: [*too_long, *ids]

bedrock.empty_field:
  description: An empty system text, list of tools, tool's name or description, or stop sequence
  evidence: Botocore's model; anomalyco/opencode#48582; evalstate/fast-agent#668
  at:
    - system[*].text
    - toolConfig.tools
    - toolConfig.tools[*].toolSpec.name
    - toolConfig.tools[*].toolSpec.description
    - inferenceConfig.stopSequences[*]
  shorter_than: 1
  prefix: *at
  message: Member must have length greater than or equal to 1

bedrock.tool_config:
  description: Tool blocks with no `toolConfig`
  evidence: onyx-dot-app/onyx#7842
  at: ["messages[*].content[*].toolUse", "messages[*].content[*].toolResult"]
  unless: [toolConfig, promptVariables, additionalModelRequestFields.tools]
  message: The toolConfig field must be defined when using toolUse and toolResult content blocks.

bedrock.empty_text:
  - description: A message with no content; an empty text, for Claude, Nova, Llama, DeepSeek and AI21
    evidence: earendil-works/pi#3443; error text quoted in public
    at: messages[*].content[*].text
    models: anthropic\.|amazon\.nova|meta\.|deepseek\.|ai21\.
    shorter_than: 1
    message: >-
      The text field in the ContentBlock object at messages.{i}.content.{j} is blank. Add text to
      the text field, and try again.
  - at: messages[role=user|assistant].content
    models: null
    message: >-
      The content field in the Message object at messages.{i} is empty. Add a ContentBlock object to
      the content field and try again.

bedrock.first_message:
  description: A conversation that the assistant starts, for Nova, Llama, Cohere, AI21 and Writer
  evidence: Pydantic AI's Bedrock provider; error text quoted in public
  at: messages[0][role=assistant]
  models: amazon\.nova|meta\.|cohere\.|ai21\.|writer\.
  message: >-
    A conversation must start with a user message. Try again with a conversation that starts with a
    user message.

bedrock.not_an_object:
  - description: A call's input, a JSON result or a tool's schema that is not an object
    evidence: vercel/ai#19023; sigoden/aichat#1550
    at:
      - messages[*].content[*].toolUse.input
      - messages[*].content[*].toolResult.content[*].json
    not_a: object
    message: >-
      The format of the value at {dotted} is invalid. Provide a json object for the field and try
      again.
  - at: toolConfig.tools[*].toolSpec.inputSchema.json.type
    not_a: null
    other_than: [object]
    message: "The value at {dotted} must be one of the following: object."

bedrock.duplicate:
  - description: Two tools, or two documents, with one name
    evidence: maximhq/bifrost#7003; error text quoted in public
    at: toolConfig.tools[*].toolSpec.name
    repeated: true
    message: The tool {value} is already defined at toolConfig.tools.{i}.
  - at: messages[*].content[*].document.name
    message: >-
      Messages can't contain duplicate document names. Rename the document and retry your request.

bedrock.document_name:
  description: A document's name with a dot or other punctuation, or two spaces together
  evidence: karthink/gptel#1427; vercel/ai#20366
  at: messages[*].content[*].document.name
  matches: "[.'#&,]|\\s\\s"
  message: >-
    The document file name can only contain alphanumeric characters, whitespace characters, hyphens,
    parentheses, and square brackets. The name can't contain more than one consecutive whitespace
    character. Check that the file name conforms to these restrictions and retry your request.
