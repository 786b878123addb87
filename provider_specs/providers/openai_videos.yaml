name: openai_videos
provider: openai
description: Videos, queued when made and completed when read
extends: _openai
paths: [/v1/videos, "/v1/videos/{id}"]
methods: [POST, GET, DELETE]
ids: {id: "video_{hex:48}"}
response_template: openai/video.json.j2
