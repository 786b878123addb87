"""What is fetched later agrees with how the client saw a response end."""

import asyncio
import json
import re

import openai
import pytest

from vidai_asgi import Rule, VidaiASGI

from ..support import Caller, payloads, post, until_cut

ASKED = {"model": "m", "input": "hi", "stream": True}


def id_in(sent):
    return re.search(rb"resp_\w+", sent)[0].decode()


def test_a_failed_stream_is_fetched_as_failed(serve, state):
    sdk = openai.OpenAI(base_url=serve(state=state).url + "/v1", api_key="k")
    events = []
    with pytest.raises(openai.APIError):
        events += sdk.responses.create(**ASKED, extra_headers={"x-vidai-fault": "stream_error"})
    fetched = sdk.responses.retrieve(events[0].response.id)
    assert (fetched.status, fetched.error.code, fetched.output) == ("failed", "server_error", [])


def test_it_is_fetched_as_the_stream_last_showed_it(client):
    mock = client()
    sent = post(mock, "openai_responses", stream=True, headers={"x-vidai-fault": "stream_error"})
    assert mock.get(f"/v1/responses/{id_in(sent.content)}").json() == payloads(sent)[-1]["response"]


def test_it_is_stored_even_if_the_sdk_leaves_at_the_first_word_of_the_error(serve):
    server = serve(rules=[Rule(generator="a b", fault="stream_error")])
    sdk, events = openai.OpenAI(base_url=server.url + "/v1", api_key="k"), []
    with pytest.raises(openai.APIError):
        events += sdk.responses.create(**ASKED, extra_headers={"x-vidai-fault": "split_bytes"})
    assert sdk.responses.retrieve(events[0].response.id).status == "failed"


def test_a_stream_that_ends_early_is_not_stored(client):
    mock = client()
    sent = post(mock, "openai_responses", stream=True, headers={"x-vidai-fault": "truncate"})
    assert mock.get(f"/v1/responses/{id_in(sent.content)}").status_code == 404


@pytest.mark.parametrize("stream", [False, True])
def test_a_response_that_is_cut_is_not_stored(client, stream):
    mock = client()
    sent = until_cut(
        mock, "/v1/responses", ASKED | {"stream": stream}, {"x-vidai-fault": "disconnect"}
    )
    assert mock.get(f"/v1/responses/{id_in(sent)}").status_code == 404


@pytest.mark.parametrize("fault", ["malformed_frame", "split_bytes", "keepalive_comments"])
def test_a_disturbed_stream_that_reaches_its_end_is_stored(client, fault):
    mock = client(fallback="a b")
    sent = post(mock, "openai_responses", stream=True, headers={"x-vidai-fault": fault})
    assert mock.get(f"/v1/responses/{id_in(sent.content)}").json()["status"] == "completed"


def test_a_failed_thread_cannot_be_continued(client):
    mock, fault = client(), {"x-vidai-fault": "stream_error"}
    sent = post(mock, "anthropic", stream=True, headers=fault, thread={"type": "create"})
    thread = {"type": "continue", "previous_message_id": payloads(sent)[0]["message"]["id"]}
    assert post(mock, "anthropic", thread=thread).status_code == 404


async def fetched(app, response_id):
    return (await Caller({}, f"/v1/responses/{response_id}", method="GET")(app)).status


async def test_a_response_whose_client_left_is_not_stored():
    app = VidaiASGI()
    caller = Caller(ASKED, "/v1/responses", {"x-vidai-fault": "stall"})
    caller.leave()
    await caller(app)
    assert await fetched(app, id_in(caller.writes[0][1])) == 404


@pytest.mark.parametrize("pacing", [{}, {"interval_ms": 1}, {"wire_chunk_size": 500}])
async def test_it_can_be_continued_as_soon_as_the_last_event_has_arrived(state, pacing):
    rules = [Rule(turn=2, generator="again")]
    app = VidaiASGI({"state": state, "stream": pacing, "rules": rules, "fallback": "a b"})
    follow_ups = []

    class Eager(Caller):
        async def send(self, message):
            """The app does not go on until this returns."""
            await super().send(message)
            sent = b"".join(data for _, data in self.writes)
            if b"response.completed" in sent and sent.endswith(b"\n\n") and not follow_ups:
                body = {"model": "m", "input": "more", "previous_response_id": id_in(sent)}
                follow_ups.append(await asyncio.create_task(Caller(body, "/v1/responses")(app)))

    await Eager(ASKED, "/v1/responses")(app)
    reply = json.loads(follow_ups[0].writes[0][1])
    assert reply["output"][0]["content"][0]["text"] == "again"
