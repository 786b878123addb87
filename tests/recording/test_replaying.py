"""A recording in its own form: its bytes, its timing, and what applies on top."""

import json

import pytest

from ..support import CHAT, Caller, chat, deltas, on_a_fake_clock, said, until_cut
from .making import OPENAI, completion, exchange, frames

WORDS = ["One", " two", " three", " four"]
STREAMED = chat(stream=True)
STREAM = exchange(STREAMED, frames(*WORDS))
TIMES = {"version": 1, "latency_ms": 400, "gaps_ms": [0, 100, 200, 0, 50, 10, 0]}
TIMED = exchange(STREAMED, frames(*WORDS), vidai=TIMES)


def test_the_bytes_are_the_recorded_ones(replaying):
    odd = [": ping\r\n\r\n", *frames("é"), "\n"]
    assert replaying(exchange(STREAMED, odd)).post(CHAT, json=STREAMED).text == "".join(odd)


def test_the_response_and_the_record_name_the_cassette(replaying):
    mock = replaying(exchange(), control=True)
    assert mock.post(CHAT, json=chat()).headers["x-vidai-cassette"] == "c.yaml"
    mock.post(CHAT, json=chat("a miss"))
    [record] = mock.get("/_vidai/records?cassette=c.yaml").json()["records"]
    assert (record["index"], record["id"], record["fallback"]) == (1, "chatcmpl-real", False)


def test_the_record_has_the_recorded_usage(replaying):
    mock = replaying(exchange())
    mock.post(CHAT, json=chat())
    [record] = mock.llm.mock.records
    assert (record.usage.input, record.usage.output) == (11, 7)


def test_the_providers_headers_come_back(replaying):
    headers = {"X-Request-Id": ["req_1"], "link": ["a", "b"], "content-length": ["3"]}
    response = replaying(exchange(headers=headers)).post(CHAT, json=chat())
    assert (response.headers["x-request-id"], response.headers["link"]) == ("req_1", "a, b")
    assert int(response.headers["content-length"]) == len(response.content)


def test_a_cassette_cannot_reach_the_site_that_mounts_it(replaying):
    headers = {"content-type": "text/html", "set-cookie": "a=b", "x-a": "1\r\nx-b: 2"}
    got = replaying(exchange(headers=headers)).post(CHAT, json=chat()).headers
    assert "set-cookie" not in got and "x-b" not in got
    assert got["content-security-policy"] == "sandbox"


@pytest.mark.parametrize("stream", [False, True])
def test_an_error_replays_in_either_form(replaying, stream):
    error = {"error": {"message": "Slow down"}}
    mock = replaying(exchange(answer=error, status=429, headers={"retry-after": "7"}))
    response = mock.post(CHAT, json=chat(stream=stream))
    assert (response.status_code, response.json(), response.headers["retry-after"]) == (
        429,
        error,
        "7",
    )
    assert mock.llm.mock.records[0].error == "Slow down"


@pytest.mark.parametrize(
    ("method", "path"), [("POST", "/v1/fine_tuning/jobs"), ("GET", "/v1/x/y?a=1"), ("PUT", CHAT)]
)
def test_an_endpoint_with_no_spec_replays(replaying, method, path):
    mock = replaying(exchange({"a": 1}, {"id": "job"}, 201, OPENAI + path, method))
    response = mock.request(method, path, json={"a": 1} if method == "POST" else None)
    assert (response.status_code, response.json()) == (201, {"id": "job"})


def test_any_other_path_is_still_a_404(replaying):
    assert replaying(exchange(), strict=False).get("/v1/nothing").status_code == 404


def test_what_the_provider_took_is_not_refused(replaying):
    asked = {"model": "m", "messages": [{"role": "tool", "tool_call_id": "x", "content": "?"}]}
    assert said(replaying(exchange(asked)).post(CHAT, json=asked)) == "Recorded."


def test_keys_are_still_checked(replaying):
    assert replaying(exchange(), api_keys=["k"]).post(CHAT, json=chat()).status_code == 401


def test_a_fault_strikes_first_and_spends_no_repeat(replaying):
    rules = [{"fault": "overloaded", "times": 1}]
    mock = replaying(exchange(answer="a"), exchange(answer="b"), rules=rules)
    assert mock.post(CHAT, json=chat()).status_code == 503
    assert said(mock.post(CHAT, json=chat())) == "a"


def test_chaos_applies(replaying):
    assert replaying(exchange(), chaos={"drop_pct": 100}).post(CHAT, json=chat()).status_code == 500


def test_a_cut_falls_among_the_recorded_deltas(replaying):
    got = until_cut(replaying(STREAM), CHAT, STREAMED, {"x-vidai-fault": "disconnect; after=2"})
    assert got.decode() == "".join(frames(*WORDS)[:3])


def test_a_cut_comes_before_the_end_however_late(replaying):
    got = until_cut(replaying(STREAM), CHAT, STREAMED, {"x-vidai-fault": "disconnect; after=99"})
    assert got.decode() == "".join(frames(*WORDS)[:5])


def test_an_error_can_be_put_in_a_recorded_stream(replaying):
    headers = {"x-vidai-fault": "stream_error; after=1"}
    response = replaying(STREAM).post(CHAT, json=STREAMED, headers=headers)
    assert deltas("openai", response) == ["One"] and '"error"' in response.text


def test_a_fault_of_the_model_changes_the_recorded_reply(replaying):
    mock = replaying(exchange(answer="One two three four five six"))
    [choice] = mock.post(CHAT, json=chat(), headers={"x-vidai-fault": "content_filter"}).json()[
        "choices"
    ]
    assert choice["finish_reason"] == "content_filter"
    assert choice["message"]["content"].startswith("One") and "six" not in str(choice)


def test_a_quota_is_charged_the_recorded_tokens(replaying):
    usage = {"prompt_tokens": 1, "completion_tokens": 5000, "total_tokens": 5001}
    mock = replaying(exchange(answer=completion() | {"usage": usage}), tpm=1000)
    assert [mock.post(CHAT, json=chat()).status_code for _ in range(2)] == [200, 429]


def test_a_recorded_cut_is_a_cut_again(replaying):
    one = exchange(STREAMED, frames(*WORDS)[:2], vidai={"version": 1, "cut": True})
    assert until_cut(replaying(one), CHAT, STREAMED).decode() == "".join(frames(*WORDS)[:2])


def times(mock, body, headers=()):
    """When each frame was sent."""
    writes = on_a_fake_clock(Caller(body, headers=headers)(mock.llm)).writes
    return [at for at, data in writes for _ in range(data.count(b"\n\n") or 1)]


def test_benchmark_mode_replays_at_once(replaying):
    assert times(replaying(TIMED), STREAMED) == [0] * 7


@pytest.mark.parametrize("speed", [1, 2, 0.5])
def test_realistic_mode_keeps_the_gaps(replaying, speed):
    mock = replaying(TIMED, mode="realistic", replay_speed=speed)
    recorded = [0.4, 0.5, 0.7, 0.7, 0.75, 0.76, 0.76]
    assert times(mock, STREAMED) == pytest.approx([at / speed for at in recorded], abs=1e-3)


def test_a_whole_reply_takes_as_long_as_it_did(replaying):
    mock = replaying(exchange(vidai={"version": 1, "latency_ms": 1234}), mode="realistic")
    assert times(mock, chat()) == [1.234]


def test_a_latency_that_is_given_wins(replaying):
    mock = replaying(TIMED, mode="realistic", latency_ms=50, jitter=0)
    assert times(mock, STREAMED)[:2] == [0.05, 0.15]


def test_without_recorded_times_tokens_set_the_pace(replaying):
    mock = replaying(STREAM, mode="realistic", latency_ms=0, tokens_per_second=10)
    first, *others = times(mock, STREAMED)[1:5]
    assert [at - first for at in others] == pytest.approx([0.1, 0.2, 0.3], abs=1e-3)


def test_a_translation_keeps_the_recorded_duration(replaying):
    assert times(replaying(TIMED, mode="realistic"), chat()) == pytest.approx([0.76], abs=1e-3)


def test_a_recorded_response_can_be_continued(replaying):
    item = {"type": "message", "content": [{"type": "output_text", "text": "Hello."}]}
    answer = {"id": "resp_real", "status": "completed", "output": [item]}
    asked = {"model": "m", "input": "hi"}
    rules = [
        {
            "prompt": "more",
            "generator": lambda context: json.dumps([m.content for m in context.request.messages]),
        }
    ]
    mock = replaying(exchange(asked, answer, uri=f"{OPENAI}/v1/responses"), rules=rules)
    mock.post("/v1/responses", json=asked)
    more = mock.post(
        "/v1/responses", json=asked | {"input": "more", "previous_response_id": "resp_real"}
    )
    assert json.loads(more.json()["output"][0]["content"][0]["text"]) == ["hi", "Hello.", "more"]
