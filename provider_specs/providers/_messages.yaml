# Anthropic's Messages format, which Bedrock and Vertex also carry.
name: _messages
extends: _claude_caching
api: anthropic
tool_pairs: adjacent
store: true
parts: [
  text, reasoning, tool, web_search, web_fetch, code_execution, mcp_call, tool_search, compaction,
  url_citation, document_citation,
]
hosted_parts: {web_search: two, web_fetch: two, code_execution: two, mcp_call: two, tool_search: two}
cited_text: split
reasoning: block
tool_input: object
cache_apart: true
finish_reasons:
  stop: end_turn
  stop_sequence: stop_sequence
  length: max_tokens
  tool_calls: tool_use
  refusal: refusal
  content_filter: refusal
  compaction: compaction
ids:
  id: msg_01{base62:22}
  call: toolu_01{base62:22}
  web_search: &server_tool srvtoolu_01{base62:22}
  web_fetch: *server_tool
  code_execution: *server_tool
  tool_search: *server_tool
  mcp_call: mcptoolu_01{base62:22}
  container: container_011{base62:21}
response_template: anthropic/message.json.j2
stream:
  frame_format: raw
  padding: spaces
  error_kinds: [server_error, overloaded, rate_limit]
  delta_kinds: [web_search, web_fetch, code_execution, mcp_call, tool_search]
  delta_event: content_block_delta
  lifecycle:
    on_start: {template_path: anthropic/stream/start.json.j2}
    on_part_start: {template_path: anthropic/stream/block_start.json.j2}
    on_chunk: {template_path: anthropic/stream/delta.json.j2}
    on_part_stop: {template_path: anthropic/stream/block_stop.json.j2}
    on_stop: {template_path: anthropic/stream/stop.json.j2}
    on_error: {template_path: anthropic/stream/error.json.j2}
    on_ping: {template_body: '{% include "ping" %}'}
classic: {stream: {tool_arguments: whole}}
snippets:
  end: "{{ padding }}}"
  last_words: ""
  error_type: "{{ error.type|tojson }}"
  ping: |
    event: ping
    data: {"type": "ping"}
  input_usage: |
    "input_tokens":{{ usage.input }},"cache_creation_input_tokens":{{ usage.cache_write }},
      "cache_read_input_tokens":{{ usage.cached }}
  cache_usage: |
    "cache_creation":{"ephemeral_5m_input_tokens":
      {% if usage.long_cache_write %}{{ usage.cache_write - usage.long_cache_write }}
      {% else %}{{ usage.cache_write }}{% endif %},
      "ephemeral_1h_input_tokens":{{ usage.long_cache_write }}}
