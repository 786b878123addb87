name: cohere_v2
provider: cohere
description: Chat, version 2
extends: _cohere
paths: [/v2/chat]
api: chat
tool_pairs: anywhere
parts: [text, reasoning, tool, url_citation, document_citation]
cited_text: joined
finish_reasons:
  stop: COMPLETE
  stop_sequence: STOP_SEQUENCE
  tool_calls: TOOL_CALL
  length: MAX_TOKENS
  refusal: COMPLETE
  content_filter: null
ids: {call: "{name}_{base36:12}"}
response_template: cohere/chat.json.j2
stream:
  frame_format: raw
  delta_event: content-delta
  content_type: text/event-stream
  lifecycle:
    on_start: &events {template_path: cohere/chat_events.j2}
    on_part_start: *events
    on_chunk: {template_path: cohere/chat_delta.j2}
    on_part_stop: *events
    on_stop: *events
    on_error: *events
snippets:
  usual_plan: '"I will use the tools that were offered."'
  counts: '{"input_tokens":{{ usage.input }},"output_tokens":{{ usage.output }}}'
  usage: |
    {"billed_units":{% include "counts" %},"tokens":{% include "counts" %},
      "cached_tokens":{{ usage.cached }}}
---
name: cohere_embed
provider: cohere
description: Embeddings
extends: [_embeddings, _cohere]
check_sets: [cohere_embed]
paths: [/v1/embed, /v2/embed]
request_mapping: {version: "{{ path_segments[-2][1:] }}"}
response_template: cohere/embed.json.j2
---
name: cohere_rerank
provider: cohere
description: Rerank
extends: _cohere
paths: [/v1/rerank, /v2/rerank]
api: rerank
endpoint: rerank
action: render
response_body: |
  {# compact #}{"id":"{{ id }}","results":[{% for result in ranking %}{{ "," if not loop.first }}
    { {%- if json.return_documents %}
      "document":{"text":{{ request.messages[result.index].content|tojson }}},
    {% endif %}"index":{{ result.index }},"relevance_score":{{ result.relevance_score }}}
    {% endfor %}],"meta":{"api_version":{"version":"{{ path_segments[-2][1:] }}"},
    "billed_units":{"search_units":1}}}
