"""Generators that go through a list of others."""

from functools import partial

from ...core.options import checked
from ...core.output import describe
from ...core.request import ModelRequest
from ..context import ByHistory, Generator, InTurn, Written, is_fixed, prepare
from ..model.turn import read_turns
from .values import Items


@checked
def sequence(items: Items) -> Generator:
    """The first generator on the rule's first hit, the second on its second, and so on."""
    return InTurn([prepare(item) for item in items])


@checked
def steps(items: Items) -> Generator:
    """The generator for the step that the request's own history has reached. A retry repeats it."""
    prepared = [prepare(item) for item in items]
    return ByHistory(prepared, partial(_position, list(map(_fixed_text, prepared))))


def _position(texts: list[str | None], request: ModelRequest) -> int:
    """Each reply is a step. The user's next message starts again, unless it answers a step."""
    at, last_said = 0, ""
    for turn in read_turns(request, request.prompt):
        if not (0 < at < len(texts) and texts[at - 1] == last_said.strip()):
            at = 0
        at += len(turn.said)
        last_said = turn.said[-1] if turn.said else last_said
    return at


def _fixed_text(step: Generator) -> str | None:
    if not is_fixed(step):
        return None
    reply = describe(step.generator if isinstance(step, Written) else step)
    text: str | None = reply.value.content if reply.kind == "model" else None
    return text and text.strip()
