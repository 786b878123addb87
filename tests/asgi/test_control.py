import asyncio
import shutil

import jsonschema
import pytest
from playwright.sync_api import expect, sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from vidai_asgi import MockServer, Rule, VidaiASGI, VidaiMiddleware
from vidai_asgi.core import limits

from ..support import Caller, chat, need, post, said

RULES = "/_vidai/rules"


def test_it_is_off_unless_asked_for(client):
    assert client().get(RULES).status_code == client().get("/_vidai/").status_code == 404
    assert client(control=False, control_token="t").get(RULES).status_code == 404
    guarded = client(control_token="t")
    assert [
        guarded.get(RULES, headers={"authorization": a}).status_code
        for a in ("", "t", "Bearer x", "Bearer t")
    ] == [401, 401, 401, 200]
    for header in ({"origin": "http://evil.test"}, {"host": "evil.test"}):
        assert client(control=True).post("/_vidai/reset", headers=header).status_code == 403


def test_rules_go_before_the_configured_ones(client):
    mock = client(control=True, rules=[Rule(id="own", generator=lambda _: "configured")])
    added = mock.post(
        RULES,
        json=[{"prompt": "hi", "reply": "added"}, {"id": "a/b 海", "regex": "x", "fault": "stall"}],
    )
    assert [rule["id"] for rule in added.json()] == ["added-1", "a/b 海"]
    response = post(mock, "openai")
    assert (said(response), response.headers["x-vidai-rule"]) == ("added", "added-1")
    listed = mock.get(RULES).json()
    assert [(rule["source"], rule["hits"]) for rule in listed] == [
        ("runtime", 1),
        ("runtime", 0),
        ("config", 0),
    ]
    assert mock.put(RULES, json=listed).json() == added.json()
    assert [
        mock.delete(f"{RULES}/{name}").status_code for name in ("a%2Fb 海", "added-1", "own")
    ] == [200, 200, 404]
    assert said(post(mock, "openai")) == "configured"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"promt": "a", "reply": "b"}, "did you mean 'prompt'"),
        ({"when": "lambda r: 1", "reply": "b"}, "only Python"),
        ({"provider": "antropic", "reply": "b"}, "did you mean 'anthropic'"),
        ({"generator": {"summary": {"source": {"web": {}}}}}, "cannot fetch"),
        ({"generator": {"sequence": [{"title": {"source": {"web": {}}}}]}}, "cannot fetch"),
    ],
)
def test_a_bad_list_changes_nothing(client, rule, words):
    mock = client(control=True)
    response = mock.post(RULES, json=[{"reply": "fine"}, rule])
    assert response.status_code == 400 and words in response.json()["error"]["message"]
    assert mock.get(RULES).json() == []


def test_replies_are_never_templates(client):
    mock = client(control=True)
    mock.post(
        RULES, json=[{"generator": {"reply": {"template": "{{ 7*7 }} {text.__class__} {text}"}}}]
    )
    assert said(post(mock, "openai")) == "{{ 7*7 }} {text.__class__} hi"


def test_rules_are_bounded(client, monkeypatch):
    monkeypatch.setattr(limits, "RUNTIME_RULES", 2)
    mock = client(control=True)
    assert mock.post(RULES, json=[{"reply": ""}] * 3).status_code == 429
    assert mock.post(RULES, json=[{"reply": "x" * limits.RUNTIME_RULE_BYTES}]).status_code == 429


def test_records_are_filtered_and_paged(client):
    mock = client(control=True)
    for api in ("openai", "gemini", "openai", "openai"):
        post(mock, api)

    def page(**query):
        found = mock.get("/_vidai/records", params=query).json()
        return [record["index"] for record in found["records"]], found["next"]

    assert page(provider="openai", limit=2) == ([1, 3], 3)
    assert page(provider="openai", limit=2, after=3) == ([4], None)
    assert page(newest=True, limit=1) == ([4], None) and page(status="error") == ([], None)
    assert (
        mock.get("/_vidai/records?limit=0").status_code
        == mock.get("/_vidai/records?x=0").status_code
        == 400
    )


async def test_reset_cancels_only_its_scope_and_streams_are_bounded():
    app = VidaiASGI({"control": True, "rules": [{"fault": "hang"}], "max_streams": 2})
    callers = [Caller(chat(), headers={"x-vidai-scope": scope}) for scope in "ab"]
    tasks = [asyncio.create_task(caller(app)) for caller in callers]
    await asyncio.sleep(0.01)
    assert (await Caller(chat())(app)).status == 503
    assert (await Caller({}, "/_vidai/reset", {"x-vidai-scope": "a"})(app)).status == 200
    await tasks[0]
    assert app.mock.active_requests == 1
    callers[1].leave()
    await tasks[1]


def test_no_key_is_ever_shown(client):
    mock = client(control_token="sk-token", api_keys=["sk-good"], record_bodies=True, rpm=9)
    for key in ("sk-good", "sk-bad"):
        mock.post(
            f"/v1/models/m:generateContent?key={key}",
            json={"contents": [{"parts": [{"text": "a"}]}]},
        )
        post(mock, "openai", headers={"authorization": f"Bearer {key}"})
    pages = [
        mock.get(path, headers={"authorization": "Bearer sk-token"})
        for path in ("/_vidai/records", "/metrics", "/status")
    ]
    assert [r["http_status"] for r in pages[0].json()["records"]] == [200, 200, 400, 401]
    assert "sk-" not in "".join(page.text for page in pages) + repr(mock.llm.config)


def test_the_description_fits_the_api(client):
    mock = client(control=True, record_bodies=True, rules=[Rule(generator=len, fault="truncate")])
    mock.post(RULES, json=[{"regex": "a", "generator": "summary"}, {"reply": "a"}])
    post(mock, "openai")
    document = mock.get("/_vidai/openapi.json").json()
    for path in (RULES, "/_vidai/records"):
        schema = document["paths"][path]["get"]["responses"]["200"]["content"]["application/json"][
            "schema"
        ]
        jsonschema.validate(mock.get(path).json(), schema | {"components": document["components"]})


def test_metrics_have_bounded_labels(client):
    mock = client(rules=[{"id": "r", "fault": "truncate"}])
    for n in range(3):
        mock.post(
            f"/v1/models/m{n}:streamGenerateContent",
            json={"contents": [{"parts": [{"text": "a"}]}]},
        )
        mock.request(f"M{n}", f"/made-up-{n}")
    families = text_string_to_metric_families(mock.get("/metrics").text)
    found = {
        (s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples
    }
    path = "/v1/models/{model}:streamGenerateContent"
    assert (
        found["http_requests_total", path, "200", "POST"]
        == found["http_request_duration_seconds_count", path, "POST"]
        == 3
    )
    assert found["http_requests_total", "(refused)", "404", "other"] == 3
    assert found["vidai_rule_hits_total", "r"] == found["vidai_faults_total", "truncate"] == 3
    assert (
        found["vidai_time_to_first_token_seconds_count", "gemini"],
        found["vidai_open_streams",],
    ) == (3, 0)


def test_the_inspector_in_a_browser_under_a_prefix_with_a_token():
    need(chromium := shutil.which("chromium"), "chromium is not installed")
    markup = '<img src=x onerror="document.title=1">'
    config = {
        "control_token": "t",
        "record_bodies": True,
        "strict": True,
        "rules": [{"id": "echo", "regex": "img", "reply": markup}],
    }

    class Mounted(VidaiASGI):
        async def __call__(self, scope, receive, send):
            await mounted(scope, receive, send)

    mounted = VidaiMiddleware(None, "/llm", config)
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
    ]
    quiet.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with MockServer(Mounted(), port=0) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{server.url}/llm/_vidai")
        expect(page.locator("#problem")).to_contain_text("control token")
        page.fill("#token", "t")
        for prompt, answer in ((markup, markup), ("other", "No rule matches")):
            page.fill("#prompt", prompt)
            page.click("text=Send >> nth=-1")
            expect(page.locator("#answer")).to_contain_text(answer)
        expect(page.locator("#calls tr")).to_have_count(2)
        expect(page.locator("#rules td").last).to_have_text("1")
        page.click("#calls tr >> nth=0")
        expect(page.locator("#why")).to_contain_text("echo (prompt: wants /img/)")
        page.click("#calls tr >> nth=1")
        expect(page.locator("#request")).to_contain_text("<img src=x")
        expect(page.locator("#frames tr").last).to_contain_text("[DONE]")
        assert page.locator("img").count() == 0
        assert all(url.startswith(f"{server.url}/llm/") for url in asked)
