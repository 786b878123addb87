# What each provider's endpoints have in common: request ids, headers and errors.
name: _openai
other_models: >-
  (?ix) ^(?!ft:) .* ( [/:] | \db\b | gpt-oss | llama | qwen | qwq | deepseek | gemma | gemini |
  imagen | claude | grok | kimi | moonshot | glm | minimax | sonar | stral | xtral | \bphi | command |
  cohere | jamba | nemotron | granite | hermes | olmo | ernie | doubao | hunyuan | mimo | mercury |
  solar | palmyra | \byi- | nomic | \bbge | mxbai | minilm | voyage | jina | kokoro | flux | smol |
  local | \btgi\b | ^default$ )
ids: {request_id: "req_{hex:32}"}
response_headers:
  openai-processing-ms: "{{ latency_ms }}"
  openai-version: "2020-10-01"
  x-ratelimit-limit-requests: "{{ quota.requests.limit }}"
  x-ratelimit-limit-tokens: "{{ quota.tokens.limit }}"
  x-ratelimit-remaining-requests: "{{ quota.requests.remaining }}"
  x-ratelimit-remaining-tokens: "{{ quota.tokens.remaining }}"
  x-ratelimit-reset-requests: "{{ quota.requests.reset|duration }}"
  x-ratelimit-reset-tokens: "{{ quota.tokens.reset|duration }}"
  x-request-id: "{{ request_id }}"
indent: 2
body_end: "\n"
error_template: openai/error.json.j2
errors:
  401: {code: invalid_api_key, message: Incorrect API key provided.}
  404: &no_model
    code: model_not_found
    message: The model `{model}` does not exist or you do not have access to it.
  429: {type: "{resource}", code: rate_limit_exceeded, message: Rate limit reached for requests.}
  500: {message: The server had an error while processing your request.}
  503: {message: "The engine is currently overloaded, please try again later."}
  invalid_key: {message: Incorrect API key provided.}
  model_not_found: *no_model
  missing_field: {code: missing_required_parameter}
  too_large: {type: tokens}
  quota_exhausted:
    type: insufficient_quota
    code: insufficient_quota
    message: You exceeded your current quota, please check your plan and billing details.
  context_length:
    code: context_length_exceeded
    param: messages
    message: >-
      This model's maximum context length is {limit} tokens. However, your messages resulted in
      {tokens} tokens. Please reduce the length of the messages.
  orphan_result:
    param: messages.[{index}].role
    message: >-
      Invalid parameter: messages with role 'tool' must be a response to a preceeding message
      with 'tool_calls'.
  unanswered_call:
    param: messages
    message: >-
      An assistant message with 'tool_calls' must be followed by tool messages responding to each
      'tool_call_id'. The following tool_call_ids did not have response messages: {id}
  not_stored: {code: null}
  no_previous:
    code: previous_response_not_found
    param: previous_response_id
    message: Previous response with id '{id}' not found.
---
name: _anthropic
other_models: (?i)^(?!.*claude).*([/:]|gpt-oss|llama|qwen|deepseek|grok|kimi|glm|minimax|mimo)
ids: {request_id: "req_011{base62:21}"}
snippets:
  requests_reset: "{{ (timestamp + quota.requests.reset|ceil)|iso }}"
  tokens_reset: "{{ (timestamp + quota.tokens.reset|ceil)|iso }}"
response_headers:
  anthropic-ratelimit-input-tokens-limit: &limit "{{ quota.tokens.limit }}"
  anthropic-ratelimit-input-tokens-remaining: &remaining "{{ quota.tokens.remaining }}"
  anthropic-ratelimit-input-tokens-reset: &reset '{% include "tokens_reset" %}'
  anthropic-ratelimit-output-tokens-limit: *limit
  anthropic-ratelimit-output-tokens-remaining: *remaining
  anthropic-ratelimit-output-tokens-reset: *reset
  anthropic-ratelimit-requests-limit: "{{ quota.requests.limit }}"
  anthropic-ratelimit-requests-remaining: "{{ quota.requests.remaining }}"
  anthropic-ratelimit-requests-reset: '{% include "requests_reset" %}'
  anthropic-ratelimit-tokens-limit: *limit
  anthropic-ratelimit-tokens-remaining: *remaining
  anthropic-ratelimit-tokens-reset: *reset
  request-id: "{{ request_id }}"
error_template: anthropic/error.json.j2
errors:
  5xx: {type: api_error}
  401: {type: authentication_error, message: invalid x-api-key}
  402: {type: billing_error}
  403: {type: permission_error}
  404: {type: not_found_error, message: "model: {model}"}
  413: {type: request_too_large}
  429: {type: rate_limit_error, message: This request would exceed your organization's rate limit.}
  500: {message: Internal server error}
  504: {type: timeout_error}
  529: {type: overloaded_error, message: Overloaded}
  overloaded: {status: 529, message: Overloaded}
  stream_error: {status: 529, message: Overloaded}
  invalid_key: {message: invalid x-api-key}
  model_not_found: {message: "model: {model}"}
  missing_field: {message: "{param}: Field required"}
  quota_exhausted: {status: 400, message: Your credit balance is too low to access the Anthropic API.}
  context_length: {message: "prompt is too long: {tokens} tokens > {limit} maximum"}
  no_previous:
    status: 404
    message: No thread ends with the message {id}.
    details: {error_code: thread_not_found}
  orphan_result:
    message: >-
      unexpected `tool_use_id` found in `tool_result` blocks: {id}. Each `tool_result` block must
      have a corresponding `tool_use` block in the previous message.
  unanswered_call:
    message: "`tool_use` ids were found without `tool_result` blocks immediately after: {id}."
---
name: _google
content_type: application/json; charset=UTF-8
indent: 2
body_end: "\n"
error_template: gemini/error.json.j2
error_headers: {retry-after: "", retry-after-ms: ""}  # the hint is in the body
errors:
  4xx: {type: INVALID_ARGUMENT}
  5xx: {type: INTERNAL}
  401: {type: UNAUTHENTICATED}
  403: {type: PERMISSION_DENIED}
  404: &not_found
    type: NOT_FOUND
    message: models/{model} is not found for this API version, or is not supported for this method.
  409: {type: ABORTED}
  429: {type: RESOURCE_EXHAUSTED, message: Resource has been exhausted (e.g. check quota).}
  499: {type: CANCELLED}
  501: {type: UNIMPLEMENTED}
  503: {type: UNAVAILABLE, message: &busy The model is overloaded. Please try again later.}
  504: {type: DEADLINE_EXCEEDED}
  overloaded: {message: *busy}
  stream_error: {status: 503, message: *busy}
  model_not_found: *not_found
  invalid_key:
    status: 400
    reason: API_KEY_INVALID
    message: API key not valid. Please pass a valid API key.
  quota_exhausted:
    message: You exceeded your current quota, please check your plan and billing details.
  context_length:
    message: The input token count ({tokens}) exceeds the maximum number of tokens allowed ({limit}).
  orphan_result:
    message: Please ensure that function response turn comes immediately after a function call turn.
  unanswered_call:
    message: >-
      Please ensure that the number of function response parts is equal to the number of function
      call parts of the function call turn.
---
name: _vertex
extends: _google
errors:
  invalid_key: {status: 401, reason: null, message: Request had invalid authentication credentials.}
---
name: _azure
extends: _openai
ids: {request_id: "{uuid}"}
indent: 0
response_headers:
  apim-request-id: "{{ request_id }}"
  openai-processing-ms: ""
  openai-version: ""
  x-ratelimit-reset-requests: "{{ quota.requests.reset|ceil }}"
  x-ratelimit-reset-tokens: "{{ quota.tokens.reset|ceil }}"
error_template: azure/error.json.j2
errors:
  401: &denied
    type: null
    code: "401"
    message: Access denied due to invalid subscription key or wrong API endpoint.
  404: &no_deployment
    code: DeploymentNotFound
    message: The API deployment for this resource does not exist.
  429: {type: null, code: "429"}
  invalid_key: *denied
  model_not_found: *no_deployment
---
name: _bedrock
ids: {request_id: "{uuid}"}
response_headers: {x-amzn-requestid: "{{ request_id }}"}
error_template: bedrock/error.json.j2
error_headers: {x-amzn-errortype: "{{ error.type }}", retry-after: "", retry-after-ms: ""}
errors:
  4xx: {type: ValidationException, retry_after: null}
  5xx: {type: InternalServerException, retry_after: null}
  401: {type: UnrecognizedClientException}
  403: {type: AccessDeniedException}
  404: {type: ResourceNotFoundException}
  408: {type: ModelTimeoutException}
  424: {type: ModelErrorException}
  429: {type: ThrottlingException, message: "Too many requests, please wait before trying again."}
  503: {type: ServiceUnavailableException, message: Bedrock is unable to process your request.}
  invalid_key:
    status: 403
    type: UnrecognizedClientException
    message: The security token included in the request is invalid.
  model_not_found: {status: 400, message: The provided model identifier is invalid.}
  quota_exhausted: {status: 400, type: ServiceQuotaExceededException}
  context_length: {message: Input is too long for requested model.}
---
name: _groq
extends: _openai
other_models: ^(gpt-\d|o\d)  # Azure has the same paths, and may be sent only a bearer token
ids: {request_id: "req_01{base36:24}"}
indent: 0
response_headers: {openai-processing-ms: "", openai-version: ""}
error_template: groq/error.json.j2
errors:
  invalid_key: {message: Invalid API Key}
  quota_exhausted: {status: 400, type: invalid_request_error, code: blocked_api_access}
---
name: _openrouter
error_template: openrouter/error.json.j2
errors:
  quota_exhausted: {status: 402, message: Insufficient credits.}
  model_not_found: {status: 400, message: "{model} is not a valid model ID"}
  stream_error: {status: 502}
  context_length:
    message: >-
      This endpoint's maximum context length is {limit} tokens. However, you requested about
      {tokens} tokens.
---
name: _mistral
other_models: (?i)^(?!ft:).*(:|\db-instruct)  # as Ollama and vLLM name the open ones
ids: {id: "{hex:32}", request_id: "{uuid}"}
response_headers:
  mistral-correlation-id: "{{ request_id }}"
  x-ratelimit-limit-tokens-minute: "{{ quota.tokens.limit }}"
  x-ratelimit-remaining-tokens-minute: "{{ quota.tokens.remaining }}"
error_template: mistral/error.json.j2
errors:
  429: {type: rate_limited, code: "1300"}
  invalid_key: {message: Unauthorized}
  model_not_found: {status: 400, type: invalid_model, code: "1500", message: "Invalid model: {model}"}
  context_length:
    message: Prompt contains {tokens} tokens, too large for model with {limit} maximum context length
---
name: _cohere
error_template: cohere/error.json.j2
errors:
  invalid_key: {message: invalid api token}
  model_not_found: {message: "model '{model}' not found"}
  quota_exhausted: {status: 402}
  context_length: {message: "too many tokens: the prompt has {tokens}, and the limit is {limit}"}
---
name: _ollama
content_type: application/json; charset=utf-8
error_template: ollama/error.json.j2
errors:
  model_not_found: {message: "model '{model}' not found"}
