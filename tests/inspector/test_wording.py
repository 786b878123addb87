"""What the page is given to show of a call. These need no browser."""

import pytest

from vidai_asgi import Rule, VidaiASGI, responses
from vidai_asgi.core import limits

from ..parts.scripts import CARRIED, SCRIPTS, saying
from ..sockets import support as sockets
from ..support import APIS, CHAT, chat, post, until_cut
from .support import OWN, described

TEXT = "Ça va, 海? Ferries run hourly."


@pytest.fixture
def mock(client):
    return lambda **config: client(control=True, record_bodies=True, **config)


def reply_of(call):
    return "".join(block.get("text", "") for block in call["replied"]["choices"][0]["blocks"])


@pytest.mark.parametrize("api", APIS)
def test_each_frame_says_its_own_words(mock, api):
    post(http := mock(fallback=TEXT), api, stream=True)
    call = described(http)
    said = [frame["says"] for frame in call["frames"] if "says" in frame]
    assert TEXT in ("".join(said), said[-1]) and len(said) > 4
    assert not any(frame.get("is_unreadable") for frame in call["frames"])
    assert reply_of(call) == TEXT


@pytest.mark.parametrize(
    ("url", "events", "end"),
    [
        (sockets.REALTIME, sockets.say("hi"), "response.done"),
        (sockets.RESPONSES, [sockets.respond()], "response.completed"),
        (sockets.LIVE, [sockets.setup(), sockets.turn("hi")], "turnComplete"),
    ],
)
async def test_a_sockets_turn_has_readable_frames_and_its_reply(client, url, events, end):
    app = VidaiASGI({"control": True, "record_bodies": True, "fallback": TEXT})
    async with sockets.Socket(app, url) as socket:
        await socket.ask(*events, until=end)
    call = described(client(app))
    assert call["frames"] and not any(frame.get("is_unreadable") for frame in call["frames"])
    assert reply_of(call) == TEXT


@pytest.mark.parametrize("api", APIS)
def test_a_stream_that_was_cut_short_shows_only_what_was_sent(mock, api):
    http = mock(fallback="one two three")
    post(http, api, stream=True, headers={"x-vidai-fault": "truncate; after=2"})
    call = described(http)
    assert (reply_of(call).strip(), call["replied"]["whole"][0]["text"]) == (
        "one two",
        "one two three",
    )


def test_bedrocks_frames_are_named_and_not_in_base64(mock):
    post(http := mock(fallback="one"), "bedrock", stream=True)
    frame = described(http)["frames"][2]
    assert frame["name"] == "content_block_delta" and '"text": "one"' in frame["data"]


def test_bedrocks_exception_is_named(mock):
    post(http := mock(), "bedrock_converse", stream=True, headers={"x-vidai-fault": "stream_error"})
    frame = described(http)["frames"][-1]
    assert frame["name"].endswith("Exception") and '"message"' in frame["data"]


def test_geminis_array_is_read(mock):
    http = mock(fallback=TEXT)
    http.post(
        "/v1beta/models/m:streamGenerateContent", json={"contents": [{"parts": [{"text": "a"}]}]}
    )
    assert "".join(frame.get("says", "") for frame in described(http)["frames"]) == TEXT


def test_a_malformed_frame_is_marked(mock):
    post(http := mock(), "openai", stream=True, headers={"x-vidai-fault": "malformed_frame"})
    assert [frame.get("is_unreadable") for frame in described(http)["frames"]].count(True) == 1


def test_a_reply_names_its_malformed_frame_and_does_not_pass_for_cut(mock):
    fault = {"x-vidai-fault": "malformed_frame; after=2"}
    post(http := mock(), "openai", stream=True, headers=fault)
    [reply] = described(http)["replied"]["choices"]
    assert reply["note"] == "frame 4 is not JSON, and a client may stop there"


def test_short_settings_are_listed_even_if_they_are_objects(mock):
    fields = {"reasoning": {"effort": "low"}, "metadata": {"note": "long " * 50}}
    post(http := mock(), "openai_responses", **fields)
    options = dict(described(http)["asked"]["options"])
    assert options["reasoning"] == '{"effort": "low"}' and "metadata" not in options


def test_frames_that_were_written_in_pieces_do_not_pass_for_an_empty_reply(mock):
    http = mock(rules=[Rule(generator="one two", fault="split_bytes; size=50")])
    until_cut(http, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})
    call = described(http)
    assert (
        reply_of(call) == "one two" and "may have had less" in call["replied"]["choices"][0]["note"]
    )


def test_every_choice_is_shown(mock):
    post(http := mock(), "openai", n=3)
    assert len(described(http)["replied"]["choices"]) == 3


def test_choices_that_are_not_kept_are_said_not_to_be(mock):
    post(http := mock(fallback="word " * 400), "openai", stream=True, n=3)
    [only] = described(http)["replied"]["choices"]
    assert only["note"] == "only the first of 3 choices is kept"


@pytest.mark.parametrize(("api", "title"), [("openai", "not sent to the client"), ("ollama", None)])
def test_reasoning_that_a_provider_only_counts_is_marked(mock, api, title):
    post(http := mock(rules=[Rule(generator=responses.text("a", reasoning="b"))]), api)
    assert described(http)["replied"]["choices"][0]["blocks"][0].get("title") == title


def test_a_request_that_is_not_chat_is_shown_as_json(mock):
    (http := mock()).post(
        "/v1/audio/transcriptions", data={"model": "m"}, files={"file": ("a.wav", b"x")}
    )
    assert '"filename": "a.wav"' in described(http)["asked"]["turns"][0]["blocks"][0]["code"]


def test_a_scripted_raw_reply_is_read_from_its_frames(mock):
    body = {"choices": [{"index": 0, "message": {"content": "Raw"}, "finish_reason": "stop"}]}
    post(http := mock(rules=[Rule(generator=responses.raw(200, body=body))]), "openai")
    assert reply_of(described(http)) == "Raw"


def test_a_result_that_is_not_chat_is_shown_as_json(mock):
    (http := mock()).post("/v1/moderations", json={"input": "a"})
    assert '"flagged": false' in described(http)["replied"]["choices"][0]["blocks"][0]["code"]


def test_sound_is_not_shown_as_text(mock):
    (http := mock()).post("/v1/audio/speech", json={"model": "tts-1", "input": "a", "voice": "ash"})
    assert reply_of(described(http)).endswith("bytes that are not text.")


@pytest.mark.parametrize("name", CARRIED["responses"])
def test_every_kind_of_part_has_a_block(mock, name):
    post(http := mock(rules=saying(*SCRIPTS[name])), "openai_responses")
    blocks = described(http)["replied"]["choices"][0]["blocks"]
    assert len(blocks) == len(SCRIPTS[name]) and all(len(block) > 1 for block in blocks)


def test_a_citation_names_its_source(mock):
    post(http := mock(rules=saying(*SCRIPTS["web_search"])), "openai_responses")
    fields = described(http)["replied"]["choices"][0]["blocks"][1]["fields"]
    assert fields == [["cites", "Ferries (https://example.com/ferries)"]]


def test_what_a_request_offers_is_listed(mock):
    source = {"type": "text", "media_type": "text/plain", "data": "Hourly"}
    document = {
        "type": "document",
        "title": "Times",
        "source": source,
        "citations": {"enabled": True},
    }
    fields = {
        "messages": [{"role": "user", "content": [document, {"type": "text", "text": "When?"}]}],
        "tools": [{"type": "web_search_20250305", "name": "web_search"}],
        "output_config": {"format": {"type": "json_schema", "schema": {"type": "object"}}},
    }
    post(http := mock(fallback="Fine"), "anthropic", **fields)
    asked = described(http)["asked"]
    assert [block["kind"] for block in asked["tools"]] == ["tool", "document", "output schema"]
    assert [block["kind"] for block in asked["turns"][0]["blocks"]] == ["attachment", "text"]


def test_a_refusal_is_not_shown_as_plain_text(mock):
    post(http := mock(), "openai", headers={"x-vidai-fault": "refusal"})
    assert described(http)["replied"]["choices"][0]["blocks"][0]["kind"] == "refusal"


def test_a_large_number_is_not_rounded(mock):
    post(http := mock(), "openai", seed=2**63 - 1)
    assert str(2**63 - 1) in described(http)["request_json"]


def test_deep_and_wide_json_is_not_made_far_longer(mock):
    deep = [0] * 60_000
    for _ in range(100):
        deep = [deep]
    post(http := mock(), "openai", extra=deep)
    assert len(described(http)["request_json"]) < 200_000


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [
        ("RECORDED_FRAMES", 3, "keeps the first 3 of 7 frames"),
        ("RECORDED_FRAME_BYTES", 100, "A frame is cut"),
    ],
)
def test_frames_that_are_left_out_are_said_to_be(mock, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    post(http := mock(fallback="one two three four"), "openai", stream=True)
    assert words in described(http)["frames_left_out"][0]


def test_frames_past_the_limit_of_text_are_said_to_have_none(mock):
    reply = responses.text("海" * 10 + "a" * 999_000, chunk_size=1100)
    post(http := mock(rules=[Rule(generator=reply)]), "openai", stream=True)
    assert "have no text" in described(http)["frames_left_out"][0]


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("POST /v1/chat/completion", "POST /v1/chat/completions"),
        ("POST /V1/Chat/Completions", "POST /v1/chat/completions"),
        ("POST /v1/v1/messages", "POST /v1/messages"),
        ("POST /v2/messages", "POST /v1/messages"),
        ("POST /llm/v1/embedding", "POST /v1/embeddings"),
        ("POST /v1", "POST /v1/chat/completions"),
        ("GET /v1/model", "GET /v1/models"),
        ("POST /v1beta/models/gemini-3:generate", "POST /v1beta/models/gemini-3:generateContent"),
        ("POST /models/amazon.nova-pro-v1:0/converse", "POST /model/amazon.nova-pro-v1:0/converse"),
        ("POST /v1/fine_tuning/jobs", None),
        ("POST /v1beta/models/a-very-long-name-of-a-model-indeed:dream", None),
        ("GET /favicon.ico", None),
    ],
)
def test_the_route_that_a_wrong_path_was_meant_for(client, sent, meant):
    (http := client(control=True)).request(*sent.split(), json=chat())
    [row] = http.get(f"{OWN}/calls").json()["rows"]
    assert (row["wrong_path"], row["meant"]) == (True, meant)


def test_an_unknown_id_is_no_wrong_path(client):
    assert (http := client(control=True)).get("/v1/responses/resp_1").status_code == 404
    assert not described(http)["wrong_path"]


def test_a_call_of_generate_is_shown(mock):
    (http := mock(fallback="Fine")).llm.mock.generate_sync(chat())
    call = described(http)
    assert (call["asked"]["turns"][0]["role"], reply_of(call)) == ("user", "Fine")
