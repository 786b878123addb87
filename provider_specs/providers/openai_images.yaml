name: openai_images
provider: openai
description: Images
extends: _openai
check_sets: [openai_images]
paths: [/v1/images/generations, /v1/images/edits, /v1beta/openai/images/generations]
required: [prompt]
response_template: openai/images_generations.json.j2
---
name: openai_image_variations
provider: openai
description: Variations of an image
extends: openai_images
check_sets: []
paths: [/v1/images/variations]
required: [image]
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
