# The Chat Completions format. A provider states its differences by replacing snippets.
name: _chat
api: chat
tool_pairs: adjacent
parts: [text, reasoning, refusal, tool]
reasoning: none
refusal: part
ids: {id: "chatcmpl-{base62:29}"}
variables: {role_with_lone_call: true}
response_template: openai/chat.json.j2
stream:
  frame_format: raw
  lifecycle:
    on_start: {template_path: openai/stream_start.sse.j2}
    on_part_start: {template_path: openai/stream_call.sse.j2}
    on_chunk: {template_path: openai/stream_chunk.json.j2, frame_format: data}
    on_stop: {template_path: openai/stream_stop.sse.j2}
classic: {stream: {tool_arguments: whole}}
snippets:
  # Whole replies
  content: ',"content":{{ choice.text|tojson }}'
  call_type: '"type":"function",'
  call_tail: ""
  message_tail: ',"refusal":{{ choice.refusal|tojson }},"annotations":[]'
  choice_tail: ',"logprobs":null'
  body_tail: ',"service_tier":"default","system_fingerprint":"fp_5f0c2d8e41"'
  usage: |
    {"prompt_tokens":{{ usage.input }},"completion_tokens":{{ usage.output }},
      "total_tokens":{{ usage.total }},
      "prompt_tokens_details":{"cached_tokens":{{ usage.cached }},"audio_tokens":0},
      "completion_tokens_details":{"reasoning_tokens":{{ usage.reasoning }},"audio_tokens":0,
        "accepted_prediction_tokens":0,"rejected_prediction_tokens":0}}
  # Streams
  opening: ""
  identity: |
    "id":{{ id|tojson }},"object":"chat.completion.chunk","created":{{ timestamp }},
      "model":{{ model|tojson }}
  chunk_head: ',"service_tier":"default","system_fingerprint":"fp_5f0c2d8e41"'
  before_delta: |
    { {%- include "identity" %}{% include "chunk_head" %},
      "choices":[{"index":{{ choice.index }},"delta":
  finish: '{{ choice.finish_reason|tojson if hook == "on_stop" else "null" }}'
  after_delta: |
    ,"logprobs":null,"finish_reason":{% include "finish" %}}]
      {% if request.include_usage %},"usage":null{% endif %},"obfuscation":"{{ padding }}"}
  role_delta: |
    {% if choice.text is not none %}{"role":"assistant","content":"","refusal":null}
      {% elif choice.refusal %}{"role":"assistant","content":null,"refusal":""}
      {% else %}{"role":"assistant","content":null}{% endif %}
  delta_head: ""
  reasoning_delta: '"reasoning":{{ chunk|tojson }}'
  last_delta: "{}"
  usage_chunk: |
    {% if request.include_usage %}
      data: { {%- include "identity" %}{% include "chunk_head" %},"choices":[],
      "usage":{% include "usage" %},"obfuscation":"{{ padding }}"}{% endif %}
