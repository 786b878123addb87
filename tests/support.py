"""Requests and readers that the tests share. They use nothing of the package."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from botocore.eventstream import EventStreamBuffer

ROOT = Path(__file__).parents[1]
CHAT = "/v1/chat/completions"


def need(condition, reason):
    """Skip where something is missing; in CI, fail."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def coverage_off():
    """In this thread, and in those that start meanwhile. Tests use the fixture `unmeasured`."""
    tracer, for_new_threads = sys.gettrace(), threading.gettrace()
    sys.settrace(None)
    threading.settrace(None)
    try:
        yield
    finally:
        threading.settrace(for_new_threads)
        sys.settrace(tracer)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


def eventually(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def chat(prompt="hi", **fields):
    return {"model": "gpt-4o", "messages": [{"role": "user", "content": prompt}], **fields}


def said(response):
    assert response.status_code == 200, response.text
    return response.json()["choices"][0]["message"]["content"]


def _chat_at(path, **usual):
    return lambda text, stream: (path, chat(text, stream=stream, **usual))


def _gemini_at(path):
    def build(text, stream):
        action = "streamGenerateContent?alt=sse" if stream else "generateContent"
        return f"{path}:{action}", {"contents": [{"role": "user", "parts": [{"text": text}]}]}

    return build


def _invoke(text, stream):
    body = {"max_tokens": 999, "messages": chat(text)["messages"]}
    return f"/model/anthropic.claude/invoke{'-with-response-stream' * stream}", body


def _converse(text, stream):
    body = {"messages": [{"role": "user", "content": [{"text": text}]}]}
    return f"/model/nova/converse{'-stream' * stream}", body


def _field_at(path, field):
    return lambda text, stream: (path, {"model": "m", field: text, "stream": stream})


_CHOICES = ("choices.0.message.content", "choices.0.delta.content")
_MESSAGES = ("content.0.text", "delta.text")
_CANDIDATES = ("candidates.0.content.parts.0.text",) * 2
_VERTEX = "/v1/projects/p/locations/l/publishers/google/models/gemini-2.5-pro"

# For each spec: how to ask it, and where the text is in a whole reply and in a delta.
APIS = {
    "openai": (_chat_at(CHAT), *_CHOICES),
    "openai_responses": (_field_at("/v1/responses", "input"), "output.0.content.0.text", "delta"),
    "openai_completions": (_field_at("/v1/completions", "prompt"), *("choices.0.text",) * 2),
    "openai_compatible": (_chat_at("/other/api/chat/completions"), *_CHOICES),
    "anthropic": (_chat_at("/v1/messages", max_tokens=999), *_MESSAGES),
    "gemini": (_gemini_at("/v1beta/models/gemini-2.5-pro"), *_CANDIDATES),
    "gemini_interactions": (
        _field_at("/v1beta/interactions", "input"),
        "steps.1.content.0.text",
        "delta.text",
    ),
    "gemini_openai": (_chat_at("/v1beta/openai/chat/completions"), *_CHOICES),
    "vertex": (_gemini_at(_VERTEX), *_CANDIDATES),
    "azure": (_chat_at("/openai/deployments/d/chat/completions"), *_CHOICES),
    "groq": (_chat_at("/openai/v1/chat/completions"), *_CHOICES),
    "openrouter": (_chat_at("/api/v1/chat/completions"), *_CHOICES),
    "mistral": (_chat_at(CHAT, model="mistral-large-latest"), *_CHOICES),
    "bedrock": (_invoke, *_MESSAGES),
    "bedrock_converse": (_converse, "output.message.content.0.text", "delta.text"),
    "cohere": (_field_at("/v1/chat", "message"), "text", "text"),
    "cohere_v2": (_chat_at("/v2/chat"), "message.content.0.text", "delta.message.content.text"),
    "ollama": (_chat_at("/api/chat"), "message.content", "message.content"),
    "ollama_generate": (_field_at("/api/generate", "prompt"), "response", "response"),
}


def post(client, api, prompt="hi", stream=False, headers=None, **fields):
    path, body = APIS[api][0](prompt, stream)
    return client.post(path, json=body | fields, headers=headers)


def dig(value, path):
    for step in path.split("."):
        try:
            value = value[int(step) if step.isdigit() else step]
        except (LookupError, TypeError):
            return None
    return value


def payloads(response):
    """The JSON of each frame, in any framing."""
    kind = response.headers["content-type"]
    if "amazon" in kind:
        import base64

        (buffer := EventStreamBuffer()).add_data(response.content)
        found = [json.loads(message.payload) for message in buffer]
        return [json.loads(base64.b64decode(p["bytes"])) if "bytes" in p else p for p in found]
    lines = response.text.splitlines()
    if "event-stream" in kind:
        lines = [line[6:] for line in lines if line.startswith("data: ") and line != "data: [DONE]"]
    return list(map(json.loads, lines))


def deltas(api, response):
    assert response.status_code == 200, response.text
    found = (dig(payload, APIS[api][2]) for payload in payloads(response))
    return [text for text in found if isinstance(text, str) and text]


def text_of(api, response):
    assert response.status_code == 200, response.text
    return dig(response.json(), APIS[api][1]) or ""


def until_cut(client, path, body, headers=None):
    """The bytes that arrive before a read error."""
    import httpx2

    received = b""
    with pytest.raises(httpx2.TransportError):  # noqa: SIM117
        with client.stream("POST", path, json=body, headers=headers) as response:
            for piece in response.iter_bytes():
                received += piece
    return received


def raw_request(port, data, until_close=False):
    with socket.create_connection(("127.0.0.1", port), timeout=10) as sock:
        sock.sendall(data)
        received = sock.recv(65536)
        while until_close and (piece := sock.recv(65536)):
            received += piece
        return received


def wire_request(body, path=CHAT, headers=""):
    data = json.dumps(body).encode()
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(data)}\r\n\r\n"
    )
    return head.encode() + data


class Caller:
    """Calls an ASGI app directly, and notes what it sends and when."""

    def __init__(self, body, path=CHAT, headers=(), **scope):
        headers = [
            (b"host", b"localhost"),
            *((k.encode(), v.encode()) for k, v in dict(headers).items()),
        ]
        self.scope = {"type": "http", "method": "POST", "path": path, "headers": headers, **scope}
        self.incoming = asyncio.Queue()
        self.incoming.put_nowait({"type": "http.request", "body": json.dumps(body).encode()})
        self.sent = []

    async def send(self, message):
        self.sent.append((asyncio.get_running_loop().time(), message))

    async def __call__(self, app):
        await app(self.scope, self.incoming.get, self.send)
        return self

    def leave(self):
        self.incoming.put_nowait({"type": "http.disconnect"})

    @property
    def status(self):
        return self.sent[0][1]["status"]

    @property
    def writes(self):
        return [(round(at, 4), m["body"]) for at, m in self.sent if m.get("body")]


def on_a_fake_clock(coroutine):
    """Run on a loop whose clock starts at 0 and jumps to each timer."""
    loop, now = asyncio.SelectorEventLoop(), [0.0]
    select = loop._selector.select

    def jump(timeout):
        now[0] += timeout or 0
        return select(0)

    loop.time, loop._selector.select = lambda: now[0], jump
    try:
        return loop.run_until_complete(coroutine)
    finally:
        loop.close()


@contextmanager
def command(*arguments, cwd=None, env=None, program=(sys.executable, "-m", "vidai_asgi")):
    """The running command, with its `url`; afterwards, with all of its `output`."""
    process = subprocess.Popen(
        [*program, "--port", "0", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=cwd,
        env=os.environ | (env or {}),
    )
    try:
        process.output = ""
        while not (found := re.search(r"serving on (\S+)", process.output)):
            line = process.stdout.readline()
            assert line, process.output
            process.output += line
        process.url = found[1]
        yield process
    finally:
        process.terminate()
        process.output += process.stdout.read()
        process.wait(10)
        process.stdout.close()


def run_command(*arguments, cwd=None, env=None):
    arguments = [sys.executable, "-m", "vidai_asgi", *map(str, arguments)]
    env = os.environ | (env or {})
    return subprocess.run(arguments, capture_output=True, text=True, cwd=cwd, env=env, timeout=60)


def modules_after(code):
    script = f"import sys, vidai_asgi; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
