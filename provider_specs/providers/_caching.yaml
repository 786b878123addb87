# The fewest tokens that each maker's models cache, from their guides to prompt caching.
# The last pattern that fits a model wins, and 0 means that it caches nothing.
name: _claude_caching
caching:
  marked:
    "": 1024
    '(^|[./])(ai21|amazon|cohere|deepseek|meta|mistral|openai|qwen|writer)\.|^[\w-]+/': 0
    claude|nova: 1024
    claude-(opus|sonnet|haiku|fable|mythos)-5: 512
    claude-sonnet-5(?![-.]\d\b): 1024
    claude-(3-haiku|3[-.]5-haiku|opus-4[-.]7|mythos-preview): 2048
    claude-(opus-4[-.][56]|haiku-4[-.]5): 4096
---
name: _openai_caching
caching:
  repeated: {"": 1024, "^gpt-(3|4$|4-)": 0}
  seconds: {'^gpt-(5\.[6-9]|[6-9])': 1800}
  counts_writes: ^gpt-(5\.[6-9]|[6-9])
---
name: _gemini_caching
caching:
  repeated: {"": 4096, 'gemini-2\.5': 2048, 'gemini-(1\.|2\.0)': 0}
