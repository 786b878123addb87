openai.speech_input:
  - description: Nothing to say; over 4,096 characters on tts-1
    evidence: The SDK's `SpeechCreateParams`; error text quoted in public
    at: input
    shorter_than: 1
    code: empty_string
    message: >-
      Invalid 'input': empty string. Expected a string with minimum length 1, but got an empty
      string instead.
  - models: ^tts-1
    shorter_than: null
    longer_than: 4096
    code: null
    param: null
    message: >-
      [{'type': 'string_too_long', 'loc': ('body', 'input'), 'msg': 'String should have at most 4096
      characters', 'ctx': {'max_length': 4096}}]

openai.voice:
  - description: No voice, or an unknown one, on tts-1; an unknown one on gpt-4o-mini-tts
    evidence: The SDK's `SpeechCreateParams`; error text quoted in public
    at: voice
    models: ^tts-1
    missing: true
    param: null
    message: "[{'type': 'missing', 'loc': ('body', 'voice'), 'msg': 'Field required'}]"
  - missing: false
    matches: ^(?!(nova|shimmer|echo|onyx|fable|alloy|ash|sage|coral)$)
    message: >-
      [{'type': 'enum', 'loc': ('body', 'voice'), 'msg': "Input should be 'nova', 'shimmer', 'echo',
      'onyx', 'fable', 'alloy', 'ash', 'sage' or 'coral'"}]
  - models: ^gpt-4o-mini-tts
    missing: false
    matches: ^(?!(alloy|echo|fable|onyx|nova|shimmer|coral|verse|ballad|ash|sage|marin|cedar)$|voice_)
    code: invalid_value
    param: voice
    message: >-
      Invalid value: '{value}'. Supported values are: 'alloy', 'echo', 'fable', 'onyx', 'nova',
      'shimmer', 'coral', 'verse', 'ballad', 'ash', 'sage', 'marin', and 'cedar'.

openai.speed:
  - description: A `speed` outside 0.25 to 4
    evidence: The SDK's `SpeechCreateParams`; error text quoted in public
    at: speed
    above: 4
    code: decimal_above_max_value
    message: >-
      Invalid 'speed': decimal above maximum value. Expected a value <= 4.0, but got {value} instead.
  - above: null
    below: 0.25
    code: decimal_below_min_value
    message: >-
      Invalid 'speed': decimal below minimum value. Expected a value >= 0.25, but got {value}
      instead.
