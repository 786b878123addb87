"""Responses in the background."""

import httpx2
import openai
import pytest

from vidai_asgi.core import limits

from ..support import payloads
from .conftest import Mock

WORDS = "One two three four five six seven eight."


def start(mock, **options):
    return mock.openai.responses.create(model="gpt-4o", input="hi", background=True, **options)


def test_it_is_queued_and_done_by_its_first_poll(anywhere):
    made = start(mock := anywhere(fallback=WORDS, validate="full"))
    assert (made.status, made.output, made.usage, mock.records[0].id) == (
        "queued",
        [],
        None,
        made.id,
    )
    done = mock.openai.responses.retrieve(made.id)
    assert (done.status, done.output_text, done.usage.output_tokens) == ("completed", WORDS, 9)


def test_with_a_duration_it_goes_through_each_status(anywhere):
    mock, seen = anywhere(fallback=WORDS, job_duration_ms=10_000), []
    name = start(mock).id
    for seconds in (0, 5, 5):
        mock.now += seconds
        response = mock.openai.responses.retrieve(name)
        seen.append((response.status, response.output_text))
    assert seen == [("queued", ""), ("in_progress", ""), ("completed", WORDS)]
    assert response.completed_at - response.created_at == 10


@pytest.mark.parametrize("duration_ms", [0, 1000])
def test_a_cancelled_one_stays_so(anywhere, duration_ms):
    responses = (mock := anywhere(job_duration_ms=duration_ms)).openai.responses
    name = start(mock).id
    cancelled = responses.cancel(name)
    mock.now += 60
    assert (cancelled.status, cancelled.output) == ("cancelled", [])
    assert responses.retrieve(name) == responses.cancel(name) == cancelled


def test_one_that_has_been_seen_to_end_cannot_be_cancelled():
    responses = (mock := Mock()).openai.responses
    for name in (
        responses.retrieve(start(mock).id).id,
        list(start(mock, stream=True))[-1].response.id,
    ):
        with pytest.raises(openai.BadRequestError, match="Cannot cancel a completed response"):
            responses.cancel(name)


def test_only_one_in_the_background_can_be_cancelled_or_streamed_again():
    responses = (mock := Mock()).openai.responses
    plain = responses.create(model="m", input="a").id
    with pytest.raises(openai.BadRequestError, match="synchronous"):
        responses.cancel(plain)
    with pytest.raises(openai.BadRequestError, match="background=true"):
        responses.retrieve(plain, stream=True)
    with pytest.raises(openai.BadRequestError, match="stream=true"):
        responses.retrieve(start(mock).id, stream=True)
    with pytest.raises(openai.NotFoundError):
        responses.cancel("resp_nope")


def test_a_stream_is_the_same_when_it_is_read_again(anywhere):
    mock = anywhere(fallback=WORDS)
    events = list(
        start(
            mock,
            stream=True,
            include=["reasoning.encrypted_content"],
            reasoning={"summary": "auto"},
        )
    )

    def again(**options):
        return list(mock.openai.responses.retrieve(events[0].response.id, stream=True, **options))

    assert (again(), again(starting_after=4), again(starting_after=999)) == (events, events[5:], [])


def test_a_stream_that_is_cut_resumes_where_it_stopped(anywhere):
    mock, events = anywhere(rules=[{"times": 1, "reply": WORDS, "fault": "disconnect"}]), []
    with pytest.raises((httpx2.TransportError, openai.APIConnectionError)):
        events.extend(start(mock, stream=True))
    name, last = events[0].response.id, events[-1].sequence_number
    events += mock.openai.responses.retrieve(name, stream=True, starting_after=last)
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert "".join(getattr(event, "delta", "") for event in events) == WORDS


def test_the_sdks_helper_resumes_a_stream():
    name = next(iter(start(mock := Mock(fallback=WORDS), stream=True))).response.id
    with mock.openai.responses.stream(response_id=name, starting_after=3) as stream:
        assert stream.get_final_response().output_text == WORDS


def test_with_a_duration_a_stream_follows_its_job():
    mock = Mock(fallback=WORDS, job_duration_ms=100)
    stream = iter(start(mock, stream=True))
    first, second = next(stream), next(stream)
    assert (
        mock.openai.responses.retrieve(first.response.id).status
        == second.response.status
        == "queued"
    )
    mock.now += 1
    assert list(stream)[-1].response.output_text == WORDS


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_a_stream_ends_when_its_response_does(ending):
    mock = Mock(fallback=WORDS, job_duration_ms=100)
    stream = iter(start(mock, stream=True))
    getattr(mock.openai.responses, ending)(next(stream).response.id)
    mock.now += 1
    assert [event.type for event in stream] == ["response.queued"]


def test_an_error_in_its_stream_makes_it_fail():
    made = start(mock := Mock(), extra_headers={"X-Vidai-Fault": "stream_error"})
    failed = mock.openai.responses.retrieve(made.id)
    assert (made.status, failed.status, failed.error.code) == ("queued", "failed", "server_error")


def test_it_does_not_wait_for_its_tokens():
    assert start(Mock(fallback=WORDS, tokens_per_second=0.01), timeout=5).status == "queued"


def test_it_can_be_continued_and_its_input_listed():
    mock = Mock(rules=[{"turn": 2, "reply": "Again"}])
    responses, name = mock.openai.responses, start(mock, store=False).id
    assert responses.create(model="m", input="a", previous_response_id=name).output_text == "Again"
    assert responses.input_items.list(name).data[0].content[0].text == "hi"


def test_a_cancelled_one_leaves_no_reply_in_its_conversation():
    mock = Mock()
    name = mock.openai.conversations.create().id
    list(start(mock, conversation=name, stream=True))
    mock.openai.responses.cancel(start(mock, conversation=name).id)
    items = mock.openai.conversations.items.list(name, order="asc")
    assert [item.role for item in items] == ["user", "assistant", "user"]


def test_a_long_stream_is_read_again_whole():
    http = Mock(fallback="word " * 2500).http
    first = http.post(
        "/v1/responses", json={"model": "m", "input": "a", "background": True, "stream": True}
    )
    name = payloads(first)[0]["response"]["id"]
    assert http.get(f"/v1/responses/{name}?stream=true").content == first.content


def test_a_stream_that_is_too_long_to_keep_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "BACKGROUND_STREAM_BYTES", 1000)
    with pytest.raises(openai.BadRequestError, match="in the background may have"):
        start(Mock(), stream=True)


def test_a_credential_that_a_stream_repeats_is_not_kept():
    http, tools = Mock().http, [{"type": "web_search", "api_key": "sk-hidden-1234567890"}]
    body = {"model": "m", "input": "a", "background": True, "stream": True, "tools": tools}
    name = payloads(http.post("/v1/responses", json=body))[0]["response"]["id"]
    again = payloads(http.get(f"/v1/responses/{name}?stream=true"))
    assert again[-1]["response"]["tools"][0]["api_key"] == "<redacted>"
