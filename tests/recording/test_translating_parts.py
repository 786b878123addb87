"""Each kind of part outlasts a translation, whether or not we have a real recording of it."""

import json
import re

import pytest

from ..parts.scripts import CARRIED, INCLUDE, SCRIPTS, saying
from ..support import payloads, post
from .making import OPENAI, exchange

APIS = {
    "openai_responses": CARRIED["responses"],
    "anthropic": CARRIED["anthropic"],
    "gemini": CARRIED["gemini"],
    "openai": CARRIED["chat"],
}
CASES = [(api, name) for api, names in APIS.items() for name in names]
SAID = {
    "openai_responses": "output",
    "anthropic": "content",
    "gemini": "candidates",
    "openai": "choices",
}
MADE_ANEW = re.compile("^id$|_id$|_at$|^encrypted_|Signature$")


def ask(mock, api, stream):
    fields = {"include": INCLUDE} if api == "openai_responses" else {}
    reply = post(mock, api, stream=stream, **fields)
    assert reply.status_code == 200, reply.text
    return reply


def as_a_recording(reply):
    answer = [reply.text] if "event-stream" in reply.headers["content-type"] else reply.json()
    return exchange(json.loads(reply.request.content), answer, uri=str(reply.request.url))


def without_ids(value):
    if isinstance(value, list):
        return [without_ids(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "redacted_thinking":
        return value["type"]
    return {key: without_ids(inner) for key, inner in value.items() if not MADE_ANEW.search(key)}


@pytest.mark.parametrize(("api", "name"), CASES)
def test_a_streamed_recording_gives_the_whole_reply(client, replaying, api, name):
    provider = client(rules=saying(*SCRIPTS[name]))
    mock = replaying(as_a_recording(ask(provider, api, stream=True)))
    real, ours = (ask(one, api, stream=False).json()[SAID[api]] for one in (provider, mock))
    assert without_ids(ours) == without_ids(real)


@pytest.mark.parametrize(("api", "name"), CASES)
def test_a_whole_recording_is_streamed_with_nothing_left_out(client, replaying, api, name):
    provider = client(rules=saying(*SCRIPTS[name]))
    mock = replaying(as_a_recording(ask(provider, api, stream=False)))
    assert "x-vidai-warning" not in ask(mock, api, stream=True).headers


@pytest.mark.parametrize("size", ["auto", "wide", "99999x1"])
def test_a_recorded_image_with_no_usable_size_gets_the_usual_one(replaying, size):
    item = {"type": "image_generation_call", "result": "iVBOR...", "size": size}
    answer = {"status": "completed", "output": [item]}
    mock = replaying(exchange({"model": "m", "input": "hi"}, answer, uri=f"{OPENAI}/v1/responses"))
    done = payloads(post(mock, "openai_responses", stream=True, model="m"))[-1]
    assert done["response"]["output"][0]["size"] == "1024x1024"
