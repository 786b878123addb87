name: openai_audio_speech
provider: openai
description: Speech
extends: _openai
check_sets: [openai_model, openai_speech]
paths: [/v1/audio/speech]
required: [input]
body_encoding: base64
response_headers:
  content-type: audio/{{ (json.response_format or "mp3")|replace("mp3", "mpeg") }}
response_template: openai/audio_speech.b64.j2
