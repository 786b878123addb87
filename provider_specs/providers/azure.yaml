name: azure
description: Chat Completions
extends: [_azure, _chat, _openai_caching]
check_sets: [azure_deployment, openai_chat, openai_text, openai_strict]
paths: ["/openai/deployments/{model}/chat/completions"]
parts: [text, reasoning, refusal, tool, audio, logprobs]
response_template: openai/chat_completion.json.j2
stream: {quirks: [late_choice]}
errors:
  prompt_filtered:
    code: content_filter
    param: prompt
    type: null
    message: >-
      The response was filtered due to the prompt triggering Azure OpenAI's content management
      policy. Please modify your prompt and retry. To learn more about our content filtering
      policies please read our documentation: https://go.microsoft.com/fwlink/?linkid=2198766
    more:
      type: null
      status: 400
      innererror:
        code: ResponsibleAIPolicyViolation
        content_filter_result:
          hate: &safe {filtered: false, severity: safe}
          jailbreak: {filtered: false, detected: false}
          self_harm: *safe
          sexual: *safe
          violence: {filtered: true, severity: medium}
snippets:
  safe: '{"filtered":false,"severity":"safe"}'
  absent: '{"detected":false,"filtered":false}'
  prompt_filters: |
    "prompt_filter_results":[{"prompt_index":0,"content_filter_results":{
      "hate":{% include "safe" %},"jailbreak":{% include "absent" %},
      "self_harm":{% include "safe" %},"sexual":{% include "safe" %},
      "violence":{% include "safe" %}}}]
  reply_filters: |
    {"hate":{% include "safe" %},"protected_material_code":{% include "absent" %},
      "protected_material_text":{% include "absent" %},"self_harm":{% include "safe" %},
      "sexual":{% include "safe" %},"violence":
      {% if choice.finish_reason == "content_filter" and hook != "on_chunk" %}
        {"filtered":true,"severity":"medium"}
      {% else %}{% include "safe" %}{% endif %}}
  chat.choice: |
    {"logprobs":{% include "openai/logprobs.j2" %},
      "content_filter_results":{% include "reply_filters" %}}
  chat.body: '{ {%- include "prompt_filters" %},"system_fingerprint":"fp_5f0c2d8e41"}'
  opening: |
    data: {"choices":[],"created":0,"id":"","model":"","object":"",{% include "prompt_filters" %}}
  # Azure sorts a chunk's keys, so its choices come first, and their delta is in the middle.
  before_delta: |
    {"choices":[{"content_filter_results":
      {% if (hook == "on_chunk" and part.kind == "text")
        or (hook == "on_stop" and choice.finish_reason == "content_filter") %}
        {% include "reply_filters" %}
      {% else %}{}{% endif %},"delta":
  chat.identity: |
    {"created":{{ timestamp }},"id":{{ id|tojson }},"model":{{ model|tojson }},
      "obfuscation":"{{ padding }}","object":"chat.completion.chunk",
      "system_fingerprint":"fp_5f0c2d8e41"}
  chat.chunk_choice: |
    {"finish_reason":{% include "finish" %},"index":{{ choice.index }},
      "logprobs":{% include "openai/logprobs.j2" %}}
  chat.chunk_end: '{ {%- include "identity" %}{% if request.include_usage %},"usage":null{% endif %}}'
  usage_chunk: |
    {% if request.include_usage %}
      data: {"choices":[],{% include "identity" %},"usage":{% include "usage" %}}{% endif %}
