openai.video_setting:
  - description: A video's `size` or `seconds` that is not one of the allowed values
    evidence: The SDK's types
    at: size
    other_than: [720x1280, 1280x720, 1024x1792, 1792x1024, 1080x1920, 1920x1080]
    code: invalid_value
    message: "Invalid value: '{value}'. It is not one of the supported values."
  - at: seconds
    other_than: ["4", "8", "12", "16", "20", 4, 8, 12, 16, 20]
