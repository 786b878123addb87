name: openai
description: Chat Completions
extends: [_openai, _chat]
paths: [/v1/chat/completions, /chat/completions]
priority: 1
