"""Puts a conversation to the default model, with no HTTP."""

import json
import re

import pytest

from vidai_asgi import MockGPT, generators

MOCK = MockGPT(fallback=generators.auto())


def output(*messages, **fields):
    """A string is the user's message, and a pair is a role and its text."""
    pairs = [("user", message) if isinstance(message, str) else message for message in messages]
    sent = [p if isinstance(p, dict) else {"role": p[0], "content": p[1]} for p in pairs]
    return MOCK.generate_sync({"model": "m", "messages": sent, **fields}).value


def ask(*messages, **fields):
    return output(*messages, **fields).content


def ask_in(place, order, text):
    """With the order as the system prompt, or before or after the text in the user's message."""
    if place == "system":
        return ask(("system", order), text)
    return ask(f"{order}\n\n{text}" if place == "before" else f"{text}\n\n{order}")


ANYWHERE = pytest.mark.parametrize("place", ["system", "before", "after"])


def tool(name, description="", /, **parameters):
    members = {k: v if isinstance(v, dict) else {"type": v} for k, v in parameters.items()}
    schema = {"type": "object", "properties": members, "required": list(members)}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def calls(*messages, tools, **fields):
    made = output(*messages, tools=tools, **fields).tool_calls
    return [(call.name, call.arguments) for call in made]


def filled(*messages, **members):
    """The structured output for an object with those members."""
    schema = tool("", **members)["function"]["parameters"]
    wanted = {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}}
    return json.loads(ask(*messages, response_format=wanted))


def sentences(text):
    return re.findall(r"[^.!?。]+[.!?。]", text)
