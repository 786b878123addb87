# The Chat Completions format. A provider states its differences by replacing snippets.
name: _chat
api: chat
tool_pairs: adjacent
parts: [text, reasoning, refusal, tool]
reasoning: none
refusal: part
ids: {id: "chatcmpl-{base62:29}", audio: "audio_{hex:32}"}
hosted_parts: {web_search: noted, web_fetch: noted}
variables: {role_with_lone_call: true, quotes_pages: false}
response_template: openai/chat.json.j2
stream:
  frame_format: raw
  delta_kinds: [audio]
  rewrites:
    no_finish_reason: ['(finish_reason": ?)"\w+"', '\1null']
    same_tool_index: ['("tool_calls": ?\[.*?"index": ?)\d+', '\g<1>0']
    # The verdict of Azure's asynchronous content filter
    late_choice:
      - ^data:\ ?\[DONE\]
      - >-
        data: {"id":"","object":"","created":0,"model":"","choices":[{"index":0,"finish_reason":null,"content_filter_results":{"hate":{"filtered":false,"severity":"safe"},"self_harm":{"filtered":false,"severity":"safe"},"sexual":{"filtered":false,"severity":"safe"},"violence":{"filtered":false,"severity":"safe"}},"content_filter_offsets":{"check_offset":0,"start_offset":0,"end_offset":0}}],"usage":null}\n\n\g<0>
  lifecycle:
    on_start: {template_path: openai/stream_start.sse.j2}
    on_part_start: {template_path: openai/stream_call.sse.j2}
    on_chunk: {template_path: openai/stream_chunk.json.j2, frame_format: data}
    on_stop: {template_path: openai/stream_stop.sse.j2}
classic: {stream: {tool_arguments: whole}}
snippets:
  # Each of these is a whole JSON value. An object under `chat.` gives members to a larger one.
  #
  # A whole reply:
  #   {..., choices: [{index, message: {role, content.., tool_calls, message..}, choice..,
  #    finish_reason}], usage, body..}, where a tool call is {id, call_type.., function, call..}
  chat.content: '{"content":{{ choice.text|tojson }}}'
  chat.call_type: '{"type":"function"}'
  chat.call: "{}"
  chat.message: '{"refusal":{{ choice.refusal|tojson }},{% include "openai/message_notes.j2" %}}'
  chat.choice: '{"logprobs":{% include "openai/logprobs.j2" %}}'
  chat.body: '{"service_tier":{% include "tier" %},"system_fingerprint":"fp_5f0c2d8e41"}'
  tier: '{% with usual_tier = "default" %}{% include "openai/tier.j2" %}{% endwith %}'
  usage: |
    {"prompt_tokens":{{ usage.input }},"completion_tokens":{{ usage.output }},
      "total_tokens":{{ usage.total }},
      "prompt_tokens_details":{"cached_tokens":{{ usage.cached }},"audio_tokens":0
        {% if usage.cache_write %},"cache_write_tokens":{{ usage.cache_write }}{% endif %}},
      "completion_tokens_details":{"reasoning_tokens":{{ usage.reasoning }},
        "audio_tokens":{{ choice.notes.audio_tokens if choice.notes else 0 }},
        "accepted_prediction_tokens":0,"rejected_prediction_tokens":0}}
  # A chunk of a stream:
  #   {identity.., chunk.., choices: [{index, delta: {delta.., ...}, chunk_choice..}], chunk_end..}
  chat.identity: |
    {"id":{{ id|tojson }},"object":"chat.completion.chunk","created":{{ timestamp }},
      "model":{{ model|tojson }}}
  chat.chunk: '{"service_tier":{% include "tier" %},"system_fingerprint":"fp_5f0c2d8e41"}'
  chat.delta: "{}"
  chat.reasoning: '{"reasoning":{{ chunk|tojson }}}'
  chat.chunk_choice: |
    {"logprobs":{% include "openai/logprobs.j2" %},"finish_reason":{% include "finish" %}}
  chat.chunk_end: |
    { {%- if request.include_usage %}"usage":null,{% endif %}"obfuscation":"{{ padding }}"}
  finish: '{{ choice.finish_reason|tojson if hook == "on_stop" else "null" }}'
  role_delta: |
    {% if choice.text is not none %}{"role":"assistant","content":"","refusal":null}
      {% elif choice.refusal %}{"role":"assistant","content":null,"refusal":""}
      {% else %}{"role":"assistant","content":null}{% endif %}
  last_delta: "{}"
  # Whole events, before the first chunk and after the last
  opening: ""
  usage_chunk: |
    {% if request.include_usage %}
      data: { {%- include "identity" %}{% include "chunk_head" %},"choices":[],
      "usage":{% include "usage" %},"obfuscation":"{{ padding }}"}{% endif %}

  # The templates include these fragments, which put the commas around the members above.
  # A spec may replace one of them instead, commas and all.
  content: '{% filter members(",") %}{% include "chat.content" %}{% endfilter %}'
  call_type: '{% filter members("", ",") %}{% include "chat.call_type" %}{% endfilter %}'
  call_tail: '{% filter members(",") %}{% include "chat.call" %}{% endfilter %}'
  message_tail: '{% filter members(",") %}{% include "chat.message" %}{% endfilter %}'
  choice_tail: '{% filter members(",") %}{% include "chat.choice" %}{% endfilter %}'
  body_tail: '{% filter members(",") %}{% include "chat.body" %}{% endfilter %}'
  identity: '{% filter members %}{% include "chat.identity" %}{% endfilter %}'
  chunk_head: '{% filter members(",") %}{% include "chat.chunk" %}{% endfilter %}'
  delta_head: '{% filter members("", ",") %}{% include "chat.delta" %}{% endfilter %}'
  reasoning_delta: '{% filter members %}{% include "chat.reasoning" %}{% endfilter %}'
  before_delta: |
    { {%- include "identity" %}{% include "chunk_head" %},
      "choices":[{"index":{{ choice.index }},"delta":
  after_delta: |-
    {% filter members(",") %}{% include "chat.chunk_choice" %}{% endfilter %}}]
      {%- filter members(",") %}{% include "chat.chunk_end" %}{% endfilter %}}
