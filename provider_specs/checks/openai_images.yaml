openai.no_image:
  description: An edit with no image
  evidence: The SDK's `ImageEditParams`; error text quoted in public
  function: edit_without_an_image
  code: missing_required_parameter
  param: image
  message: "Missing required parameter: 'image'."

openai.image_option:
  - description: "`response_format` or `style` on gpt-image; `n` over 1 on dall-e-3"
    evidence: The SDK's `ImageGenerateParams`; error text quoted in public
    at: [response_format, style]
    models: ^gpt-image
    code: unknown_parameter
    message: "Unknown parameter: '{key}'."
  - at: n
    models: ^dall-e-3
    above: 1
    code: null
    param: null
    message: You must provide n=1 for this model.

openai.image_size:
  - description: A size that gpt-image-1 lacks; on gpt-image-2, one that 16 does not divide
    evidence: The SDK's `ImageGenerateParams`; error text quoted in public
    at: size
    models: ^gpt-image-1
    other_than: [1024x1024, 1024x1536, 1536x1024, auto]
    type: image_generation_user_error
    code: invalid_value
    message: Invalid size '{value}'. Supported sizes are 1024x1024, 1024x1536, 1536x1024, and auto.
  - models: ^gpt-image-2
    other_than: []
    function: sides_not_divisible
    argument: 16
    message: Invalid size '{value}'. Width and height must both be divisible by 16.

openai.image_prompt:
  description: A prompt of over 32,000 characters
  evidence: The SDK's `ImageGenerateParams`; error text quoted in public
  at: prompt
  longer_than: 32000
  code: string_above_max_length
  message: >-
    Invalid 'prompt': string too long. Expected a string with maximum length 32000, but got a string
    with length {length} instead.
