name: openai_compatible
description: Chat Completions, on any other path that ends so
extends: openai
matcher: /chat/completions$
priority: -1
reasoning: text
response_template: openai/chat_completion.json.j2
snippets:
  chat.content: |
    {"content":{{ choice.text|tojson }}
      {% if choice.reasoning %},"reasoning_content":{{ choice.reasoning|tojson }}{% endif %}}
  chat.reasoning: '{"reasoning_content":{{ chunk|tojson }}}'
---
name: openai_stream
provider: openai
description: Chat Completions, always streamed, as in VidaiMock
extends: openai
matcher: ^/v1/chat/completions/stream$
priority: -1
match: {fields: [messages]}
stream_path: /stream$
---
name: openai_bare_stream
provider: openai
description: The same, for a request with no messages
extends: openai_stream
check_sets: []
matcher: ^/v1/chat/completions/stream$
priority: -1
api: null
action: generate
