# What each provider's files, batches and other resources have in common. A spec that extends one
# of these gives the snippet `one`, which words an `item`, and perhaps `deleted`.
name: _openai_resource
extends: _openai
model_path: null
resource:
  family: openai
  paging: {size: limit, usual_size: 20, max_size: 100, after: after, before: before, order: order}
response_template: openai/resource.json.j2
snippets:
  deleted: '{"id":{{ item.id|tojson }},"object":"{{ object }}.deleted","deleted":true}'
  other: ""
errors:
  404: {code: null}
  no_file: {param: id, message: "No such File object: {id}"}
  no_batch: {message: "No batch found with id '{id}'."}
  no_store_file: {message: "No file found with id '{id}' in vector store '{parent}'."}
  no_conversation: {message: "Conversation with id '{id}' not found."}
  no_item: {message: "Item with id '{id}' not found in conversation."}
  no_video: {message: "Video with id '{id}' not found."}
---
name: _azure_resource
errors:
  404: {code: notFound}
---
name: _anthropic_resource
extends: _anthropic
resource:
  family: anthropic
  paging: {size: limit, usual_size: 20, max_size: 1000, after: after_id, before: before_id}
response_template: anthropic/resource.json.j2
snippets: {next_page: ""}
errors:
  no_file: {message: "File not found: {id}"}
  no_batch: {message: "Message Batch {id} not found."}
  batch_ended: {status: 400, message: "Batch {id} cannot be canceled because it has already ended."}
---
name: _google_resource
extends: _google
action_path: ":"
resource:
  family: google
  paging: {size: pageSize, usual_size: 50, after: pageToken}
response_template: gemini/resource.json.j2
errors:
  no_file: {message: "File files/{id} not found."}
  no_batch: {message: "Batch batches/{id} not found."}
  no_cache: {message: CachedContent not found (or permission denied)}
  file_exists: {type: ALREADY_EXISTS}
  batch_ended: {status: 400, type: FAILED_PRECONDITION, message: "Batch batches/{id} has ended."}
