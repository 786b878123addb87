name: azure_speech
provider: azure
description: Speech
extends: [openai_audio_speech, _azure]
check_sets: [azure_deployment, openai_speech]
paths: ["/openai/deployments/{model}/audio/speech"]
---
name: azure_v1_speech
provider: azure
description: Speech
extends: azure_speech
paths: [/openai/v1/audio/speech]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: azure_transcriptions
provider: azure
description: Transcription and translation
extends: [openai_audio_transcriptions, _azure]
check_sets: [azure_deployment, openai_transcription]
paths:
  - /openai/deployments/{model}/audio/transcriptions
  - /openai/deployments/{model}/audio/translations
required: [file]
---
name: azure_v1_transcriptions
provider: azure
description: Transcription and translation
extends: [openai_audio_transcriptions, _azure]
check_sets: [openai_transcription]
paths: [/openai/v1/audio/transcriptions, /openai/v1/audio/translations]
match: {headers: {api-key: ""}, query: [api-version]}
---
name: azure_images
provider: azure
description: Images
extends: [openai_images, _azure]
check_sets: [azure_deployment, openai_images]
paths:
  - /openai/deployments/{model}/images/generations
  - /openai/deployments/{model}/images/edits
---
name: azure_v1_images
provider: azure
description: Images
extends: azure_images
paths: [/openai/v1/images/generations, /openai/v1/images/edits]
match: {headers: {api-key: ""}, query: [api-version]}
