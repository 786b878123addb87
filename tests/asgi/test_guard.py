import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidai_asgi import MockGPTError, VidaiASGI, routes
from vidai_asgi.asgi.overrides import HEADERS
from vidai_asgi.providers.catalog import built_in_router

from ..support import APIS, CHAT, Caller, chat, post

PAGE = "https://app.example"


async def status(host=None, extra=(), server=("10.0.0.5", 80), **config):
    caller = Caller(chat(), server=server)
    caller.scope["headers"] = [*([(b"host", host.encode())] if host else []), *extra]
    return (await caller(VidaiASGI(config))).status


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST:1", "127.0.0.9:80", "[::1]:9", "10.0.0.5", "llm.staging:443"]
)
async def test_hosts_that_are_accepted(host):
    assert await status(host, allowed_hosts=["LLM.staging"]) == 200


@pytest.mark.parametrize(
    "host",
    [
        None,
        "evil.test",
        "a.llm.staging",
        "localhost.evil.test",
        "localhost@evil.test",
        "10.0.0.6",
        "localhost:x",
    ],
)
async def test_hosts_that_are_refused(host):
    forged = [(b"origin", PAGE.encode()), (b"x-forwarded-host", b"localhost")]
    assert await status(host, forged, allowed_hosts=["llm.staging"], allowed_origins=[PAGE]) == 403


async def test_a_doubled_host_is_refused():
    assert await status("localhost", [(b"host", b"localhost")]) == 403


def test_a_refusal_names_the_setting_in_the_providers_envelope(client):
    body = post(client(), "anthropic", headers={"host": "llm.staging"}).json()
    assert body["type"] == "error" and "allowed_hosts" in body["error"]["message"]


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        (PAGE, 200),
        ("http://localhost", 200),
        ("http://localhost:81", 403),
        ("null", 403),
        ("http://other.example", 403),
    ],
)
def test_only_a_listed_origin_or_the_apps_own_is_allowed(client, origin, expected):
    mock = client(allowed_origins=[PAGE], allowed_hosts=["other.example"])
    response = post(mock, "openai", headers={"origin": origin})
    assert response.status_code == expected
    allowed = response.headers.get("access-control-allow-origin")
    assert allowed == (origin if expected == 200 else None)


def test_a_preflight_allows_the_headers_that_it_asks_for(client):
    asked = "authorization,x-stainless-os,x-vidai-fault,anthropic-version"
    headers = {"origin": PAGE, "access-control-request-headers": asked}
    preflight = client(allowed_origins=[PAGE]).options(CHAT, headers=headers)
    assert preflight.status_code == 204
    assert preflight.headers["access-control-allow-headers"] == asked
    assert preflight.headers["vary"] == "Origin"


@pytest.mark.parametrize(
    "config",
    [
        {"allowed_hosts": ["*"]},
        {"allowed_hosts": ["*.a.test"]},
        {"allowed_hosts": ["a:80"]},
        {"allowed_hosts": "a"},
        {"allowed_origins": ["*"]},
        {"allowed_origins": [f"{PAGE}/"]},
    ],
)
def test_wildcards_and_near_misses_fail_at_load(config):
    with pytest.raises(MockGPTError, match=next(iter(config))):
        VidaiASGI(config)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"\xff{}",
        b"[]",
        b"null",
        b'{"model":1,"messages":2,"contents":3,"message":4}',
        b'{"model":"\\ud800"}',
        b"[" * 100_000,
        b'{"a":' * 200 + b"1" + b"}" * 200,
        b'{"n":1e999}',
    ],
    ids=lambda body: repr(body[:12]),
)
def test_a_bad_body_gets_400(client, api, body):
    response = client().post(APIS[api][0]("", False)[0], content=body)
    assert (response.status_code, response.headers["x-vidai-error"]) == (400, "MOCK_REQUEST")
    assert response.json()


@pytest.mark.parametrize("path", [path for method, path in routes if method == "POST"])
def test_no_route_takes_a_broken_or_empty_body(client, path):
    mock, url = client(), re.sub(r"\{.*?\}", "x", path)
    query = {"api-version": "1"} if "/deployments/" in path else {}
    statuses = [mock.post(url, content=b, params=query).status_code for b in (b"{", b"", b"{}")]
    needs_no_field = path.endswith("{model}/completions")  # a legacy prompt is optional
    assert statuses == [400, 400, 200 if needs_no_field else 400]


def test_an_unknown_path_has_its_own_code(client):
    assert client().get("/nowhere").json()["error"]["code"] == "MOCK_ROUTE"


def test_an_unknown_path_gets_the_envelope_of_the_clients_provider(client):
    response = client().post("/v1/nowhere", headers={"anthropic-version": "1"})
    assert response.json()["error"]["type"] == "not_found_error"


def test_a_wrong_method_is_told_the_right_one(client):
    wrong = client().get(CHAT)
    assert (wrong.status_code, wrong.headers["allow"]) == (405, "POST")
    assert wrong.json()["error"]["code"] == "MOCK_METHOD"


def test_a_path_that_is_too_long_is_refused(client):
    assert client().get("/" + "a" * 3000).status_code == 414


def test_health_answers_a_get_and_refuses_a_post(client):
    assert client().get("/health").json() == {"status": "ok"}
    assert client().post("/health").status_code == 405


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("X-Vidai-Latency", "soon"),
        ("X-Vidai-Latency", "600001"),
        ("X-Vidai-Jitter", "nan"),
        ("X-Vidai-Chaos-Trickle", "-1"),
        ("X-Vidai-Chaos-Drop", "101"),
        ("X-Mock-Status", "99"),
        ("X-Vidai-Fault", "nope"),
        ("X-Vidai-Fault", "stall; secs=1"),
        ("X-Vidai-Usage", "in=1"),
        ("X-Vidai-Output-Tokens", "lots"),
        ("X-Vidai-Scope", "s" * 257),
    ],
)
def test_an_unreadable_header_is_named(client, name, value):
    response = post(client(), "openai", headers={name: value})
    assert response.status_code == 400 and name in response.json()["error"]["message"]


KEYS = [
    "model",
    "messages",
    "role",
    "content",
    "type",
    "text",
    "input",
    "prompt",
    "stream",
    "tools",
    "function",
    "name",
    "parameters",
    "n",
    "contents",
    "parts",
    "functionCall",
    "functionResponse",
    "args",
    "generationConfig",
    "max_tokens",
    "tool_choice",
    "tool_calls",
    "response_format",
    "json_schema",
    "schema",
    "properties",
    "items",
    "texts",
    "documents",
    "query",
    "size",
    "pages",
    "toolConfig",
    "id",
    "message",
    "embedding_types",
    "embeddingTypes",
    "include",
    "reasoning",
    "system",
    "dimensions",
    "chat_history",
    "top_n",
]
VALUES = st.recursive(
    st.sampled_from(
        [
            None,
            True,
            0,
            1,
            -1,
            2**70,
            1.5,
            "",
            "user",
            "assistant",
            "text",
            "function",
            "object",
            '海\n"',
        ]
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=10,
)
VALID = {
    **chat(),
    "input": "a",
    "max_tokens": 9,
    "message": "a",
    "contents": [{"parts": [{"text": "a"}]}],
    "query": "a",
    "documents": ["a"],
    "text": None,
}
BODIES = (
    VALUES
    | st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3).map(VALID.__or__)
    | st.binary(max_size=20)
)
UNTIMED = [
    name
    for name in HEADERS
    if name not in (b"x-mock-status", b"x-vidai-scenario", b"x-vidai-chaos-drop")
]
ODD_HEADERS = st.lists(
    st.tuples(
        st.sampled_from(
            [*UNTIMED, b"content-type", b"content-length", b"x-vidai-scope", b"authorization"]
        ),
        st.binary(max_size=6)
        | st.sampled_from([b"multipart/form-data; boundary=a", b"5", b"max", b"truncate"]),
    ),
    max_size=1,
)
# An endpoint's other paths only lead to the same code.
ONE_PATH_EACH = [
    (method, path)
    for endpoint in built_in_router().endpoints
    for path in endpoint.spec.paths[:1]
    for method in endpoint.methods
]
OWN = [
    ("POST", "/_vidai/rules"),
    ("GET", "/_vidai/records"),
    ("DELETE", "/_vidai/rules/{id}"),
    ("GET", "/status"),
]


@pytest.mark.usefixtures("unmeasured")
@settings(max_examples=15)
@given(data=st.data())
@pytest.mark.parametrize(("method", "path"), [*ONE_PATH_EACH, *OWN])
def test_nothing_arbitrary_gives_a_500(method, path, data):
    import json

    from ..support import on_a_fake_clock

    body = data.draw(BODIES)
    caller = Caller(
        None,
        re.sub(r"\{.*?\}", "x", path),
        method=method,
        query_string=data.draw(st.binary(max_size=6)),
    )
    caller.scope["headers"] += data.draw(ODD_HEADERS)
    caller.incoming.get_nowait()
    caller.incoming.put_nowait(
        {
            "type": "http.request",
            "body": body if isinstance(body, bytes) else json.dumps(body).encode(),
        }
    )
    assert on_a_fake_clock(caller(VidaiASGI({"control": True}))).status < 500
