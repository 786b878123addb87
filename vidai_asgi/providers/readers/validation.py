"""Refuses the conversations that providers refuse."""

from collections.abc import Iterator

from ...core.errors import ProviderError, missing_field
from ...core.request import Message, ModelRequest, input_tokens
from ..specs.fields import Spec


def check_required(spec: Spec, request: ModelRequest) -> None:
    for key in spec.required:
        if not isinstance(request.body, dict) or request.body.get(key) is None:
            raise missing_field(key)


def check_conversation(spec: Spec, request: ModelRequest, context_window: int | None) -> None:
    if spec.tool_pairs != "unchecked":
        for message in request.messages:
            if message.tool_calls or message.role == "tool":
                for error in unpaired(request.messages, spec.tool_pairs == "adjacent"):
                    raise error
                break
    if context_window and (tokens := input_tokens(request)) > context_window:
        problem = f"The prompt has {tokens} tokens, and the context window is {context_window}."
        raise ProviderError("context_length", problem, tokens=tokens, limit=context_window)


def unpaired(messages: tuple[Message, ...], adjacent: bool) -> Iterator[ProviderError]:
    """With `adjacent`, results must come before the next thing that the user says."""
    answerable: set[str] = set()
    waiting: dict[str, int] = {}
    for at, message in enumerate(messages):
        if message.role == "tool" and (call_id := message.tool_call_id):
            if call_id not in answerable:
                problem = f"The tool result {call_id!r:.100} has no call before it."
                yield ProviderError("orphan_result", problem, id=call_id[:200], index=at)
            waiting.pop(call_id, None)
        elif adjacent and message.role == "user":
            if waiting:
                break
            answerable.clear()
        for call in message.tool_calls:
            if call.id:
                answerable.add(call.id)
                waiting[call.id] = at
    for call_id, at in waiting.items():
        problem = f"The tool call {call_id!r:.100} has no result."
        yield ProviderError("unanswered_call", problem, id=call_id[:200], index=at)
