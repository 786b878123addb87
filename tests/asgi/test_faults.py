import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from vidai_asgi import MockServer, Rule, faults, responses

from ..sdks import SDKS
from ..support import APIS, CHAT, ROOT, chat, deltas, payloads, post, said, until_cut

TEXT = "海 🌊 and more"
CALLS = [
    {"name": "a", "arguments": {"city": "Paris"}},
    {"name": "b", "arguments": {"city": "Oslo"}},
]
WITH_TOOLS = ("interleaved_tools", "bad_tool_json", "unknown_tool")
PAGE = ROOT / "docs" / "faults.md"


@pytest.fixture(scope="module")
def server():
    rules = [
        Rule(
            prompt=name,
            fault=name,
            generator=responses.tool_calls(CALLS) if name in WITH_TOOLS else TEXT,
        )
        for name in faults.__all__
    ]
    with MockServer({"rules": rules, "record_limit": 1000}, port=0) as running:
        yield running


def outcome(sdk, name):
    """What a streaming call comes to, in the words of the docs."""
    try:
        sdk.ask(name, stream=True, tools=["a", "b"])
    except Exception as error:
        if "MOCK_FAULT" in str(error):
            return "no form: 400"
        status = getattr(error, "status_code", None) or getattr(error, "code", None)
        if isinstance(getattr(error, "response", None), dict):
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        words = f"`{type(error).__name__}`" + (
            f" {status}" if isinstance(status, int) and status > 200 else ""
        )
        return f"text, then {words}" if sdk.said.text else words
    got = sdk.said
    if got.calls:
        try:
            calls = got.parsed_calls
        except ValueError:
            return "arguments that do not parse"
        return (
            "both calls, intact"
            if calls == [tuple(c.values()) for c in CALLS]
            else f"calls `{calls[0][0]}`"
        )
    if got.refusal:
        return "`refusal` set"
    kind = {TEXT: "all the text", "": "no text"}.get(
        got.text, "some text" if TEXT.startswith(got.text) else "an apology"
    )
    return (
        kind
        if got.text == TEXT
        else f"{kind}, `{got.finish}`"
        if got.finish
        else f"{kind}, no reason"
    )


@pytest.mark.parametrize("name", faults.__all__)
def test_the_table_in_the_docs_is_true(server, name):
    timeout = 1 if name in ("hang", "stall") else 20
    sdks = [sdk(server.url, timeout=timeout) for sdk in SDKS.values()]
    with ThreadPoolExecutor(len(sdks)) as pool:  # so that they wait for their timeouts together
        row = " | ".join(pool.map(lambda sdk: outcome(sdk, name), sdks))
    before, heading, table = PAGE.read_text().partition("## What each SDK does")
    if os.environ.get("UPDATE_EXPECTED"):
        table = re.sub(rf"(?m)^\| `{name}` \|.*$", f"| `{name}` | {row} |", table)
        PAGE.write_text(before + heading + table)
    assert f"| `{name}` | {row} |" in table
    assert server.mock.records[-1].fault == name


def test_fail_twice_then_succeed(serve):
    server = serve(
        rules=[{"times": 2, "fault": {"rate_limit": {"retry_after": 0}}}, {"reply": "ok"}]
    )
    assert SDKS["OpenAI chat"](server.url, retries=2).ask().text == "ok"
    assert [r.http_status for r in server.mock.records] == [429, 429, 200]
    assert server.mock.counts == {"rule-1": 2, "rule-2": 1}


HINTED = {"x-vidai-fault": "rate_limit; retry_after=2.5"}


def test_anthropics_retry_hint_is_in_whole_seconds(client):
    limited = post(client(), "anthropic", headers=HINTED).headers
    assert (limited["retry-after"], limited["anthropic-ratelimit-requests-remaining"]) == ("3", "0")


def test_openais_retry_hint_is_in_milliseconds(client):
    assert post(client(), "openai", headers=HINTED).headers["retry-after-ms"] == "2500"


def test_geminis_retry_hint_is_in_the_body(client):
    error = post(client(), "gemini", headers=HINTED).json()["error"]
    assert error["details"][0]["retryDelay"] == "2.5s"


@pytest.mark.parametrize("api", APIS)
def test_after_counts_content_deltas(client, api):
    headers = {"x-vidai-fault": "truncate; after=2"}
    assert deltas(api, post(client(fallback=TEXT), api, stream=True, headers=headers)) == [
        "海",
        " 🌊",
    ]


def test_split_bytes_cuts_inside_characters(client):
    headers = {"x-vidai-fault": "split_bytes; size=1"}
    with client(fallback=TEXT).stream(
        "POST", CHAT, json=chat(stream=True), headers=headers
    ) as response:
        pieces = list(filter(None, response.iter_raw()))
    assert set(map(len, pieces)) == {1} and "🌊".encode() in b"".join(pieces)


def test_interleaved_fragments_take_turns(client):
    mock = client(
        rules=[Rule(generator=responses.tool_calls(CALLS), fault=faults.interleaved_tools())]
    )
    calls = [
        p["choices"][0]["delta"].get("tool_calls")
        for p in payloads(post(mock, "openai", stream=True))
    ]
    assert [call[0]["index"] for call in calls if call][:6] == [0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize(("frames", "sent"), [(0, 0), (1, 1), (3, 3), (4, 4)])
def test_interrupt_after_counts_json_frames(client, frames, sent):
    mock = client(
        rules=[Rule(generator=responses.text("ab", chunk_size=1, interrupt_after=frames))]
    )
    assert until_cut(mock, CHAT, chat(stream=True)).count(b"data: ") == sent
    assert said(post(mock, "openai")) == "ab"


def test_interrupt_after_the_end_does_nothing(client):
    mock = client(rules=[Rule(generator=responses.text("ab", chunk_size=1, interrupt_after=5))])
    assert post(mock, "openai", stream=True).text.endswith("[DONE]\n\n")


CALM = {"x-vidai-chaos-drop": "0"}


@pytest.fixture
def dropping(client):
    return client(chaos={"drop_pct": 100}, fallback=TEXT)


def test_a_chaos_drop_is_the_providers_server_error(dropping):
    assert post(dropping, "anthropic").json()["error"]["type"] == "api_error"


def test_a_chaos_header_beats_its_setting(dropping):
    assert said(post(dropping, "openai", headers=CALM)) == TEXT


def test_a_query_can_force_a_status(dropping):
    assert dropping.post(f"{CHAT}?chaos_status=418", json=chat(), headers=CALM).status_code == 418


def test_a_chaos_header_breaks_the_body(dropping):
    with pytest.raises(json.JSONDecodeError):
        post(dropping, "openai", headers=CALM | {"x-vidai-chaos-malformed": "100"}).json()


def test_a_chaos_header_cuts_the_stream(dropping):
    cut = until_cut(dropping, CHAT, chat(stream=True), CALM | {"x-vidai-chaos-disconnect": "100"})
    assert "海".encode() in cut and b"[DONE]" not in cut


def test_chances_are_seeded(client):
    def statuses(seed):
        mock = client(
            seed=seed, fallback="a", chaos={"faults": {"overloaded": 20, "gateway; status=504": 30}}
        )
        return [post(mock, "openai").status_code for _ in range(200)]

    found = statuses(1)
    assert found == statuses(1) != statuses(2)
    assert 20 < found.count(503) < 60 and 40 < found.count(504) < 80


@pytest.fixture
def metered(client):
    """`metered(key, words)` asks an app with quotas, whose clock is `metered.now`."""

    def ask(key, words):
        return post(mock, "openai", "word" * words, headers={"authorization": f"Bearer {key}"})

    ask.now = time.time() * 1000
    mock = client(rpm=60, tpm=100, fallback="a b", clock=lambda: ask.now)
    return ask


def test_quota_headers_show_what_is_left(metered):
    first = metered("a", 60)
    used = first.json()["usage"]["total_tokens"]
    assert first.headers["x-ratelimit-remaining-requests"] == "59"
    assert first.headers["x-ratelimit-reset-requests"] == "1s"
    assert first.headers["x-ratelimit-remaining-tokens"] == str(100 - used)


def test_each_key_has_its_own_quota(metered):
    metered("a", 60)
    refused = metered("a", 60)
    assert (refused.status_code, refused.json()["error"]["type"]) == (429, "tokens")
    assert metered("b", 60).status_code == 200


def test_a_spent_quota_hints_at_the_real_wait(metered):
    metered("a", 60)
    refused = metered("a", 60)
    metered.now += int(refused.headers["retry-after-ms"]) - 10
    assert metered("a", 60).status_code == 429
    metered.now += 11
    assert metered("a", 60).status_code == 200


def test_a_request_larger_than_the_quota_gets_no_hint(metered):
    refused = metered("c", 500)
    assert refused.status_code == 429 and "retry-after" not in refused.headers


def test_only_listed_keys_are_accepted(serve):
    good, bad = serve(api_keys=["k"]).url, serve(api_keys=["other"]).url
    for sdk in SDKS.values():
        assert sdk(good).ask().text
        with pytest.raises(Exception, match=r"(?i)API.key|security token"):
            sdk(bad).ask()
