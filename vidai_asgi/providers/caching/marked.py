"""Prefixes that a request marks, with Anthropic's `cache_control` or Bedrock's `cachePoint`.

A prefix is the tools, then the system prompt, then the messages, up to the end of a block.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from msgspec import Struct

from ...core.budget import spend
from ...core.digging import dig, list_at, text_at
from ...core.jsontext import Json, encode
from ...core.request import (
    TOKENS_PER_ATTACHMENT,
    TOKENS_PER_MESSAGE,
    TOKENS_PER_TOOL,
    document_tokens,
)
from ...core.tokens import estimate_tokens
from ...engine.state.collection import CachedPrefix
from ..readers.extras.documents import anthropic_document, converse_document
from .prompt import USUAL_SECONDS, CacheUse

MARKS = (b"cache_control", b"cachePoint")

_PURPOSE = "its cached prompt"
_HOUR = 3600
_LOOK_BACK = 20
"""A mark also finds a prefix that ends up to this many blocks before it."""
_SETTINGS = ("tool_choice", "thinking", "toolConfig.toolChoice")
"""A change in one of these leaves only the tools and the system prompt cached."""


class _End(Struct):
    """Of a block."""

    hash: bytes
    tokens: int
    seconds: int = 0
    """The lifetime that its mark asks for, if it has one."""


class MarkedPrompt(Struct, frozen=True):
    ends: list[_End]
    """From the first that is far enough in to be cached, to the last that is marked."""

    @property
    def start(self) -> bytes:
        return self.ends[0].hash

    def use(self, cached: Sequence[CachedPrefix], now_ms: float) -> CacheUse:
        known = {prefix.hashes: prefix for prefix in cached}
        marks = [at for at, end in enumerate(self.ends) if end.seconds]
        near = (end for at in marks for end in self.ends[max(0, at - _LOOK_BACK) : at + 1])
        hit = max((e for e in near if e.hash in known), key=lambda e: e.tokens, default=None)
        read = hit.tokens if hit else 0
        used: dict[bytes, CachedPrefix] = {}
        for end in filter(None, [*(self.ends[at] for at in marks), hit]):
            earlier = known.pop(end.hash, None)
            seconds = earlier.seconds if earlier else end.seconds
            used.setdefault(end.hash, CachedPrefix(end.hash, now_ms + 1000 * seconds, seconds))
        for_long = max((end.tokens for end in self.ends if end.seconds == _HOUR), default=0)
        written = self.ends[-1].tokens - read
        return CacheUse(read, written, max(0, for_long - read), [*used.values(), *known.values()])


def marked_prompt(body: Json, minimum: int) -> MarkedPrompt | None:
    """None unless a mark stands after at least `minimum` tokens."""
    ends: list[_End] = []
    running, tokens = sha256(), 0
    for before, overhead, block in _blocks(body):
        running.update(before)
        tokens += overhead
        if (point := dig(block, "cachePoint")) and len(block) == 1:  # it marks the block before
            if ends:
                ends[-1].seconds = _seconds(point)
            continue
        data, mark = _unmarked(block)
        spend(_PURPOSE, 10 + len(data) // 1000)
        running.update(b"%d:%b" % (len(data), data))
        tokens += _tool_tokens(block) if overhead == TOKENS_PER_TOOL else _tokens(block)
        ends.append(_End(running.digest()[:12], tokens, _seconds(mark) if mark else 0))
    if ends and (mark := dig(body, "cache_control")):  # for the whole request
        ends[-1].seconds = _seconds(mark)
    while ends and not ends[-1].seconds:
        ends.pop()
    ends = [end for end in ends if end.tokens >= minimum]
    return MarkedPrompt(ends) if ends else None


def _blocks(body: Json) -> Iterator[tuple[bytes, int, Json]]:
    """Each block, after the bytes and the tokens of whatever opens it."""
    for tool in list_at(body, "tools") or list_at(body, "toolConfig.tools"):
        yield b"", 0 if dig(tool, "cachePoint") else TOKENS_PER_TOOL, tool
    yield from _of_one_message(b"system", dig(body, "system"))
    settings = encode([dig(body, path) for path in _SETTINGS])
    for message in list_at(body, "messages"):
        opening = settings + encode([dig(message, "role"), dig(message, "tool_calls")])
        yield from _of_one_message(opening, dig(message, "content"))


def _of_one_message(opening: bytes, content: Json) -> Iterator[tuple[bytes, int, Json]]:
    blocks = content if isinstance(content, list) else [content] if content else []
    for at, block in enumerate(blocks):
        yield (b"", 0, block) if at else (opening, TOKENS_PER_MESSAGE, block)


def _unmarked(block: Json) -> tuple[bytes, Json]:
    """A block's bytes without its mark, and that mark. Text is the same in a block or bare."""
    if not isinstance(block, dict):
        return encode(block), None
    mark = block.get("cache_control") or block.get("cachePoint")
    if "text" in block:
        return encode(block.get("text")), mark
    rest = {key: value for key, value in block.items() if key != "cache_control"}
    if inner := [_unmarked(one) for one in list_at(block, "content")]:
        rest["content"] = [data.decode() for data, _ in inner]
        mark = mark or next((own for _, own in inner if own), None)
    return encode(rest), mark


def _seconds(mark: Json) -> int:
    return _HOUR if dig(mark, "ttl") == "1h" else USUAL_SECONDS


def _tool_tokens(tool: Json) -> int:
    tool = dig(tool, "toolSpec") or dig(tool, "function") or tool
    schemas = (dig(tool, path) for path in ("input_schema", "inputSchema.json", "parameters"))
    schema = next((one for one in schemas if one is not None), None)
    return len(encode((dig(tool, "name"), text_at(tool, "description"), schema))) // 4


def _tokens(block: Json) -> int:
    """As `input_tokens` counts what is read from it."""
    if not isinstance(block, dict):
        return estimate_tokens(str(block))
    spend(_PURPOSE, 5)
    if text := text_at(block, "text"):
        return estimate_tokens(text)
    if document := anthropic_document(block) or converse_document(block):
        return TOKENS_PER_ATTACHMENT + document_tokens(document)
    kind = block.get("type")
    if call := block if kind == "tool_use" else block.get("toolUse"):
        return (len(text_at(call, "name")) + len(encode(dig(call, "input"))) + 3) // 4
    if result := block if kind == "tool_result" else block.get("toolResult"):
        return estimate_tokens(text_at(result, "content")) + sum(
            map(_tokens, list_at(result, "content"))
        )
    if "json" in block:
        return len(encode(block["json"])) // 4
    is_thought = kind in ("thinking", "redacted_thinking") or "reasoningContent" in block
    return 0 if is_thought else TOKENS_PER_ATTACHMENT
