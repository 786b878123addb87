# A provider of your own, with no Python. Rules, the default model and faults all work on it.
#   vidai-asgi --config-dir examples/custom_provider
name: acme
paths: [/acme/v1/talk]
api: chat
tool_input: none
reasoning: none
ids: {id: "talk_{hex:12}"}
response_body: '{"id": "{{ id }}", "answer": {{ choice.text|tojson }}, "tokens": {{ usage.total }}}'
error_template: acme/error.json.j2
stream:
  enabled: true
  frame_format: raw
  lifecycle:
    on_start: {template_path: acme/start.j2}
    on_chunk: {template_path: acme/delta.j2}
    on_stop: {template_path: acme/stop.j2}
