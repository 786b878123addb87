"""A recording's parts, said again as a script, have the recording's events, keys and types."""

import json
from itertools import groupby

import pytest

from vidai_asgi import ResponseDescription, Rule
from vidai_asgi.core.output import ModelOutput

from ..recording.test_real_cassettes import FOLDER, NAMES, recorded
from ..support import payloads

PARTS = [name for name in NAMES if name.startswith("parts/")] or ["absent"]
MODEL_PATHS = ("/messages", "/responses", "/completions", "ontent")

# These are no part of a reply: they vary by account and by date, or repeat the request.
UNRELATED = {
    *("inference_geo", "moderation", "phase", "stop_details", "tools", "reasoning", "text"),
    *("frequency_penalty", "presence_penalty", "prompt_cache_retention", "obfuscation"),
    *("service_tier", "thoughtsTokenCount"),
}
# What the recordings have and a script cannot say
UNSCRIPTED = {
    "page_age",  # is always null
    "content",  # an empty list, on reasoning
}
# In this one, code calls another tool. A script has the two one after the other.
SCRIPTABLE = [name for name in PARTS if "20260209_web_tools" not in name]


def exchanges(client, name):
    """Each real reply, beside ours for a script of its parts."""
    replaying = client(cassettes=FOLDER / name, record_bodies=True)
    for one in recorded(name):
        url, headers = f"{one.path}?{one.query}", {"content-type": one.content_type}
        if one.method != "POST" or not one.path.endswith(MODEL_PATHS):
            continue
        real = replaying.post(url, content=one.sent, headers=headers)
        if said := replaying.llm.mock.records[-1].reply:
            script = ResponseDescription("model", ModelOutput(said))
            mock = client(rules=[Rule(generator=script)])
            ours = mock.post(url, content=one.sent, headers=headers)
            assert ours.status_code == 200, ours.text
            yield [payloads(r) if one.streams else [r.json()] for r in (real, ours)]


def shapes(value, at=()):
    """The path and type of each value. An object's `type` is part of the path."""
    if isinstance(value, dict):
        at = (*at, f"<{value['type']}>") if isinstance(value.get("type"), str) else at
        for key, inner in value.items():
            is_a_reply = "model" in value or at[-1:] in (("delta",), ("usage",), ("usageMetadata",))
            if key not in UNRELATED or not (is_a_reply or key in ("phase", "obfuscation")):
                yield from shapes(inner, (*at, key))
    elif isinstance(value, list):
        yield at, "list"
        for inner in value:
            yield from shapes(inner, at)
    else:
        yield at, "number" if type(value) in (int, float) else type(value).__name__


def kinds_in_order(events):
    def kinds(event):
        inner = event.get("content_block") or event.get("item") or event.get("delta")
        yield event.get("type"), inner.get("type") if isinstance(inner, dict) else None
        for block in event.get("content") or event.get("output") or ():
            yield block["type"], None
        for candidate in event.get("candidates", ()):
            for part in candidate["content"]["parts"]:
                yield from ((key, None) for key in part if part[key] and key != "thoughtSignature")

    found = (kind for event in events for kind in kinds(event) if kind[0] not in (None, "ping"))
    return [kind for kind, _ in groupby(found)]


@pytest.mark.parametrize("name", SCRIPTABLE)
def test_a_script_has_the_recordings_order(shared, client, name):
    for real, ours in exchanges(client, name):
        assert kinds_in_order(ours) == kinds_in_order(real)


@pytest.mark.parametrize("name", SCRIPTABLE)
def test_a_script_has_the_recordings_keys_and_types(shared, client, name):
    for real, ours in exchanges(client, name):
        lacking = set(shapes(real)) - set(shapes(ours))
        assert sorted(one for one in lacking if one[0][-1] not in UNSCRIPTED) == []


@pytest.mark.parametrize("name", PARTS)
def test_nothing_is_left_out_when_a_recording_is_streamed_the_other_way(shared, client, name):
    mock = client(cassettes=FOLDER / name)
    for one in recorded(name):
        if one.method == "POST" and one.path.endswith(MODEL_PATHS):
            body, path = json.loads(one.sent), one.path
            if ":" in path:
                action = "generateContent" if one.streams else "streamGenerateContent"
                path = f"{path.partition(':')[0]}:{action}"
            elif not body.get("background"):
                body["stream"] = not one.streams
            reply = mock.post(path, json=body)
            assert "x-vidai-cassette" in reply.headers
            assert (reply.status_code, mock.llm.mock.records[-1].warnings) == (200, ())
