"""Each part goes through its SDK's stream helper, and comes back as history."""

import pytest
from google.genai import types

from .scripts import CARRIED, INCLUDE, SCRIPTS, USER, anthropic_on, app_saying, gemini_on, openai_on

LOOKUP = {"type": "function", "name": "lookup", "parameters": {}, "strict": False}
RESPONSES = {"model": "gpt-5", "input": USER, "include": INCLUDE, "tools": [LOOKUP]}
MESSAGES = {"model": "claude-sonnet-4-5", "max_tokens": 99, "messages": USER}
CHUNKINGS = [{}, {"stream": {"chunk_size": 3}}]


def dumped(model, **options):
    return model.model_dump(exclude_none=True, warnings=False, **options)


@pytest.mark.parametrize("config", CHUNKINGS)
@pytest.mark.parametrize("name", CARRIED["responses"])
def test_a_responses_stream_adds_up_to_the_whole_reply(name, config):
    sdk = openai_on(app := app_saying(*SCRIPTS[name], **config))
    whole = dumped(sdk.responses.create(**RESPONSES), exclude={"billing"})
    app.mock.reset()
    with sdk.responses.stream(**RESPONSES) as stream:
        events = list(stream)
        assert dumped(stream.get_final_response()) == whole
    done = [dumped(e.item) for e in events if e.type == "response.output_item.done"]
    assert done == whole["output"]
    assert [event.sequence_number for event in events] == list(range(len(events)))


@pytest.mark.parametrize("config", CHUNKINGS)
@pytest.mark.parametrize("name", CARRIED["anthropic"])
def test_an_anthropic_stream_adds_up_to_the_whole_reply(name, config):
    sdk = anthropic_on(app := app_saying(*SCRIPTS[name], **config))
    unstreamed = {"usage": {"output_tokens_details"}}
    whole = dumped(sdk.beta.messages.create(**MESSAGES), exclude=unstreamed)
    app.mock.reset()
    with sdk.beta.messages.stream(**MESSAGES) as stream:
        assert dumped(stream.get_final_message()) == whole


@pytest.mark.parametrize("path", ["/v1", "/api/v1"])
def test_a_chat_stream_adds_up_to_the_whole_replys_annotations(path):
    twice = [*SCRIPTS["web_search"], *SCRIPTS["web_search"]]
    sdk = openai_on(app_saying(*twice), path)
    whole = sdk.chat.completions.create(model="m", messages=USER).choices[0].message
    with sdk.chat.completions.stream(model="m", messages=USER) as stream:
        message = stream.get_final_completion().choices[0].message
    assert len(whole.annotations) == 2
    assert (message.content, message.annotations) == (whole.content, whole.annotations)


def test_a_chat_stream_adds_up_to_the_whole_replys_audio():
    sdk = openai_on(app := app_saying({"audio": "Long enough for three chunks of sound"}))
    asked = {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "pcm16"}}
    whole = sdk.chat.completions.create(model="m", messages=USER, **asked).choices[0].message
    app.mock.reset()
    with sdk.chat.completions.stream(model="m", messages=USER, **asked) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, message.audio) == (None, whole.audio)


def gemini_summary(replies):
    """What a client can tell of a reply, however its text was cut up."""
    candidates = [reply.candidates[0] for reply in replies]
    parts = [part for candidate in candidates for part in candidate.content.parts]
    return {
        "text": "".join(part.text or "" for part in parts),
        "others": [part for part in parts if part.text is None],
        "fetched": [c.url_context_metadata for c in candidates if c.url_context_metadata],
        "grounding": candidates[-1].grounding_metadata,
        "usage": replies[-1].usage_metadata,
    }


@pytest.mark.parametrize("vertex", [False, True])
@pytest.mark.parametrize("name", CARRIED["gemini"])
def test_a_gemini_stream_adds_up_to_the_whole_reply(name, vertex):
    sdk = gemini_on(app := app_saying(*SCRIPTS[name]), vertexai=vertex)
    whole = sdk.models.generate_content(model="gemini-2.5-pro", contents="hi")
    app.mock.reset()
    chunks = list(sdk.models.generate_content_stream(model="gemini-2.5-pro", contents="hi"))
    assert gemini_summary(chunks) == gemini_summary([whole])


@pytest.mark.parametrize("name", CARRIED["gemini"])
def test_geminis_own_types_know_every_key(client, name):
    body = {"contents": [{"parts": [{"text": "hi"}]}]}
    reply = client(app_saying(*SCRIPTS[name])).post("/v1beta/models/m:generateContent", json=body)
    assert types.Candidate.model_validate(reply.json()["candidates"][0]).finish_reason == "STOP"


def accepted(app):
    return [(record.http_status, record.warnings) for record in app.mock.records] == [(200, ())] * 2


@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize("name", CARRIED["responses"])
def test_responses_takes_each_part_back(name, by_id):
    sdk = openai_on(app := app_saying(*SCRIPTS[name], validate="full"))
    first = sdk.responses.create(**RESPONSES)
    results = {
        "shell_call": {"output": [{"stdout": "a", "stderr": "", "outcome": {"type": "timeout"}}]},
        "apply_patch_call": {"status": "completed"},
        "computer_call": {"output": {"type": "computer_screenshot", "image_url": "data:,"}},
    }
    last, answer = first.output[-1], USER[0]
    if last.type in results:
        answer = {"type": f"{last.type}_output", "call_id": last.call_id, **results[last.type]}
    if by_id:
        sdk.responses.create(model="gpt-5", input=[answer], previous_response_id=first.id)
    else:
        sdk.responses.create(model="gpt-5", input=[*USER, *first.output, answer])
    assert accepted(app)


@pytest.mark.parametrize("name", CARRIED["anthropic"])
def test_anthropic_takes_each_part_back(name):
    sdk = anthropic_on(app := app_saying(*SCRIPTS[name], validate="full"))
    said = {"role": "assistant", "content": sdk.beta.messages.create(**MESSAGES).content}
    sdk.beta.messages.create(**MESSAGES | {"messages": [*USER, said, *USER]})
    assert accepted(app)


@pytest.mark.parametrize("name", CARRIED["gemini"])
def test_gemini_takes_each_part_back(name):
    sdk = gemini_on(app := app_saying(*SCRIPTS[name], validate="full"))
    conversation = sdk.chats.create(model="gemini-3-pro-preview")
    conversation.send_message("hi")
    conversation.send_message("more")
    assert accepted(app)


@pytest.mark.parametrize("name", CARRIED["chat"])
def test_chat_takes_each_part_back(name):
    sdk = openai_on(app := app_saying(*SCRIPTS[name], validate="full"))
    said = sdk.chat.completions.create(model="gpt-4o", messages=USER).choices[0].message
    sdk.chat.completions.create(model="gpt-4o", messages=[*USER, said, *USER])
    assert accepted(app)
