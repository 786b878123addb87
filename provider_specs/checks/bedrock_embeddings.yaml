prefix: "Malformed input request:"
---
bedrock.embedding_input:
  - description: An empty text for Titan; for Cohere v3, no `input_type` or a text over 2,048 long
    evidence: promptfoo/promptfoo#921; ScrapeGraphAI/Scrapegraph-ai#400; error text quoted in public
    at: inputText
    models: titan-embed-text
    shorter_than: 1
    message: "expected minLength: 1, actual: 0, please reformat your input and try again."
  - at: input_type
    models: &cohere cohere\.embed-\w+-v3
    shorter_than: null
    missing: true
    message: "#: required key [input_type] not found, please reformat your input and try again."
  - at: texts[*]
    models: *cohere
    shorter_than: null
    longer_than: 2048
    message: >-
      #/texts/{i}: expected maxLength: 2048, actual: {length}, please reformat your input and try
      again.

bedrock.dimensions:
  description: "`dimensions` other than 256, 512 and 1,024 on Titan v2"
  evidence: Amazon's docs, as quoted in ax-llm/ax#549
  at: dimensions
  models: titan-embed-text-v2
  other_than: [256, 512, 1024]
  message: >-
    #/dimensions: {value} is not a valid enum value, please reformat your input and try again.
