name: anthropic
description: Messages
extends: [_anthropic, _messages]
check_sets: [anthropic_api, anthropic_content, anthropic_settings]
paths: [/v1/messages, /messages, /v1/messages/stream]
stream_path: /stream$
