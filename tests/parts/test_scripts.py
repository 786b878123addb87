"""`responses.parts`: in files, with faults, in records, and with mistakes in it."""

import json

import jsonschema
import pytest

from vidai_asgi import MockGPTError, Rule, VidaiASGI, responses
from vidai_asgi.config.schema import config_schema
from vidai_asgi.providers.catalog import built_in_router

from ..support import APIS, payloads, post
from .scripts import SCRIPTS, SEARCH, TEXT, URL, app_saying, saying

FILE = """
- prompt: news
  generator:
    parts:
      - web_search: {query: ferries, results: [{url: "https://example.com/a", title: Ferries}]}
      - text: {content: They run hourly., citations: [{url: "https://example.com/a"}]}
"""
AWKWARD = 'a "b" \\ \n\n{{ c }} \u2028 é'


@pytest.mark.parametrize("api", ["openai", "openrouter", "openai_responses", "anthropic", "gemini"])
def test_one_script_in_a_file_works_on_each_provider(client, folder, api):
    mock = client(VidaiASGI(folder({"rules.yaml": FILE}) / "rules.yaml"))
    assert "https://example.com/a" in post(mock, api, "news").text


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("api", APIS)
def test_a_part_is_worded_or_clearly_refused(client, unmeasured, api, name):
    mock = client(rules=saying(*SCRIPTS[name]))
    whole, streamed = post(mock, api), post(mock, api, stream=True)
    assert whole.status_code == streamed.status_code
    if whole.status_code == 200:
        assert whole.json() and payloads(streamed)
    else:
        assert whole.headers["x-vidai-error"] == "MOCK_FAULT"


@pytest.mark.parametrize("api", ["openai_responses", "anthropic", "gemini"])
def test_a_scripts_text_stays_text(client, api):
    page = {"url": AWKWARD, "title": AWKWARD, "content": AWKWARD}
    mock = client(
        app_saying(
            {"web_search": {"query": AWKWARD, "results": [page]}},
            {"web_fetch": page},
            {"code_execution": {"code": AWKWARD, "output": AWKWARD}},
            {"text": {"content": AWKWARD, "citations": [{"url": AWKWARD}]}},
        )
    )
    for data in (post(mock, api).json(), payloads(post(mock, api, stream=True))):
        assert json.dumps(data).count(json.dumps(AWKWARD)) >= 5


def test_chat_refuses_a_second_audio_part_and_does_not_drop_it(client):
    assert (
        "second audio part"
        in post(client(app_saying({"audio": "a"}, {"audio": "b"})), "openai").text
    )


def test_the_preview_tool_refuses_a_second_action_and_does_not_drop_it(client):
    mock = client(app_saying({"computer": [{"type": "screenshot"}, {"type": "wait"}]}))
    reply = post(mock, "openai_responses", tools=[{"type": "computer_use_preview"}])
    assert (reply.status_code, "one at a time" in reply.text) == (400, True)


@pytest.mark.parametrize(
    ("rule", "fix"),
    [
        ({"parts": ["a"]}, "generator: {parts:"),
        ({"generator": {"web_search": "a"}}, "{parts: [{web_search:"),
        ({"generator": ["a"]}, "`parts`"),
        ({"generator": {"parts": {"web_search": "a"}}}, "give a list"),
        ({"reply": "a", "usage": {}}, "generator: {text:"),
    ],
    ids=str,
)
def test_a_part_in_the_wrong_place_is_shown_the_right_one(rule, fix):
    with pytest.raises(MockGPTError) as raised:
        VidaiASGI({"rules": [rule]})
    assert fix in raised.value.message


def test_parts_keep_their_order(client):
    call = {"tool_call": {"name": "f", "arguments": {}}}
    mock = client(app_saying("One", SEARCH, {"reasoning": "Hm"}, call, {"code_execution": "1"}))
    assert [item["type"] for item in post(mock, "openai_responses").json()["output"]] == [
        *("message", "web_search_call", "reasoning", "function_call", "code_interpreter_call")
    ]


def test_a_result_answers_its_own_call(client):
    blocks = post(client(app_saying(SEARCH, SEARCH)), "anthropic").json()["content"]
    ids = [block.get("id") or block["tool_use_id"] for block in blocks]
    assert ids[0] == ids[1] != ids[2] == ids[3]


def test_a_tools_results_are_paid_for_as_input(client):
    page = {"web_fetch": {"url": URL, "content": "word " * 800}}
    assert post(client(app_saying(page, TEXT)), "anthropic").json()["usage"]["input_tokens"] > 1000
    usage = post(client(app_saying(page, TEXT)), "gemini").json()["usageMetadata"]
    counts = [usage[f"{name}TokenCount"] for name in ("prompt", "candidates", "toolUsePrompt")]
    assert counts[0] < 20 < 1000 < counts[2]
    assert sum(counts) == usage["totalTokenCount"]


def test_a_rule_can_match_on_a_providers_tool(client):
    mock = client(rules=[{"tool": "web_search", "reply": "Found"}])
    tools = [{"googleSearch": {}}]
    assert ["Found" in post(mock, "gemini", **more).text for more in ({"tools": tools}, {})] == [
        True,
        False,
    ]


@pytest.mark.parametrize("api", ["openai_responses", "anthropic", "gemini"])
def test_a_stream_of_parts_takes_a_fault(client, api):
    mock = client(app_saying(*SCRIPTS["web_search"]))
    reply = post(mock, api, stream=True, headers={"x-vidai-fault": "stream_error"})
    assert "error" in json.dumps(payloads(reply)[-1])


@pytest.mark.parametrize(
    ("item", "problem"),
    [
        ({"websearch": "a"}, "did you mean 'web_search'"),
        ({"web_search": {"querry": "a"}}, "did you mean 'query'"),
        ({"web_search": {}}, "missing required field `query`"),
        ({"web_search": "a", "text": "b"}, "one kind with its options"),
        ({"web_search": {"query": "a", "results": [{"title": "b"}]}}, "results[0]"),
        ({"text": {"content": "a", "citations": [{"url": URL, "text": "b"}]}}, "not in `content`"),
        ({"text": {"content": "a", "citations": [{"title": "b"}]}}, "give one source"),
        ({"text": {"content": "a b", "logprobs": [-1]}}, "['a', ' b']"),
        ({"text": {"content": "a", "logprobs": [{"token": "b", "logprob": 0}]}}, "must join"),
        ({"text": {"content": "a", "logprobs": [0.5]}}, "0 or less"),
        ({"image": {"size": "9999x1"}}, "4096 at most"),
        ({"image": {"data": "not base64!"}}, "base64"),
        ({"computer": [{"x": 1}]}, "needs a `type`"),
        ({"computer": [{"type": "clik"}]}, "did you mean 'click'"),
        ({"computer": [{"type": "click", "x": 1}]}, "a click needs: button, y"),
        ({"image": {"format": "jpg"}}, "use one of: png, jpeg, webp"),
        ({"web_search": {"query": "a", "error": "timeout"}}, "use one of: unavailable"),
        ({"text": "a", "citations": []}, "options go under their kind"),
        ({"text": "\ud800"}, "part 2"),
    ],
)
def test_a_mistake_fails_at_load_and_names_its_part(item, problem):
    with pytest.raises(MockGPTError, match="part 2") as raised:
        responses.parts(["Fine", item])
    assert problem in raised.value.message


def test_the_editors_schema_knows_each_kind():
    validator = jsonschema.Draft202012Validator(config_schema())
    for items in SCRIPTS.values():
        validator.validate([{"generator": {"parts": {"items": items}}}])
    assert not validator.is_valid([{"generator": {"parts": [{"web_search": {"querry": "a"}}]}}])


def test_a_users_own_template_is_not_given_kinds_that_it_may_not_know(client, folder):
    old = '{% if part.kind == "text" %}{"text": {{ chunk|tojson }}}{% endif %}'
    files = folder({"templates/gemini/part.j2": old})
    reply = post(client(config_dir=files), "gemini", "Compute 2+2", tools=[{"codeExecution": {}}])
    assert [list(part) for part in reply.json()["candidates"][0]["content"]["parts"]] == [["text"]]


def test_each_kind_that_a_spec_lists_has_a_script_here():
    listed = {kind for endpoint in built_in_router().endpoints for kind in endpoint.spec.parts}
    marks = {"url_citation", "file_citation", "document_citation", "logprobs"}
    assert listed - marks - {"text", "reasoning", "refusal", "tool"} <= set(SCRIPTS)


@pytest.mark.parametrize("in_redis", [False, True])
def test_a_record_has_the_reply_as_parts(client, request, in_redis):
    state = request.getfixturevalue("redis_server").url if in_redis else None
    items = [item for name in SCRIPTS if name != "audio" for item in SCRIPTS[name]]
    script = responses.parts([*items, {"tool_call": "f"}])
    mock = client(rules=[Rule(generator=script)], record_bodies=True, state=state)
    sent = post(mock, "openai_responses").json()["output"]
    reply = mock.llm.mock.records[0].reply
    assert [part.kind for part in reply] == [part.kind for part in script.value.parts]
    assert (reply[0].results[0].url, reply[1].citations[0].url) == (URL, URL)
    assert reply[-1].id == sent[-1]["call_id"]
