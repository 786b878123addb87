snake_case_too: true
param: null
---
gemini.live_modalities:
  - description: On Live, more than one modality; or text from a native-audio model
    evidence: Google's docs on the Live API; error text quoted in public
    at: setup.generationConfig.responseModalities
    longer_than: 1
    message: Only one response modality is supported per session.
  - models: native-audio
    at: setup.generationConfig.responseModalities[*]
    longer_than: null
    one_of: [TEXT]
    message: Cannot extract voices from a non-audio request.
