name: vertex_imagen
provider: vertex
description: Imagen
extends: _vertex
paths:
  - /{version}/projects/{project}/locations/{location}/publishers/google/models/{model}:predict
  - /{version}/publishers/google/models/{model}:predict
match: {model: ^image(n|generation)}
endpoint: image
required: [instances]
variables:
  sizes: {"1:1": 1024x1024, "3:4": 896x1280, "4:3": 1280x896, "9:16": 768x1408, "16:9": 1408x768}
response_template: gemini/images.json.j2
---
name: gemini_imagen
provider: gemini
description: Imagen
extends: [vertex_imagen, _google]
paths: ["/v1beta/models/{model}:predict", "/models/{model}:predict"]
