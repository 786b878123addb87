name: bedrock
description: InvokeModel, with Anthropic's Messages
extends: [_bedrock, _messages]
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
stream_path: -with-response-stream$
ids: {id: "msg_bdrk_01{base62:22}", call: "toolu_bdrk_01{base62:22}"}
response_template: bedrock/invoke.json.j2
response_headers:
  x-amzn-bedrock-content-type: '{{ "application/json" if streaming }}'
  x-amzn-bedrock-invocation-latency: "{{ latency_ms if not streaming }}"
  x-amzn-bedrock-input-token-count: "{{ usage.input if not (streaming or error) }}"
  x-amzn-bedrock-output-token-count: "{{ usage.output if not (streaming or error) }}"
stream:
  encoding: aws-event-stream
  lifecycle:
    on_error: {template_path: bedrock/stream_error.j2}
    on_ping: null
snippets:
  end: "}"
  ping: ""
  last_words: |
    ,"amazon-bedrock-invocationMetrics":{"inputTokenCount":{{ usage.input }},
      "outputTokenCount":{{ usage.output }},"invocationLatency":{{ latency_ms }},
      "firstByteLatency":{{ latency_ms }}}
