name: anthropic_count_tokens
provider: anthropic
description: Count tokens
extends: _anthropic
paths: [/v1/messages/count_tokens]
api: anthropic_count
action: render
response_body: '{"input_tokens":{{ usage.input }}}'
