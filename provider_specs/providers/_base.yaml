# What every spec starts from. A name that begins with _ is only ever extended.
name: _base
model_path: /(?:models?|deployments)/([^/:]+)
ids:
  id: "{uuid}"
  uuid: "{uuid}"
  request_id: req_{hex:8}
  call: call_{base62:24}
  signature: E{base62:199}
finish_reasons: {stop_sequence: stop, refusal: stop, content_filter: content_filter}
error_template: openai/error.json.j2
error_headers:
  retry-after: "{{ error.retry_after|ceil if error.retry_after is not none }}"
  # The SDKs take a hint of 0 for no hint.
  retry-after-ms: "{{ (error.retry_after * 1000)|round|int or 1 if error.retry_after is not none }}"
errors:
  no_scenario: {type: vidaimock_scenario_not_found}
