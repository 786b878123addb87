name: _video
extends: _openai_resource
action_path: :|/(characters|edits|extensions)$
resource: {kind: video}
ids: {id: "video_{hex:48}"}
response_headers: {openai-poll-after-ms: "100"}
response_template: openai/video.json.j2
---
name: openai_videos
provider: openai
description: Videos
extends: _video
paths: [/v1/videos, /openai/videos]
resource: {operations: {GET: list, "GET /{id}": get, "DELETE /{id}": delete}}
---
name: openai_video_create
provider: openai
description: A new video
extends: _video
paths: [/v1/videos, /openai/videos]
resource: {operations: {POST: create}}
required: [prompt]
check_sets: [openai_videos]
