openai.audio_file:
  - description: No file to transcribe; one of over 25 MiB on whisper-1
    evidence: The SDK's `TranscriptionCreateParams`; error text quoted in public
    at: file
    missing: true
    param: null
    message: "[{'type': 'missing', 'loc': ('body', 'file'), 'msg': 'Field required', 'input': None}]"
  - at: file.size
    models: ^whisper
    missing: false
    above: 26214400
    status: 413
    type: server_error
    message: Maximum content size limit (26214400) exceeded ({value} bytes read)

openai.transcript_format:
  description: Subtitles or `verbose_json` from the GPT-4o transcription models
  evidence: The SDK's `TranscriptionCreateParams`; error text quoted in public
  at: response_format
  models: ^gpt-4o(-mini)?-transcribe
  one_of: [srt, vtt, verbose_json]
  code: unsupported_value
  message: >-
    response_format '{value}' is not compatible with model '{model}'. Use 'json' or 'text' instead.
