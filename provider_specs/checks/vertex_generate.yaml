# Vertex AI's own words for what the Gemini API refuses too.
snake_case_too: true
prefix: Unable to submit request because
---
gemini.thought_signature:
  models: gemini-3(?!.*image)
  at: contents[*].parts[*].functionCall
  function: unsigned_calls
  message: >-
    function call `default_api:{name}` in the {nth}. content block is missing a `thought_signature`.
    Learn more: https://docs.cloud.google.com/vertex-ai/generative-ai/docs/thought-signatures

gemini.empty_parts:
  at: contents[role=user].parts
  one_of: [[]]
  message: it must include at least one parts field, which describes the prompt input.

gemini.thinking:
  - at: generationConfig.thinkingConfig.thinkingLevel
    other_than: [0, THINKING_LEVEL_UNSPECIFIED]
    when: generationConfig.thinkingConfig.thinkingBudget
    message: thinking_budget and thinking_level are not supported together.
  - {models: 'gemini-2\.5-pro', when: [], message: thinking_level is not supported by this model.}
  - models: gemini-2\.5-pro
    when: []
    at: generationConfig.thinkingConfig.thinkingBudget
    other_than: []
    one_of: [0]
    message: The model does not support setting thinking_budget to 0.
