import asyncio

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families

from vidai_asgi import Rule, VidaiASGI
from vidai_asgi.core import limits

from ..support import Caller, chat, post, said

RULES = "/_vidai/rules"


def test_it_is_off_unless_asked_for(client):
    assert client().get(RULES).status_code == client().get("/_vidai/").status_code == 404


def test_a_token_does_not_overrule_turning_it_off(client):
    assert client(control=False, control_token="t").get(RULES).status_code == 404


@pytest.mark.parametrize(
    ("authorization", "status"), [("", 401), ("t", 401), ("Bearer x", 401), ("Bearer t", 200)]
)
def test_a_token_is_needed_as_a_bearer(client, authorization, status):
    response = client(control_token="t").get(RULES, headers={"authorization": authorization})
    assert response.status_code == status


def test_a_wrong_token_is_told_from_none(client):
    mock = client(control_token="t")
    assert "Send the control token" in mock.get(RULES).text
    assert "is wrong" in mock.get(RULES, headers={"authorization": "Bearer x"}).text


@pytest.mark.parametrize("header", [{"origin": "http://evil.test"}, {"host": "evil.test"}])
def test_a_foreign_origin_or_host_is_refused(client, header):
    assert client(control=True).post("/_vidai/reset", headers=header).status_code == 403


@pytest.fixture
def amended(client):
    """A client of an app with one configured rule, and the two that were `added` to it."""
    mock = client(control=True, rules=[Rule(id="own", generator=lambda _: "configured")])
    rules = [{"prompt": "hi", "reply": "added"}, {"id": "a/b 海", "regex": "x", "fault": "stall"}]
    mock.added = mock.post(RULES, json=rules).json()
    return mock


def test_an_added_rule_keeps_its_id_or_gets_one(amended):
    assert [rule["id"] for rule in amended.added] == ["added-1", "a/b 海"]


def test_rules_go_before_the_configured_ones(amended):
    response = post(amended, "openai")
    assert (said(response), response.headers["x-vidai-rule"]) == ("added", "added-1")


def test_the_list_gives_each_rules_source_and_hits(amended):
    post(amended, "openai")
    listed = [(rule["source"], rule["hits"]) for rule in amended.get(RULES).json()]
    assert listed == [("runtime", 1), ("runtime", 0), ("config", 0)]


def test_the_list_can_be_put_back_as_it_is(amended):
    post(amended, "openai")
    assert amended.put(RULES, json=amended.get(RULES).json()).json() == amended.added


def test_only_added_rules_can_be_deleted(amended):
    names = ("a%2Fb 海", "added-1", "own")
    assert [amended.delete(f"{RULES}/{name}").status_code for name in names] == [200, 200, 404]
    assert said(post(amended, "openai")) == "configured"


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


def test_the_number_of_rules_is_bounded(client, monkeypatch):
    monkeypatch.setattr(limits, "RUNTIME_RULES", 2)
    assert client(control=True).post(RULES, json=[{"reply": ""}] * 3).status_code == 429


def test_the_size_of_rules_is_bounded(client):
    rules = [{"reply": "x" * limits.RUNTIME_RULE_BYTES}]
    assert client(control=True).post(RULES, json=rules).status_code == 429


@pytest.mark.parametrize(
    ("query", "indexes", "following"),
    [
        ({"provider": "openai", "limit": 2}, [1, 3], 3),
        ({"provider": "openai", "limit": 2, "after": 3}, [4], None),
        ({"newest": True, "limit": 1}, [4], None),
        ({"status": "error"}, [], None),
    ],
)
def test_records_are_filtered_and_paged(client, query, indexes, following):
    mock = client(control=True)
    for api in ("openai", "gemini", "openai", "openai"):
        post(mock, api)
    found = mock.get("/_vidai/records", params=query).json()
    assert ([record["index"] for record in found["records"]], found["next"]) == (indexes, following)


@pytest.mark.parametrize("query", ["limit=0", "x=0"])
def test_a_bad_query_for_records_is_refused(client, query):
    assert client(control=True).get(f"/_vidai/records?{query}").status_code == 400


@pytest.fixture
async def hanging():
    """An app with room for two calls, and the two that hang in it, in scopes `a` and `b`."""
    app = VidaiASGI({"control": True, "rules": [{"fault": "hang"}], "max_streams": 2})
    callers = [Caller(chat(), headers={"x-vidai-scope": scope}) for scope in "ab"]
    tasks = [asyncio.create_task(caller(app)) for caller in callers]
    await asyncio.sleep(0.01)
    yield app, tasks
    for caller in callers:
        caller.leave()
    await asyncio.gather(*tasks)


async def test_streams_are_bounded(hanging):
    app, _ = hanging
    assert (await Caller(chat())(app)).status == 503


async def test_reset_cancels_only_its_scope(hanging):
    app, tasks = hanging
    assert (await Caller({}, "/_vidai/reset", {"x-vidai-scope": "a"})(app)).status == 200
    await tasks[0]
    assert app.mock.active_requests == 1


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
    assert [page.status_code for page in pages] == [200] * 3
    assert "sk-" not in "".join(page.text for page in pages) + repr(mock.llm.config)


@pytest.mark.parametrize("path", [RULES, "/_vidai/records", "/_vidai/scopes"])
def test_the_description_fits_the_api(client, path):
    mock = client(control=True, record_bodies=True, rules=[Rule(generator=len, fault="truncate")])
    mock.post(RULES, json=[{"regex": "a", "generator": "summary"}, {"reply": "a"}])
    post(mock, "openai")
    document = mock.get("/_vidai/openapi.json").json()
    content = document["paths"][path]["get"]["responses"]["200"]["content"]
    schema = content["application/json"]["schema"] | {"components": document["components"]}
    jsonschema.validate(mock.get(path).json(), schema)
    with pytest.raises(jsonschema.ValidationError):  # an empty schema would fit anything
        jsonschema.validate({"records": [1], "next": None} if "records" in path else [1], schema)


@pytest.fixture
def metrics(client):
    """Samples by name and label values, after three cut streams and three made-up requests."""
    mock = client(rules=[{"id": "r", "fault": "truncate"}])
    for n in range(3):
        mock.post(
            f"/v1/models/m{n}:streamGenerateContent",
            json={"contents": [{"parts": [{"text": "a"}]}]},
        )
        mock.request(f"M{n}", f"/made-up-{n}")
    families = text_string_to_metric_families(mock.get("/metrics").text)
    return {
        (s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples
    }


def test_metrics_label_a_request_with_its_route_and_not_its_path(metrics):
    path = "/v1/models/{model}:streamGenerateContent"
    assert metrics["http_requests_total", path, "200", "POST"] == 3
    assert metrics["http_request_duration_seconds_count", path, "POST"] == 3


def test_made_up_paths_and_methods_share_one_label(metrics):
    assert metrics["http_requests_total", "(refused)", "404", "other"] == 3


def test_metrics_count_rule_hits_and_faults(metrics):
    assert metrics["vidai_rule_hits_total", "r"] == metrics["vidai_faults_total", "truncate"] == 3


def test_metrics_time_streams_and_count_them_out(metrics):
    assert metrics["vidai_time_to_first_token_seconds_count", "gemini"] == 3
    assert metrics["vidai_open_streams",] == 0
