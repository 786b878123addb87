# Nova's embeddings have a `schemaVersion` too, so this file must sort after theirs.
name: bedrock_nova
provider: bedrock
description: InvokeModel, with Nova text
extends: [bedrock_converse, _invoke]
check_sets: []
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match:
  model: 'amazon\.nova-(\d+-)?(micro|lite|pro|premier)'
  fields: [schemaVersion, inferenceConfig, toolConfig]
api: converse
parts: [text, reasoning, tool]
ids: {call: "{uuid}"}
variables: {unsigned: true}
response_headers:
  x-amzn-bedrock-cache-read-input-token-count: "{{ usage.cached if not (streaming or error) }}"
  x-amzn-bedrock-cache-write-input-token-count: >-
    {{ usage.cache_write if not (streaming or error) }}
response_body: '{# compact #}{ {%- include "bedrock/reply.j2" %}}'
stream:
  aws_payload: bytes
  lifecycle:
    on_start: &events {template_path: bedrock/nova_events.j2}
    on_part_start: *events
    on_chunk: *events
    on_part_stop: *events
    on_stop: *events
snippets:
  cache_counts: |
    "cacheReadInputTokenCount":{{ usage.cached }},
      "cacheWriteInputTokenCount":{{ usage.cache_write }}
  usage: |
    {"inputTokens":{{ usage.input }},"outputTokens":{{ usage.output }},
      {% if not streaming %}"totalTokens":{{ usage.total }},{% endif %}{% include "cache_counts" %}}
  last_words: |
    ,"amazon-bedrock-invocationMetrics":{"inputTokenCount":{{ usage.input }},
      "outputTokenCount":{{ usage.output }},"invocationLatency":{{ latency_ms }},
      "firstByteLatency":{{ latency_ms }},{% include "cache_counts" %}}
