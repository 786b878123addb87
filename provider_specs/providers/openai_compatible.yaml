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
