"""Passing requests on."""

import gzip
import json
import sys
import threading
import time

import boto3
import httpx2
import pytest

from vidai_asgi import MockGPTError, MockServer, VidaiASGI

from ..sdks import SDKS
from ..support import CHAT, chat, deltas, eventually, free_port, post, raw_request, said, until_cut
from .making import completion, exchange, frames

STREAMED = chat(stream=True)
PROVIDERS = ("openai", "anthropic", "gemini", "bedrock")


@pytest.fixture
def proxy(client, upstream):
    """`proxy(**settings)`: a client of a mock whose OpenAI is `upstream`."""
    return lambda **settings: client(**{"upstreams": {"openai": upstream.url}} | settings)


@pytest.mark.parametrize("sdk", SDKS)
@pytest.mark.parametrize("stream", [False, True])
def test_each_sdk_reaches_its_upstream(serve, sdk, stream):
    real = serve(fallback="From afar.")
    mock = serve(upstreams=dict.fromkeys(PROVIDERS, real.url))
    assert SDKS[sdk](mock.url).ask(stream=stream).text == "From afar."


def test_the_request_goes_as_it_came_with_its_key(proxy, upstream):
    body = b'{"messages" : [{"role":"user","content":"hi"}], "model":"m", "new_field":1}'
    headers = {"authorization": "Bearer real", "openai-beta": "x"}
    proxy().post(f"{CHAT}?a=b%20c", content=body, headers=headers)
    [asked] = upstream.asked
    assert (asked.target, asked.body) == (f"{CHAT}?a=b%20c", body)
    assert headers.items() <= asked.headers.items()


def test_what_is_meant_for_us_or_our_host_stays_here(proxy, upstream):
    ours = {"cookie": "session=1", "x-vidai-scope": "a", "x-forwarded-host": "other.example"}
    proxy().post(CHAT, json=chat(), headers=ours)
    assert ours.keys().isdisjoint(upstream.asked[0].headers)
    assert upstream.asked[0].headers["host"] == upstream.url.removeprefix("http://")


def test_the_record_has_the_upstream_and_its_usage(proxy, upstream):
    upstream.says(json.dumps(completion()))
    mock = proxy()
    assert mock.post(CHAT, json=chat()).headers["x-vidai-upstream"] == "openai"
    [record] = mock.llm.mock.records
    assert (record.upstream, record.usage.output, record.status) == ("openai", 7, "completed")


def test_rules_and_cassettes_come_first(replaying, upstream):
    rules = [{"prompt": "rule", "reply": "Rule."}]
    mock = replaying(exchange(), rules=rules, upstreams={"openai": upstream.url})
    assert [said(mock.post(CHAT, json=chat(p))) for p in ("rule", "hi")] == ["Rule.", "Recorded."]
    assert upstream.asked == []


def test_a_provider_with_no_upstream_gets_the_fallback(proxy, upstream):
    assert "Made up" in post(proxy(fallback="Made up"), "anthropic").text
    assert upstream.asked == []


@pytest.mark.parametrize("body", [b'{"model": "m"}', b"not JSON", b'{"messages": 3}'])
def test_our_validation_does_not_stand_in_the_way(proxy, upstream, body):
    upstream.says('{"error": "their own"}', status=422)
    response = proxy().post(CHAT, content=body)
    assert (response.status_code, response.json()) == (422, {"error": "their own"})


def test_an_endpoint_with_no_spec_is_passed_on(proxy, upstream):
    upstream.says('{"id": "job"}')
    assert proxy().get("/v1/fine_tuning/jobs/job").json() == {"id": "job"}


@pytest.mark.parametrize(
    ("base", "target"),
    [("/v1", CHAT), ("/", CHAT), ("/team/v1/", f"/team{CHAT}"), ("/llm", f"/llm{CHAT}")],
)
def test_the_url_may_have_a_path(proxy, upstream, base, target):
    proxy(upstreams={"openai": upstream.url + base}).post(CHAT, json=chat())
    assert upstream.asked[0].target == target


def test_each_key_goes_only_to_its_own_provider(client, scripted):
    openai, anthropic = scripted(), scripted()
    mock = client(upstreams={"openai": openai.url, "anthropic": anthropic.url})
    post(mock, "anthropic", headers={"x-api-key": "a"})
    mock.get("/v1/files", headers={"x-api-key": "a", "anthropic-version": "1"})
    post(mock, "openai", headers={"authorization": "Bearer o"})
    assert [asked.headers.get("x-api-key") for asked in anthropic.asked] == ["a", "a"]
    assert [asked.headers.get("authorization") for asked in openai.asked] == ["Bearer o"]


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/v1/new", {"x-api-key": "a"}),
        ("/v1/new", {"x-goog-api-key": "g"}),
        ("/v1/new?key=g", {}),
        ("/v1/new", {"api-key": "z"}),
    ],
)
def test_another_providers_key_is_not_sent_on_a_guess(proxy, upstream, path, headers):
    assert proxy().get(path, headers=headers).status_code == 404
    assert upstream.asked == []


@pytest.mark.parametrize(
    "headers",
    [
        {"x-api-key": "a"},
        {"x-goog-api-key": "g"},
        {"api-key": "z"},
        {"user-agent": "mistral-client"},
    ],
)
def test_a_path_that_many_providers_have_keeps_their_keys_from_openai(proxy, upstream, headers):
    proxy().get("/v1/files", headers=headers)
    assert upstream.asked == []


def test_a_rules_response_in_the_background_is_cancelled_here(proxy, upstream):
    mock = proxy(rules=[{"reply": "a"}])
    made = mock.post("/v1/responses", json={"model": "m", "input": "a", "background": True})
    assert mock.post(f"/v1/responses/{made.json()['id']}/cancel").json()["status"] == "cancelled"
    assert upstream.asked == []


@pytest.mark.parametrize(
    "target",
    [
        "//{other}/v1/x",
        "/@{other}/v1/x",
        "http://{other}/v1/x",
        "/v1/../../x",
        "/v1/%2e%2e/%2e%2e/x",
        "/v1/..%2f..%2fx",
        "/\\{other}/x",
    ],
)
def test_no_path_leads_elsewhere(serve, scripted, target):
    own, other = scripted(), scripted()
    mock = serve(upstreams={"openai": f"{own.url}/base"})
    target = target.format(other=other.url.removeprefix("http://"))
    answer = raw_request(
        int(mock.url.rpartition(":")[2]),
        f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode(),
    )
    assert answer.startswith((b"HTTP/1.1 200", b"HTTP/1.1 4")) and other.asked == []
    assert all(
        asked.target.startswith("/base/") and ".." not in asked.target for asked in own.asked
    )


def test_a_redirect_is_not_followed(proxy, upstream, scripted):
    other = scripted()
    upstream.says("", status=307, headers={"location": other.url})
    assert proxy().post(CHAT, json=chat()).status_code == 307
    assert other.asked == []


def test_a_mock_that_is_its_own_upstream_says_so():
    port = free_port()
    with MockServer({"upstreams": {"openai": f"http://127.0.0.1:{port}"}}, port=port) as server:
        response = httpx2.post(server.url + CHAT, json=chat(), verify=False)
    assert response.status_code == 502 and "leads back to this mock" in response.text


def test_a_bedrock_token_is_passed_on_with_the_arn_as_it_was_escaped(client, upstream):
    path = "/model/arn%3Aaws%3Abedrock%3A1%3Aprofile%2Fp/converse"
    client(upstreams={"bedrock": upstream.url}).post(
        path, json={}, headers={"authorization": "Bearer t"}
    )
    assert (upstream.asked[0].target, upstream.asked[0].headers["authorization"]) == (
        path,
        "Bearer t",
    )


def test_an_aws_signature_is_not(client, upstream):
    signed = {"authorization": "AWS4-HMAC-SHA256 Credential=x", "x-amz-security-token": "t"}
    post(client(upstreams={"bedrock": upstream.url}), "bedrock_converse", headers=signed)
    assert signed.keys().isdisjoint(upstream.asked[0].headers)


@pytest.mark.parametrize("key", ["ABSKmade+up/0123456789=", "bedrock-api-key-madeup0123456789"])
def test_boto3_brings_its_bedrock_key_as_a_session_token(serve, upstream, tmp_path, key):
    mock = serve(upstreams={"bedrock": upstream.url}, record_to=tmp_path)
    session = boto3.Session("unused", "unused", key, "us-east-1")
    bedrock = session.client("bedrock-runtime", endpoint_url=mock.url)
    bedrock.invoke_model(modelId="m", body="{}")["body"].read()
    assert upstream.asked[0].headers["authorization"] == f"Bearer {key}"
    assert key not in next(tmp_path.iterdir()).read_text()


def test_an_upstream_that_is_down_is_a_502_in_the_providers_envelope(client):
    response = post(client(upstreams={"anthropic": f"http://127.0.0.1:{free_port()}"}), "anthropic")
    assert response.status_code == 502 and response.json()["type"] == "error"
    assert "cannot be reached" in response.json()["error"]["message"]


def test_a_slow_upstream_is_a_504(proxy, upstream):
    upstream.says(5.0, "{}")
    response = proxy(upstream_timeout_ms=50).post(CHAT, json=chat())
    assert (
        response.status_code == 504 and "upstream_timeout_ms" in response.json()["error"]["message"]
    )


def test_an_upstream_that_breaks_off_cuts_the_stream(proxy, upstream):
    upstream.streams(*frames("a", "b")[:2], cut=True)
    mock = proxy()
    assert until_cut(mock, CHAT, STREAMED).decode() == "".join(frames("a", "b")[:2])
    assert eventually(lambda: mock.llm.mock.records[0].error_code) == "MOCK_UPSTREAM"


def test_a_compressed_response_arrives_plain(proxy, upstream):
    upstream.says(gzip.compress(b'{"a": 1}'), headers={"content-encoding": "gzip"})
    assert proxy().post(CHAT, json=chat()).json() == {"a": 1}


def test_frames_are_passed_on_as_they_come(proxy, upstream):
    first, *rest = frames("a")
    upstream.streams(first, go_on := threading.Event(), *rest)
    with proxy().stream("POST", CHAT, json=STREAMED, timeout=5) as response:
        pieces = response.iter_text()
        assert next(pieces) == first
        go_on.set()
        assert "".join(pieces) == "".join(rest)


def test_a_client_that_leaves_cancels_the_upstream(serve, upstream):
    upstream.streams(*[piece for _ in range(2000) for piece in (frames("a")[1], 0.01)])
    mock = serve(upstreams={"openai": upstream.url})
    with httpx2.stream("POST", mock.url + CHAT, json=STREAMED, verify=False) as response:
        next(response.iter_bytes())
    assert upstream.was_left.wait(10)


def test_a_client_that_leaves_before_the_first_byte_cancels_it_too(serve):
    real = VidaiASGI({"rules": [{"fault": "hang"}]})
    mock = serve(upstreams={"openai": serve(real).url})
    with pytest.raises(httpx2.ReadTimeout):
        httpx2.post(mock.url + CHAT, json=chat(), timeout=0.5, verify=False)
    assert eventually(lambda: [r for r in real.mock.records if r.status == "cancelled"])


def test_a_client_that_does_not_read_holds_the_upstream_back(serve, upstream):
    upstream.streams(*[frames("a" * 100_000)[1]] * 2000)
    mock = serve(upstreams={"openai": upstream.url})
    with httpx2.stream("POST", mock.url + CHAT, json=STREAMED, verify=False):
        before = -1
        while before != (before := upstream.sent_bytes):
            time.sleep(0.3)
        assert 0 < upstream.sent_bytes < 40_000_000  # of 200,000,000


def test_a_fault_can_strike_before_the_upstream(proxy, upstream):
    assert proxy(rules=[{"fault": "rate_limit"}]).post(CHAT, json=chat()).status_code == 429
    assert upstream.asked == []


@pytest.mark.parametrize(("after", "count"), [(1, 2), (99, 4)])
def test_a_fault_can_cut_the_upstreams_stream(proxy, upstream, after, count):
    upstream.streams(*(sent := frames("a", "b", "c")))
    got = until_cut(proxy(), CHAT, STREAMED, {"x-vidai-fault": f"disconnect; after={after}"})
    assert got.decode() == "".join(sent[:count])


def test_a_fault_of_the_model_rewords_the_upstreams_reply(proxy, upstream):
    upstream.streams(*frames("One", " two", " three", " four"))
    response = proxy().post(CHAT, json=STREAMED, headers={"x-vidai-fault": "content_filter"})
    assert "One two three".startswith("".join(deltas("openai", response)) or "?")
    assert '"finish_reason":"content_filter"' in response.text


def test_the_control_api_cannot_set_an_upstream(client, upstream):
    mock = client(control=True)
    assert (
        mock.post("/_vidai/rules", json={"upstreams": {"openai": upstream.url}}).status_code == 400
    )


def test_without_its_extra_it_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "httpx2", None)
    monkeypatch.delitem(sys.modules, "vidai_asgi.upstreams.connection", raising=False)
    with pytest.raises(MockGPTError, match=r"pip install .*\[cassettes\]"):
        VidaiASGI({"upstreams": {"openai": "http://127.0.0.1:1"}})


HOSTED = [
    ("azure", "/openai/v1/responses/resp_1", {"api-key": "k"}),
    ("azure", "/openai/responses/resp_1?api-version=1", {}),
    ("azure", "/openai/videos/video_1", {"api-key": "k"}),
    ("groq", "/openai/v1/responses/resp_1", {}),
    ("groq", "/openai/v1/files", {}),
    ("gemini", "/v1beta/openai/models", {}),
    ("openai", "/v1/responses/resp_1", {}),
]


@pytest.mark.parametrize(("provider", "path", "headers"), HOSTED)
def test_openais_api_on_another_host_goes_to_that_host(
    client, scripted, tmp_path, provider, path, headers
):
    own, other = scripted(), scripted()
    upstreams = dict.fromkeys(("openai", "azure", "groq", "gemini"), other.url) | {
        provider: own.url
    }
    workers = [client(upstreams=upstreams, record_to=tmp_path) for _ in range(2)]
    for worker in workers:
        worker.get(path, headers=headers)
    assert ([asked.target for asked in own.asked], other.asked) == ([path], [])


def test_a_request_that_could_not_be_passed_on_is_logged_once(proxy, caplog):
    mock = proxy()
    post(mock, "anthropic"), post(mock, "anthropic")
    assert caplog.text.count("`upstreams` has none for anthropic") == 1


MISTRAL = chat() | {"model": "mistral-small-3"}


def test_a_server_of_ones_own_may_have_mistrals_models(proxy, upstream, tmp_path):
    for worker in [proxy(record_to=tmp_path) for _ in range(2)]:
        worker.post(CHAT, json=MISTRAL)
    assert len(upstream.asked) == 1


def test_mistrals_models_go_to_its_upstream_if_it_has_one(client, scripted):
    openai, mistral = scripted(), scripted()
    client(upstreams={"openai": openai.url, "mistral": mistral.url}).post(CHAT, json=MISTRAL)
    assert (len(openai.asked), len(mistral.asked)) == (0, 1)


@pytest.mark.parametrize(
    ("path", "headers"),
    [(f"/mistral{CHAT}", {}), (CHAT, {"user-agent": "mistral-client-python/2"})],
)
def test_mistrals_own_client_keeps_its_key_from_other_servers(proxy, upstream, path, headers):
    assert proxy().post(path, json=MISTRAL, headers=headers).status_code == 200
    assert upstream.asked == []


def test_a_path_that_only_mistral_has_is_not_sent_to_another_server(proxy, upstream):
    proxy().post("/v1/chat/moderations", json={"model": "mistral-moderation-latest", "input": []})
    assert upstream.asked == []


@pytest.mark.parametrize("path", ["/", "/favicon.ico", "/robots.txt", "/.well-known/a.json"])
def test_what_a_browser_asks_by_itself_is_not_passed_on(proxy, upstream, path):
    proxy().get(path)
    assert upstream.asked == []
