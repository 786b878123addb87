# What models that write text have in common on Bedrock's InvokeModel.
name: _invoke
stream_path: -with-response-stream$
response_headers:
  x-amzn-bedrock-content-type: '{{ "application/json" if streaming }}'
  x-amzn-bedrock-invocation-latency: "{{ latency_ms if not streaming }}"
  x-amzn-bedrock-input-token-count: "{{ usage.input if not (streaming or error) }}"
  x-amzn-bedrock-output-token-count: "{{ usage.output if not (streaming or error) }}"
stream:
  encoding: aws-event-stream
  error_kinds: [server_error, overloaded, rate_limit, context_length]
snippets:
  last_words: |
    ,"amazon-bedrock-invocationMetrics":{"inputTokenCount":{{ usage.input }},
      "outputTokenCount":{{ usage.output }},"invocationLatency":{{ latency_ms }},
      "firstByteLatency":{{ latency_ms }}
      {% if usage.cached or usage.cache_write %},"cacheReadInputTokenCount":{{ usage.cached }},
        "cacheWriteInputTokenCount":{{ usage.cache_write }}
      {% endif %}}
