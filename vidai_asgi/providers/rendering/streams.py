"""Turns a reply into runs of frames, through a spec's hooks."""

from collections import deque
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ...core.errors import no_form
from ...core.outcome import Answer
from ...core.reply import Choice, ShownPart
from ...wire.chunks import chunks_of
from ...wire.frames import Run
from .context import Variables
from .hooks import HookRenderer, Hooks, Pieces
from .positions import Position, Totals


class Chunking(Struct, frozen=True):
    """How a reply is cut into deltas."""

    size: int | None = None
    """In code points. None is by token."""
    fragments: bool = False
    """Whether a call's arguments are cut up as text is, where the provider does that."""
    fragments_for: str | None = None
    """The name of a fault that cannot do without them."""
    merge_last: bool = True
    """Whether the last chunk may share the last frame, where the provider does that."""


class _Deltas(Struct, frozen=True):
    """Those of one part."""

    choice: Choice
    part: ShownPart
    hook: HookRenderer
    pieces: Pieces
    count: int


def runs_of(
    answer: Answer, hooks: Hooks, variables: Variables, chunking: Chunking
) -> tuple[list[Run], list[Position]]:
    """The runs, and the position at which each part starts."""
    spec, named, first = hooks.spec, hooks.named, answer.choices[0]
    whole_calls = spec.tool_arguments != "fragments"
    if chunking.fragments_for and whole_calls:
        why = "it sends each call in one frame"
        raise no_form(variables.context.spec.name, chunking.fragments_for, why)
    parts, totals = _cut_up(answer, hooks, chunking)

    def frames(name: str, position: Position) -> Iterable[bytes]:
        return named[name].frames(variables, position) if name in named else ()

    at = Position(totals, first)
    runs = [Run("start", frames("on_start", at), cost=0 if first.lone_call else 1)]
    stop = Position(totals, first, None, totals.deltas, totals.spoken, last=True)
    starts = []
    for deltas in parts:
        choice, part, count = deltas.choice, deltas.part, deltas.count
        at = Position(totals, choice, part, at.deltas, at.spoken)
        starts.append(at)
        if (
            deltas is parts[-1]
            and spec.merge_last_chunk
            and _merges(deltas, answer, hooks, chunking)
        ):
            count -= 1
            [last_piece] = deque(deltas.pieces, maxlen=1)
            stop = replace(stop, part=part, chunk=last_piece)
        is_call, cost = part.kind == "tool", _cost(part, whole_calls, chunking)
        if "on_part_start" in named and not _opened_by_start(choice, part, spec.start_opens):
            opening_cost = 1 if is_call and not whole_calls else 0
            runs.append(Run("open", frames("on_part_start", at), (), is_call, opening_cost))
        rendered = deltas.hook.deltas(variables, at, deltas.pieces, count)
        runs.append(Run("delta", rendered, deltas.pieces, is_call, cost))
        at = at.further(count)
        if "on_part_stop" in named and not (spec.stop_closes and part is choice.parts[-1]):
            runs.append(Run("close", frames("on_part_stop", at), (), is_call, 0))
    runs.append(Run("stop", frames("on_stop", stop)))
    return runs, starts


def _cut_up(answer: Answer, hooks: Hooks, chunking: Chunking) -> tuple[list[_Deltas], Totals]:
    cuts_calls = chunking.fragments and hooks.spec.tool_arguments == "fragments"
    written = answer.draft.pieces if answer.draft else ()
    found, total, spoken = [], 0, 0
    for choice in answer.choices:
        for part in choice.parts:
            if (hook := _chunk_hook(part, hooks)) is None:
                continue
            is_call = part.kind == "tool"
            pieces: Pieces
            if written and hook.text_only and (is_call or not choice.tool_calls):
                pieces = [written[part.tool_index]]
            elif is_call and not cuts_calls:
                pieces = [part.text]
            else:
                pieces = chunks_of(part.text, chunking.size)
            found.append(_Deltas(choice, part, hook, pieces, count := len(pieces)))
            total += count
            spoken += 0 if part.kind == "reasoning" else count
    return found, Totals(total, spoken, answer.usage)


def _chunk_hook(part: ShownPart, hooks: Hooks) -> HookRenderer | None:
    """None if the part gets no deltas."""
    hook = hooks.named["on_chunk"]
    if part.kind == "tool" and hooks.spec.tool_arguments == "at_end":
        return None
    if part.kind == "text" or not hook.text_only:
        return hook
    return hook.other_parts or (None if part.kind == "reasoning" else hook)


def _merges(last: _Deltas, answer: Answer, hooks: Hooks, chunking: Chunking) -> bool:
    stop = hooks.named.get("on_stop")
    if stop is None or stop.text_only or last.hook.text_only:
        return False
    return chunking.merge_last and last.count > 0 and len(answer.choices) == 1


def _opened_by_start(choice: Choice, part: ShownPart, kinds: Sequence[str]) -> bool:
    return part.kind in kinds and part is next(p for p in choice.parts if p.kind == part.kind)


def _cost(part: ShownPart, whole_calls: bool, chunking: Chunking) -> int:
    """How many frames OpenAI chat sends for one of the part's deltas."""
    if part.kind == "tool" and whole_calls:
        fragments = len(chunks_of(part.text, chunking.size)) if chunking.fragments else 1
        return 1 + fragments
    return 0 if part.kind == "reasoning" else 1
