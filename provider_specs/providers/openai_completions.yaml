name: openai_completions
provider: openai
description: Legacy completions
extends: _openai
paths: [/v1/completions, /completions]
api: completions
parts: [text, logprobs]
cited_text: joined
reasoning: none
tool_input: none
ids: {id: "cmpl-{base62:29}"}
response_template: openai/completion.json.j2
stream:
  frame_format: raw
  content_type: text/event-stream
  merge_last_chunk: true
  lifecycle:
    on_chunk: {template_path: openai/completion_stream.sse.j2}
    on_stop: {template_path: openai/completion_stream_stop.sse.j2}
