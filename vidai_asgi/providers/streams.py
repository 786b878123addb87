"""Turns a reply into runs of frames, through a spec's hooks. They are rendered as they are read."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from itertools import count, islice, repeat
from operator import floordiv
from typing import Any

from ..core.jsontext import Json, dumps, encode
from ..core.reply import Choice, Part, Reply
from ..wire.chunks import Chunks
from ..wire.framing import Framing
from ..wire.schedule import Run
from .hooks import HookTemplate, Streaming
from .scene import Scene
from .templating.splice import PLACEHOLDERS, spliced

Columns = dict[str, Callable[[], Iterator[Any]]]
Pieces = Chunks | Collection[Json]

_SPLICE_FROM = 3
"""Fewer deltas than this are quicker to render one by one."""


class Stream:
    """One streamed reply."""

    def __init__(self, scene: Scene, streaming: Streaming, reply: Reply) -> None:
        self.scene = scene
        self.reply = reply
        self.hooks = streaming.hooks
        self.framing: Framing = streaming.framing(scene.incoming)
        self.whole_calls = streaming.spec.tool_arguments != "fragments"
        self._calls_at_end = streaming.spec.tool_arguments == "at_end"
        self.deltas = 0
        self._spoken = 0  # deltas that are not reasoning
        scene.values["whole_calls"] = self.whole_calls

    def runs(self, chunk_size: int | None, fragments: bool, merge_last: bool) -> list[Run]:
        """With `fragments`, arguments are cut up too. With `merge_last`, `on_stop` gets a chunk."""
        plan = [
            (choice, part, hook, pieces, len(pieces))
            for choice in self.reply.choices
            for part in choice.parts
            if (hook := self._chunk_hook(part))
            for pieces in [self._pieces(part, hook, chunk_size, fragments)]
        ]
        self.scene.values["chunk_count"] = sum([size for *_, size in plan])
        spoken = sum([size for _, part, _, _, size in plan if part.kind != "reasoning"])
        first = self.reply.choices[0]
        runs = [Run("start", self.frames("on_start", choice=first), cost=int(not first.lone_call))]
        stop = self.frames("on_stop", choice=first, part=None, chunk="")
        for at, (choice, part, hook, pieces, size) in enumerate(plan, 1):
            if merge_last and at == len(plan) and size and not hook.text_only:
                size -= 1
                stop = self._stop_with_last(choice, part, pieces)
            is_call, cost = part.kind == "tool", 1
            if is_call and self.whole_calls:
                cost += len(Chunks(part.text, chunk_size)) if fragments else 1
            if self._brackets("on_part_start", "on_start", part):
                opening = self.frames("on_part_start", choice=choice, part=part)
                runs.append(Run("open", opening, tool=is_call, cost=int(is_call and cost == 1)))
            deltas = self._deltas(hook, choice, part, pieces, size, spoken)
            runs.append(Run("delta", deltas, pieces, is_call, cost))
            if self._brackets("on_part_stop", "on_stop", part):
                closing = self.frames("on_part_stop", choice=choice, part=part)
                runs.append(Run("close", closing, tool=is_call, cost=0))
        runs.append(Run("stop", stop))
        return runs

    def frames(self, name: str, **values: Any) -> Iterator[bytes]:
        if hook := self.hooks.get(name):
            self.scene.values.update(values, hook=name)
            yield from self.framing.frames(hook.template.render(self.scene), hook.raw, hook.event)

    def _stop_with_last(self, choice: Choice, part: Part, pieces: Pieces) -> Iterator[bytes]:
        [last] = deque(pieces, 1)
        yield from self.frames("on_stop", choice=choice, part=part, chunk=last)

    def _brackets(self, name: str, outer: str, part: Part) -> bool:
        """A hook that knows nothing of parts opens, or closes, the text itself."""
        hook = self.hooks.get(name)
        if hook is None or part.kind != "text" or hook.template.source.users:
            return hook is not None
        return not (outer in self.hooks and self.hooks[outer].text_only)

    def _chunk_hook(self, part: Part) -> HookTemplate | None:
        hook = self.hooks["on_chunk"]
        if part.kind == "tool" and self._calls_at_end:
            return None
        if part.kind == "text" or not hook.text_only:
            return hook
        return hook.replaces or (None if part.kind == "reasoning" else hook)

    def _pieces(self, part: Part, hook: HookTemplate, size: int | None, fragments: bool) -> Pieces:
        if part.original is not None and hook.text_only:
            return [part.original]
        if part.kind == "tool" and (self.whole_calls or not fragments):
            return [part.text]
        return Chunks(part.text, size)

    def _deltas(
        self, hook: HookTemplate, choice: Choice, part: Part, pieces: Pieces, size: int, spoken: int
    ) -> Iterator[bytes]:
        columns = self._columns(part, pieces, spoken)
        self.deltas += size
        self._spoken += 0 if part.kind == "reasoning" else size
        about = {"hook": "on_chunk", "choice": choice, "part": part}
        if size >= _SPLICE_FROM and hook.template.spliceable:
            frames = self._spliced(hook, about, columns, size)
            if frames is not None:
                return frames
        return self._one_by_one(hook, about, columns, islice(pieces, size))

    def _columns(self, part: Part, pieces: Pieces, spoken: int) -> Columns:
        """For each thing that varies, how to get its value for each of a part's deltas."""
        usage, start, done = self.reply.usage, self.deltas, self._spoken
        step, parts = (0 if part.kind == "reasoning" else usage.output), spoken or 1
        quote = encode if part.text.isascii() else lambda piece: dumps(piece).encode()

        def running(base: int) -> Iterator[int]:
            """The output so far, as its share of the whole, rounded up."""
            first = base * parts + step * (done + 1) + parts - 1
            return map(floordiv, count(first, step), repeat(parts))

        return {
            "quoted_chunk": lambda: map(quote, pieces),
            "chunk": lambda: (quote(piece)[1:-1] for piece in pieces),
            "chunk_index": lambda: count(start),
            "running_output": lambda: running(0),
            "running_total": lambda: running(usage.total - usage.output if step else usage.input),
            "sequence": lambda: self.scene.get("sequence").values,
            "padding": lambda: self.scene.get("padding").values,
        }

    def _spliced(
        self, hook: HookTemplate, about: dict[str, Any], columns: Columns, size: int
    ) -> Iterator[bytes] | None:
        scene, pack = self.scene, self.framing.pack
        scene.provide(hook.template.needs)
        real, scene.values = scene.values, scene.values | about | PLACEHOLDERS
        try:
            sample = self.framing.lay_out(hook.template.render(scene), hook.raw, hook.event)
        finally:
            scene.values = real
        if pack is None:
            return spliced(b"".join(sample), columns, size)
        return map(pack, spliced(sample[0], columns, size)) if len(sample) == 1 else None

    def _one_by_one(
        self, hook: HookTemplate, about: dict[str, Any], columns: Columns, pieces: Iterator[Json]
    ) -> Iterator[bytes]:
        names = ("chunk", "chunk_index", "running_output", "running_total")
        for row in zip(pieces, *(columns[name]() for name in names[1:]), strict=False):
            self.scene.values.update(zip(names, row, strict=True), **about)
            text = hook.template.render(self.scene)
            yield b"".join(self.framing.frames(text, hook.raw, hook.event))
