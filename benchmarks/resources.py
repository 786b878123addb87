"""`make bench-resources`: how long large batches, files and searches take, and hold the loop.

Each case gets a new server, as in worst.py.
"""

import argparse
import json
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import httpx2

from .worst import LONGEST_HOLD, hosted
from .worst_requests import MB, chat

Work = Callable[[], object]
"""What is timed. A case prepares it, and the loop is watched through both."""


def sent(response: httpx2.Response) -> Any:
    assert response.status_code == 200, response.text[:500]
    return response.json()


def upload(http: httpx2.Client, data: bytes, purpose: str = "vision") -> str:
    files = {"file": ("a.jsonl", data)}
    return sent(http.post("/v1/files", files=files, data={"purpose": purpose}))["id"]


def drain(http: httpx2.Client, path: str) -> None:
    with http.stream("GET", path) as response:
        assert response.status_code == 200 and sum(map(len, response.iter_raw()))


def prose(size: int) -> bytes:
    chance = random.Random(size)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=7)) for _ in range(20_000)]
    return b"".join(
        f"{' '.join(chance.choices(words, k=12))}.\n".encode() for _ in range(size // 97)
    )


def openai_batch(lines: int, http: httpx2.Client) -> Work:
    line = {"method": "POST", "url": "/v1/chat/completions"}
    each = (line | {"custom_id": str(n), "body": chat(f"Question {n}")} for n in range(lines))
    file_id = upload(http, "\n".join(map(json.dumps, each)).encode(), "batch")

    def work() -> None:
        asked = {"input_file_id": file_id, "endpoint": line["url"], "completion_window": "24h"}
        batch = sent(http.get(f"/v1/batches/{sent(http.post('/v1/batches', json=asked))['id']}"))
        assert batch["request_counts"]["completed"] == lines
        drain(http, f"/v1/files/{batch['output_file_id']}/content")

    return work


def anthropic_batch(http: httpx2.Client) -> Work:
    requests = [{"custom_id": str(n), "params": chat(max_tokens=99)} for n in range(50_000)]
    name = sent(http.post("/v1/messages/batches", json={"requests": requests}))["id"]
    return partial(drain, http, f"/v1/messages/batches/{name}/results")


def gemini_batch(http: httpx2.Client) -> Work:
    requests = [{"request": {"contents": [{"parts": [{"text": "hi"}]}]}}] * 50_000
    body = {"batch": {"inputConfig": {"requests": {"requests": requests}}}}
    name = sent(http.post("/v1beta/models/gemini-2.5-flash:batchGenerateContent", json=body))[
        "name"
    ]
    return partial(drain, http, f"/v1beta/{name}")


def large_file(http: httpx2.Client) -> Work:
    return lambda: drain(http, f"/v1/files/{upload(http, bytes(30 * MB))}/content")


def store_of(http: httpx2.Client, files: int, size: int) -> str:
    ids = [upload(http, prose(size + number)) for number in range(files)]
    return sent(http.post("/v1/vector_stores", json={"file_ids": ids}))["id"]


def chunking(http: httpx2.Client) -> Work:
    file_id = upload(http, prose(16 * MB))

    def work() -> None:
        store = sent(http.post("/v1/vector_stores", json={"file_ids": [file_id]}))["id"]
        drain(http, f"/v1/vector_stores/{store}/files/{file_id}/content")

    return work


def search(files: int, size: int, http: httpx2.Client) -> Work:
    tools = [{"type": "file_search", "vector_store_ids": [store_of(http, files, size)]}]
    body = {"model": "m", "input": f"What is {prose(100).decode()}", "tools": tools}
    return lambda: sent(http.post("/v1/responses", json=body))


def conversation(http: httpx2.Client) -> Work:
    name = sent(http.post("/v1/conversations"))["id"]
    turns = [{"role": ("user", "assistant")[n % 2], "content": "word " * 280} for n in range(9990)]
    sent(http.post("/v1/responses", json={"model": "m", "input": turns, "conversation": name}))
    body = {"model": "m", "input": "hi", "conversation": name}
    return lambda: sent(http.post("/v1/responses", json=body))


def long_list(http: httpx2.Client) -> Work:
    for _ in range(10_000):
        upload(http, b"a")
    return partial(drain, http, "/v1/files")


CASES: dict[str, Callable[[httpx2.Client], Work]] = {
    "A batch of 5,000 lines, with its results": partial(openai_batch, 5000),
    "A batch of 50,000 lines, with its results": partial(openai_batch, 50_000),
    "50,000 for Anthropic": anthropic_batch,
    "50,000 for Gemini, inline": gemini_batch,
    "A file of 30 MB, up and down": large_file,
    "Chunking 16 MB": chunking,
    "file_search in 100 files of 10 KB": partial(search, 100, 10_000),
    "file_search in 3 files of 16 MB": partial(search, 3, 16 * MB),
    "A turn of a conversation of 9,990 items and 15 MB": conversation,
    "A list of 10,000 files": long_list,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run the cases whose names hold one of these")
    parser.add_argument("--state", default="memory", help="or the URL of a Redis that may be reset")
    options, longest = parser.parse_args(), 0.0
    print(f"{'Case':52}   Took  Held")
    for name, prepare in CASES.items():
        if not any(part in name for part in options.only or [""]):
            continue
        with hosted({"state": options.state, "rules": [], "record_bodies": False}) as port:
            url = f"http://127.0.0.1:{port}"
            with httpx2.Client(base_url=f"{url}/llm", timeout=600) as http:
                http.post("/_vidai/reset")
                sent(http.post("/v1/chat/completions", json=chat()))
                httpx2.get(f"{url}/watch")
                work, began = prepare(http), time.perf_counter()
                work()
                seconds, hold = (
                    time.perf_counter() - began,
                    httpx2.get(f"{url}/watch").json()["hold"],
                )
        print(f"{name:52} {seconds:6.2f} {hold:5.2f}", flush=True)
        longest = max(longest, hold)
    sys.exit(longest > LONGEST_HOLD)


if __name__ == "__main__":
    main()
