"""A large cassette, for the benchmarks of replay."""

import json
from pathlib import Path

from vidai_asgi.cassettes.exchange import Exchange
from vidai_asgi.cassettes.writing import write_cassette

from .work import PROMPT, WORDS, chat

_JSON = [(b"content-type", b"application/json")]
_CHOICE = {"message": {"role": "assistant", "content": WORDS}, "finish_reason": "stop"}


def write_recordings(path: Path, count: int) -> Path:
    """The last of them answers the usual prompt."""
    prompts = [*(f"other prompt {n}" for n in range(count - 1)), PROMPT]
    write_cassette(path, map(_exchange, prompts))
    return path


def _exchange(prompt: str) -> Exchange:
    work = chat(prompt)
    return Exchange(
        method="POST",
        url=f"https://api.openai.com{work.path}",
        request_headers=_JSON,
        request_body=work.data,
        status=200,
        headers=_JSON,
        body=json.dumps({"id": "chatcmpl-1", "choices": [_CHOICE]}).encode(),
    )
