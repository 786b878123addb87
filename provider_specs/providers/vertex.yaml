name: vertex
description: Generate content
extends: [_vertex, _generate]
check_sets: [gemini_generate, vertex_generate]
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/google/models/{model}:generateContent
  - /{version}/projects/{project}/locations/{location}/publishers/google/models/{model}:streamGenerateContent
  - /{version}/publishers/google/models/{model}:generateContent
  - /{version}/publishers/google/models/{model}:streamGenerateContent
variables: {call_ids: false}
response_template: vertex/response.json.j2
snippets:
  index: '{% if choice.index %},"index": {{ choice.index }}{% endif %}'
  usage_tail: |
    ,"candidatesTokensDetails": [{% include "gemini/output_details.j2" %}],
      "trafficType": "ON_DEMAND"
  identity: |
    "modelVersion": {{ model|tojson }},"createTime": "{{ now|iso("microseconds") }}",
      "responseId": {{ id|tojson }}
