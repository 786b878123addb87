"""Checks of requests for Claude. Those that Converse shares also read its blocks."""

from collections.abc import Iterator
from itertools import groupby

from ....core.budget import may_pause
from ....core.digging import count_at, dig, list_at, text_at
from ....core.jsontext import Json
from ...readers.validation import unpaired
from ..findings import Facts, Sent

_THINKING = ("thinking", "redacted_thinking")
_CONVERSE_KINDS = {
    "text": "text",
    "toolUse": "tool_use",
    "toolResult": "tool_result",
    "reasoningContent": "thinking",
}


def _kind(block: Json) -> Json:
    if type(block) is not dict:
        return None
    return block.get("type") or _CONVERSE_KINDS.get(next(iter(block), ""))


def _texts(content: Json) -> list[str] | None:
    """None if the content has anything other than text."""
    if type(content) is str:
        return [content]
    if type(content) is not list:
        return None
    for block in content:
        if _kind(block) != "text":
            return None
    return [text_at(block, "text") for block in content]


def custom_tool_lacking(keys: list[str], tool: Json) -> Facts | None:
    if type(tool) is dict and tool.get("type", "custom") == "custom":
        for key in keys:
            if key not in tool:
                return {"trail": [key]}
    return None


def only_white_space(_: Json, content: Json) -> bool:
    if type(content) is str:
        return content.isspace()
    texts = _texts(content)
    return texts is not None and bool(texts) and all(map(str.isspace, texts))


def only_text(_: Json, content: Json) -> bool:
    """A turn that was paused ends with the assistant's other blocks, and is no prefill."""
    return any(_texts(content) or ())


def text_ending_in_white_space(_: Json, content: Json) -> bool:
    texts = _texts(content)
    return texts is not None and bool(texts) and texts[-1][-1:].isspace()


def empty_user_turns(_: Json, sent: Sent) -> Iterator[Facts]:
    for at, role, contents in _turns(sent):
        if role == "user" and all(content in ("", []) for content in contents):
            yield {"i": at}


def blank_turns(_: Json, sent: Sent) -> Iterator[Facts]:
    for at, _role, contents in _turns(sent):
        if all(only_white_space(None, content) for content in contents):
            yield {"i": at}


def _turns(sent: Sent) -> Iterator[tuple[int, Json, list[Json]]]:
    """Messages that have one role and are next to each other: where they start, and contents."""
    at = 0
    for role, group in groupby(list_at(sent.incoming.body, "messages"), lambda m: dig(m, "role")):
        may_pause("the checks of its request")
        contents = [dig(message, "content") for message in group]
        yield at, role, contents
        at += len(contents)


def results_after_text(_: Json, content: Json) -> Facts | None:
    has_text = False
    for block in content if type(content) is list and len(content) > 1 else ():
        if has_text and _kind(block) == "tool_result":
            return {"id": text_at(block, "tool_use_id")}
        has_text = has_text or _kind(block) == "text"
    return None


def repeated_result_blocks(_: Json, content: Json) -> Facts | None:
    answered = set()
    for at, block in enumerate(content if type(content) is list and len(content) > 1 else ()):
        if _kind(block) == "tool_result":
            if (call_id := text_at(block, "tool_use_id")) in answered:
                return {"id": call_id, "trail": [at]}
            answered.add(call_id)
    return None


def budget_over_max_tokens(path: str, sent: Sent) -> Iterator[Facts]:
    """With interleaved thinking, the budget is for a whole turn, and may be more."""
    body, most = sent.incoming.body, sent.request.max_tokens
    betas = list_at(body, "anthropic_beta")
    betas = betas + list_at(body, "additionalModelRequestFields.anthropic_beta")
    betas.append(sent.incoming.headers.get(b"anthropic-beta", b"").decode("latin-1"))
    interleaves = any(isinstance(beta, str) and "interleaved-thinking" in beta for beta in betas)
    if most and count_at(body, path) >= most and not interleaves:
        yield {}


def calls_without_thinking(_: Json, sent: Sent) -> Iterator[Facts]:
    """The assistant's turn goes on through its results. Only its first message must think."""
    messages, first = list_at(sent.incoming.body, "messages"), None
    for at in reversed(range(len(messages))):
        blocks = list_at(messages[at], "content")
        if dig(messages[at], "role") == "assistant":
            first = at
        elif all(_kind(block) != "tool_result" for block in blocks):
            break
    else:
        return  # the turn began in a history that is not here
    blocks = list_at(messages[first], "content") if first is not None else []
    kinds = list(map(_kind, blocks))
    if "tool_use" in kinds and not any(kind in _THINKING for kind in kinds):
        call = blocks[kinds.index("tool_use")]
        call_id = text_at(call, "id") or text_at(call, "toolUse.toolUseId")
        yield {"id": call_id, "i": first, "found": kinds[0]}


def results_without_calls(_: Json, sent: Sent) -> Iterator[Facts]:
    for error in unpaired(sent.request.messages, adjacent=True):
        if error.kind == "orphan_result":
            yield {"id": error.facts["id"]}


def key_without_a_version(_: Json, sent: Sent) -> Iterator[Facts]:
    """A request with no key was not written for the real API, so its headers tell nothing."""
    headers = sent.incoming.headers
    if b"x-api-key" in headers and b"anthropic-version" not in headers:
        yield {}
