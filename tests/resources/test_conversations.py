"""Conversations, and the responses that read and add to them."""

import agents
import httpx2
import openai
import pytest

from vidai_asgi.core import limits
from vidai_asgi.testing import Transport

from .conftest import Mock

TOOLS = [
    {"type": "function", "name": "weather", "parameters": {"type": "object", "properties": {}}}
]


def user(text):
    return {"role": "user", "content": text}


def say(mock, conversation, said, **options):
    return mock.openai.responses.create(
        model="gpt-4o", conversation=conversation, input=said, **options
    )


def texts(mock, conversation, **options):
    items = mock.openai.conversations.items.list(conversation, order="asc", **options)
    return [item.content[0].text if item.type == "message" else item.type for item in items]


def started(mock, *said):
    return mock.openai.conversations.create(items=list(map(user, said))).id


def test_a_conversation_from_creation_to_deletion(anywhere):
    conversations = anywhere().openai.conversations
    made = conversations.create(metadata={"a": "b"})
    assert conversations.retrieve(made.id) == made
    assert conversations.update(made.id, metadata={"c": "d"}).metadata == {"c": "d"}
    assert conversations.delete(made.id).deleted
    for gone in (conversations.retrieve, conversations.delete, conversations.items.list):
        with pytest.raises(
            openai.NotFoundError, match=f"Conversation with id '{made.id}' not found"
        ):
            gone(made.id)


@pytest.mark.parametrize("stream", [False, True])
def test_its_history_counts_for_rules_and_usage(anywhere, stream):
    mock = anywhere(rules=[{"turn": 2, "reply": "Again"}], fallback="First", validate="full")
    name = mock.openai.conversations.create().id
    first = say(mock, name, "a " * 200, stream=stream, instructions="Not kept")
    first = list(first)[-1].response if stream else first
    second = say(mock, {"id": name}, "More")
    assert (second.output_text, second.conversation.id) == ("Again", name)
    assert second.usage.input_tokens > first.usage.input_tokens > 100
    assert texts(mock, name) == ["a " * 200, "First", "More", "Again"]
    assert mock.openai.conversations.items.list(name).data[0].id == second.output[0].id


def test_its_items_can_be_added_fetched_and_deleted(anywhere):
    mock = anywhere(fallback=lambda context: " ".join(m.content for m in context.request.messages))
    name, items = started(mock, "a"), mock.openai.conversations.items
    second, _ = items.create(name, items=[user("b"), {"role": "assistant", "content": "c"}]).data
    assert items.retrieve(second.id, conversation_id=name) == second
    assert items.delete(second.id, conversation_id=name).id == name
    with pytest.raises(openai.NotFoundError, match=second.id):
        items.retrieve(second.id, conversation_id=name)
    assert say(mock, name, "d").output_text == "a c d"


def test_items_can_be_deleted_as_they_are_paged():
    name = started(mock := Mock(), *"abcde")
    assert texts(mock, name, limit=2) == list("abcde")
    for item in mock.openai.conversations.items.list(name, limit=2):
        mock.openai.conversations.items.delete(item.id, conversation_id=name)
    assert texts(mock, name) == []


def test_a_tool_round_goes_through_it():
    name = started(mock := Mock(validate="full"))
    [call] = say(mock, name, "What is the weather?", tools=TOOLS).output
    with pytest.raises(openai.BadRequestError, match="No tool output found"):
        say(mock, name, "Well?")
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "Sunny"}
    assert "Sunny" in say(mock, name, [result], tools=TOOLS).output_text
    assert texts(mock, name)[1:3] == ["function_call", "function_call_output"]


def test_every_kind_of_output_is_listed_and_read_again():
    name = started(mock := Mock(validate="full"))
    tools = [{"type": "web_search"}, {"type": "code_interpreter", "container": {"type": "auto"}}]
    for _ in range(2):
        asked = {"model": "gpt-5", "tools": tools, "reasoning": {"effort": "low"}}
        mock.openai.responses.create(conversation=name, input="Search, and run code", **asked)
    assert texts(mock, name)[1:4] == ["reasoning", "web_search_call", "code_interpreter_call"]


def test_a_file_in_it_is_still_read():
    mock = Mock()
    block = {"type": "input_file", "file_id": mock.upload("The code word is plum.").id}
    assert "plum" in say(mock, started(mock, [block]), "What is the code word?").output_text


def test_an_item_that_is_sent_again_is_not_added_twice():
    name = started(mock := Mock(fallback="b", record_bodies=True))
    reply = say(mock, name, "a").output[0].to_dict()
    say(mock, name, [reply, user("c")])
    assert [message.content for message in mock.records[-1].request.messages] == list("abc")
    assert texts(mock, name) == list("abcb")


def test_a_credential_in_an_item_is_not_kept():
    tools = [{"type": "mcp", "server_label": "a", "authorization": "sk-hidden-1234567890"}]
    item = {"type": "tool_search_output", "tools": tools}
    name = (mock := Mock()).http.post("/v1/conversations", json={"items": [item]}).json()["id"]
    [kept] = mock.http.get(f"/v1/conversations/{name}/items").json()["data"]
    assert kept["tools"][0]["authorization"] == "<redacted>"


@pytest.mark.parametrize("fault", ["overloaded", "stream_error", "truncate"])
def test_a_response_that_fails_adds_nothing(fault):
    name = started(mock := Mock())
    body = {"model": "m", "conversation": name, "input": "a", "stream": True}
    mock.http.post("/v1/responses", json=body, headers={"x-vidai-fault": fault})
    assert texts(mock, name) == []


def test_a_response_that_is_not_stored_adds_nothing():
    say(mock := Mock(), name := started(mock), "a", store=False)
    assert texts(mock, name) == []


def test_a_record_has_the_whole_conversation():
    say(mock := Mock(record_bodies=True), started(mock, "a"), "b")
    assert [message.content for message in mock.records[-1].request.messages] == ["a", "b"]


@pytest.mark.parametrize(
    ("item", "param"), [({"role": "nobody", "content": "a"}, "role"), ({"role": "user"}, "content")]
)
def test_an_item_that_no_response_could_read_is_refused(item, param):
    with pytest.raises(openai.BadRequestError) as raised:
        Mock().openai.conversations.create(items=[item])
    assert raised.value.param == f"items[0].{param}"


async def test_the_agents_sdk_keeps_its_session_in_one():
    mock = Mock(validate="full", rules=[{"turn": 2, "reply": "Again"}])
    http = httpx2.AsyncClient(transport=Transport(mock.app))
    sdk = openai.AsyncOpenAI(base_url=f"{mock.url}/v1", api_key="k", http_client=http)
    settings = agents.ModelSettings(reasoning={"effort": "low"})
    agent = agents.Agent(
        "a", model=agents.OpenAIResponsesModel("gpt-5", sdk), model_settings=settings
    )
    session = agents.OpenAIConversationsSession(openai_client=sdk)
    await agents.Runner.run(agent, "Hello", session=session)
    assert (await agents.Runner.run(agent, "More", session=session)).final_output == "Again"


@pytest.mark.parametrize(
    ("limit", "most"), [("CONVERSATION_ITEMS", 2), ("CONVERSATION_BYTES", 400)]
)
def test_a_full_conversation_refuses_more_and_loses_nothing(monkeypatch, limit, most):
    name = started(mock := Mock(), "a", "b")
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(openai.BadRequestError, match="A conversation may have"):
        mock.openai.conversations.items.create(name, items=[user("c")])
    with pytest.raises(openai.BadRequestError, match="A conversation may have"):
        say(mock, name, "c")
    assert texts(mock, name) == ["a", "b"]
