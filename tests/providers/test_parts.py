"""A reply's parts go out in their order, and only as the kinds that a spec declares."""

import json

import pytest

from vidai_asgi import MockGPTError, ResponseDescription, Rule, VidaiASGI, responses
from vidai_asgi.core.hosted import HostedPart
from vidai_asgi.core.output import ModelOutput
from vidai_asgi.core.parts import Reasoning, Text, ToolCall
from vidai_asgi.providers.catalog import built_in_router

from ..support import APIS, chat, post


class Picture(HostedPart, frozen=True):
    """A kind that no spec knows."""

    kind = "picture"
    caption: str

    @property
    def text(self):
        return self.caption


def saying(*said):
    return [Rule(generator=ResponseDescription("model", ModelOutput(said)))]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["anthropic", "openai_responses", "gemini", "bedrock_converse"])
def test_parts_go_out_in_any_order(client, api, stream):
    said = Text("FIRST"), ToolCall("SECOND", {}), Reasoning("THIRD"), Text("FOURTH")
    sent = post(client(rules=saying(*said)), api, stream=stream).content
    places = [sent.index(word) for word in (b"FIRST", b"SECOND", b"THIRD", b"FOURTH")]
    assert places == sorted(places)


def test_a_provider_with_one_text_field_gets_the_texts_joined(client):
    mock = client(rules=saying(Text("One, "), ToolCall("f", {}), Text("two")))
    assert post(mock, "openai").json()["choices"][0]["message"]["content"] == "One, two"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_kind_that_a_spec_does_not_declare_is_refused_by_name(client, api, stream):
    response = post(client(rules=saying(Text("a"), Picture("b"))), api, stream=stream)
    assert (response.status_code, response.headers["x-vidai-error"]) == (400, "MOCK_FAULT")
    assert "a picture part" in response.text


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", sorted(set(APIS) - {"openai_completions"}))
def test_no_template_words_a_new_kind_as_one_that_it_knows(client, api, stream):
    """Legacy completions declare text alone, so their templates never look at a kind."""
    [spec] = (
        endpoint.spec for endpoint in built_in_router(False).endpoints if endpoint.name == api
    )
    spec.parts.append("picture")
    try:
        response = post(client(rules=saying(Picture("SURPRISE"))), api, stream=stream)
    finally:
        spec.parts.remove("picture")
    assert b"MOCK_FAULT" not in response.content
    assert b"SURPRISE" not in response.content and b"U1VSUFJJU0" not in response.content


def spec_with(**fields):
    spec = {"name": "m", "extends": "openai", "paths": ["/m"], **fields}
    return {"providers/m.yaml": json.dumps(spec)}


def test_a_users_spec_can_leave_a_kind_out(client, folder):
    rules = [Rule(generator=responses.tool_calls([{"name": "f"}]))]
    response = client(config_dir=folder(spec_with(parts=["text"])), rules=rules).post(
        "/m", json=chat()
    )
    assert response.status_code == 400 and "a tool part" in response.text


def test_a_spec_that_says_how_it_words_a_kind_has_that_kind(client, folder):
    files = spec_with(extends="anthropic", refusal="part", response_body="{{ choice.refusal }}")
    headers = {"x-vidai-fault": "refusal"}
    response = client(config_dir=folder(files)).post("/m", json=chat(max_tokens=9), headers=headers)
    assert response.text.startswith("I'm sorry")


def test_built_in_templates_are_not_given_a_kind_that_they_would_lose(client, folder):
    mock = client(config_dir=folder(spec_with(extends="anthropic", refusal="part")))
    response = mock.post("/m", json=chat(max_tokens=9), headers={"x-vidai-fault": "refusal"})
    assert response.status_code == 400 and "a refusal part" in response.text


def test_an_unknown_kind_stops_start_up(folder):
    with pytest.raises(MockGPTError, match=r"m\.yaml:1: `parts`: .*did you mean 'tool'"):
        VidaiASGI({"config_dir": folder(spec_with(parts=["tools"]))})


def test_a_reply_that_cannot_be_sent_is_not_counted(client):
    mock = client(rules=saying(ToolCall("f", {})))
    assert post(mock, "openai_completions").status_code == 400
    assert mock.llm.mock.records[0].usage is None


@pytest.mark.parametrize(
    ("api", "field", "turn"),
    [
        (
            "anthropic",
            "messages",
            {
                "role": "assistant",
                "content": [
                    {"type": "text", "text": "a"},
                    {"type": "tool_use", "id": "1", "name": "f", "input": {}},
                    {"type": "thinking", "thinking": "t", "signature": "s"},
                    {"type": "image"},
                    {"type": "text", "text": "b"},
                ],
            },
        ),
        (
            "gemini",
            "contents",
            {
                "role": "model",
                "parts": [
                    {"text": "a"},
                    {"functionCall": {"name": "f"}},
                    {"text": "t", "thought": True},
                    {"inlineData": {}},
                    {"text": "b"},
                ],
            },
        ),
        (
            "bedrock_converse",
            "messages",
            {
                "role": "assistant",
                "content": [
                    {"text": "a"},
                    {"toolUse": {"toolUseId": "1", "name": "f"}},
                    {"reasoningContent": {"reasoningText": {"text": "t"}}},
                    {"image": {}},
                    {"text": "b"},
                ],
            },
        ),
    ],
)
def test_a_message_keeps_the_order_of_its_blocks(client, api, field, turn):
    mock = client(record_bodies=True, validate=False)
    post(mock, api, **{field: [turn]})
    [message] = mock.llm.mock.records[0].request.messages
    assert [part.kind for part in message.parts] == [
        "text",
        "tool",
        "reasoning",
        "attachment",
        "text",
    ]
    assert (message.content, message.attachments) == ("a\nb", 1)
