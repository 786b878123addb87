"""The handshake: the guard, keys, client secrets, scopes and checks."""

import json

import pytest

from vidai_asgi import VidaiASGI
from vidai_asgi.providers.catalog import built_in_router

from .support import (
    LIVE,
    REALTIME,
    RESPOND,
    RESPONSES,
    TEXT,
    Closed,
    Refused,
    Socket,
    create,
    joined,
    kinds,
    live,
    message,
    realtime,
    respond,
    say,
    setup,
    update,
)

SECRETS = "/v1/realtime/client_secrets"
KEYED = {"api_keys": ["sk-right-key-12345"], "record_bodies": True}


async def refusal(app, url=REALTIME, headers=(), **scope):
    with pytest.raises(Refused) as refused:
        async with Socket(app, url, headers, **scope):
            pass
    return refused.value


@pytest.mark.parametrize("url", [REALTIME, RESPONSES, LIVE])
@pytest.mark.parametrize("headers", [{"host": "a.example"}, {"origin": "https://a.example"}])
async def test_the_guard_refuses_a_handshake_and_leaves_no_record(url, headers):
    refused = await refusal(app := VidaiASGI(), url, headers)
    assert refused.status == 403 and b"allowed_" in refused.body
    assert app.mock.records == []


async def test_the_log_says_once_why_a_page_was_refused(caplog):
    for _ in range(2):
        await refusal(VidaiASGI(), headers={"origin": "https://logged.example"})
    [line] = caplog.messages
    assert "logged.example" in line and "allowed_origins" in line


async def test_debug_mode_logs_an_event_that_is_refused(caplog):
    caplog.set_level("INFO", "vidai_asgi")
    async with realtime(mode="debug") as s:
        await s.error({"type": "response.cancel"})
    assert "No response is active" in caplog.text


@pytest.mark.parametrize(
    ("origin", "scheme"),
    [("http://localhost", "ws"), ("https://localhost", "wss"), ("https://app.example", "ws")],
)
async def test_a_page_of_our_own_or_of_an_allowed_origin_may_connect(origin, scheme):
    app = VidaiASGI({"allowed_origins": ["https://app.example"]})
    async with Socket(app, REALTIME, {"origin": origin}, scheme=scheme) as s:
        assert (await s.next())["type"] == "session.created"


@pytest.mark.parametrize(
    ("path", "status", "records"),
    [("/v1/chat/completions", 404, 1), ("/" + "a" * 3000, 414, 0)],
    ids=["other", "long"],
)
async def test_a_path_with_no_socket_is_refused(path, status, records):
    assert (await refusal(app := VidaiASGI(), path)).status == status
    assert len(app.mock.records) == records


async def test_a_server_that_cannot_word_a_refusal_still_refuses():
    with pytest.raises(Closed):
        async with Socket(VidaiASGI(KEYED), REALTIME, extensions={}):
            pass


@pytest.mark.parametrize("method", ["GET", "POST", "WS"])
def test_a_sockets_path_serves_no_http(client, method):
    assert client().request(method, "/v1/realtime").status_code == 404


@pytest.mark.parametrize(
    "url",
    ["/openai/realtime?api-version=1&deployment=mine", "/azure/openai/v1/realtime?model=mine"],
)
async def test_azures_deployment_is_the_model(url):
    async with realtime(url=url) as s:
        await s.ask(RESPOND)
    assert (s.mock.records[0].provider, s.mock.records[0].model) == ("azure", "mine")


@pytest.mark.parametrize(
    ("url", "headers", "protocols"),
    [
        (REALTIME, {"authorization": "Bearer sk-right-key-12345"}, []),
        (REALTIME, {}, ["realtime", "openai-insecure-api-key.sk-right-key-12345"]),
        ("/openai/v1/realtime?model=m&api-key=sk-right-key-12345", {}, []),
    ],
)
async def test_a_key_is_found_wherever_clients_put_it_and_is_not_recorded(url, headers, protocols):
    headers = headers | {"sec-websocket-protocol": ", ".join(protocols)}
    async with Socket(VidaiASGI(KEYED), url, headers, subprotocols=protocols) as s:
        assert (await s.ask(RESPOND))[-1]["response"]["status"] == "completed"
    assert s.answer["subprotocol"] == ("realtime" if protocols else None)
    assert "sk-right" not in repr(s.mock.records)


@pytest.mark.parametrize("url", [REALTIME, RESPONSES])
async def test_openai_refuses_the_handshake_of_a_wrong_key(url):
    refused = await refusal(app := VidaiASGI(KEYED), url, {"authorization": "Bearer wrong"})
    assert (refused.status, json.loads(refused.body)["error"]["code"]) == (401, "invalid_api_key")
    assert [(record.method, record.http_status) for record in app.mock.records] == [("WS", 401)]


async def test_google_closes_the_socket_of_a_wrong_key():
    async with Socket(app := VidaiASGI(KEYED), f"{LIVE}?key=wrong") as s:
        _, closed = await s.closing()
    assert closed.code == 1007 and closed.reason.startswith("API key not valid")
    async with Socket(app, f"/{LIVE}?key=sk-right-key-12345") as s:
        await s.ask(setup(), until="setupComplete")


async def test_a_model_that_is_not_listed_is_refused():
    refused = await refusal(VidaiASGI({"models": ["gpt-5"]}))
    assert json.loads(refused.body)["error"]["code"] == "model_not_found"


def mint(http, scope="", **body):
    headers = {"authorization": "Bearer sk-right-key-12345", "x-vidai-scope": scope}
    made = http.post(SECRETS, json=body, headers=headers).json()
    return made, {"authorization": f"Bearer {made['value']}"}


async def test_a_client_secret_brings_its_settings_and_its_scope(client, state):
    http = client(**KEYED, control=True, state=state)
    http.post("/_vidai/rules", json=[{"reply": "Ours"}], headers={"x-vidai-scope": "team"})
    session = {"type": "realtime", "model": "gpt-realtime-mini", **TEXT}
    made, headers = mint(http, "team", session=session)
    async with Socket(http.llm, "/v1/realtime", headers) as s:
        events = await s.ask(*say("hi"))
    assert made["session"]["model"] == events[0]["session"]["model"] == "gpt-realtime-mini"
    assert joined("response.output_text.delta", events) == "Ours"


async def test_a_client_secret_expires_but_not_its_session(client):
    now = [1_000_000]
    http = client(**KEYED, clock=lambda: now[0])
    made, headers = mint(http, expires_after={"anchor": "created_at", "seconds": 10})
    async with Socket(http.llm, REALTIME, headers) as s:
        now[0] += 10_000
        assert (await s.ask(RESPOND))[-1]["response"]["status"] == "completed"
    assert made["expires_at"] == 1010
    assert (await refusal(http.llm, REALTIME, headers)).status == 401


async def test_a_client_secret_opens_nothing_else(client):
    http = client(**KEYED, seed=1)
    made, headers = mint(http)
    assert http.post(SECRETS, json={}, headers=headers).status_code == 401
    assert (await refusal(http.llm, RESPONSES, headers)).status == 401
    assert made["value"] != mint(client(**KEYED, seed=1))[0]["value"]


@pytest.mark.parametrize("key", ["ek_" + "0" * 32, "ek_" + "z" * 40])
async def test_a_client_secret_that_was_never_made_is_refused(key):
    assert (
        await refusal(VidaiASGI(KEYED), REALTIME, {"authorization": f"Bearer {key}"})
    ).status == 401


async def test_where_any_key_will_do_so_will_a_made_up_secret():
    async with realtime(headers={"authorization": "Bearer ek_test"}) as s:
        assert s.created["type"] == "session.created"


def test_a_client_secrets_mistake_is_named(client):
    response = client().post(SECRETS, json={"expires_after": {"seconds": 1}})
    assert (response.status_code, response.json()["error"]["param"]) == (
        400,
        "expires_after.seconds",
    )


@pytest.mark.parametrize(
    ("query", "headers"), [("", {"x-vidai-scope": "a"}), ("&vidai_scope=a", {})]
)
async def test_a_sockets_turns_are_in_its_scope(client, query, headers):
    http = client(control=True)
    http.post("/_vidai/rules", json=[{"reply": "Ours"}], headers={"x-vidai-scope": "a"})
    async with Socket(http.llm, REALTIME + query, headers) as s:
        assert joined("response.output_audio_transcript.delta", await s.ask(RESPOND)) == "Ours"
    assert s.mock.records == []


async def test_each_turn_draws_on_the_quota():
    async with realtime(rpm=1) as s:
        first, second = [(await s.ask(RESPOND))[-1]["response"] for _ in range(2)]
    assert first["status"] == "completed"
    assert second["status_details"]["error"]["code"] == "rate_limit_exceeded"


async def test_a_realtime_turn_is_not_passed_upstream_and_says_so(serve):
    upstream = serve()
    async with realtime(upstreams={"openai": upstream.url}) as s:
        assert (await s.ask(RESPOND))[-1]["response"]["status"] == "completed"
    assert upstream.mock.records == [] and "upstream" in s.mock.records[0].warnings[0]


PCM = {"input": {"format": {"type": "audio/pcm", "rate": 16_000}}}
CHECKED = {
    "openai.realtime_session_type": ({"type": "session.update", "session": {}}, "session.type"),
    "openai.realtime_parameter": (update(modalities=["text"]), "session.modalities"),
    "openai.realtime_voice": (
        update(audio={"output": {"voice": "nova"}}),
        "session.audio.output.voice",
    ),
    "openai.realtime_rate": (update(audio=PCM), "session.audio.input.format.rate"),
    "openai.realtime_id": (create(message("hi", id="a" * 33)), "item.id"),
}


def test_every_check_of_a_socket_has_a_case():
    sockets = [endpoint for endpoint in built_in_router().endpoints if endpoint.spec.socket]
    ids = {check.id for endpoint in sockets for check in endpoint.checker.checks}
    assert ids == {*CHECKED, "openai.realtime_model", "gemini.live_modalities"}


@pytest.mark.parametrize("check", CHECKED)
async def test_full_validation_refuses_an_event(check):
    event, param = CHECKED[check]
    async with realtime(validate="full") as s:
        assert (await s.error(event))["param"] == param


@pytest.mark.parametrize("check", CHECKED)
async def test_otherwise_the_next_turn_has_a_warning(check, caplog):
    async with realtime(fallback="ok") as s:
        assert "error" not in kinds(await s.ask(CHECKED[check][0], RESPOND))
    assert s.mock.records[0].warnings[0].startswith(check) and check in caplog.text


async def test_the_turn_after_that_has_no_warning():
    event, _ = next(iter(CHECKED.values()))
    async with realtime(fallback="ok") as s:
        await s.ask(event, RESPOND)
        await s.ask(RESPOND)
    assert [len(record.warnings) for record in s.mock.records] == [1, 0]


async def test_full_validation_wants_a_model():
    async with Socket(VidaiASGI({"validate": "full"}), "/v1/realtime") as s:
        [event], closed = await s.closing()
    assert (event["error"]["code"], closed.code) == ("missing_model", 4000)


@pytest.mark.parametrize(
    ("model", "modalities", "words"),
    [("gemini-live", ["TEXT", "AUDIO"], "Only one"), ("gemini-native-audio", ["TEXT"], "voices")],
)
async def test_full_validation_refuses_modalities_that_live_lacks(model, modalities, words):
    first = {"setup": {"model": model, "generation_config": {"response_modalities": modalities}}}
    with pytest.raises(Closed, match=words):
        async with live(first, validate="full"):
            pass


async def test_a_responses_turn_has_the_checks_of_http():
    async with Socket(VidaiASGI({"validate": "full"}), RESPONSES) as s:
        assert (await s.error(respond(max_output_tokens=1)))["param"] == "max_output_tokens"
