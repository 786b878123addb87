interactions:
- request:
    method: POST
    uri: http://127.0.0.1:18080/v1/chat/completions
    headers:
      accept: [application/json]
      content-type: [application/json]
    body: |+
      {
        "model": "SmolLM2-135M-Instruct",
        "messages": [
          {
            "role": "user",
            "content": "What is the weather in Lisbon?"
          }
        ],
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "get_weather",
              "description": "The weather in a city.",
              "parameters": {
                "type": "object",
                "properties": {
                  "city": {
                    "type": "string"
                  }
                },
                "required": [
                  "city"
                ]
              }
            }
          }
        ]
      }
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json; charset=utf-8]
    body:
      string: |-
        {"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\": \"Lisbon\"}"},"id":"REVfznfn2v2rvwzaZQh3buiVSRbBIB4C"}]}}],"created":1798352722,"model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":33,"prompt_tokens":279,"total_tokens":312,"prompt_tokens_details":{"cached_tokens":0}},"id":"chatcmpl-CA2URf4l8O8VNOiNaAzTtbgV3kGLECh0","timings":{"cache_n":0,"prompt_n":279,"prompt_ms":1377.215,"prompt_per_token_ms":4.936254480286738,"prompt_per_second":202.58274851784216,"predicted_n":33,"predicted_ms":4051.089,"predicted_per_token_ms":122.76027272727272,"predicted_per_second":8.145957790608897}}
    vidai: {version: 1, provider: openai, latency_ms: 5439.3}
- request:
    method: POST
    uri: http://127.0.0.1:18080/v1/chat/completions
    headers:
      accept: [application/json]
      content-type: [application/json]
    body: |+
      {
        "model": "SmolLM2-135M-Instruct",
        "messages": [
          {
            "role": "user",
            "content": "What is the weather in Lisbon?"
          },
          {
            "content": "",
            "role": "assistant",
            "tool_calls": [
              {
                "id": "REVfznfn2v2rvwzaZQh3buiVSRbBIB4C",
                "function": {
                  "arguments": "{\"city\": \"Lisbon\"}",
                  "name": "get_weather"
                },
                "type": "function"
              }
            ]
          },
          {
            "role": "tool",
            "tool_call_id": "REVfznfn2v2rvwzaZQh3buiVSRbBIB4C",
            "content": "sunny, 21 degrees"
          }
        ],
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "get_weather",
              "description": "The weather in a city.",
              "parameters": {
                "type": "object",
                "properties": {
                  "city": {
                    "type": "string"
                  }
                },
                "required": [
                  "city"
                ]
              }
            }
          }
        ]
      }
  response:
    status: {code: 200, message: OK}
    headers:
      content-type: [application/json; charset=utf-8]
    body:
      string: |-
        {"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"In Lisbon the weather is sunny, 21 degrees."}}],"created":1798352725,"model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":13,"prompt_tokens":350,"total_tokens":363,"prompt_tokens_details":{"cached_tokens":311}},"id":"chatcmpl-b2elh0Jf6aBNS2udvaLTuOITFhbfQpv0","timings":{"cache_n":311,"prompt_n":39,"prompt_ms":1174.604,"prompt_per_token_ms":30.118051282051283,"prompt_per_second":33.20267937109017,"predicted_n":13,"predicted_ms":1699.764,"predicted_per_token_ms":130.7510769230769,"predicted_per_second":7.648120562619281}}
    vidai: {version: 1, provider: openai, latency_ms: 2884.0}
version: 1
