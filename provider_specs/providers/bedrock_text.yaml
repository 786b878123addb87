# The first spec that matches serves. Five bodies have a `prompt`, so those that have another key
# of their own come before Mistral's, which has none.
name: _bedrock_prompt
extends: [_bedrock, _invoke]
reasoning: none
tool_input: none
finish_reasons: {content_filter: null}
stream:
  frame_format: raw
  lifecycle:
    on_error: {template_path: bedrock/stream_error.j2}
snippets:
  finish: '{{ choice.finish_reason|tojson if hook == "on_stop" else "null" }}'
  event_end: '{% if hook == "on_stop" %}{% include "last_words" %}{% endif %}'
---
name: bedrock_claude_text
provider: bedrock
description: InvokeModel, with Claude 2's text completion
extends: _bedrock_prompt
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {fields: [max_tokens_to_sample]}
api: claude_text
parts: [text]
finish_reasons:
  stop: stop_sequence
  stop_sequence: stop_sequence
  length: max_tokens
  refusal: stop_sequence
response_body: |
  {# compact #}{"type":"completion","completion":{{ choice.text|tojson }},{% include "ending" %}}
stream:
  lifecycle:
    on_chunk:
      template_body: |
        data: {"type":"completion","completion":{{ chunk|tojson }},"stop_reason":null,"stop":null}
    on_stop:
      template_body: |
        {# compact #}
        data: {"type":"completion","completion":"",{% include "ending" %}{% include "last_words" %}}
snippets:
  ending: |
    "stop_reason":{{ choice.finish_reason|tojson }},"stop":
      {% if choice.stop_sequence %}{{ choice.stop_sequence|tojson }}
      {% elif choice.finish_reason == "stop_sequence" %}"\n\nHuman:"{% else %}null{% endif %}
---
name: bedrock_llama
provider: bedrock
description: InvokeModel, with Llama
extends: _bedrock_prompt
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: '(^|[./])meta\.llama', fields: [max_gen_len]}
api: llama
parts: [text]
response_body: |
  {# compact #}{"generation":{{ choice.text|tojson }},"prompt_token_count":{{ usage.input }},
    "generation_token_count":{{ usage.output }},"stop_reason":{{ choice.finish_reason|tojson }}}
stream:
  lifecycle:
    on_chunk: &event
      template_body: |
        {# compact #}{% set first = not (chunk_count if hook == "on_stop" else chunk_index) %}
        data: {"generation":{{ chunk|tojson }},
          "prompt_token_count":{{ usage.input if first else "null" }},
          "generation_token_count":{{ running_output }},
          "stop_reason":{% include "finish" %}{% include "event_end" %}}
    on_stop: *event
---
name: bedrock_command
provider: bedrock
description: InvokeModel, with Cohere's Command text
extends: _bedrock_prompt
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match:
  model: '(^|[./])cohere\.command-(light-)?text'
  fields: [p, k, num_generations, return_likelihoods]
api: command
parts: [text]
ids: {text: "{uuid}"}
finish_reasons:
  stop: COMPLETE
  stop_sequence: COMPLETE
  length: MAX_TOKENS
  refusal: COMPLETE
  content_filter: ERROR_TOXIC
response_body: '{# compact #}{ {%- include "reply" %}}'
stream:
  lifecycle:
    on_chunk: &events {template_path: bedrock/command_events.j2}
    on_stop: *events
snippets:
  reply: |
    "id":"{{ request_id }}","generations":[{% for choice in choices %}{{ "," if choice.index }}
      {"id":"{{ choice.parts[0].id if choice.parts else id }}","text":{{ choice.text|tojson }},
      "finish_reason":{{ choice.finish_reason|tojson }}}
      {% endfor %}],"prompt":{{ request.prompt|tojson }}
---
name: bedrock_jurassic
provider: bedrock
description: InvokeModel, with AI21's Jurassic
extends: _bedrock_prompt
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: '(^|[./])ai21\.j2-', fields: [maxTokens]}
api: jurassic
parts: [text]
finish_reasons: {stop: endoftext, refusal: endoftext}
response_body: |
  {# compact #}{"id":1234,"prompt":{% with text = request.prompt %}{% include "text" %}{% endwith %},
    "completions":[{"data":{% with text = choice.text %}{% include "text" %}{% endwith %},
    "finishReason":{"reason":{{ choice.finish_reason|tojson }}}}]}
stream: {enabled: false}
snippets:
  # `tokens` takes no longer text, and the model's own window is shorter.
  text: |
    {"text":{{ text|tojson }},"tokens":[{% set at = namespace(end=0) %}
      {% for token, _ in tokens(text[:65536]) %}{{ "," if at.end }}
        {"generatedToken":{"token":{{ token|replace(" ", "▁")|tojson }},
        "logprob":0.0,"raw_logprob":0.0},"topTokens":null,"textRange":{"start":{{ at.end }},
        {% set at.end = at.end + token|length %}"end":{{ at.end }}}}
      {% endfor %}]}
---
# These models answer a `prompt` with `choices` too.
name: bedrock_mistral_chat
provider: bedrock
description: InvokeModel, with Mistral Large 24.07 and Pixtral
extends: _bedrock_prompt
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: '(^|[./])mistral\.(mistral-large-2407|pixtral-)'}
api: bedrock_chat
parts: [text, tool]
tool_input: text
tool_pairs: adjacent
ids: {call: "{base62:9}"}
response_body: |
  {# compact #}{"id":"{{ id }}","object":"chat.completion","created":{{ timestamp }},
    "model":{{ model|tojson }},
    {% with reason_key = "finish_reason" %}{% include "choices" %}{% endwith %},
    "usage":{"prompt_tokens":{{ usage.input }},"total_tokens":{{ usage.total }},
    "completion_tokens":{{ usage.output }}}}
stream:
  tool_arguments: at_end
  lifecycle:
    on_chunk:
      template_body: |
        {# compact #}
        data: {"choices":[{"index":{{ choice.index }},
          "message":{"role":"assistant","content":{{ chunk|tojson }}},"stop_reason":null}]}
    on_stop:
      template_body: |
        {# compact #}
        data: { {%- with reason_key = "stop_reason" %}{% include "choices" %}{% endwith %}
          {% include "last_words" %}}
snippets:
  # A stream's last event has them too, without the text that it has already sent.
  choices: |
    "choices":[{% for choice in choices %}{{ "," if choice.index }}
      {"index":{{ choice.index }},"message":{"role":"assistant",
      "content":{{ ("" if streaming else choice.text or "")|tojson }}
      {% if choice.tool_calls %},"tool_calls":[
        {% for call in choice.tool_calls %}{{ "," if call.tool_index }}
          {"id":{{ call.call_id|tojson }},
          "function":{"name":{{ call.name|tojson }},"arguments":{{ call.text|tojson }}}}
        {% endfor %}]
      {% endif %}},"{{ reason_key }}":{{ choice.finish_reason|tojson }}}
      {% endfor %}]
---
name: bedrock_mistral_text
provider: bedrock
description: InvokeModel, with Mistral's text completion
extends: _bedrock_prompt
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: '(^|[./])mistral\.(mistral-7b|mixtral-)', fields: [prompt]}
api: mistral_text
parts: [text]
response_body: |
  {# compact #}{"outputs":[{"text":{{ choice.text|tojson }},
    "stop_reason":{{ choice.finish_reason|tojson }}}]}
stream:
  lifecycle:
    on_chunk: &event
      template_body: |
        {# compact #}
        data: {"outputs":[{"text":{{ chunk|tojson }},"stop_reason":{% include "finish" %}}]
          {% include "event_end" %}}
    on_stop: *event
---
# With a `prompt`, these models have been served by the spec above.
name: bedrock_mistral_2402
provider: bedrock
description: InvokeModel, with messages for Mistral Large and Small 24.02
extends: bedrock_mistral_chat
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: '(^|[./])mistral\.mistral-(large|small)-2402'}
parts: [text, tool]
response_body: |
  {# compact #}{ {%- with reason_key = "stop_reason" %}{% include "choices" %}{% endwith %}}
---
name: bedrock_gpt_oss
provider: bedrock
description: InvokeModel, with gpt-oss
extends: [_bedrock, _chat, _invoke]
paths: ["/model/{model:path}/invoke", "/model/{model:path}/invoke-with-response-stream"]
match: {model: '(^|[./])openai\.gpt-oss'}
api: bedrock_chat
parts: [text, reasoning, tool]
reasoning: text
refusal: text
stream:
  lifecycle:
    on_stop:
      template_body: |
        {# compact #}{% for choice in choices %}
        data: {% include "before_delta" %}{}{% include "after_delta" %}

        {% endfor %}
    on_error: {template_path: bedrock/stream_error.j2}
snippets:
  chat.content: |
    {"content":{% if choice.reasoning %}
      {{ ("<reasoning>" ~ choice.reasoning ~ "</reasoning>" ~ (choice.text or ""))|tojson }}
      {% else %}{{ choice.text|tojson }}{% endif %}}
  chat.reasoning: '{"content":{{ ("<reasoning>" ~ chunk ~ "</reasoning>")|tojson }}}'
  chat.body: "{}"
  chat.chunk: "{}"
  after_delta: |-
    ,"finish_reason":{% include "finish" %}}]
      {%- if hook == "on_stop" %}{% include "last_words" %}{% endif %}}
