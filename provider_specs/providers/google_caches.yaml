name: _gemini_cache
extends: _google_resource
resource: {kind: cache}
ids: {id: "{base36:40}"}
variables: {plural: cachedContents}
snippets:
  one: |
    {"name":{{ (item.location ~ "cachedContents/" ~ item.id)|tojson }},
      "model":{{ (item.model if "/" in item.model else "models/" ~ item.model)|tojson }},
      "createTime":"{{ item.created_at|iso("microseconds") }}",
      "updateTime":"{{ item.updated_at|iso("microseconds") }}",
      "expireTime":"{{ item.expires_at|iso("microseconds") }}",
      "displayName":{{ item.display_name|tojson }},
      "usageMetadata":{"totalTokenCount":{{ item.tokens }}}}
---
name: gemini_cached_contents
provider: gemini
description: Cached contents
extends: _gemini_cache
check_sets: [google_caches]
paths: [/v1beta/cachedContents, /v1alpha/cachedContents, /v1/cachedContents, /cachedContents]
resource:
  operations:
    POST: create
    GET: list
    GET /{id}: get
    PATCH /{id}: update
    DELETE /{id}: delete
---
name: vertex_cached_contents
provider: vertex
description: Cached contents
extends: [gemini_cached_contents, _vertex_key]
check_sets: [google_caches]
paths: ["/{version}/projects/{project}/locations/{location}/cachedContents", /v1beta1/cachedContents]
ids: {id: "7{digits:18}"}
---
# Google has no such path. With a base URL of its own, LiteLLM has long sent its caches here.
name: gemini_litellm_caches
provider: gemini
description: Cached contents, as older LiteLLM asks for them
extends: _gemini_cache
check_sets: [google_caches]
paths: ["/v1beta/models/{model}:cachedContents", "/models/{model}:cachedContents"]
action_path: null
priority: 1
resource: {operations: {POST: create, GET: list}}
