name: openrouter_embeddings
provider: openrouter
description: Embeddings
extends: [_embeddings, _openrouter]
paths: [/api/v1/embeddings]
response_template: openai/embeddings.json.j2
---
# Extended after one of OpenAI's specs, it takes OpenAI's own headers and layout away.
name: _as_openrouter
extends: _openrouter
indent: 0
response_headers:
  openai-processing-ms: ""
  openai-version: ""
  x-ratelimit-limit-requests: ""
  x-ratelimit-limit-tokens: ""
  x-ratelimit-remaining-requests: ""
  x-ratelimit-remaining-tokens: ""
  x-ratelimit-reset-requests: ""
  x-ratelimit-reset-tokens: ""
  x-request-id: ""
---
name: openrouter_responses
provider: openrouter
description: Responses
extends: [openai_responses, _as_openrouter]
paths: [/api/v1/responses]
store: false
variables: {stateless: true}
---
name: openrouter_completions
provider: openrouter
description: Legacy completions
extends: [openai_completions, _as_openrouter]
paths: [/api/v1/completions]
---
name: openrouter_messages
provider: openrouter
description: Anthropic's Messages
extends: [_anthropic, _messages]
paths: [/api/v1/messages]
---
name: openrouter_speech
provider: openrouter
description: Speech
extends: [openai_audio_speech, _as_openrouter]
paths: [/api/v1/audio/speech]
stream: null
---
name: openrouter_transcriptions
provider: openrouter
description: Transcription
extends: [openai_audio_transcriptions, _as_openrouter]
paths: [/api/v1/audio/transcriptions]
stream: null
