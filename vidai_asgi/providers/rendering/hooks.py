"""A spec's stream hooks, ready to give frames in one framing."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate, islice, repeat
from operator import itemgetter

from ...core.jsontext import Json
from ...wire.chunks import Chunks
from ...wire.framing import Framing
from ..specs.fields import Hook, Lifecycle, StreamSpec
from ..templating.expressions import Inputs
from ..templating.plans import Planner
from ..templating.printing import Layout
from ..templating.slots import BREAK, Form, Unplannable
from ..templating.template import TemplateSet
from .context import Variables
from .layout import check_layout
from .positions import COUNTERS, POSITIONAL, Position

Pieces = Chunks | Collection[Json]

IN_HOOKS = ("hook", "whole_calls", *POSITIONAL)
"""The variables that only hooks have."""

_BREAK = BREAK.encode()
_COLUMNS: dict[str, Form] = {"chunk": "bare", **dict.fromkeys(COUNTERS, "number")}
_UNQUOTED = itemgetter(slice(1, -1))


class HookRenderer:
    def __init__(
        self, name: str, hook: Hook, stream: StreamSpec, framing: Framing, templates: TemplateSet
    ) -> None:
        template = templates.either(hook.template_path, hook.template_body)
        assert template is not None  # hooks without one are dropped at load
        self.template = template
        self.text_only = hook.text_only
        self.other_parts: HookRenderer | None = None
        if hook.other_parts and name == "on_chunk":
            self.other_parts = HookRenderer(name, hook.other_parts, stream, framing, templates)
        self.event = hook.event_name
        self._raw = (hook.frame_format or stream.frame_format) == "raw"
        self._framing = framing
        self._audio_chunks = stream.audio_chunks
        self._constants = {"hook": name, "whole_calls": stream.tool_arguments != "fragments"}

    @cached_property
    def _frame_plans(self) -> Planner:
        return self.template.planner(
            Inputs(self._constants, POSITIONAL), Layout(self._lay_out_frames)
        )

    @cached_property
    def _delta_plans(self) -> Planner:
        inputs = Inputs(self._constants, POSITIONAL, _COLUMNS)
        return self.template.planner(inputs, Layout(self._lay_out_delta))

    def _laid_out(self, text: str) -> list[str]:
        check_layout(text, self._raw)
        return [frame.decode() for frame in self._framing.lay_out(text, self._raw, self.event)]

    def _lay_out_frames(self, text: str) -> str:
        return BREAK.join(self._laid_out(text))

    def _lay_out_delta(self, text: str) -> str:
        frames = self._laid_out(text)
        if self._framing.pack and len(frames) != 1:  # each would have to be packed by itself
            raise Unplannable
        return "".join(frames)

    def frames(self, variables: Variables, position: Position) -> Iterator[bytes]:
        """Nothing is rendered until the first of them is wanted."""
        data = self._frame_plans.fill(variables, position)
        if data is None:
            local = self._constants | {name: getattr(position, name) for name in POSITIONAL}
            text = self.template.render_plainly(variables, local)
            yield from self._framing.frames(text, self._raw, self.event)
        elif data:
            frames, pack = data.split(_BREAK), self._framing.pack
            yield from frames if pack is None else map(pack, frames)

    def deltas(
        self, variables: Variables, before: Position, pieces: Pieces, count: int
    ) -> Iterator[bytes]:
        """One frame for each of the first `count` pieces of the part that starts at `before`."""
        part = before.part
        if part and (part.citations or part.logprobs or (part.said and self._audio_chunks)):
            offsets = accumulate(map(len, pieces), initial=0)
            return (
                b"".join(self.frames(variables, before.further(number, piece, offset)))
                for number, piece, offset in zip(range(1, count + 1), pieces, offsets, strict=False)
            )
        if isinstance(pieces, Chunks):
            first = before.further(1)
            plan = self._delta_plans.fill(variables, first)
            if plan is not None:
                frames, pack = _spliced(plan, variables, first, pieces, count), self._framing.pack
                return frames if pack is None else map(pack, frames)
        return (
            b"".join(self.frames(variables, before.further(number, piece)))
            for number, piece in enumerate(islice(pieces, count), 1)
        )


def _spliced(
    plan: bytes, variables: Variables, first: Position, chunks: Chunks, count: int
) -> Iterator[bytes]:
    """A filled plan is fixed text and the names of columns, in turn. Each row is a frame."""
    first_text, *rest = plan.split(_BREAK)
    # Fixed text comes first and runs out first, so that no ticker is drawn on once too often.
    columns: list[Iterable[bytes]] = [repeat(first_text, count)]
    while rest:
        column, text, *rest = rest
        name, form = _column(column)
        if name == "chunk":
            values = chunks.quoted() if form == "json" else map(_UNQUOTED, chunks.quoted())
        elif name in COUNTERS:
            values = map(b"%d".__mod__, first.counter(name))
        else:
            values = variables[name].values
        columns += values, repeat(text)
    return map(b"".join, zip(*columns))  # noqa: B905 - `repeat` never ends, so lengths differ


@cache
def _column(written: bytes) -> list[str]:
    """Its name and its form."""
    return written.decode().split()


class Hooks:
    def __init__(self, stream: StreamSpec, framing: Framing, templates: TemplateSet) -> None:
        self.spec = stream
        self.framing = framing
        self.named = {
            name: HookRenderer(name, hook, stream, framing, templates)
            for name in Lifecycle.__struct_fields__
            if (hook := getattr(stream.lifecycle, name, None))
        }
