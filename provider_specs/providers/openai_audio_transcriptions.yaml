name: openai_audio_transcriptions
provider: openai
description: Transcription and translation
extends: [_openai, _hearing]
check_sets: [openai_transcription]
paths: [/v1/audio/transcriptions, /v1/audio/translations]
endpoint: transcription
required: [model]
variables: {x_groq: false}
response_headers:
  content-type: '{{ "text/plain; charset=utf-8" if json.response_format in ("text", "srt", "vtt") }}'
response_template: openai/audio_transcription.j2
stream:
  frame_format: raw
  chunks: "{{ transcript|tojson }}"
  lifecycle:
    on_chunk: &events {template_path: openai/transcription_stream.sse.j2}
    on_stop: *events
