"""Gemini's Interactions API, through Google's SDK."""

import json
import re

import pytest
from google import genai
from google.genai import types
from google.genai._gaos.lib.compat_errors import APIStatusError
from google.genai._gaos.types import interactions as models
from google.oauth2.credentials import Credentials
from pydantic import BaseModel, TypeAdapter

from vidai_asgi import Rule, VidaiASGI, responses
from vidai_asgi.testing import Transport

from ..recording.making import cassette, exchange
from ..sdks import SCHEMA
from ..support import chat, payloads, said

PATH = "/v1beta/interactions"
MODEL = "gemini-3-flash-preview"
WEATHER = {"type": "function", "name": "weather", "parameters": SCHEMA}
CLOCK = {"type": "function", "name": "clock", "parameters": SCHEMA}
CALLS = [{"name": "weather", "arguments": {"city": '海 "x"'}}, {"name": "clock", "arguments": {}}]
REPLIES = {
    "text": responses.text('Line "one"\n海 🌊'),
    "thought": responses.text("Yes.", reasoning="Let me see."),
    "mixed": responses.tool_calls(CALLS, "Sure.", reasoning="Hm."),
    "calls": responses.tool_calls(CALLS),
    "cut": responses.text("One two", finish_reason="length"),
    "nothing": responses.text(""),
}
EVENT = TypeAdapter(models.InteractionSSEEvent)
BOTH = pytest.mark.parametrize("stream", [False, True])


class Google:
    """The SDK's `interactions`, on a new mock."""

    def __init__(self, config, version=None, **options):
        self.app = VidaiASGI(config | {"record_bodies": True})
        http = types.HttpOptions(
            base_url="http://localhost",
            api_version=version,
            client_args={"transport": Transport(self.app)},
            retry_options=types.HttpRetryOptions(attempts=1),
        )
        self.client = genai.Client(http_options=http, **options or {"api_key": "k"})
        self.api = self.client.interactions

    def ask(self, given="hi", fault=None, **fields):
        headers = {"x-vidai-fault": fault} if fault else None
        return self.api.create(model=MODEL, input=given, extra_headers=headers, **fields)

    @property
    def request(self):
        return self.app.mock.records[-1].request


def google(**config):
    return Google(config)


def refusal(call, *arguments, **options):
    with pytest.raises(APIStatusError) as caught:
        call(*arguments, **options)
    return caught.value.status_code, json.loads(caught.value.response.text)


def user(text):
    return {"type": "user_input", "content": [{"type": "text", "text": text}]}


def assert_known(value):
    """The SDK keeps what it cannot place as an unknown variant, or as an extra field."""
    assert not type(value).__name__.startswith(("Unknown", "Unrecognized")), value
    if isinstance(value, BaseModel):
        assert set(value.model_extra or ()) <= {"object"}
        value = [getattr(value, name) for name in value.model_fields_set]
    for item in value if isinstance(value, list) else ():
        assert_known(item)


def added_up(events):
    """The interaction that a stream's events amount to."""
    steps = []
    for event in events:
        if event["event_type"] == "step.start":
            assert event["index"] == len(steps)
            steps.append(event["step"])
        elif event["event_type"] == "step.stop":
            assert event["index"] == len(steps) - 1
        elif event["event_type"] == "step.delta":
            step, delta = steps[event["index"]], event["delta"]
            if delta["type"] == "thought_signature":
                step["signature"] = delta["signature"]
            elif delta["type"] == "arguments_delta":
                step["arguments"] = json.loads(delta["arguments"])
            else:
                key, block = (
                    ("summary", delta["content"]) if "content" in delta else ("content", delta)
                )
                step.setdefault(key, [{"type": "text", "text": ""}])[0]["text"] += block["text"]
    return events[-1]["interaction"] | {"steps": steps}


def post(mock, stream=False, **fields):
    return mock.post(PATH, json={"model": MODEL, "input": "hi", "stream": stream} | fields)


def untimed(interaction):
    return {key: value for key, value in interaction.items() if key not in ("created", "updated")}


@pytest.mark.parametrize("reply", REPLIES)
def test_a_whole_reply_is_all_known_to_the_sdk(client, reply):
    body = post(client(fallback=REPLIES[reply])).json()
    assert_known(models.Interaction.model_validate(body))


@pytest.mark.parametrize("reply", REPLIES)
def test_each_event_is_all_known_to_the_sdk(client, reply):
    for event in payloads(post(client(fallback=REPLIES[reply]), True)):
        assert_known(EVENT.validate_python(event))


@pytest.mark.parametrize("reply", REPLIES)
def test_a_stream_adds_up_to_the_whole_reply(client, reply):
    whole, streamed = (post(client(fallback=REPLIES[reply], seed=1), s) for s in (False, True))
    assert untimed(added_up(payloads(streamed))) == untimed(whole.json())


def test_a_stream_has_the_real_order_of_events(client):
    step = ["step.start", "step.delta", "step.stop"]
    assert re.findall(r"event: (.*)", post(client(fallback="Hi"), True).text) == [
        *("interaction.created", "interaction.status_update", *step, *step),
        *("interaction.completed", "done"),
    ]


def test_text_follows_a_signed_thought():
    reply = google(fallback="Hello.").ask()
    assert [step.type for step in reply.steps] == ["thought", "model_output"]
    assert (reply.output_text, reply.status, reply.model) == ("Hello.", "completed", MODEL)
    assert reply.steps[0].signature


def test_the_sdk_reads_a_stream():
    sdk = google(fallback="One two")
    deltas = [e.delta for e in sdk.ask(stream=True) if hasattr(e, "delta")]
    assert [delta.text for delta in deltas if delta.type == "text"] == ["One", " two"]


@pytest.mark.parametrize(
    ("version", "options", "provider"),
    [
        ("v1", {}, "gemini"),
        ("v1alpha", {}, "gemini"),
        (None, {"vertexai": True, "api_key": "k"}, "vertex"),
        (
            None,
            {"vertexai": True, "project": "p", "location": "l", "credentials": Credentials("t")},
            "vertex",
        ),
    ],
)
def test_each_version_and_host_is_served(version, options, provider):
    sdk = Google({}, version, **options)
    made = sdk.ask()
    assert sdk.api.get(made.id).output_text == made.output_text
    assert refusal(sdk.api.cancel, made.id)[0] == 400
    sdk.api.delete(made.id)
    assert {record.provider for record in sdk.app.mock.records} == {provider}


def test_a_rule_sees_the_system_prompt_tools_and_turn():
    sdk = google(rules=[Rule(system="pirate", tool="weather", turn=2, generator="Arr")])
    steps = [user("a"), {"type": "model_output", "content": user("b")["content"]}, user("c")]
    assert sdk.ask(steps, system_instruction="A pirate", tools=[WEATHER]).output_text == "Arr"


@pytest.mark.parametrize(
    "given",
    [
        "hi",
        {"type": "text", "text": "hi"},
        [{"type": "text", "text": "hi"}],
        [user("hi")],
        [{"role": "user", "content": "hi"}],
    ],
)
def test_each_form_of_input_is_the_same_turn(client, given):
    mock = client(record_bodies=True)
    made = post(mock, input=given).json()
    assert [(m.role, m.content) for m in mock.llm.mock.records[0].request.messages] == [
        ("user", "hi")
    ]
    assert mock.get(f"{PATH}/{made['id']}").json()["steps"] == [user("hi"), *made["steps"]]


def test_any_kind_of_step_or_content_may_be_history(client):
    media = [{"type": kind, "uri": "u"} for kind in ("image", "audio", "video", "document")]
    tools = ("google_search", "url_context", "code_execution", "file_search", "mcp_server_tool")
    steps = [
        {"type": "user_input", "content": media},
        {"type": "thought", "summary": media[:1]},
        *({"type": f"{tool}_{end}"} for tool in (*tools, "new") for end in ("call", "result")),
        {"type": "model_output", "content": [*user("Seen.")["content"], *media]},
        {"type": "system_input", "content": user("Be brief.")["content"]},
        user("next"),
    ]
    mock = client(record_bodies=True)
    assert post(mock, input=steps, tools=[{"type": tool} for tool in tools]).status_code == 200
    messages = mock.llm.mock.records[0].request.messages
    assert [(m.role, m.content, m.attachments) for m in messages] == [
        ("user", "", 4),
        ("assistant", "Seen.", 4),
        ("system", "Be brief.", 0),
        ("user", "next", 0),
    ]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"model": None}, "model"),
        ({"input": None}, "input"),
        ({"input": [{"text": "hi"}]}, "input[0].type"),
        ({"input": [user("a"), {"type": "function_result"}]}, "input[1].call_id"),
        ({"generation_config": {"tool_choice": "required"}}, "generation_config.tool_choice"),
    ],
)
def test_a_bad_request_names_its_field(client, fields, named):
    response = post(client(), **fields)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid_request")
    assert f"'{named}'" in response.json()["error"]["message"]


@pytest.mark.parametrize("stored", [False, True])
def test_the_default_model_calls_a_function_and_uses_its_result(stored):
    sdk, question = google(), user("What is the weather in Oslo?")
    first = sdk.ask([question], tools=[WEATHER], store=stored)
    call = first.steps[-1]
    assert (first.status, call.name, call.arguments) == (
        "requires_action",
        "weather",
        {"city": "Oslo"},
    )
    result = {"type": "function_result", "call_id": call.id, "name": call.name, "result": "Sleet"}
    if stored:
        second = sdk.ask([result], tools=[WEATHER], previous_interaction_id=first.id)
    else:
        second = sdk.ask([question, *first.steps, result], tools=[WEATHER])
    assert second.status == "completed" and "Sleet" in second.output_text


@pytest.mark.parametrize(
    ("result", "text"),
    [({"a": 1}, '{"a":1}'), ([{"type": "text", "text": "b"}], "b"), ([1], "[1]")],
)
def test_a_result_may_be_content_or_any_json(client, result, text):
    call = {"type": "function_call", "id": "1", "name": "f", "arguments": {}}
    mock = client(record_bodies=True)
    post(
        mock, input=[user("a"), call, {"type": "function_result", "call_id": "1", "result": result}]
    )
    assert mock.llm.mock.records[0].request.tool_result == text


def test_a_result_without_its_call_is_refused():
    status, body = refusal(
        google().ask, [{"type": "function_result", "call_id": "1", "result": ""}]
    )
    assert status == 400 and "immediately after a function call" in body["error"]["message"]


@pytest.mark.parametrize(
    ("choice", "prompt", "called"),
    [
        ("none", "What is the weather in Oslo?", None),
        ({"allowed_tools": {"mode": "any", "tools": ["clock"]}}, "hi", "clock"),
    ],
)
def test_tool_choice_is_obeyed(choice, prompt, called):
    reply = google().ask(prompt, tools=[WEATHER, CLOCK], generation_config={"tool_choice": choice})
    assert getattr(reply.steps[-1], "name", None) == called


JSON_FORMAT = {"type": "text", "mime_type": "application/json", "schema": SCHEMA}


@pytest.mark.parametrize("wanted", [JSON_FORMAT, [{"type": "image"}, JSON_FORMAT], SCHEMA])
def test_structured_output_meets_its_schema(wanted):
    assert list(json.loads(google().ask(response_format=wanted).output_text)) == ["city"]


@pytest.mark.parametrize(
    ("config", "shown"),
    [({"thinking_level": "low"}, False), ({"thinking_summaries": "auto"}, True)],
)
def test_thinking_is_counted_apart_and_shown_if_asked_for(config, shown):
    reply = google().ask(generation_config=config)
    usage = reply.usage
    assert bool(reply.steps[0].summary) == shown and usage.total_thought_tokens > 0
    parts = usage.total_input_tokens, usage.total_output_tokens, usage.total_thought_tokens
    assert usage.total_tokens == sum(parts)


def test_the_token_limit_leaves_it_incomplete():
    reply = google().ask("Tell me about Oslo", generation_config={"max_output_tokens": 2})
    assert (reply.status, reply.usage.total_output_tokens) == ("incomplete", 2)


def test_a_stop_sequence_ends_the_text():
    reply = google().ask("Tell me about Oslo", generation_config={"stop_sequences": [" "]})
    assert reply.status == "completed" and reply.output_text and " " not in reply.output_text


def test_cached_tokens_are_within_the_input():
    sdk, headers = google(), {"x-vidai-usage": "input=10,output=2,cached=8"}
    usage = sdk.api.create(model=MODEL, input="hi", extra_headers=headers).usage
    assert (usage.total_tokens, usage.cached_tokens_by_modality[0].tokens) == (12, 8)


def test_an_agent_is_named_in_place_of_a_model():
    sdk = google()
    reply = sdk.api.create(agent="deep-research-preview-04-2026", input="hi", background=True)
    assert (reply.agent, reply.model) == ("deep-research-preview-04-2026", None)


@BOTH
def test_a_follow_up_has_the_turns_but_not_the_instructions_or_tools(stream):
    sdk = google(fallback="Noted.")
    first = sdk.ask("one", system_instruction="Be brief.", tools=[WEATHER], stream=stream)
    first = list(first)[-1].interaction if stream else first
    sdk.ask("two", previous_interaction_id=first.id)
    assert [message.content for message in sdk.request.messages] == ["one", "Noted.", "two"]
    assert not sdk.request.tools


def test_what_is_not_stored_has_no_id(client):
    assert "id" not in post(client(), store=False).json()
    assert payloads(post(client(), True, store=False))[0]["interaction"]["id"] == ""


@pytest.mark.parametrize("action", ["get", "delete", "cancel", "continue"])
def test_a_deleted_interaction_is_not_found(action):
    sdk = google()
    sdk.api.delete(gone := sdk.ask().id)
    act = getattr(sdk.api, action, lambda one: sdk.ask(previous_interaction_id=one))
    error = {"message": "Requested entity was not found.", "code": "not_found"}
    assert refusal(act, gone) == (404, {"error": error})


@pytest.mark.parametrize("reply", REPLIES)
def test_a_stored_interaction_can_be_streamed(client, reply):
    mock = client(fallback=REPLIES[reply])
    made = post(mock).json()
    response = mock.get(f"{PATH}/{made['id']}?stream=true")
    assert re.fullmatch(r"(event: .+\ndata: .+\n\n)+", response.text)
    assert_known([EVENT.validate_python(event) for event in payloads(response)])
    assert added_up(payloads(response)) == made


def test_an_mcp_servers_headers_are_not_kept():
    server = {"type": "mcp_server", "name": "s", "headers": {"Authorization": "hunter2"}}
    sdk = google(fallback=responses.tool_calls([{"name": "f", "arguments": {"token": "mine"}}]))
    made = sdk.ask([{"type": "system_input", "added_tools": [server]}, user("hi")], tools=[server])
    assert "hunter2" not in repr(sdk.request)
    kept = sdk.api.get(made.id)
    assert kept.steps[0].added_tools[0].headers == {"Authorization": "<redacted>"}
    assert kept.steps[-1].arguments == {"token": "mine"}


@pytest.mark.parametrize(
    ("fault", "status", "code"),
    [
        ("rate_limit", 429, "too_many_requests"),
        ("quota_exhausted", 429, "quota_exceeded"),
        ("overloaded", 503, "service_unavailable"),
        ("model_not_found", 404, "not_found"),
        ("context_length", 400, "invalid_request"),
        ("prompt_filtered", 400, "prohibited_content"),
        ("content_filter", 400, "safety"),
        ("bad_tool_json", 400, "malformed_function_call"),
    ],
)
def test_a_fault_has_this_apis_code(fault, status, code):
    got, body = refusal(google().ask, fault=fault)
    assert (got, body["error"]["code"]) == (status, code)


def test_a_rate_limits_hint_is_in_its_message():
    _, body = refusal(google().ask, fault="rate_limit; retry_after=90")
    assert body["error"]["message"].endswith(f"{MODEL}. Please retry in 1m30s.")


def test_a_bad_key_gets_the_older_error_in_a_list():
    status, [body] = refusal(google(api_keys=["other"]).ask)
    assert (status, body["error"]["details"][0]["reason"]) == (400, "API_KEY_INVALID")


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("stream_error", "service_unavailable"),
        ("stream_error; kind=server_error", "api_error"),
        ("content_filter", "safety"),
    ],
)
def test_a_stream_that_ends_in_an_error_is_stored_as_failed(fault, code):
    sdk = google()
    first, *_, last = sdk.ask(stream=True, fault=fault)
    assert_known(last)
    assert (last.event_type, last.error.code) == ("error", code)
    kept = sdk.api.get(first.interaction.id)
    assert (kept.status, kept.errors) == ("failed", [last.error])
    assert list(sdk.api.get(kept.id, stream=True))[-1] == last


def test_a_blocked_background_interaction_has_failed():
    reply = google().ask(fault="content_filter", background=True)
    assert (reply.status, reply.errors[0].code) == ("failed", "safety")


def recorded(folder, answer):
    asked = {"model": MODEL, "input": "hi", "stream": isinstance(answer, list)}
    if isinstance(answer, list):
        answer = [f"event: {e['event_type']}\ndata: {json.dumps(e)}\n\n" for e in answer]
    one = exchange(asked, answer, uri=f"https://generativelanguage.googleapis.com{PATH}")
    return {"cassettes": folder({"c.yaml": cassette(one)}) / "c.yaml", "strict": True}


@BOTH
@pytest.mark.parametrize("reply", ["thought", "mixed", "cut"])
def test_a_recording_serves_the_other_form(client, folder, reply, stream):
    real = post(client(fallback=REPLIES[reply]), stream)
    whole = added_up(payloads(real)) if stream else real.json()
    again = post(client(**recorded(folder, payloads(real) if stream else whole)), not stream)
    again = again.json() if stream else added_up(payloads(again))
    for interaction in (whole, again):
        del interaction["id"], interaction["steps"][0]["signature"]
    assert untimed(again) == untimed(whole)


def test_a_recording_serves_another_api_without_what_it_cannot_carry(client, folder):
    cited = {"type": "text", "text": "Spain.", "annotations": [{"type": "url_citation"}]}
    steps = [{"type": "google_search_call"}, {"type": "model_output", "content": [cited]}]
    mock = client(**recorded(folder, {"status": "incomplete", "steps": steps}))
    response = mock.post("/v1/chat/completions", json=chat())
    assert (said(response), response.json()["choices"][0]["finish_reason"]) == ("Spain.", "length")
    assert "google_search_call, annotations" in str(mock.llm.mock.records[0].warnings)


def test_a_recorded_error_event_keeps_its_status(client, folder):
    event = {"event_type": "error", "error": {"code": "quota_exceeded", "message": "No more."}}
    response = client(**recorded(folder, [event])).post("/v1/chat/completions", json=chat())
    assert (response.status_code, response.json()["error"]["message"]) == (429, "No more.")


def test_another_apis_recording_serves_this_one(folder):
    path = folder({"c.yaml": cassette(exchange("hi", "Recorded."))}) / "c.yaml"
    reply = google(cassettes=path, strict=True).ask()
    assert (reply.output_text, reply.usage.total_input_tokens) == ("Recorded.", 11)


def test_an_unserved_path_beside_this_api_keeps_the_older_error(client):
    response = client().post("/v1/projects/p/locations/l/tuningJobs")
    assert response.json()["error"]["status"] == "NOT_FOUND"
