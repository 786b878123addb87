"""`record_to`: what is saved, what never is, and who can read it."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
import vcr

from vidai_asgi.core import limits

from ..support import CHAT, chat, eventually, post, said, until_cut
from .making import completion, frames, saved

STREAMED = chat(stream=True)
KEY = "s3cr3t-0123456789"


@pytest.fixture
def tapes(tmp_path):
    return tmp_path / "tapes"


@pytest.fixture
def recording(client, upstream, tapes):
    upstream.says(json.dumps(completion("Real.")))
    upstreams = dict.fromkeys(("openai", "anthropic", "gemini", "azure"), upstream.url)
    return lambda **settings: client(upstreams=upstreams, record_to=tapes, **settings)


def all_text(tapes):
    [file] = tapes.iterdir()
    return file.name + file.read_text()


def test_what_is_saved_is_replayed_from_then_on(recording, upstream):
    mock = recording()
    first, second = mock.post(CHAT, json=chat()), mock.post(CHAT, json=chat())
    assert first.content == second.content and len(upstream.asked) == 1
    assert second.headers["x-vidai-cassette"].startswith("tapes/openai-hi-")


def test_a_client_that_leaves_at_the_last_frame_has_been_recorded(recording, upstream, tapes):
    upstream.streams(*frames("a"), 0.2)
    with recording().stream("POST", CHAT, json=STREAMED) as response:
        next(line for line in response.iter_lines() if "[DONE]" in line)
    assert len(saved(tapes)) == 1


def test_a_file_reads_well_in_a_diff(recording, upstream, tapes):
    upstream.streams(*frames("a"))
    recording().post(CHAT, json=chat("Grüße", stream=True))
    lines = [line.strip() for line in all_text(tapes).splitlines()]
    assert '"content": "Grüße"' in lines and frames("a")[1].strip() in lines


def test_the_times_are_saved(recording, upstream, tapes):
    first, *rest = frames("a")
    upstream.streams(0.2, first, 0.3, *rest)
    recording().post(CHAT, json=STREAMED)
    own = saved(tapes)[0]["response"]["vidai"]
    assert own["version"] == 1 and own["latency_ms"] >= 200
    assert len(own["gaps_ms"]) == 4 and own["latency_ms"] + own["gaps_ms"][1] >= 490


@pytest.mark.parametrize(
    ("status", "count"), [(400, 1), (404, 1), (408, 0), (429, 0), (500, 0), (529, 0)]
)
def test_passing_errors_are_not_saved(recording, upstream, tapes, status, count):
    mock = recording()
    upstream.says("{}", status=status)
    assert mock.post(CHAT, json=chat()).status_code == status
    assert len(saved(tapes)) == count


def test_unless_that_is_asked_for(recording, upstream, client, tapes):
    upstream.says("{}", status=429)
    recording(record_failures=True).post(CHAT, json=chat())
    assert client(cassettes=tapes).post(CHAT, json=chat()).status_code == 429


def test_a_cut_is_not_saved(recording, upstream, tapes):
    upstream.streams(*frames("a")[:2], cut=True)
    until_cut(recording(), CHAT, STREAMED)
    assert saved(tapes) == []


def test_a_cut_that_is_asked_for_replays_as_one(recording, upstream, client, tapes):
    upstream.streams(*frames("a")[:2], cut=True)
    live = until_cut(recording(record_failures=True), CHAT, STREAMED)
    assert until_cut(client(cassettes=tapes), CHAT, STREAMED) == live


def test_a_stream_that_just_stops_is_not_saved(recording, upstream, tapes):
    upstream.streams(*frames("a")[:2])
    assert recording().post(CHAT, json=STREAMED).text == "".join(frames("a")[:2])
    assert saved(tapes) == []


def test_a_stream_that_the_client_left_is_not_saved(recording, upstream, tapes):
    first, *rest = frames("a")
    upstream.streams(first, 1.0, *rest)
    mock = recording()
    with mock.stream("POST", CHAT, json=STREAMED) as response:
        next(response.iter_bytes())
    eventually(lambda: mock.llm.mock.records[0].status == "cancelled")
    assert saved(tapes) == []


def test_our_own_fault_is_not_in_the_file(recording, upstream, tapes):
    upstream.streams(*frames("a", "b"))
    recording().post(CHAT, json=STREAMED, headers={"x-vidai-fault": "malformed_frame"})
    assert saved(tapes)[0]["response"]["body"]["string"] == "".join(frames("a", "b"))


@pytest.mark.parametrize(
    ("status", "why"),
    [
        (401, ""),
        (402, ""),
        (400, "API_KEY_INVALID"),
        (400, "Your credit balance is too low to access the API"),
        (400, "You have reached your specified workspace API usage limits"),
        (400, "billing_hard_limit_reached"),
    ],
)
def test_a_refused_key_does_not_spoil_the_recording(recording, upstream, tapes, status, why):
    mock = recording()
    upstream.says(json.dumps({"error": why}), status=status)
    mock.post(CHAT, json=chat())
    upstream.says(json.dumps(completion("Real.")))
    assert [said(mock.post(CHAT, json=chat())) for _ in range(2)] == ["Real."] * 2
    assert len(upstream.asked) == 2 and len(saved(tapes)) == 1


@pytest.mark.parametrize(
    "name",
    [
        "authorization",
        "x-api-key",
        "api-key",
        "x-goog-api-key",
        "cookie",
        "openai-organization",
        "openai-project",
        "x-goog-user-project",
        "x-gateway-token",
        "x-anything",
    ],
)
def test_no_request_header_leaks(recording, tapes, name):
    recording().post(CHAT, json=chat(), headers={name: KEY})
    assert KEY not in all_text(tapes)


@pytest.mark.parametrize(
    "name",
    [
        "set-cookie",
        "openai-organization",
        "openai-project",
        "anthropic-organization-id",
        "x-amz-security-token",
        "x-litellm-key-hash",
        "x-team-id",
    ],
)
def test_no_response_header_leaks(recording, upstream, tapes, name):
    mock = recording()
    upstream.says("{}", headers={name: f"a={KEY}", "x-request-id": "req_1"})
    mock.post(CHAT, json=chat())
    assert KEY not in all_text(tapes) and "req_1" in all_text(tapes)


@pytest.mark.parametrize("name", ["key", "api_key", "api-key", "access_token"])
def test_no_query_leaks(recording, tapes, name):
    recording().post(f"/v1beta/models/m:generateContent?{name}={KEY}", json={"contents": []})
    assert KEY not in all_text(tapes)


@pytest.mark.parametrize(
    "fields",
    [
        {"api_key": KEY},
        {
            "tools": [
                {
                    "type": "mcp",
                    "server_url": "https://a.example",
                    "headers": {"Authorization": f"Bearer {KEY}"},
                }
            ]
        },
        {"mcp_servers": [{"url": "https://a.example", "authorization_token": KEY}]},
        {"data_sources": [{"parameters": {"authentication": {"type": "api_key", "key": KEY}}}]},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_no_body_leaks_and_it_still_replays(recording, client, tapes, fields):
    recording().post(CHAT, json=chat(**fields))
    assert KEY not in all_text(tapes)
    assert said(client(cassettes=tapes, strict=True).post(CHAT, json=chat(**fields))) == "Real."


def test_a_key_in_the_prompt_is_not_in_the_file_or_its_name(recording, client, tapes):
    asked, headers = chat(f"{KEY} is mine"), {"authorization": f"Bearer {KEY}"}
    recording().post(CHAT, json=asked, headers=headers)
    assert KEY not in all_text(tapes)
    assert (
        said(client(cassettes=tapes, strict=True).post(CHAT, json=asked, headers=headers))
        == "Real."
    )


def test_a_key_that_is_echoed_reaches_the_client_but_not_the_file(recording, upstream, tapes):
    mock = recording()
    upstream.says(json.dumps({"error": {"message": f"Bad key {KEY}"}}), status=400)
    assert KEY in mock.post(CHAT, json=chat(), headers={"authorization": f"Bearer {KEY}"}).text
    assert KEY not in all_text(tapes)


def test_a_key_that_is_issued_is_not_saved(recording, upstream, tapes):
    mock = recording()
    upstream.says(json.dumps({"client_secret": {"value": KEY}}))
    mock.post("/v1/realtime/sessions", json={})
    assert KEY not in all_text(tapes)


def test_a_token_that_gemini_issues_is_not_saved(recording, upstream, tapes):
    mock = recording()
    upstream.says(json.dumps({"name": f"auth_tokens/{KEY * 2}"}))
    mock.post("/v1alpha/auth_tokens", json={})
    assert KEY not in all_text(tapes)


def test_the_key_of_an_azure_function_is_not_saved(recording, tapes):
    recording().post(f"{CHAT}?code={KEY * 2}", json=chat())
    assert KEY not in all_text(tapes)


def test_a_short_code_tells_requests_apart(recording, upstream):
    mock = recording()
    mock.get("/v1/languages?code=en"), mock.get("/v1/languages?code=fr")
    assert len(upstream.asked) == 2


@pytest.mark.parametrize("key", ["lm-studio", "not-needed", "test-key", "dummy_api_key"])
def test_a_placeholder_for_a_key_stays_in_a_reply(recording, upstream, key):
    mock = recording()
    upstream.says(json.dumps(completion(f"Use {key}.")))
    replies = [mock.post(CHAT, json=chat(), headers={"api-key": key}) for _ in range(2)]
    assert said(replies[1]) == f"Use {key}."


def test_an_accounts_number_goes_and_the_json_stays_whole(recording, upstream, tapes):
    mock = recording()
    headers = {"x-account-id": "123456789012", "x-key-spend": "0.000125"}
    upstream.says('{"account": 123456789012, "cost": 0.000125}', headers=headers)
    replies = [mock.get("/v1/usage") for _ in range(2)]
    assert "123456789012" not in all_text(tapes) and replies[1].json()["cost"] == 0.000125


def test_a_folder_that_cannot_be_written_costs_only_the_recording(recording, tapes):
    mock = recording()
    tapes.write_text("now a file")
    assert said(mock.post(CHAT, json=chat())) == "Real."
    assert mock.llm.mock.records[0].warnings[0].startswith("Not recorded")


def test_a_response_over_the_limit_is_passed_on_and_not_saved(
    recording, upstream, tapes, monkeypatch
):
    monkeypatch.setattr(limits, "RECORDING_BYTES", limits.MIB)
    mock = recording()
    upstream.says(bytes(2 * limits.MIB), headers={"content-type": "audio/pcm"})
    assert len(mock.post("/v1/audio/speech", json={}).content) == 2 * limits.MIB
    assert saved(tapes) == [] and "over 1 MiB" in mock.llm.mock.records[0].warnings[0]


def test_another_providers_recording_does_not_stop_a_new_one(recording, upstream):
    mock = recording()
    post(mock, "openai"), post(mock, "anthropic")
    assert [asked.target for asked in upstream.asked] == [CHAT, "/v1/messages"]


def test_workers_record_at_once_and_find_each_others_files(recording, upstream, tapes):
    workers, prompts = [recording() for _ in range(3)], [f"prompt {n}" for n in range(8)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: workers[n % 2].post(CHAT, json=chat(prompts[n // 2])), range(16)))
    assert len(saved(tapes)) == len(list(tapes.iterdir())) == 8
    upstream.asked.clear()
    assert [said(workers[2].post(CHAT, json=chat(prompt))) for prompt in prompts] == ["Real."] * 8
    assert upstream.asked == []


def ask(url, stream):
    http = httpx2.Client(verify=False)
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="k", max_retries=0, http_client=http)
    result = client.chat.completions.create(**chat(stream=stream))
    if stream:
        return "".join(chunk.choices[0].delta.content or "" for chunk in result)
    return result.choices[0].message.content


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("serializer", ["yaml", "json"])
def test_what_vcrpy_recorded_replays_here(serve, tmp_path, stream, serializer):
    real, path = serve(fallback="Grüße, 世界"), tmp_path / f"c.{serializer}"
    with vcr.use_cassette(str(path), serializer=serializer):
        ask(real.url, stream)
    assert ask(serve(cassettes=path, strict=True).url, stream) == "Grüße, 世界"


@pytest.mark.parametrize("stream", [False, True])
def test_what_we_recorded_replays_in_vcrpy(serve, tapes, stream):
    real = serve(fallback="Grüße, 世界")
    ask(serve(upstreams={"openai": (url := real.url)}, record_to=tapes).url, stream)
    real.close_sync()
    [path] = tapes.iterdir()
    with vcr.use_cassette(str(path), record_mode="none", match_on=["method", "uri", "body"]):
        assert ask(url, stream) == "Grüße, 世界"
