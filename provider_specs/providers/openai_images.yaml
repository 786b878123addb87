name: openai_images
provider: openai
description: Images
extends: _openai
check_sets: [openai_images]
paths: [/v1/images/generations, /v1/images/edits, /v1beta/openai/images/generations]
endpoint: image
required: [prompt]
response_template: openai/images_generations.json.j2
stream:
  frame_format: raw
  chunks: |
    {% set count = (json.partial_images or 0)|string|int(-1) %}
    {% if not 0 <= count <= 3 %}{{ refuse("'partial_images' must be from 0 to 3.", "partial_images") }}{% endif %}
    {% if (json.n or 1)|string != "1" %}{{ refuse("Streaming is only supported with n=1.", "n") }}{% endif %}
    {% set _ = pictures(1, json.size or none, json.output_format or none) %}
    {{ range(count)|list|tojson }}
  lifecycle:
    on_chunk: &events {template_path: openai/image_stream.sse.j2}
    on_stop: *events
---
name: openai_image_variations
provider: openai
description: Variations of an image
extends: openai_images
check_sets: []
paths: [/v1/images/variations]
required: [image]
stream: null
---
name: openai_image_file
provider: openai
description: The file that an image's URL names
extends: _openai
paths: ["/v1/images/files/{size}.png"]
methods: [GET]
content_type: image/png
body_encoding: base64
response_body: "{{ image(params.size)|b64encode }}"
