"""Cassettes as VCR.py would have saved them. Nothing of the package is used to make them."""

import json

import yaml

from ..support import CHAT, chat

OPENAI = "https://api.openai.com"
SSE = {"content-type": ["text/event-stream"]}
USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}


def completion(text="Recorded.", finish="stop", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}}
    head = {"id": "chatcmpl-real", "object": "chat.completion", "created": 1, "model": "gpt-4o"}
    return head | {"choices": [choice | {"finish_reason": finish}], "usage": USAGE}


def frames(*words):
    def frame(delta, finish=None):
        head = {
            "id": "chatcmpl-real",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": "m",
        }
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {json.dumps(head | {'choices': choices})}\n\n"

    deltas = [frame({"content": word}) for word in words]
    return [frame({"role": "assistant"}), *deltas, frame({}, "stop"), "data: [DONE]\n\n"]


def exchange(
    asked=None, answer="Recorded.", status=200, uri=OPENAI + CHAT, method="POST", **response
):
    """`answer` is a completion's text, JSON, or a list of frames."""
    asked = chat(asked or "hi") if asked is None or isinstance(asked, str) else asked
    headers = {"content-type": ["application/json"]}
    if isinstance(answer, list):
        body, headers = "".join(answer), SSE
    else:
        body = json.dumps(completion(answer) if isinstance(answer, str) else answer)
    return {
        "request": {
            "method": method,
            "uri": uri,
            "headers": {"content-type": ["application/json"]},
            "body": json.dumps(asked) if method == "POST" else None,
        },
        "response": {
            "status": {"code": status, "message": ""},
            "headers": headers,
            "body": {"string": body},
            **response,
        },
    }


def cassette(*exchanges):
    return yaml.dump({"interactions": list(exchanges), "version": 1}, Dumper=yaml.CSafeDumper)


def saved(folder):
    """The exchanges in all of a folder's cassettes."""
    documents = (yaml.safe_load(path.read_text()) for path in sorted(folder.rglob("*.yaml")))
    return [item for document in documents for item in document["interactions"]]


def called(call_id, result="sunny", city="Oslo"):
    """A conversation in which a tool has been called, and has answered."""
    function = {"name": "weather", "arguments": json.dumps({"city": city})}
    calls = [{"id": call_id, "type": "function", "function": function}]
    return [
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    ]
