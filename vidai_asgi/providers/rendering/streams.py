"""Turns a reply into runs of frames, through a spec's hooks."""

from collections import deque

from msgspec import Struct
from msgspec.structs import replace

from ...core.errors import no_form
from ...core.kinds import BASIC_KINDS
from ...core.outcome import Answer
from ...core.reply import Choice, ShownPart
from ...wire.chunks import chunks_of
from ...wire.frames import Run
from ..specs.fields import StreamSpec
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

    on_start, on_stop = named.get("on_start"), named.get("on_stop")
    on_open, on_close = named.get("on_part_start"), named.get("on_part_stop")
    at = Position(totals, first)
    opening = on_start.frames(variables, at) if on_start else ()
    runs, starts = [Run("start", opening, cost=0 if first.lone_call else 1)], []
    stop = Position(totals, first, None, totals.deltas, totals.spoken, last=True)
    for deltas in parts:
        choice, part, count = deltas.choice, deltas.part, deltas.count
        starts.append(at := Position(totals, choice, part, at.deltas, at.spoken))
        if (
            spec.merge_last_chunk
            and deltas is parts[-1]
            and _merges(deltas, answer, on_stop, chunking)
        ):
            count -= 1
            [last_piece] = deque(deltas.pieces, maxlen=1)
            stop = replace(stop, part=part, chunk=last_piece)
            if part.logprobs:
                stop = replace(stop, chunk_offset=part.token_offsets[-1])
        is_call = part.kind == "tool"
        if on_open and not (part.kind in spec.start_opens and _is_first_of_its_kind(part, choice)):
            cost = 1 if is_call and not whole_calls else 0
            runs.append(Run("open", on_open.frames(variables, at), (), is_call, cost))
        frames = deltas.hook.deltas(variables, at, deltas.pieces, count)
        runs.append(
            Run("delta", frames, deltas.pieces, is_call, _cost(part, whole_calls, chunking))
        )
        at = at.further(count)
        if on_close and not (spec.stop_closes and part is choice.parts[-1]):
            runs.append(Run("close", on_close.frames(variables, at), (), is_call, 0))
    runs.append(Run("stop", on_stop.frames(variables, stop) if on_stop else ()))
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
            if part.kind not in BASIC_KINDS:
                pieces = _pieces_of_another_kind(part, hooks.spec, chunking)
            elif part.logprobs:
                pieces = [one.token for one in part.logprobs]
            elif answer.draft and answer.draft.chunks is not None:
                pieces = answer.draft.chunks
            elif written and hook.text_only and (is_call or not choice.tool_calls):
                pieces = [written[part.tool_index]]
            elif is_call and not cuts_calls:
                pieces = [part.text]
            else:
                pieces = chunks_of(part.text, chunking.size)
            found.append(_Deltas(choice, part, hook, pieces, count := len(pieces)))
            total += count
            spoken += 0 if part.kind == "reasoning" else count
    return found, Totals(total, spoken, answer.usage)


def _pieces_of_another_kind(part: ShownPart, spec: StreamSpec, chunking: Chunking) -> Pieces:
    """A tool's input is cut up as a call's arguments are, and speech as text is."""
    if part.kind not in spec.delta_kinds:
        return ()
    if part.kind == "audio" and spec.audio_chunks:
        return chunks_of(part.text, chunking.size) or [""]  # sound may come with no words
    if spec.tool_arguments == "fragments" and (chunking.fragments or part.kind == "audio"):
        return chunks_of(part.text, chunking.size)
    return [part.text]


def _chunk_hook(part: ShownPart, hooks: Hooks) -> HookRenderer | None:
    """None if the part gets no deltas."""
    hook = hooks.named["on_chunk"]
    if part.kind == "tool" and hooks.spec.tool_arguments == "at_end":
        return None
    if part.kind == "text" or not hook.text_only:
        return hook
    return hook.other_parts or (None if part.kind == "reasoning" else hook)


def _merges(last: _Deltas, answer: Answer, stop: HookRenderer | None, chunking: Chunking) -> bool:
    if stop is None or stop.text_only or last.hook.text_only:
        return False
    return chunking.merge_last and last.count > 0 and len(answer.choices) == 1


def _is_first_of_its_kind(part: ShownPart, choice: Choice) -> bool:
    return part is next(other for other in choice.parts if other.kind == part.kind)


def _cost(part: ShownPart, whole_calls: bool, chunking: Chunking) -> int:
    """How many frames OpenAI chat sends for one of the part's deltas."""
    if part.kind == "tool" and whole_calls:
        fragments = len(chunks_of(part.text, chunking.size)) if chunking.fragments else 1
        return 1 + fragments
    return 0 if part.kind == "reasoning" else 1
