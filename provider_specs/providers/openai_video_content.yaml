name: openai_video_content
provider: openai
description: A video's file
extends: _openai_resource
paths: [/v1/videos, /openai/videos]
resource: {kind: video, operations: {"GET /{id}/content": content}}
action_path: :|/characters/
body_encoding: base64
request_mapping:
  still: '{{ {"thumbnail": "webp", "spritesheet": "jpeg"}.get(query.variant or "", "") }}'
response_headers:
  content-type: '{{ "image/" ~ still if still else "video/mp4" }}'
response_body: '{{ (image("720x1280", still) if still else video("720x1280"))|b64encode }}'
