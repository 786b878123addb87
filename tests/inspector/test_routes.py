"""The page's own routes: its files, its polls, and what it makes of a call."""

import asyncio
import json
import shutil
import subprocess

import httpx2
import pytest
from litestar.testing import TestClient as LitestarClient

from vidai_asgi import MockGPT, Rule, VidaiASGI
from vidai_asgi.asgi.control.inspector import ROUTES

from ..load import support as load
from ..parts.scripts import CARRIED, SCRIPTS, saying
from ..support import CHAT, Caller, chat, need, payloads, post, said
from .support import OWN, described, identity

TOOLS = [{"type": "function", "function": {"name": "lookup", "parameters": {"type": "object"}}}]


@pytest.fixture
def mock(client):
    return lambda **config: client(control=True, record_bodies=True, **config)


# Its files


def test_only_its_files_need_no_token(client):
    http = client(control_token="t")
    assert http.get("/_vidai").status_code == http.get(f"{OWN}/main.js").status_code == 200
    asked = [http.request(method, path) for path in ROUTES for method in ROUTES[path]]
    assert {response.status_code for response in asked} == {401}


def test_its_files_are_off_with_the_control_api(client):
    assert client().get(f"{OWN}/main.js").status_code == 404


@pytest.mark.parametrize("name", ["index.html", "..%2Fpage.py", "..%2Fstatic%2Fmain.js", "no.js"])
def test_no_other_file_is_served(client, name):
    assert client(control=True).get(f"{OWN}/{name}").status_code == 404


def test_each_page_has_a_nonce_of_its_own(client):
    one, other = (client(control=True).get("/_vidai/") for _ in range(2))
    assert one.headers["content-security-policy"] != other.headers["content-security-policy"]


@pytest.mark.parametrize("path", ["/llm", "/llm/", "/llm/_vidai", "/llm/_vidai/"])
def test_the_page_finds_its_files_under_litestar(path):
    import litestar

    llm = VidaiASGI({"control": True})

    @litestar.asgi("/llm", is_mount=True, copy_scope=True)
    async def mounted(scope: dict, receive: object, send: object) -> None:
        await llm(scope, receive, send)

    with LitestarClient(litestar.Litestar([mounted], logging_config=None)) as http:
        page = http.get(path, headers={"accept": "text/html"})
        script = page.url.join(page.text.partition(' src="')[2].partition('"')[0])
    assert script.path == "/llm/_vidai/inspector/main.js"


# Its polls


async def polled(app, query=""):
    caller = await Caller({}, f"{OWN}/calls", method="GET", query_string=query.encode())(app)
    return json.loads(caller.writes[0][1])


async def test_no_call_counts_as_settled_after_one_that_is_open(state):
    app = VidaiASGI({"control": True, "state": state})
    await Caller(chat())(app)
    hanging = Caller(chat(), headers={"x-vidai-fault": "hang"})
    task = asyncio.create_task(hanging(app))
    while not app.mock.active_requests:
        await asyncio.sleep(0.001)
    await Caller(chat())(app)
    before = await polled(app, "status=cancelled")
    hanging.leave()
    await task
    after = await polled(app, f"status=cancelled&after={before['settled']}")
    assert (before["settled"], [row["index"] for row in after["rows"]], after["settled"]) == (
        1,
        [2],
        3,
    )


async def test_no_call_counts_as_settled_after_one_whose_record_has_not_come():
    app = VidaiASGI({"control": True})
    await Caller(chat())(app)
    await app.mock._engine.store.begin("")
    await Caller(chat())(app)
    assert (await polled(app))["settled"] == 1


def test_a_call_is_not_taken_for_one_with_its_number_after_a_reset(client, state):
    http = client(control=True, state=state, seed=1, clock=lambda: 0)
    post(http, "openai")
    earlier = identity(http)
    http.post("/_vidai/reset")
    post(http, "openai")
    assert "has been reset" in http.get(f"{OWN}/call", params=earlier).text


def test_a_number_alone_names_the_call_that_has_it_now(client):
    post(http := client(control=True), "openai")
    assert http.get(f"{OWN}/call?index=1").json()["index"] == 1
    assert "has had no call 2" in http.get(f"{OWN}/call?index=2").text


def test_dropped_calls_are_counted_and_told_of(client, state):
    http = client(control=True, state=state, record_limit=2)
    for _ in range(5):
        post(http, "openai")
    assert http.get(f"{OWN}/overview").json()["dropped"] == 3
    assert "was dropped" in http.get(f"{OWN}/call", params=identity(http) | {"index": 3}).text


def test_a_request_that_was_too_large_to_be_a_call_is_told_of_until_a_reset(client, state):
    http = client(control=True, state=state, max_body_bytes=10)
    post(http, "openai")
    refusal = http.get(f"{OWN}/overview").json()["refusal"]
    assert (refusal["route"], refusal["status"]) == (f"POST {CHAT}", 413)
    http.post("/_vidai/reset")
    assert http.get(f"{OWN}/overview").json()["refusal"] is None


def test_the_configured_conditions_include_the_defaults_of_the_mode(mock):
    http = mock(mode="realistic", tokens_per_second=49)
    http.put("/_vidai/settings", json={"latency_ms": 2000})
    configured = http.get(f"{OWN}/overview").json()["brownout"]["configured"]
    assert (configured["latency_ms"], configured["tokens_per_second"]) == (300, 49)


def test_only_the_open_calls_of_the_scope_count_as_its_load():
    app = load.mock(latency_ms=1000)
    calls = (load.call(app, scope=scope) for scope in "aab")
    overview, *_ = load.together(
        load.control(app, 0.5, "GET", f"{OWN}/overview", scope="a"), *calls
    )
    brownout = load.body(overview)["brownout"]
    assert (brownout["running"], brownout["waiting"]) == (2, 0)


# Changes to one rule


@pytest.fixture
def three(client, state):
    http = client(control=True, state=state, rules=[{"id": "own", "prompt": "x", "reply": "x"}])
    http.post(
        "/_vidai/rules", json=[{"id": id, "prompt": id, "reply": id} for id in ("a", "..", "c/")]
    )
    for prompt in ("a", "..", "c/"):
        post(http, "openai", prompt)
    return http


def hits(http):
    return [(rule["id"], rule["hits"]) for rule in http.get("/_vidai/rules").json()]


def test_an_edited_rule_keeps_its_place_and_its_id_and_only_it_loses_its_hits(three):
    three.put(f"{OWN}/rule", params={"id": ".."}, json={"prompt": "new", "reply": "Edited"})
    assert hits(three) == [("a", 1), ("..", 0), ("c/", 1), ("own", 0)]
    assert said(post(three, "openai", "new")) == "Edited"


def test_a_moved_rule_keeps_its_hits_and_stays_among_the_added_ones(three):
    for name, places in (("c/", -1), ("a", 9), ("c/", -1)):
        three.post(f"{OWN}/rule/move", params={"id": name, "places": places})
    assert hits(three) == [("c/", 1), ("..", 1), ("a", 1), ("own", 0)]


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("a", {"id": "own", "reply": "x"}, "duplicate id"),
        ("own", {"reply": "x"}, "No rule added at run time"),
        ("a", {"generator": {"summary": {"source": {"web": {}}}}}, "cannot fetch"),
    ],
)
def test_a_bad_edit_changes_nothing(three, name, rule, words):
    before = three.get("/_vidai/rules").json()
    assert words in three.put(f"{OWN}/rule", params={"id": name}, json=rule).text
    assert three.get("/_vidai/rules").json() == before


def test_an_edit_of_a_rule_that_has_changed_meanwhile_is_refused(three):
    seen = {"id": "a", "version": three.get(f"{OWN}/rule?id=a").json()["version"]}
    edits = [three.put(f"{OWN}/rule", params=seen, json={"reply": text}) for text in "bc"]
    assert [response.status_code for response in edits] == [200, 409]


def test_a_long_rule_is_listed_with_a_sign_that_it_is_cut(client):
    http = client(control=True, rules=[{"reply": "a" * 500}])
    assert http.get(f"{OWN}/rules").json()["rows"][0]["then"] == [["reply", "a" * 99 + "…"]]


@pytest.mark.parametrize(
    ("condition", "shown"),
    [({"when": bool}, ["when", "(in Python)"]), ({"prompt": ""}, ["prompt", "(empty)"])],
)
def test_a_condition_with_no_text_does_not_look_like_none(client, condition, shown):
    http = client(control=True, rules=[Rule(**condition, generator=len)])
    [row] = http.get(f"{OWN}/rules").json()["rows"]
    assert (row["when"], row["then"]) == ([shown], [["generator", "(in Python)"]])


# A rule from a call


def make_rule(http):
    response = http.post(f"{OWN}/call/rule", params=identity(http))
    assert response.status_code == 200, response.text
    return http.get("/_vidai/rules").json()[0]


@pytest.mark.parametrize("name", CARRIED["responses"])
def test_a_rule_from_a_call_says_the_same(mock, name):
    post(http := mock(rules=saying(*SCRIPTS[name])), "openai_responses")
    make_rule(http)
    post(http, "openai_responses")
    first, second = http.get("/_vidai/records").json()["records"]
    assert second["rule_id"] == "added-1"
    assert [p | {"id": 0} for p in second["reply"]] == [p | {"id": 0} for p in first["reply"]]


def test_a_rule_from_a_tool_call_lets_the_agent_finish(mock):
    body = chat("lookup please", tools=TOOLS, tool_choice="required")
    called = (http := mock()).post(CHAT, json=body).json()["choices"][0]["message"]
    make_rule(http)
    result = {"role": "tool", "tool_call_id": called["tool_calls"][0]["id"], "content": "Found"}
    answer = post(http, "openai", messages=[*body["messages"], called, result], tools=TOOLS)
    assert answer.headers["x-vidai-rule"] == "fallback"


def test_a_rule_from_an_answer_to_a_tool_is_for_that_result(mock):
    call = {"id": "1", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
    turns = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Found"},
    ]
    post(http := mock(), "openai", messages=chat()["messages"] + turns)
    assert make_rule(http)["tool_result"] == "Found"


def test_a_rule_from_a_miss_has_a_reply_to_fill_in(mock):
    post(http := mock(strict=True), "openai")
    make_rule(http)
    assert said(post(http, "openai")) == "Write the reply here."


@pytest.mark.parametrize("headers", [{"x-vidai-fault": "overloaded"}, {"x-mock-status": "503"}])
def test_a_rule_from_a_failure_fails_again(mock, headers):
    post(http := mock(), "openai", headers=headers)
    make_rule(http)
    assert post(http, "openai").status_code == 503


@pytest.mark.parametrize(
    ("fault", "fields"),
    [
        *(
            (name, {})
            for name in ("truncate; after=2", "stream_error", "content_filter", "refusal")
        ),
        ("", {"max_tokens": 2}),
    ],
    ids=str,
)
def test_a_rule_from_a_stream_ends_the_same_way(mock, fault, fields):
    def ending(**headers):
        frames = payloads(post(http, "anthropic", stream=True, headers=headers, **fields))
        return [(frame["type"], frame.get("delta")) for frame in frames]

    http = mock(fallback="one two three four")
    first = ending(**{"x-vidai-fault": fault})
    make_rule(http)
    assert ending() == first


def test_a_rule_from_a_failure_outside_chat_names_its_endpoint_and_no_model(mock):
    http = mock()
    http.post("/v1/moderations", json={"input": "a"}, headers={"x-vidai-fault": "overloaded"})
    rule = make_rule(http)
    assert (rule["endpoint"], rule["fault"], rule.get("model")) == (
        "moderation",
        "overloaded",
        None,
    )


def test_a_rule_that_hides_another_says_so(mock):
    post(http := mock(), "openai")
    make_rule(http)
    saved = http.post(f"{OWN}/call/rule", params=identity(http)).json()
    assert saved["warnings"] == [
        "added-1 can never apply: added-2 answers all of its requests first."
    ]
    assert [row["hidden_by"] for row in http.get(f"{OWN}/rules").json()["rows"]] == [
        None,
        "added-2",
    ]


def test_a_rule_from_a_call_uses_the_selected_prompt(client):
    engine = MockGPT(fallback="Fine", select_prompt=lambda asked: asked.model, record_bodies=True)
    post(http := client(VidaiASGI({"control": True}, mock=engine)), "openai")
    assert make_rule(http)["prompt"] == "gpt-4o"


@pytest.mark.parametrize(
    ("bodies", "path", "body", "words"),
    [
        (False, CHAT, chat(), "was not kept"),
        (True, "/no", chat(), "correct it first"),
        (True, "/v1/embeddings", {"model": "m", "input": "a"}, "cannot be pinned"),
        (True, "/v1/completions", {"model": "m", "prompt": ["a", "b"]}, "its own rule"),
    ],
)
def test_a_call_that_makes_no_rule_says_why(client, bodies, path, body, words):
    (http := client(control=True, record_bodies=bodies)).post(path, json=body)
    assert words in http.post(f"{OWN}/call/rule", params=identity(http)).text


# curl


@pytest.fixture
def repeated(serve, tmp_path):
    """`repeated(method, path, ...)`: the records of a request, and of its curl command."""
    need(shutil.which("curl"), "curl is not installed")
    server = serve(control=True, record_bodies=True, fallback="Fine")

    def repeat(*arguments, **options):
        with httpx2.Client(base_url=server.url) as http:
            http.request(*arguments, **options)
            command = described(http, base_url=f"{server.url}/")["curl"]["command"]
        assert "sk-a-real-secret" not in command
        subprocess.run(
            ["sh"], input=command.encode(), cwd=tmp_path, capture_output=True, check=True
        )
        return server.mock.records

    return repeat


@pytest.mark.parametrize(
    "prompt", ["it's $(exit 1) `x` \\ \"\n海\x1b\x9b", "a'" * 100_000], ids=len
)
def test_curl_sends_the_same_request(repeated, prompt):
    headers = {"authorization": "Bearer sk-a-real-secret", "x-tenant": "o'neil"}
    first, second = repeated("POST", f"{CHAT}?a=b c", json=chat(prompt), headers=headers)
    assert (second.request, second.query) == (first.request, {"a": "b c"})
    assert second.headers["x-tenant"] == "o'neil" and "authorization" in second.headers


def test_curl_sends_a_malformed_body_as_it_was(repeated):
    assert repeated("POST", CHAT, content="@{oops'\n")[1].request_text == "@{oops'\n"


def test_curl_sends_a_form_and_reads_files_only_from_its_own_folder(repeated, tmp_path):
    (tmp_path / "_._a.wav").write_bytes(b"four")
    files, fields = {"file": ("../a.wav", b"x")}, {"model": "whisper-1", "prompt": "<other"}
    body = repeated("POST", "/v1/audio/transcriptions", data=fields, files=files)[1].request.body
    assert (body["prompt"], body["file"]["size"]) == ("<other", 4)


@pytest.mark.parametrize(
    ("body", "words"),
    [("\x1b[201~", "cannot be pasted"), ("{" * 40_000, "Only the start")],
    ids=len,
)
def test_a_request_that_curl_cannot_repeat_says_why(mock, body, words):
    (http := mock()).post(CHAT, content=body)
    curl = described(http)["curl"]
    assert not curl["command"] and words in curl["note"]
