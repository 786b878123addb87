"""What the mock has said can be sent back to it."""

import pytest

from vidai_asgi import responses as replies

from .requests import (
    HI,
    TEXT,
    THINKING,
    anthropic,
    blocks,
    chat,
    chat_tool,
    claude_tool,
    converse,
    gemini,
    gemini_tools,
    invoke,
    mistral,
    responses,
    responses_tool,
    said,
    tool_config,
    vertex,
)

SCHEMA = {"type": "object", "properties": {"a": TEXT}}
ASK = {"role": "user", "content": "Use f for the weather"}
THOUGHTS = {"thinkingConfig": {"includeThoughts": True}}


def after_chat(body):
    message = body["choices"][0]["message"]
    calls = message.get("tool_calls") or []
    results = [{"role": "tool", "tool_call_id": c["id"], "content": "ok"} for c in calls]
    return [message, *(results or [HI])]


def after_responses(body):
    calls = [item["call_id"] for item in body["output"] if "call_id" in item]
    results = [{"type": "function_call_output", "call_id": c, "output": "ok"} for c in calls]
    return [*body["output"], *(results or [HI])]


def after_messages(body):
    calls = [block["id"] for block in body["content"] if block["type"] == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": c, "content": "ok"} for c in calls]
    return [blocks("assistant", *body["content"]), blocks("user", *results) if calls else HI]


def after_converse(body):
    message = body["output"]["message"]
    calls = [block["toolUse"]["toolUseId"] for block in message["content"] if "toolUse" in block]
    results = [{"toolResult": {"toolUseId": c, "content": [{"text": "ok"}]}} for c in calls]
    return [message, blocks("user", *(results or [{"text": "Hi"}]))]


def after_gemini(body):
    content = body["candidates"][0]["content"]
    calls = [part for part in content["parts"] if "functionCall" in part]
    results = [{"functionResponse": {"name": "f", "response": {}}} for _ in calls]
    return [content, said("user", *(results or [{"text": "Hi"}]))]


def reasoning(**fields):
    tools, effort = [responses_tool()], {"effort": "low", "summary": "auto"}
    return responses(model="gpt-5", input=[ASK], tools=tools, reasoning=effort, **fields)


def on_google(host):
    contents, tools = [said("user", {"text": ASK["content"]})], gemini_tools("f", SCHEMA)
    return host("gemini-3-pro-preview", contents=contents, tools=tools, generationConfig=THOUGHTS)


THINKS = {"messages": [ASK], "tools": [claude_tool()], "thinking": THINKING}
CONVERSATIONS = {
    "chat": (chat(messages=[ASK], tools=[chat_tool()]), "messages", after_chat),
    "mistral": (mistral(messages=[ASK], tools=[chat_tool()]), "messages", after_chat),
    "responses": (reasoning(), "input", after_responses),
    "responses, unstored": (reasoning(store=False), "input", after_responses),
    "anthropic": (anthropic(**THINKS), "messages", after_messages),
    "invoke": (invoke(**THINKS), "messages", after_messages),
    "converse": (
        converse(
            messages=[blocks("user", {"text": ASK["content"]})],
            toolConfig=tool_config("f"),
            additionalModelRequestFields={"thinking": THINKING},
        ),
        *("messages", after_converse),
    ),
    "gemini": (on_google(gemini), "contents", after_gemini),
    "vertex": (on_google(vertex), "contents", after_gemini),
}
CALL = {"name": "f", "arguments": {"a": "b"}}
REPLIES = {
    "the default model": None,
    "text": "Sure. ",
    "parallel calls": replies.tool_calls([CALL, CALL]),
    "a scripted id": replies.tool_calls([CALL | {"id": "my call #1" * 8}]),
    "a name that is not offered": replies.tool_calls([CALL | {"name": "weather.get"}]),
    "only reasoning": replies.text("", reasoning="Hm."),
}


def carried_on(request, key, more):
    return request._replace(body=request.body | {key: request.body[key] + more})


@pytest.mark.parametrize("api", CONVERSATIONS)
@pytest.mark.parametrize("reply", REPLIES)
def test_a_reply_is_accepted_as_history(client, api, reply):
    request, key, after = CONVERSATIONS[api]
    mock = client(validate="full", fallback=REPLIES[reply])
    for _ in range(3):
        response = request.send(mock)
        assert response.status_code == 200, response.text
        request = carried_on(request, key, after(response.json()))


def test_a_thinking_block_that_the_client_drops_is_missed(client):
    request, mock = anthropic(**THINKS), client(validate="full")
    body = request.send(mock).json()
    calls = {"content": [block for block in body["content"] if block["type"] == "tool_use"]}
    refusal = carried_on(request, "messages", after_messages(calls)).send(mock)
    assert "Expected `thinking`" in refusal.text


@pytest.mark.parametrize(("stored", "status"), [(True, 200), (False, 404)])
def test_bare_reasoning_is_found_only_if_it_was_stored(client, stored, status):
    mock = client(validate="full")
    body = reasoning(store=stored).send(mock).json()
    body["output"][0].pop("encrypted_content", None)
    following = carried_on(reasoning(store=False), "input", after_responses(body))
    assert following.send(mock).status_code == status


def test_a_scripted_id_is_known_only_in_its_scope(client):
    request, key, after = CONVERSATIONS["mistral"]
    mock = client(validate="full", fallback=REPLIES["a scripted id"])
    following = carried_on(request, key, after(request.send(mock).json()))
    assert following._replace(headers={"x-vidai-scope": "b"}).send(mock).status_code == 400


def test_a_scripted_id_is_known_to_every_worker(client, redis_server):
    request, key, after = CONVERSATIONS["mistral"]
    config = {"validate": "full", "fallback": REPLIES["a scripted id"], "state": redis_server.url}
    following = carried_on(request, key, after(request.send(client(**config)).json()))
    assert following.send(client(**config)).status_code == 200
