"""Ends a reply where the request says that it must."""

from ...core.budget import spend
from ...core.kinds import ReplyPart
from ...core.output import FinishReason, ModelOutput
from ...core.parts import Reasoning, Text, ToolCall
from ...core.request import ModelRequest
from ...core.tokens import count_tokens, first_tokens


def within_limits(
    request: ModelRequest, thoughts: str | None, text: str | None, calls: list[ToolCall]
) -> ModelOutput:
    """End at the first stop sequence, or where the token limit runs out, whichever is first."""
    stop = None
    if text and request.stop:
        spend("its stop sequences", len(request.stop) * (1 + len(text) // 1000))
    if text and (found := [(text.find(s), s) for s in request.stop if s in text]):
        at, stop = min(found)
        text = text[:at]
    finish: FinishReason | None = None
    if (left := request.max_tokens) is not None:
        # Reasoning is kept short enough to leave room for an answer.
        thoughts = thoughts and first_tokens(thoughts, left // 2 or left)
        left -= count_tokens(thoughts or "")
        if text and count_tokens(text) > left:
            text, finish, stop = first_tokens(text, left), "length", None
        for at, call in enumerate(calls):
            if (cost := count_tokens(call.text)) > left:
                partial = first_tokens(call.text, left)
                calls[at:], finish = [ToolCall(call.name, partial)] if partial else [], "length"
                break
            left -= cost
    parts: list[ReplyPart] = []
    if thoughts:
        parts.append(Reasoning(thoughts, hidden=request.reasoning != "shown"))
    if text is not None:
        parts.append(Text(text))
    return ModelOutput((*parts, *calls), finish, stop)
