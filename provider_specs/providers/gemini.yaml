name: gemini
description: Generate content
extends: [_google, _generate]
check_sets: [gemini_generate, gemini_api]
paths:
  - /v1/models/{model}:generateContent
  - /v1/models/{model}:streamGenerateContent
  - /v1beta/models/{model}:generateContent
  - /v1beta/models/{model}:streamGenerateContent
  - /v1alpha/models/{model}:generateContent
  - /v1alpha/models/{model}:streamGenerateContent
  - /models/{model}:generateContent
  - /models/{model}:streamGenerateContent
