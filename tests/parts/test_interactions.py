"""Google's own tools, citations and media on the Interactions API, through Google's SDK."""

import base64
import io
import wave

import PIL.Image
import pytest
from google.genai._gaos.types import interactions as models

from ..providers.test_interactions import (
    BOTH,
    EVENT,
    MODEL,
    PATH,
    assert_known,
    google,
    post,
    recorded,
    user,
)
from ..recording.making import cassette, exchange
from ..support import payloads
from .scripts import CLAIM, SCRIPTS, SEARCH, TEXT, URL, saying

REPLIES = SCRIPTS | {
    "failed_fetch": [{"web_fetch": {"url": URL, "error": "url_not_accessible"}}, TEXT],
    "failed_code": [{"code_execution": {"code": "1/0", "stderr": "No", "exit_code": 1}}, TEXT],
    "later_citation": ["海 first.", *SCRIPTS["web_search"]],
}
SEARCHED = {
    "type": "google_search_call",
    "arguments": {"queries": ["ferries"]},
    "search_type": "web_search",
}
FETCHED = {"type": "url_context_call", "arguments": {"urls": [URL]}}
ASKED = {"name": "ask", "server_name": "server"}
STEPS = {
    "web_search": [
        SEARCHED,
        {
            "type": "google_search_result",
            "result": [{"search_suggestions": '<div class="container">ferries</div>'}],
        },
    ],
    "failed_search": [SEARCHED, {"type": "google_search_result", "result": [], "is_error": True}],
    "web_fetch": [
        FETCHED,
        {"type": "url_context_result", "result": [{"url": URL, "status": "success"}]},
    ],
    "failed_fetch": [
        FETCHED,
        {"type": "url_context_result", "result": [{"url": URL, "status": "error"}]},
    ],
    "code_execution": [
        {"type": "code_execution_call", "arguments": {"language": "python", "code": 'print("2")'}},
        {"type": "code_execution_result", "result": "2\n"},
    ],
    "failed_code": [
        {"type": "code_execution_call", "arguments": {"language": "python", "code": "1/0"}},
        {"type": "code_execution_result", "result": "No", "is_error": True},
    ],
    "file_search": [{"type": "file_search_call"}, {"type": "file_search_result"}],
    "mcp_call": [
        {"type": "mcp_server_tool_call", "arguments": {"q": 1}, **ASKED},
        {"type": "mcp_server_tool_result", "result": "Yes", **ASKED},
    ],
}
EACH = pytest.mark.parametrize("name", [*STEPS, "later_citation", "image", "audio"])


def scripted(name):
    return {"rules": saying(*REPLIES[name]), "seed": 1}


def data_of(value):
    return value.model_dump(mode="json", exclude_none=True)


def without_ids(steps):
    ids = ("id", "call_id", "signature")
    return [{key: value for key, value in step.items() if key not in ids} for step in steps]


def added_up(events):
    """The steps that a stream's events amount to."""
    steps = []
    for event in events:
        if event["event_type"] == "step.start":
            steps.append(dict(event["step"]))
        if event["event_type"] != "step.delta":
            continue
        step, delta = steps[event["index"]], event["delta"]
        if delta["type"] == "thought_signature":
            step["signature"] = delta["signature"]
        elif delta["type"] == "text_annotation_delta":
            step["content"][-1]["annotations"] = delta["annotations"]
        elif delta["type"] == "text" and "content" in step:
            step["content"][-1]["text"] += delta["text"]
        elif step["type"] == "model_output":
            step["content"] = [dict(delta)]
        elif delta != {"type": "file_search_result", "result": []}:
            step.update(delta)
    return steps


def steps_in(response, stream):
    assert response.status_code == 200, response.text
    return added_up(payloads(response)) if stream else response.json()["steps"]


def parts_read_from(client, folder, answer):
    mock = client(**recorded(folder, answer), record_bodies=True)
    assert post(mock, not isinstance(answer, list)).status_code == 200
    return mock.llm.mock.records[0].reply


@pytest.mark.parametrize("name", STEPS)
def test_a_tools_call_and_its_result_are_two_steps(name):
    steps = list(map(data_of, google(**scripted(name)).ask().steps))
    assert without_ids(steps[-3:-1]) == STEPS[name]


def test_a_result_names_its_own_call():
    _, one, its, other, others = google(rules=saying(SEARCH, SEARCH)).ask().steps
    assert one.id == its.call_id != other.id == others.call_id
    assert len(one.id) == 8


@EACH
def test_the_sdk_knows_all_of_a_whole_reply(client, name):
    assert_known(models.Interaction.model_validate(post(client(**scripted(name))).json()))


@EACH
def test_the_sdk_knows_all_of_each_event(client, name):
    response = post(client(**scripted(name)), True)
    for event in payloads(response):
        assert_known(EVENT.validate_python(event))


@EACH
def test_a_stream_adds_up_to_the_whole_reply(name):
    whole, events = (google(**scripted(name)).ask(stream=stream) for stream in (False, True))
    assert added_up(map(data_of, events)) == data_of(whole)["steps"]


@EACH
def test_get_gives_the_same_steps(name):
    sdk = google(**scripted(name))
    reply = sdk.ask()
    assert sdk.api.get(reply.id).steps[1:] == reply.steps


@EACH
def test_get_streams_each_step_as_it_was_first_streamed(name):
    def of_steps(events):
        found = [data_of(event) for event in events if event.event_type.startswith("step.")]
        return added_up(found), [one for one in found if one.get("delta", {}).get("type") != "text"]

    sdk = google(**scripted(name))
    first = list(sdk.ask(stream=True))
    assert of_steps(sdk.api.get(first[0].interaction.id, stream=True)) == of_steps(first)


@EACH
@pytest.mark.parametrize("stored", [False, True])
def test_each_step_is_accepted_as_history(name, stored):
    sdk = google(**scripted(name))
    first = sdk.ask()
    if stored:
        sdk.ask("More", previous_interaction_id=first.id)
    else:
        sdk.ask([user("hi"), *first.steps, user("More")])
    assert [message.role for message in sdk.request.messages] == ["user", "assistant", "user"]


def test_a_citation_counts_bytes():
    [cited] = google(**scripted("web_search")).ask().steps[-1].content[0].annotations
    assert TEXT.encode()[cited.start_index : cited.end_index].decode() == CLAIM
    assert (cited.type, cited.url) == ("url_citation", URL)


def test_a_file_is_cited_by_name():
    [cited] = google(**scripted("file_search")).ask().steps[-1].content[0].annotations
    assert (cited.type, cited.file_name) == ("file_citation", "a.txt")
    assert cited.document_uri and cited.source


@BOTH
def test_a_query_is_escaped_in_html(client, stream):
    query = '<b>"{{ 1 }}"\n\n'
    _, call, result = steps_in(post(client(rules=saying({"web_search": query})), stream), stream)
    assert call["arguments"]["queries"] == [query]
    assert ">&lt;b&gt;&#34;{{ 1 }}&#34;\n\n<" in result["result"][0]["search_suggestions"]


def test_a_tools_results_are_counted_apart_from_the_input():
    usage = google(rules=saying({"web_fetch": {"url": URL, "content": "word " * 800}})).ask().usage
    counts = usage.total_input_tokens, usage.total_output_tokens, usage.total_tool_use_tokens
    assert counts[0] < 20 < 1000 < counts[2] and sum(counts) == usage.total_tokens


@BOTH
def test_searches_are_counted(stream):
    reply = google(rules=saying(SEARCH, SEARCH)).ask(stream=stream)
    usage = (list(reply)[-1].interaction if stream else reply).usage
    assert data_of(usage)["grounding_tool_count"] == [{"type": "google_search", "count": 2}]


@pytest.mark.parametrize("modalities", [["image", "text"], ["audio"]])
def test_the_output_is_counted_by_modality(modalities):
    usage = google(**scripted(modalities[0])).ask().usage
    assert [one.modality for one in usage.output_tokens_by_modality] == modalities
    assert sum(one.tokens for one in usage.output_tokens_by_modality) == usage.total_output_tokens


def test_a_repeated_long_prompt_is_cached():
    sdk = google(fallback="Yes.")
    first, again = (sdk.ask("word " * 5000).usage for _ in range(2))
    assert first.total_cached_tokens == 0
    assert 4096 <= again.total_cached_tokens <= again.total_input_tokens


@pytest.mark.parametrize(
    ("tool", "prompt"),
    [
        ("google_search", "What is the latest news on ferries?"),
        ("url_context", f"Summarize {URL}"),
        ("code_execution", "Compute 12 * 12"),
        ("file_search", "What does the handbook say about leave?"),
    ],
)
def test_the_default_model_uses_an_offered_tool(tool, prompt):
    steps = google().ask(prompt, tools=[{"type": tool}]).steps
    assert [step.type for step in steps[1:]] == [f"{tool}_call", f"{tool}_result", "model_output"]


def test_the_default_model_calls_a_tool_that_an_mcp_server_allows():
    allowed = [{"mode": "none", "tools": ["ferries"]}, {"tools": ["ask"]}]
    server = {"type": "mcp_server", "name": "wiki", "url": URL, "allowed_tools": allowed}
    call = google().ask("When do ferries run?", tools=[server]).steps[1]
    assert (call.server_name, call.name) == ("wiki", "ask")


def test_a_tool_that_has_no_part_is_left_unused():
    sdk = google()
    sdk.ask(tools=[{"type": "google_maps"}])
    assert [part.kind for part in sdk.app.mock.records[0].reply] == ["text"]


def test_an_image_has_the_format_that_was_asked_for():
    wanted = {"type": "image", "mime_type": "image/jpeg", "aspect_ratio": "16:9"}
    image = google().ask("A ferry", response_format=wanted).output_image
    picture = PIL.Image.open(io.BytesIO(base64.b64decode(image.data)))
    assert (image.mime_type, picture.format, picture.size) == ("image/jpeg", "JPEG", (1344, 768))


def test_an_image_model_needs_no_asking():
    assert google().api.create(model="gemini-3-pro-image", input="A ferry").output_image


def test_audio_has_the_format_that_was_asked_for():
    wanted = [{"type": "audio", "mime_type": "audio/wav"}]
    audio = google(fallback="Hi.").ask(response_format=wanted).output_audio
    with wave.open(io.BytesIO(base64.b64decode(audio.data))) as sound:
        assert (sound.getframerate(), sound.getnchannels()) == (audio.sample_rate, audio.channels)
    assert audio.mime_type == "audio/wav"


def test_a_modality_can_be_asked_for_by_name():
    audio = google(fallback="Hi.").ask(response_modalities=["audio"]).output_audio
    assert audio.mime_type == "audio/l16"


@EACH
@BOTH
def test_a_recording_serves_the_other_form(client, folder, name, stream):
    real = post(client(**scripted(name)), stream)
    mock = client(**recorded(folder, payloads(real) if stream else real.json()))
    again = steps_in(post(mock, not stream), not stream)
    assert without_ids(again) == without_ids(steps_in(real, stream))


def test_a_recording_keeps_its_count_of_a_tools_tokens(client, folder):
    real = post(client(**scripted("web_search")), True)
    usage = post(client(**recorded(folder, payloads(real)))).json()["usage"]
    assert usage["total_tool_use_tokens"]
    assert usage == payloads(real)[-1]["interaction"]["usage"]


def test_each_query_of_a_recorded_search_is_a_part(client, folder):
    steps = [
        {"type": "google_search_call", "id": "a", "arguments": {"queries": ["one", "two"]}},
        {"type": "google_search_result", "call_id": "a", "result": []},
    ]
    parts = parts_read_from(client, folder, {"status": "completed", "steps": steps})
    assert [part.query for part in parts] == ["one", "two"]


def test_recorded_results_find_their_calls_in_any_order(client, folder):
    def step(index, kind, names, filling):
        yield {"event_type": "step.start", "index": index, "step": {"type": kind, **names}}
        yield {"event_type": "step.delta", "index": index, "delta": {"type": kind, **filling}}
        yield {"event_type": "step.stop", "index": index}

    events = [
        *step(0, "code_execution_call", {"id": "a"}, {"arguments": {"code": "a"}}),
        *step(1, "code_execution_call", {"id": "b"}, {"arguments": {"code": "b"}}),
        *step(2, "code_execution_result", {"call_id": "b"}, {"result": "B"}),
        *step(3, "code_execution_result", {"call_id": "a"}, {"result": "A"}),
        {"event_type": "interaction.completed", "interaction": {"status": "completed"}},
    ]
    parts = parts_read_from(client, folder, events)
    assert [(part.code, part.output) for part in parts] == [("a", "A"), ("b", "B")]


@pytest.mark.parametrize("name", [*STEPS, "image"])
def test_a_recording_is_found_however_the_models_steps_come_back(client, folder, name):
    """The recorded client repeats every step, and the one that streams only the words."""
    steps = post(client(**scripted(name))).json()["steps"]
    texts = [block.get("text", "") for step in steps for block in step.get("content", ())]
    words = {"type": "model_output", "content": [{"type": "text", "text": "".join(texts)}]}
    asked = {"model": MODEL, "input": [user("hi"), *steps, user("More")]}
    said = {"type": "model_output", "content": [{"type": "text", "text": "Recorded."}]}
    answer = {"status": "completed", "steps": [said]}
    one = exchange(asked, answer, uri=f"https://generativelanguage.googleapis.com{PATH}")
    mock = client(cassettes=folder({"c.yaml": cassette(one)}) / "c.yaml", strict=True)
    reply = post(mock, True, input=[user("hi"), words, user("More")])
    assert steps_in(reply, True)[-1] == said
