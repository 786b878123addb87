name: openai_files
provider: openai
description: Files
extends: _openai_resource
check_sets: [openai_files]
paths: [/v1/files, /files, /openai/v1/files]
resource:
  kind: file
  operations:
    POST: create
    GET: list
    GET /{id}: get
    DELETE /{id}: delete
    GET /{id}/content: content
  paging: {usual_size: 10000, max_size: 10000, filters: {purpose: purpose}}
ids: {id: "file-{base62:22}"}
snippets:
  one: |
    {"object":"file","id":{{ item.id|tojson }},"purpose":"{{ item.purpose }}",
      "filename":{{ item.name|tojson }},"bytes":{{ item.content.size }},
      "created_at":{{ item.created_at|int }},
      "expires_at":{{ item.expires_at|int if item.expires_at else "null" }},
      "status":"processed","status_details":null}
  deleted: '{"object":"file","deleted":true,"id":{{ item.id|tojson }}}'
---
name: azure_files
provider: azure
description: Files
extends: [openai_files, _azure, _azure_resource]
paths: [/openai/files, /openai/v1/files]
match: {headers: {api-key: ""}, query: [api-version]}
ids: {id: "file-{hex:32}"}
---
name: anthropic_files
provider: anthropic
description: Files
extends: _anthropic_resource
check_sets: [anthropic_files]
paths: [/v1/files, /files]
match: {headers: {anthropic-version: "", x-api-key: ""}}
resource:
  kind: file
  operations:
    POST: create
    GET: list
    GET /{id}: get
    DELETE /{id}: delete
    GET /{id}/content: content
  paging: {token: page, filters: {ids: id, "ids[]": id}}
ids: {id: "file_011{base62:21}"}
snippets:
  one: |
    {"type":"file","id":{{ item.id|tojson }},"size_bytes":{{ item.content.size }},
      "created_at":"{{ item.created_at|iso("microseconds") }}","filename":{{ item.name|tojson }},
      "mime_type":{{ item.media_type|tojson }},"downloadable":false
      {% if item.expires_at %},"expires_at":"{{ item.expires_at|iso("microseconds") }}"{% endif %}}
  deleted: '{"id":{{ item.id|tojson }},"type":"file_deleted"}'
  next_page: ',"next_page":{{ ("page_" ~ stored.page[-1].id if stored.has_more else none)|tojson }}'
---
name: _gemini_file
extends: _google_resource
resource: {days: 2}
variables: {plural: files}
snippets:
  one: |
    {% set uri = stored.base_url ~ "/v1beta/files/" ~ item.id %}
      {"name":{{ ("files/" ~ item.id)|tojson }},
      {% if item.name %}"displayName":{{ item.name|tojson }},{% endif %}
      "mimeType":{{ item.media_type|tojson }},"sizeBytes":"{{ item.content.size }}",
      "createTime":"{{ item.created_at|iso("microseconds") }}",
      "updateTime":"{{ item.created_at|iso("microseconds") }}",
      "expirationTime":"{{ item.expires_at|iso("microseconds") }}",
      {% if item.sha256 %}"sha256Hash":"{{ item.sha256|b64encode }}",{% endif %}
      "uri":{{ uri|tojson }},"state":"ACTIVE",
      {% if item.is_generated %}
        "downloadUri":{{ (uri ~ ":download?alt=media")|tojson }},"source":"GENERATED"
      {% else %}"source":"UPLOADED"{% endif %}}
---
name: gemini_files
provider: gemini
description: Files
extends: _gemini_file
check_sets: [gemini_files]
paths: [/v1beta/files, /v1alpha/files, /download/v1beta/files]
resource:
  kind: file
  operations:
    GET /{id}:download: content
    GET: list
    GET /{id}: get
    DELETE /{id}: delete
  paging: {usual_size: 10}
---
name: gemini_v1_files
provider: gemini
description: Files
extends: gemini_files
paths: [/v1/files, /files]
match: {headers: {x-goog-api-key: ""}, query: [key]}
---
name: gemini_upload
provider: gemini
description: Start a resumable upload
extends: _gemini_file
paths: [/upload/v1beta/files, /upload/v1/files, /upload/v1alpha/files]
resource: {kind: upload, operations: {POST: create}}
ids: {id: "A{base62:79}", file: "{base36:12}"}
---
name: gemini_upload_session
provider: gemini
description: Send a piece of an upload
extends: _gemini_file
paths: [/upload/v1beta/files]
match: {query: [upload_id]}
resource: {kind: upload, operations: {POST: append, PUT: append}}
response_body: '{# compact #}{% set item = stored.item %}{"file":{% include "one" %}}'
response_headers: {x-goog-upload-status: final}
# Without this header, the SDKs send the piece again.
error_headers: {x-goog-upload-status: '{{ "final" if error.status < 500 and error.status != 429 }}'}
