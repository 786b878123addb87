name: bedrock
description: InvokeModel, with Anthropic's Messages
extends: [_bedrock, _messages, _invoke]
check_sets: [bedrock_claude, anthropic_hosted, anthropic_content, anthropic_settings]
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
ids: {id: "msg_bdrk_01{base62:22}", call: "toolu_bdrk_01{base62:22}"}
response_headers:
  x-amzn-bedrock-cache-read-input-token-count: >-
    {{ usage.cached if not (streaming or error) and (usage.cached or usage.cache_write) }}
  x-amzn-bedrock-cache-write-input-token-count: >-
    {{ usage.cache_write if not (streaming or error) and (usage.cached or usage.cache_write) }}
response_template: bedrock/invoke.json.j2
stream:
  lifecycle:
    on_error: {template_path: bedrock/stream_error.j2}
    on_ping: null
snippets:
  end: "}"
  ping: ""
---
# Without this, other makers' models would get Anthropic's body, or an embedding.
name: bedrock_other_models
provider: bedrock
description: InvokeModel, with any other maker's model; a 400 that says so
extends: _bedrock
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match:
  model: >-
    (?x) (^|[./]) ( cohere\.(?!embed|command-(light-)?text) |
    amazon\.(?!titan-(embed|text|tg1)|nova.*embed|nova-(\d+-)?(micro|lite|pro|premier)) |
    ai21\.(?!j2-) | meta\.(?!llama) | openai\.(?!gpt-oss) |
    mistral\.(?!mistral-(7b|large-240[27]|small-2402)|mixtral-|pixtral-) |
    (deepseek|google|luma|minimax|moonshot|moonshotai|nvidia|qwen|
    stability|twelvelabs|writer|zai)\. )
response_body: >-
  {{ refuse("This mock has no InvokeModel body for " ~ params.model ~ ". It serves text from
  Claude, Titan, Nova, Llama, Mistral 7B, Small 24.02, Large 24.02 and 24.07, Mixtral, Pixtral,
  Command Text, Jurassic and gpt-oss, and Titan, Cohere and Nova embeddings. Use Converse, or add
  a spec for this model.") }}
---
name: bedrock_titan_text
provider: bedrock
description: InvokeModel, with Titan text
extends: [_bedrock, _invoke]
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: titan-(text|tg1), fields: [textGenerationConfig]}
api: titan
parts: [text]
reasoning: none
tool_input: none
finish_reasons:
  stop: FINISH
  stop_sequence: STOP_CRITERIA_MET
  length: LENGTH
  refusal: CONTENT_FILTERED
  content_filter: CONTENT_FILTERED
response_body: |
  {# compact #}{"inputTextTokenCount":{{ usage.input }},"results":[{"tokenCount":{{ usage.output }},
    "outputText":{{ choice.text|tojson }},"completionReason":{{ choice.finish_reason|tojson }}}]}
stream:
  frame_format: raw
  merge_last_chunk: true
  lifecycle:
    on_chunk: &chunk {template_path: bedrock/titan_chunk.json.j2}
    on_stop: *chunk
    on_error: {template_path: bedrock/stream_error.j2}
