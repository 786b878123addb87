name: anthropic_count_tokens
provider: anthropic
description: Count tokens
extends: _anthropic
check_sets: [anthropic_api, anthropic_content, anthropic_count]
paths: [/v1/messages/count_tokens, /messages/count_tokens]
api: anthropic_count
action: render
response_template: anthropic/count_tokens.json.j2
