name: groq_responses
provider: groq
description: Responses
extends: [openai_responses, _groq]
paths: [/openai/v1/responses]
store: false
variables: {stateless: true}
errors: {model_not_found: {status: 404}}
---
name: groq_embeddings
provider: groq
description: Embeddings
extends: [embeddings, _groq]
paths: [/openai/v1/embeddings]
---
name: groq_speech
provider: groq
description: Speech
extends: [openai_audio_speech, _groq]
paths: [/openai/v1/audio/speech]
variables: {formats: [mp3, opus, aac, flac, wav, pcm, mulaw]}
stream: null
---
name: groq_transcriptions
provider: groq
description: Transcription and translation
extends: [openai_audio_transcriptions, _groq]
paths: [/openai/v1/audio/transcriptions, /openai/v1/audio/translations]
variables: {x_groq: true}
stream: null
