name: bedrock_converse
provider: bedrock
description: Converse
extends: [_bedrock, _claude_caching]
check_sets: [bedrock_converse, bedrock_converse_claude]
paths: ["/model/{model:path}/converse", "/model/{model:path}/converse-stream"]
stream_path: /converse-stream$
api: converse
tool_pairs: adjacent
parts: [text, reasoning, tool, url_citation, document_citation]
cited_text: split
reasoning: block
tool_input: object
caching: {marked: {amazon\.nova: 1024}}
cache_apart: true
finish_reasons:
  stop: end_turn
  stop_sequence: stop_sequence
  length: max_tokens
  tool_calls: tool_use
  refusal: guardrail_intervened
  content_filter: content_filtered
  bad_tool_json: malformed_tool_use
ids: {call: "tooluse_{base62:22}"}
response_template: bedrock/converse.json.j2
stream:
  frame_format: raw
  encoding: aws-event-stream
  aws_payload: json
  padding: alphabet
  error_kinds: [server_error, overloaded, rate_limit, context_length]
  delta_event: contentBlockDelta
  lifecycle:
    on_start: &events {template_path: bedrock/converse_events.j2}
    on_part_start: *events
    on_chunk: {template_path: bedrock/converse_delta.j2}
    on_part_stop: *events
    on_stop: *events
    on_error: {template_path: bedrock/stream_error.j2}
snippets:
  usage: |
    {"inputTokens":{{ usage.input }},"outputTokens":{{ usage.output }},
      {% if usage.cached or usage.cache_write %}
        "cacheReadInputTokens":{{ usage.cached }},"cacheWriteInputTokens":{{ usage.cache_write }},
      {% endif %}
      {% if usage.cache_write %}{% set brief = usage.cache_write - usage.long_cache_write %}
        "cacheDetails":[
        {% if usage.long_cache_write %}
          {"inputTokens":{{ usage.long_cache_write }},"ttl":"1h"}{{ "," if brief }}
        {% endif %}
        {% if brief %}{"inputTokens":{{ brief }},"ttl":"5m"}{% endif %}],
      {% endif %}"serverToolUsage":{},"totalTokens":{{ usage.total }}}
