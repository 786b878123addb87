"""The requests that are measured."""

import json
from typing import Any, NamedTuple

WORDS = "word " * 99 + "word"
PROMPT = "Tell me a story"


class Work(NamedTuple):
    path: str
    body: dict[str, Any]

    @property
    def data(self) -> bytes:
        return json.dumps(self.body).encode()

    def on_the_wire(self, headers: str = "") -> bytes:
        head = f"POST {self.path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        return f"{head}{headers}Content-Length: {len(self.data)}\r\n\r\n".encode() + self.data


def chat(prompt: str = PROMPT, stream: bool = False) -> Work:
    messages = [{"role": "user", "content": prompt}]
    return Work("/v1/chat/completions", {"model": "gpt-4o", "messages": messages, "stream": stream})


WHOLE, STREAM = chat(), chat(stream=True)
OTHER_STREAMS = {
    "Anthropic": Work("/v1/messages", STREAM.body | {"max_tokens": 1000}),
    "Responses": Work("/v1/responses", {"model": "gpt-4o", "input": PROMPT, "stream": True}),
    "Gemini": Work(
        "/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse",
        {"contents": [{"role": "user", "parts": [{"text": PROMPT}]}]},
    ),
}
UNMATCHED = "What is the best way to learn to sail a small boat?"
