"""Tokens, queue time, and running and waiting calls."""

import httpx2
import pytest

from vidai_asgi.core import limits

from ..support import CHAT, chat, command, eventually, post
from .support import call, control, mock, samples, scraped, together

GAUGES = (
    "vidai_running_calls",
    "vidai_waiting_calls",
    "vllm:num_requests_running",
    "vllm:num_requests_waiting",
)


def scrape(app, at):
    return control(app, at, "GET", "/metrics")


def test_running_and_waiting_calls_are_counted_under_both_names():
    app = mock(latency_ms=1000, capacity={"concurrency": 2, "queue": 3})
    scrapes = together(*(scrape(app, at) for at in (0.5, 1.5, 9)), *(call(app) for _ in range(6)))
    found = [[scraped(one)[name, "gpt-4o"] for name in GAUGES] for one in scrapes[:3]]
    assert found == [[2, 3, 2, 3], [2, 1, 2, 1], [0, 0, 0, 0]]


def test_calls_run_without_a_capacity_too_but_errors_do_not():
    app = mock(latency_ms=1000)
    found, *_ = together(scrape(app, 0.5), call(app), call(app, model="b"), call(app, messages=7))
    assert [scraped(found)["vllm:num_requests_running", model] for model in ("gpt-4o", "b")] == [
        1,
        1,
    ]


def test_the_gauges_are_there_before_any_call(client):
    found = samples(client().get("/metrics").text)
    assert [found[name, ""] for name in GAUGES] == [0] * 4


def test_queue_time_is_a_histogram():
    app = mock(latency_ms=1000, capacity={"concurrency": 1, "queue": 3})
    found = scraped(together(scrape(app, 9), *(call(app) for _ in range(3)))[0])
    assert [found[f"vidai_queue_time_seconds_{part}", "gpt-4o"] for part in ("count", "sum")] == [
        3,
        3,
    ]


@pytest.mark.parametrize(
    ("api", "counts"),
    [
        ("openai", "input=100,cached=60,output=9,reasoning=4"),
        ("anthropic", "input=30,cached=60,cache_write=10,output=9"),
        ("gemini", "input=100,cached=60,output=5,reasoning=4"),
    ],
)
def test_tokens_are_counted_alike_for_every_provider(client, api, counts):
    mock = client()
    for stream in (False, True):
        post(mock, api, stream=stream, headers={"x-vidai-usage": counts})
    found = samples(mock.get("/metrics").text)
    tokens = {key[1]: count for key, count in found.items() if key[0] == "vidai_tokens_total"}
    assert tokens == {"input": 200, "cached": 120, "output": 18}


def test_the_input_of_embeddings_is_counted(client):
    api = client()
    used = api.post("/v1/embeddings", json={"model": "e", "input": "a b c d e f"}).json()["usage"]
    assert (
        samples(api.get("/metrics").text)["vidai_tokens_total", "input", "e"]
        == used["prompt_tokens"]
    )


def test_a_models_name_stays_text(client):
    api, name = client(), 'a"} 1\nb\\ 模型'
    api.post(CHAT, json=chat(model=name))
    assert samples(api.get("/metrics").text)["vidai_running_calls", name] == 0


def test_the_models_that_get_a_label_are_bounded(client, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_LABELS", 2)
    api = client()
    for model in ("x" * 300, "a", "b", "c"):
        api.post(CHAT, json=chat(model=model))
    found = samples(api.get("/metrics").text)
    assert {key[2] for key in found if key[0] == "vidai_tokens_total"} == {"a", "b", "(other)"}


@pytest.mark.usefixtures("unmeasured")
def test_the_calls_of_all_workers_are_added_up():
    with command("--workers", 2, "--tokens-per-second", 0.01) as server:
        api = httpx2.Client(base_url=server.url)
        request = api.build_request("POST", CHAT, json=chat(stream=True))
        streams = [api.send(request, stream=True) for _ in range(6)]
        running = "vllm:num_requests_running", "gpt-4o"
        eventually(lambda: samples(api.get("/metrics").text).get(running) == len(streams))
        api.close()
