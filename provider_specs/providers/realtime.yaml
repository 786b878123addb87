# OpenAI's Realtime API. A turn's body has its settings, its items as `input`, and its ids in `turn`.
name: _realtime_session
ids: {session: "sess_{base62:21}"}
variables:
  formats:
    audio/pcm: &pcm {type: audio/pcm, rate: 24000}
    audio/pcmu: {type: audio/pcmu}
    audio/pcma: {type: audio/pcma}
  detection:
    server_vad: &vad
      type: server_vad
      threshold: 0.5
      prefix_padding_ms: 300
      silence_duration_ms: 200
      idle_timeout_ms: null
      create_response: true
      interrupt_response: true
    semantic_vad: {type: semantic_vad, eagerness: auto, create_response: true, interrupt_response: true}
  transcription: {model: null, language: null, prompt: null}
  sessions:
    realtime:
      type: realtime
      object: realtime.session
      id: null
      model: gpt-realtime
      output_modalities: [audio]
      instructions: You are a helpful assistant.
      tools: []
      tool_choice: auto
      max_output_tokens: inf
      tracing: null
      truncation: auto
      prompt: null
      expires_at: null
      audio:
        input: &input {format: *pcm, transcription: null, noise_reduction: null, turn_detection: *vad}
        output: {format: *pcm, voice: alloy, speed: 1.0}
      include: null
    transcription:
      type: transcription
      object: realtime.transcription_session
      id: null
      expires_at: null
      audio: {input: *input}
      include: null
errors:
  missing_field: {code: missing_required_parameter}
  invalid_value: {code: invalid_value}
  wrong_session_type: {code: invalid_parameter}
---
name: _realtime
extends: [_realtime_session, _hearing]
api: realtime
socket: {protocol: realtime, events_template: openai/realtime/events.j2}
parts: [text, tool, audio]
reasoning: none
finish_reasons: {length: max_output_tokens}
ids:
  response: resp_{base62:21}
  conversation: conv_{base62:21}
  text: &item item_{base62:21}
  audio: *item
  tool: *item
  call: call_{base62:16}
variables: {repeats_part: false}
request_mapping: {id: '{{ json|get("turn")|get("id", "") }}'}
stream:
  encoding: ndjson
  delta_kinds: [audio]
  audio_chunks: true
  error_kinds: [server_error, overloaded, rate_limit, quota_exhausted, context_length]
  lifecycle:
    on_part_start: {template_path: openai/realtime/part_start.j2}
    on_chunk: {template_path: openai/realtime/delta.j2}
    on_part_stop: {template_path: openai/realtime/part_stop.j2}
    on_stop: {template_path: openai/realtime/stop.j2}
errors:
  unreadable: {code: invalid_json}
  beta:
    code: beta_api_shape_disabled
    message: The Realtime Beta API is no longer supported. Please use /v1/realtime for the GA API.
  expired: {code: session_expired, message: Your session hit the maximum duration of 60 minutes.}
  voice_in_use:
    code: cannot_update_voice
    message: Cannot update a conversation's voice if assistant audio is present.
  too_little_audio:
    code: input_audio_buffer_commit_empty
    message: >-
      Error committing input audio buffer: buffer too small. Expected at least 100ms of audio, but
      buffer only has {ms}ms of audio.
  response_active:
    code: conversation_already_has_active_response
    message: >-
      Conversation already has an active response in progress: {id}. Wait until the response is
      finished before creating a new one.
  nothing_to_cancel:
    code: response_cancel_not_active
    message: "Cancellation failed: no active response found"
  no_response: {code: response_cancel_not_found}
  duplicate_item:
    code: item_create_duplicate_item_id
    message: "Error adding item: an item with id '{id}' already exists."
  no_previous_item:
    code: item_create_invalid_previous_item_id
    message: "Error adding item: the previous item with id '{id}' does not exist."
  no_item_to_delete:
    code: item_delete_invalid_item_id
    message: "Error deleting item: the item with id '{id}' does not exist."
  no_item_to_retrieve:
    code: item_retrieve_invalid_item_id
    message: "Error retrieving item: the item with id '{id}' does not exist."
  no_item_to_truncate: {code: item_truncate_invalid_item_id, message: "Item with item_id not found: {id}"}
  no_item_to_refer_to: {code: invalid_reference_item_id}
  no_call: {code: invalid_tool_call_id, message: "Tool call ID '{id}' not found in conversation."}
  not_audio: {code: unsupported_content_type, message: Only model output audio messages can be truncated}
  no_content: {code: array_above_max_length}
  audio_too_short: {code: invalid_value, message: "Audio content of {has}ms is already shorter than {wanted}ms"}
---
name: openai_realtime
provider: openai
description: Realtime
extends: [_openai, _realtime]
check_sets: [openai_realtime]
paths: [/v1/realtime, /realtime]
---
name: azure_realtime
provider: azure
description: Realtime
extends: [_azure, _realtime]
check_sets: [openai_realtime]
paths: [/openai/v1/realtime, /openai/realtime]
variables: {repeats_part: true}
---
name: openai_client_secrets
provider: openai
description: Keys for Realtime
extends: [_openai, _realtime_session]
check_sets: [openai_realtime]
paths: [/v1/realtime/client_secrets, /openai/v1/realtime/client_secrets, /openai/realtime/client_secrets]
resource: {kind: client_secret, operations: {POST: create}, takes_no_body: true}
response_body: "{# compact #}{{ stored.item|tojson }}"
