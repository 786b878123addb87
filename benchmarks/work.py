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


def _tool(number: int) -> dict[str, Any]:
    properties = {
        "query": {"type": "string", "description": "What to look for, in a few plain words."},
        "limit": {"type": "integer", "description": "The most results to return.", "minimum": 1},
        "order": {"type": "string", "enum": ["newest", "oldest", "best"]},
        "tags": {"type": "array", "items": {"type": "string"}, "description": "All must match."},
    }
    function = {
        "name": f"search_shelf_{number}",
        "description": "Searches one shelf of the library, and gives the passages found. " * 3,
        "parameters": {"type": "object", "properties": properties, "required": ["query"]},
    }
    return {"type": "function", "function": function}


def _tool_round(number: int) -> list[dict[str, Any]]:
    arguments = json.dumps({"query": "small boats", "limit": 5})
    function = {"name": f"search_shelf_{number}", "arguments": arguments}
    call = {"id": f"call_{number}", "type": "function", "function": function}
    result = "A dinghy is the usual first boat, as it answers every move at once.\n" * 14
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": result},
    ]


def _agent_turn() -> Work:
    """21 messages and 10 tools, in 21 KB. The last message is the one that the rule answers."""
    messages = [
        {"role": "system", "content": "You are a librarian. Search before you answer. " * 60},
        {"role": "user", "content": UNMATCHED},
        *(message for number in range(9) for message in _tool_round(number)),
        {"role": "user", "content": PROMPT},
    ]
    tools = [_tool(number) for number in range(10)]
    return Work(WHOLE.path, WHOLE.body | {"messages": messages, "tools": tools})


AGENT_TURN = _agent_turn()
KINDS = {"Whole reply": WHOLE, "Stream of 100 deltas": STREAM, "An agent's turn": AGENT_TURN}
DEFAULT_MODEL = {
    "Default model, whole": chat(UNMATCHED),
    "Default model, streamed": chat(UNMATCHED, True),
}
