name: _vector_stores
extends: _openai_resource
response_headers: {openai-poll-after-ms: "100"}
snippets:
  counts: |
    "file_counts":{ {%- for status in ("in_progress", "completed", "failed", "cancelled") %}
      "{{ status }}":{{ item.counts.get(status, 0) }},{% endfor %}
      "total":{{ item.counts.values()|sum }}}
  file: |
    {"id":{{ item.id|tojson }},"object":"vector_store.file",
      "usage_bytes":{{ item.size if item.status == "completed" else 0 }},
      "created_at":{{ item.created_at|int }},"vector_store_id":{{ item.parent|tojson }},
      "status":"{{ item.status }}","last_error":
      {% if item.status == "failed" %}
        {"code":"{{ item.error[0] }}","message":{{ item.error[1]|tojson }}}
      {% else %}null{% endif %},
      "chunking_strategy":{"type":"static","static":{{ item.chunks|tojson }}},
      "attributes":{{ item.attributes|tojson }}}
---
name: openai_vector_stores
provider: openai
description: Vector stores
extends: _vector_stores
paths: [/v1/vector_stores, /vector_stores, /openai/v1/vector_stores, /openai/vector_stores]
resource:
  kind: vector_store
  takes_no_body: true
  operations:
    POST: create
    GET: list
    GET /{id}: get
    POST /{id}: update
    DELETE /{id}: delete
    POST /{id}/search: search
ids: {id: "vs_{hex:32}"}
variables: {object: vector_store}
snippets:
  one: |
    {"id":{{ item.id|tojson }},"object":"vector_store","created_at":{{ item.created_at|int }},
      "name":{{ (item.name or "")|tojson }},"description":{{ item.description|tojson }},
      "usage_bytes":{{ item.size }},{% include "counts" %},"status":"{{ item.status }}",
      "expires_after":{{ item.expires_after|tojson }},
      "expires_at":{{ item.usable_until|int if item.expires_after else "null" }},
      "last_active_at":{{ item.last_active_at|int }},"metadata":{{ (item.metadata or {})|tojson }}}
  other: |
    {"object":"vector_store.search_results.page","search_query":{{ item.queries|tojson }},"data":[
      {% for found in stored.results %}{{ "," if not loop.first }}
        {"file_id":{{ found.file_id|tojson }},"filename":{{ found.filename|tojson }},
        "score":{{ found.score|tojson }},"attributes":{{ found.attributes|tojson }},
        "content":[{"type":"text","text":{{ found.content|tojson }}}]}
      {% endfor %}],"has_more":false,"next_page":null}
---
name: openai_vector_store_files
provider: openai
description: The files of a vector store
extends: _vector_stores
paths:
  - /v1/vector_stores/{parent}/files
  - /vector_stores/{parent}/files
  - /openai/v1/vector_stores/{parent}/files
  - /openai/vector_stores/{parent}/files
resource:
  kind: store_file
  operations:
    POST: create
    GET: list
    GET /{id}: get
    POST /{id}: update
    DELETE /{id}: delete
    GET /{id}/content: content
  paging: {filters: {filter: status}}
variables: {object: vector_store.file}
snippets:
  one: '{% include "file" %}'
  other: |
    {"object":"vector_store.file_content.page","data":[
      {% for text in stored.results %}{{ "," if not loop.first }}
        {"type":"text","text":{{ text|tojson }}}
      {% endfor %}],"has_more":false,"next_page":null}
---
name: openai_vector_store_batches
provider: openai
description: Batches of files for a vector store
extends: _vector_stores
paths:
  - /v1/vector_stores/{parent}/file_batches
  - /vector_stores/{parent}/file_batches
  - /openai/v1/vector_stores/{parent}/file_batches
  - /openai/vector_stores/{parent}/file_batches
resource:
  kind: file_batch
  operations: {POST: create, "GET /{id}": get, "POST /{id}/cancel": cancel, "GET /{id}/files": files}
  paging: {filters: {filter: status}}
ids: {id: "vsfb_{hex:32}"}
variables: {object: vector_store.files_batch}
snippets:
  one: |
    {% if item.kind == "store_file" %}{% include "file" %}
      {% else %}
        {"id":{{ item.id|tojson }},"object":"{{ object }}","created_at":{{ item.created_at|int }},
        "status":"{{ item.status }}","vector_store_id":{{ item.parent|tojson }},
        {% include "counts" %}}
      {% endif %}
