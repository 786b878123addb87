"""Checks of requests in OpenAI's formats."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ....core.budget import may_pause
from ....core.digging import dig, list_at, text_at
from ....core.jsontext import Json
from ..findings import Facts, Sent

_SIZE = re.compile(r"(\d{1,9})x(\d{1,9})")
_MOST_BYTES_IN_A_TOKEN = 8
_COUNTED_CHARS = 100_000


def absent_tool(_: Json, sent: Sent) -> Iterator[Facts]:
    """Anthropic's `tool_choice` is like that of Responses."""
    body = sent.incoming.body
    name = text_at(body, "tool_choice.function.name") or text_at(body, "tool_choice.name")
    tools = list_at(body, "tools")
    grouped = [inner for tool in tools for inner in list_at(tool, "tools")]
    if all(name not in (dig(tool, "name"), dig(tool, "function.name")) for tool in tools + grouped):
        yield {"name": name}


def no_word_json(_: Json, sent: Sent) -> Iterator[Facts]:
    messages = sent.request.messages[1 if sent.incoming.body.get("instructions") else 0 :]
    for message in messages:
        may_pause("the checks of its request")
        if b"json" in message.content.encode().lower():
            return
    if not sent.unreadable:
        yield {}


def repeated_results(_: Json, sent: Sent) -> Iterator[Facts]:
    """Only within one run of results, since some models use the same ids in each turn."""
    answered: dict[str, int] = {}
    for at, message in enumerate(sent.request.messages):
        if not (call_id := message.tool_call_id):
            answered.clear()
        elif (first := answered.setdefault(call_id, at)) != at:
            yield {"id": call_id, "first": first, "i": at}


def results_after_a_reply(_: Json, sent: Sent) -> Iterator[Facts]:
    last_reply = None
    for message in sent.request.messages:
        if message.role == "assistant":
            last_reply = message
        elif last_reply and (call_id := message.tool_call_id) and not last_reply.tool_calls:
            yield {"id": call_id}


def bare_reasoning(_: Json, sent: Sent) -> Iterator[Facts]:
    """Such an item is only a reference to what the provider has stored."""
    for item in list_at(sent.incoming.body, "input"):
        item_id = text_at(item, "id")
        if item_id.startswith("rs_") and not item.get("encrypted_content"):
            yield {"id": item_id}


def reasoning_without_its_item(_: Json, sent: Sent) -> Iterator[Facts]:
    """A message with no id is not the one that followed, whatever it says."""
    items = list_at(sent.incoming.body, "input")
    for item, following in pairwise([*items, None]):
        if dig(item, "type") == "reasoning" and (item_id := text_at(item, "id")):
            is_another = dig(following, "role") and not dig(following, "id")
            if following is None or is_another:
                yield {"id": item_id}


def objects(_: Json, value: Json) -> bool:
    return isinstance(value, dict)


def too_many_tokens(most: int, value: Json) -> bool:
    return isinstance(value, str | list) and len(value) > most and _least_tokens(value) > most


def too_many_tokens_in_all(most: int, inputs: Json) -> bool:
    items = [i for i in inputs if isinstance(i, str | list)] if isinstance(inputs, list) else []
    return sum(map(len, items)) > most and sum(map(_least_tokens, items)) > most


def _least_tokens(value: str | list[Json]) -> int:
    """We have no tokeniser, so for text this is a count that the real one is sure to reach."""
    if isinstance(value, list):
        return len(value) if value and type(value[0]) is int else 0
    may_pause("the checks of its request")
    words = value[:_COUNTED_CHARS].split()
    return max(len(words), len("".join(words).encode()) // _MOST_BYTES_IN_A_TOKEN)


def sides_not_divisible(divisor: int, size: Json) -> bool:
    found = _SIZE.fullmatch(size) if isinstance(size, str) else None
    return found is not None and any(int(side) % divisor for side in found.groups())


def edit_without_an_image(_: Json, sent: Sent) -> Iterator[Facts]:
    """Clients send `image`, `image[]` or `images`."""
    has_one = any(key.startswith("image") for key in sent.incoming.body)
    if sent.incoming.path.endswith("/edits") and not has_one:
        yield {}


def deployment_without_a_version(_: Json, sent: Sent) -> Iterator[Facts]:
    if "/deployments/" in sent.incoming.path and not sent.incoming.query.get("api-version"):
        yield {}
