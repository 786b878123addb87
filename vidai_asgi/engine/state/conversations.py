"""Stores each turn of a conversation once, and joins the turns up again for a follow-up.

A response holds its own turn, which holds the one before. So a response that is deleted or evicted
can no longer be fetched or continued, while those that followed it keep their whole history.
"""

import asyncio
import gc
from collections.abc import Sequence

from msgspec import Struct, json

from ...core import limits
from ...core.budget import Budget, spend
from ...core.entropy import random_bits
from ...core.errors import ProviderError, bad_request
from ...core.jsontext import encode
from ...core.parts import Part, ToolCall
from ...core.request import Message, Role, Tool
from . import Store
from .collection import Link, StoredResponse, stored_responses
from .sizes import packed

_MESSAGES_AT_ONCE = 2000

_Said = tuple[Role, tuple[Part, ...], str | None]
"""A message without the views that repeat its parts."""


class _Turn(Struct, omit_defaults=True):
    """What a call adds to a history."""

    before: Sequence[_Said] = ()
    """System messages, which go ahead of the earlier turns."""
    after: Sequence[_Said] = ()
    tools: tuple[Tool, ...] | None = None
    """None if they are as they were."""


class History(Struct, frozen=True):
    messages: tuple[Message, ...] = ()
    tools: tuple[Tool, ...] = ()
    turn: str = ""
    """The id of its last turn; empty if it was stored whole, by the first release."""
    size: int = 0
    values: int = 0


async def load_history(store: Store, scope: str, key: str) -> History | None:
    """The conversation up to the end of that response, if it is still stored."""
    kind = stored_responses()
    if (stored := await store.get(scope, kind, key)) is None:
        return None
    if not stored.turn:
        return History(stored.history, stored.tools, size=len(encode(stored.history)))
    if stored.history_bytes > limits.HISTORY_BYTES or stored.history_values > limits.HISTORY_VALUES:
        raise _too_long()
    turns: list[_Turn] = []  # the newest first
    link_id = stored.turn
    while link_id:
        if turns:
            await asyncio.sleep(0)
        if not (links := await store.chain(scope, kind, link_id)):
            return None
        turns += [json.decode(link.data, type=_Turn) for link in links]
        link_id = links[-1].parent
    tools = next((turn.tools for turn in turns if turn.tools is not None), ())
    messages = await _joined(turns)
    return History(messages, tools, stored.turn, stored.history_bytes, stored.history_values)


def _too_long() -> ProviderError:
    return bad_request(
        "The stored conversation is too long to continue. The limit is "
        f"{limits.HISTORY_BYTES // limits.MIB} MiB, and {limits.HISTORY_VALUES:,} values: "
        "messages, their parts, and the JSON of tools and their calls."
    )


async def _joined(newest_first: list[_Turn]) -> tuple[Message, ...]:
    said = [one for turn in newest_first for one in turn.before]
    said += [one for turn in reversed(newest_first) for one in turn.after]
    messages = []
    for number, (role, parts, call_id) in enumerate(said, 1):
        messages.append(Message.of(role, parts, call_id))
        if number % _MESSAGES_AT_ONCE == 0:
            await asyncio.sleep(0)
    return tuple(messages)


async def save_response(
    store: Store, scope: str, key: str, response: StoredResponse, earlier: History | None
) -> None:
    """`earlier` is the history that it continued. If that has gone since, all is stored anew."""
    if not (earlier and earlier.turn and await _save(store, scope, key, response, earlier)):
        await _save(store, scope, key, response, History())


async def _save(
    store: Store, scope: str, key: str, response: StoredResponse, earlier: History
) -> bool:
    if not (made := await Budget().run(_as_turn, response, earlier)):
        return False
    stored, link = made
    return await store.put(scope, stored_responses(), key, stored, None, link)


def _as_turn(response: StoredResponse, earlier: History) -> tuple[StoredResponse, Link] | None:
    """None if the response does not continue that history."""
    spend("its messages", len(response.history))
    messages, known = response.history, earlier.messages
    start = next((at for at, one in enumerate(messages) if one is known[0]), 0) if known else 0
    end = start + len(known)
    if messages[start:end] != known:
        return None
    before, after = messages[:start], messages[end:]
    tools = None if response.tools == earlier.tools else response.tools
    data = packed(_Turn(_as_said(before), _as_said(after), tools))
    link = Link(f"{random_bits(96):x}", earlier.turn, data)
    stored = StoredResponse(
        body=response.body,
        input=response.input,
        turn=link.id,
        history_bytes=earlier.size + len(data),
        history_values=earlier.values + _count_values(before + after, tools or ()),
        background=response.background,
    )
    return stored, link


def _as_said(messages: Sequence[Message]) -> list[_Said]:
    return [(message.role, message.parts, message.tool_call_id) for message in messages]


def _count_values(messages: Sequence[Message], tools: Sequence[Tool]) -> int:
    """What joining costs, beside the bytes. `get_referents` lists what containers hold, in C."""
    parts = [part for message in messages for part in message.parts]
    total = len(messages) + len(parts)
    level = [part.arguments for part in parts if isinstance(part, ToolCall)]
    level += [tool.parameters for tool in tools]
    while level and total <= limits.HISTORY_VALUES:
        total += len(level)
        level = gc.get_referents(*level)
    return total
