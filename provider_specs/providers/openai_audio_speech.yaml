name: openai_audio_speech
provider: openai
description: Speech
extends: _openai
paths: [/v1/audio/speech]
required: [input]
body_encoding: base64
response_headers:
  content-type: audio/{{ (json.response_format or "mp3")|replace("mp3", "mpeg") }}
response_body: "{{ speech(json.input, json.response_format or none)|b64encode }}"
