name: openai
description: Chat Completions
extends: [_openai, _chat, _openai_caching]
check_sets: [openai_chat, openai_text, openai_strict]
paths: [/v1/chat/completions, /chat/completions]
priority: 1
parts: [text, reasoning, refusal, tool, web_search, web_fetch, audio, url_citation, logprobs]
# These are not OpenAI's, but those of Ollama and of gateways, which serve the same path.
stream: {quirks: [no_finish_reason, empty_data, same_tool_index]}
