name: openai_audio_speech
provider: openai
description: Speech
extends: _openai
check_sets: [openai_model, openai_speech]
paths: [/v1/audio/speech]
endpoint: speech
required: [input]
body_encoding: base64
response_headers:
  content-type: >-
    {% if not streaming %}audio/{{ (json.response_format or "mp3")|replace("mp3", "mpeg") }}{% endif %}
response_template: openai/audio_speech.b64.j2
stream:
  frame_format: raw
  # Each chunk is where its 24,000 bytes start.
  chunks: "{{ range(0, sound|length, 24000)|list|tojson }}"
  lifecycle:
    on_chunk:
      template_body: |
        data: {"type":"speech.audio.delta","audio":"{{ sound[chunk:chunk + 24000]|b64encode }}"}
    on_stop:
      template_body: |
        {# compact #}data: {"type":"speech.audio.done","usage":{"input_tokens":{{ usage.input }},
          "output_tokens":{{ 6 * usage.input }},"total_tokens":{{ 7 * usage.input }}}}

        data: [DONE]
