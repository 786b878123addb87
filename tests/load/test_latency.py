"""Distributions of latency, the time for reading a prompt, and profiles."""

import re
from statistics import quantiles

import pytest

from vidai_asgi import Rule, responses

from ..support import Caller, chat
from .support import body, call, ends, mock, times, together

SPREAD = {"p50": 300, "p99": 2000}
LONG = "word " * 4000


def latencies(count, **config):
    app = mock(**config)
    return [times(caller)[0] * 1000 for caller in together(*(call(app) for _ in range(count)))]


def test_a_distribution_has_its_percentiles_and_a_tail_beyond_them():
    found = latencies(4000, latency_ms=SPREAD)
    percentiles = quantiles(found, n=100)
    assert percentiles[49] == pytest.approx(300, rel=0.05)
    assert percentiles[98] == pytest.approx(2000, rel=0.15)
    assert max(found) > 3000 and min(found) > 0


def test_a_distribution_is_seeded():
    first, again, other = (latencies(5, latency_ms=SPREAD, seed=seed) for seed in (7, 7, 8))
    assert first == again != other


def test_equal_percentiles_are_a_fixed_latency_even_in_realistic_mode():
    found = latencies(5, latency_ms={"p50": 80, "p99": 80}, mode="realistic", tokens_per_second=1e9)
    assert found == [80] * 5


def test_a_jitter_that_is_given_applies_to_a_distribution():
    assert len(set(latencies(5, latency_ms={"p50": 80, "p99": 80}, jitter=0.5))) == 5


def test_no_latency_is_over_ten_minutes():
    assert max(latencies(20, latency_ms={"p50": 500_000, "p99": 600_000})) <= 600_000


def test_the_header_beats_a_distribution():
    assert ends(together(call(mock(latency_ms=SPREAD), headers={"x-vidai-latency": "20"}))) == [
        0.02
    ]


def test_a_longer_prompt_delays_the_first_token():
    app = mock(latency_ms=100, prefill_tokens_per_second=1000)
    short, long = together(call(app, stream=True), call(app, prompt=LONG, stream=True))
    read = [record.usage.input for record in app.mock.records]
    assert [times(short)[0], times(long)[0]] == pytest.approx([0.1 + n / 1000 for n in read])


def test_cached_tokens_take_no_time():
    app = mock(prefill_tokens_per_second=1000)
    _, again = together(call(app, prompt=LONG), call(app, at=10, prompt=LONG))
    usage = body(again)["usage"]
    fresh = usage["prompt_tokens"] - usage["prompt_tokens_details"]["cached_tokens"]
    assert fresh < 200 and times(again) == [pytest.approx(10 + fresh / 1000)]


@pytest.mark.parametrize(("counts", "seconds"), [("cache_write=900", 1), ("cached=900", 0.1)])
def test_anthropics_cache_is_counted_apart_and_only_a_read_is_free(counts, seconds):
    caller = Caller(chat(max_tokens=99), "/v1/messages", {"x-vidai-usage": f"input=100,{counts}"})
    assert ends(together(caller(mock(prefill_tokens_per_second=1000)))) == [seconds]


def test_the_input_of_an_embedding_takes_time():
    caller = Caller({"model": "m", "input": [[1] * 300, [2] * 200]}, "/v1/embeddings")
    assert ends(together(caller(mock(prefill_tokens_per_second=1000)))) == [0.5]


def test_a_reply_with_its_own_delay_still_reads_its_prompt():
    reply = responses.text("a", delay_ms=50, usage={"prompt_tokens": 200, "completion_tokens": 1})
    app = mock(rules=[Rule(generator=reply)], prefill_tokens_per_second=1000)
    assert ends(together(call(app))) == [0.25]


def test_the_reported_time_includes_the_prompt():
    app = mock(prefill_tokens_per_second=1000, tokens_per_second=100)
    [caller] = together(call(app, headers={"x-vidai-usage": "input=400"}))
    assert dict(caller.sent[0][1]["headers"])[b"openai-processing-ms"] == b"500"


@pytest.mark.parametrize("pattern", [{"regex": "mini"}, re.compile("mini"), "gpt-4o-mini"])
def test_a_profile_holds_for_its_model_only(pattern):
    app = mock(latency_ms=900, profiles=[{"model": pattern, "latency_ms": 150}])
    assert ends(together(call(app, model="gpt-4o-mini"), call(app))) == [0.15, 0.9]


def test_a_profile_takes_what_it_lacks_from_the_config():
    app = mock(latency_ms=900, profiles=[{"model": "gpt-4o", "tokens_per_second": 10}])
    assert ends(together(call(app))) == [1.9]


def test_the_first_profile_that_fits_is_used():
    profiles = [{"model": {"regex": r}, "latency_ms": ms} for r, ms in (("4o", 100), ("gpt", 200))]
    app = mock(profiles=profiles)
    assert ends(together(call(app), call(app, model="gpt-5"))) == [0.1, 0.2]


def test_a_profile_can_turn_the_latency_off():
    app = mock(latency_ms=900, profiles=[{"model": "gpt-4o", "latency_ms": 0}])
    assert ends(together(call(app))) == [0]


def test_a_profile_finds_a_model_that_is_named_in_the_path():
    app = mock(profiles=[{"model": "gemini-2.5-pro", "latency_ms": 700}])
    contents = {"contents": [{"role": "user", "parts": [{"text": "hi"}]}]}
    caller = Caller(contents, "/v1beta/models/gemini-2.5-pro:generateContent")
    assert ends(together(caller(app))) == [0.7]
