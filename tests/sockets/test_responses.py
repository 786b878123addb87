"""OpenAI's Responses on a socket."""

import pytest

from vidai_asgi import VidaiASGI

from ..support import payloads
from .support import RESPONSES, WEATHER, WORDS, Socket, joined, kinds, prompts, respond, responses

DONE = "response.completed"


async def last_id(socket, event):
    return (await socket.ask(event, until=DONE))[-1]["response"]["id"]


@pytest.mark.parametrize(
    "fields",
    [{}, {"tools": [{"type": "function", **WEATHER}]}, {"tools": [{"type": "web_search"}]}],
)
async def test_its_events_are_those_of_the_http_stream(client, fields):
    config, event = {"seed": 1, "clock": lambda: 0}, respond("Search the weather in Oslo", **fields)
    async with responses(**config) as s:
        events = await s.ask(event, until=DONE)
    del event["type"]
    assert events == payloads(client(**config).post(RESPONSES, json=event | {"stream": True}))


@pytest.mark.parametrize("store", [True, False])
async def test_a_turn_continues_the_last_whether_or_not_that_was_stored(store):
    async with responses(fallback="Yes", validate="full") as s:
        previous = None
        for text in "abc":
            event = respond(
                text, store=store, previous_response_id=previous, instructions="Be brief."
            )
            previous = await last_id(s, event)
    assert [text for _, text in prompts(s)] == ["a", "Yes", "b", "Yes", "c"]
    assert s.mock.records[-1].request.system == "Be brief."


@pytest.mark.parametrize(("store", "status"), [(True, 200), (False, 404)])
async def test_only_a_stored_response_can_be_fetched(client, store, status):
    async with responses() as s:
        made = await last_id(s, respond(store=store))
    assert client(s.app).get(f"{RESPONSES}/{made}").status_code == status


async def test_a_stored_turn_may_follow_one_that_was_not(client):
    async with responses(fallback="Yes") as s:
        first = await last_id(s, respond("a", store=False))
        second = await last_id(s, respond("b", previous_response_id=first))
    client(s.app).post(RESPONSES, json={"model": "m", "input": "c", "previous_response_id": second})
    assert [text for _, text in prompts(s)] == ["a", "Yes", "b", "Yes", "c"]


async def test_what_was_not_stored_is_lost_with_its_socket():
    async with responses() as s:
        made = await last_id(s, respond(store=False))
    async with Socket(s.app, RESPONSES) as other:
        [event] = await other.ask(respond(previous_response_id=made), until="error")
    assert (event["status"], event["error"]["code"]) == (400, "previous_response_not_found")


async def test_a_failed_turn_forgets_the_response_that_it_continued():
    async with responses(rules=[{"prompt": "fail", "fault": "overloaded"}]) as s:
        made = await last_id(s, respond(store=False))
        await s.error(respond("fail", store=False, previous_response_id=made))
        error = await s.error(respond(store=False, previous_response_id=made))
    assert error["code"] == "previous_response_not_found"


async def test_a_warm_up_has_no_output_and_spends_no_rule():
    async with responses(rules=[{"reply": "Once", "times": 1}]) as s:
        warm = (await s.ask(respond("a", generate=False, store=False), until=DONE))[-1]["response"]
        events = await s.ask(respond("b", previous_response_id=warm["id"]), until=DONE)
    assert (warm["output"], warm["usage"]["output_tokens"]) == ([], 0)
    assert joined("response.output_text.delta", events) == "Once"
    assert [text for role, text in prompts(s) if role == "user"] == ["a", "b"]


async def test_one_lanes_turns_are_taken_in_order():
    async with responses(fallback=WORDS, tokens_per_second=2000) as s:
        first = await s.ask(respond("a"), respond("b"), until=DONE)
        second = await s.until(DONE)
    assert kinds(first) == kinds(second)
    assert [record.prompt for record in s.mock.records] == ["a", "b"]


async def test_lanes_run_side_by_side_and_name_their_events():
    async with responses(rules=[{"prompt": "slow", "fault": "hang"}]) as s:
        events = await s.ask(respond("slow", stream_id="a"), respond(stream_id="b"), until=DONE)
        [failed] = await s.ask({"type": "response.create", "stream_id": "c"}, until="error")
    assert {event["stream_id"] for event in events} == {"b"}
    assert failed["stream_id"] == "c"


async def test_a_socket_has_32_named_lanes():
    async with responses(rules=[{"fault": "hang"}]) as s:
        [event] = await s.ask(*(respond(stream_id=str(n)) for n in range(33)), until="error")
        assert s.mock.active_requests == 16
    assert (event["stream_id"], event["error"]["code"]) == ("32", "websocket_stream_limit_reached")


@pytest.mark.parametrize(
    ("event", "code"),
    [
        ("{", "invalid_json"),
        ({"type": "response.cancel"}, "invalid_value"),
        ({"model": "m"}, "missing_required_parameter"),
        ({"type": "response.create", "input": "hi"}, "missing_required_parameter"),
        (respond(stream_id='a"b'), "invalid_stream_id"),
        (respond(generate="no"), "invalid_type"),
    ],
)
async def test_a_wrong_event_gets_an_error_and_the_socket_stays_open(event, code):
    async with responses() as s:
        [error] = await s.ask(event, until="error")
        await s.ask(respond(), until=DONE)
    assert (error["status"], error["error"]["code"]) == (400, code)


async def test_steering_is_declined_as_by_a_model_that_has_none():
    steer = {"previous_response_id": "resp_1", "input": "Shorter"}
    async with responses() as s:
        [event] = await s.ask({"type": "response.steer", **steer}, until="response.steer.failed")
    assert (event["steer"], event["error"]["code"]) == (steer, "steering_not_supported")


async def test_azures_path_is_answered_by_azures_spec():
    async with Socket(VidaiASGI(), "/openai/v1/responses", {"api-key": "k"}) as s:
        await s.ask(respond(), until=DONE)
    assert s.mock.records[0].provider == "azure"


async def test_a_turn_is_recorded_from_an_upstream_and_replayed(serve, tmp_path):
    upstreams = {"openai": serve(fallback="From upstream").url}
    for config in ({"upstreams": upstreams, "record_to": tmp_path}, {"cassettes": [tmp_path]}):
        async with responses({"upgrade": "websocket", "connection": "Upgrade"}, **config) as s:
            events = await s.ask(respond(), until=DONE)
        assert joined("response.output_text.delta", events) == "From upstream"
