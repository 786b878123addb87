name: mistral_transcriptions
provider: mistral
description: Transcription
extends: [_mistral, _hearing]
paths: [/v1/audio/transcriptions]
match: {model: ^voxtral-, headers: {user-agent: ^mistral-client}}
endpoint: transcription
required: [model]
response_body: '{# compact #}{ {%- include "transcription" %}}'
stream:
  content_type: text/event-stream
  frame_format: raw
  chunks: "{{ transcript|tojson }}"
  lifecycle:
    on_chunk:
      template_body: |
        event: transcription.text.delta
        data: {"type":"transcription.text.delta","text":{{ chunk|tojson }}}
    on_stop:
      template_body: |
        {# compact #}event: transcription.done
        data: {"type":"transcription.done",{% include "transcription" %}}
snippets:
  transcription: |
    "model":{{ model|tojson }},"text":{{ transcript|tojson }},
      "language":{{ (json.language or "en")|tojson }},"segments":[
      {% if json.timestamp_granularities %}
        {"type":"transcription_segment","text":{{ transcript|tojson }},"start":0.0,"end":2.0,
        "speaker_id":{{ ("speaker_1" if json.diarize in (true, "true") else none)|tojson }}}
      {% endif %}],
      "usage":{"prompt_audio_seconds":2,"prompt_tokens":4,"total_tokens":12,"completion_tokens":8}
---
name: mistral_speech
provider: mistral
description: Speech
extends: _mistral
paths: [/v1/audio/speech]
match: {model: ^voxtral-, headers: {user-agent: ^mistral-client}}
endpoint: speech
required: [input]
response_body: '{"audio_data":"{{ sound|b64encode }}"}'
stream:
  content_type: text/event-stream
  frame_format: raw
  # Each chunk is where its 24,000 bytes start.
  chunks: "{{ range(0, sound|length, 24000)|list|tojson }}"
  lifecycle:
    on_chunk:
      template_body: |
        event: speech.audio.delta
        data: {"type":"speech.audio.delta","audio_data":"{{ sound[chunk:chunk + 24000]|b64encode }}"}
    on_stop:
      template_body: |
        {# compact #}event: speech.audio.done
        data: {"type":"speech.audio.done","usage":{"prompt_tokens":{{ usage.input }},
          "completion_tokens":0,"total_tokens":{{ usage.input }}}}
