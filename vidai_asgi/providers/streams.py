"""Turns a reply into runs of frames, through a spec's hooks. They are rendered as they are read."""

import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import count, islice, repeat
from operator import floordiv
from typing import Any

from msgspec import Struct

from ..core.jsontext import Json, dumps, encode
from ..core.reply import Choice, Part, Reply
from ..wire.chunks import Chunks
from ..wire.schedule import Run
from .hooks import HookTemplate, Streaming
from .scene import Scene
from .templating.splice import PLACEHOLDERS, spliced

Pieces = Chunks | Collection[Json]

_SPLICE_FROM = 3
"""Fewer deltas than this are quicker to render one by one."""
_OPENS_A_CALL = re.compile(r'"(tool_use|function_call|toolUse)"')
_NUMBERS = ("chunk_index", "running_output", "running_total")
_TICKERS = ("sequence", "padding")


class _Deltas(Struct):
    """The deltas of one part."""

    choice: Choice
    part: Part
    hook: HookTemplate
    pieces: Pieces
    size: int
    earlier: int
    """How many deltas come before them; and next, how many of those are not reasoning."""
    earlier_spoken: int


class Stream:
    """One streamed reply."""

    __slots__ = ("_spec", "_spoken", "deltas", "framing", "hooks", "reply", "scene", "whole_calls")

    def __init__(self, scene: Scene, streaming: Streaming, reply: Reply) -> None:
        self.scene = scene
        self.reply = reply
        self.hooks = streaming.hooks
        self.framing = streaming.framing(scene.incoming)
        self._spec = streaming.spec
        self.whole_calls = scene["whole_calls"] = self._spec.tool_arguments != "fragments"
        self.deltas = self._spoken = 0

    def runs(self, chunk_size: int | None, fragments: bool, merge_last: bool) -> list[Run]:
        """With `fragments`, arguments are cut up too. With `merge_last`, `on_stop` gets a chunk."""
        plan, first = self._plan(chunk_size, fragments), self.reply.choices[0]
        self.scene["chunk_count"] = self.deltas
        runs = [Run("start", self.frames("on_start", first), cost=int(not first.lone_call))]
        stop = self.frames("on_stop", first)
        for deltas in plan:
            choice, part = deltas.choice, deltas.part
            if merge_last and deltas is plan[-1] and deltas.size and self._merges(deltas):
                deltas.size -= 1
                stop = self._stop_with_last(deltas)
            is_call, cost = part.kind == "tool", int(part.kind != "reasoning")
            if is_call and self.whole_calls:
                cost += len(Chunks(part.text, chunk_size)) if fragments else 1
            if self._opens(part):
                opening = self.frames("on_part_start", choice, part)
                runs.append(Run("open", opening, tool=is_call, cost=int(is_call and cost == 1)))
            runs.append(Run("delta", self._rendered(deltas), deltas.pieces, is_call, cost))
            if self._closes(choice, part):
                closing = self.frames("on_part_stop", choice, part)
                runs.append(Run("close", closing, tool=is_call, cost=0))
        runs.append(Run("stop", stop))
        return runs

    def frames(
        self, name: str, choice: Choice | None = None, part: Part | None = None, chunk: str = ""
    ) -> Iterator[bytes]:
        if hook := self.hooks.get(name):
            scene = self.scene
            scene["hook"], scene["part"], scene["chunk"] = name, part, chunk
            scene["choice"] = choice or self.reply.choices[0]
            if text := hook.template.render(scene).strip("\n"):
                yield from self.framing.frames(text, hook.raw, hook.event)

    def _stop_with_last(self, deltas: _Deltas) -> Iterator[bytes]:
        [last] = deque(deltas.pieces, 1)
        yield from self.frames("on_stop", deltas.choice, deltas.part, last)

    def _merges(self, last: _Deltas) -> bool:
        stop = self.hooks.get("on_stop")
        return stop is not None and not (stop.text_only or last.hook.text_only)

    def _opens(self, part: Part) -> bool:
        """An `on_start` that knows nothing of parts opens the text, or a call, itself."""
        hook, start = self.hooks.get("on_part_start"), self.hooks.get("on_start")
        if hook is None or hook.template.source.users or not (start and start.text_only):
            return hook is not None
        if part.kind == "tool":
            return part.tool_index > 0 or not _OPENS_A_CALL.search(start.template.source.text)
        return part.kind != "text"

    def _closes(self, choice: Choice, part: Part) -> bool:
        """An `on_stop` that knows nothing of parts closes the last one itself."""
        hook, stop = self.hooks.get("on_part_stop"), self.hooks.get("on_stop")
        if hook is None or hook.template.source.users or not (stop and stop.text_only):
            return hook is not None
        return part is not choice.parts[-1]

    def _plan(self, chunk_size: int | None, fragments: bool) -> list[_Deltas]:
        plan = []
        for choice in self.reply.choices:
            for part in choice.parts:
                if (hook := self._chunk_hook(part)) is None:
                    continue
                pieces: Pieces = Chunks(part.text, chunk_size)
                if part.original is not None and hook.text_only:
                    pieces = [part.original]
                elif part.kind == "tool" and (self.whole_calls or not fragments):
                    pieces = [part.text]
                size = len(pieces)
                plan.append(_Deltas(choice, part, hook, pieces, size, self.deltas, self._spoken))
                self.deltas += size
                self._spoken += 0 if part.kind == "reasoning" else size
        return plan

    def _chunk_hook(self, part: Part) -> HookTemplate | None:
        hook = self.hooks["on_chunk"]
        if part.kind == "tool" and self._spec.tool_arguments == "at_end":
            return None
        if part.kind == "text" or not hook.text_only:
            return hook
        return hook.replaces or (None if part.kind == "reasoning" else hook)

    def _rendered(self, deltas: _Deltas) -> Iterator[bytes]:
        hook, pack = deltas.hook, self.framing.pack
        if deltas.size >= _SPLICE_FROM and hook.template.spliceable:
            sample = self._sample(deltas)
            if pack is None or len(sample) == 1:
                frames = spliced(b"".join(sample), self._column, deltas, deltas.size)
                return frames if pack is None else map(pack, frames)
        return self._one_by_one(deltas)

    def _sample(self, deltas: _Deltas) -> list[bytes]:
        """One delta, with a placeholder for each thing that varies."""
        scene, hook = self.scene, deltas.hook
        tickers = [(name, scene[name]) for name in _TICKERS if name in scene]
        scene.update(PLACEHOLDERS, hook="on_chunk", choice=deltas.choice, part=deltas.part)
        try:
            return self.framing.lay_out(hook.template.render(scene), hook.raw, hook.event)
        finally:
            for name in PLACEHOLDERS:
                del scene[name]
            scene.update(tickers)

    def _column(self, name: str, deltas: _Deltas) -> Iterator[bytes]:
        """What takes a placeholder's place in each delta."""
        if name in _TICKERS:
            return self.scene[name].values  # type: ignore[no-any-return]
        if name in _NUMBERS:
            return map(b"%d".__mod__, self._numbers(name, deltas))
        plain = deltas.part.text.isascii()
        quoted = map(encode, deltas.pieces) if plain else map(str.encode, map(dumps, deltas.pieces))
        return quoted if name == "quoted_chunk" else (piece[1:-1] for piece in quoted)

    def _numbers(self, name: str, deltas: _Deltas) -> Iterator[int]:
        """The running output is each delta's share of the whole, rounded up."""
        if name == "chunk_index":
            return count(deltas.earlier)
        usage, shares = self.reply.usage, self._spoken
        if deltas.part.kind == "reasoning":
            return repeat(0 if name == "running_output" else usage.input)
        base = 0 if name == "running_output" else usage.total - usage.output
        first = base * shares + usage.output * (deltas.earlier_spoken + 1) + shares - 1
        return map(floordiv, count(first, usage.output), repeat(shares))

    def _one_by_one(self, deltas: _Deltas) -> Iterator[bytes]:
        scene, hook = self.scene, deltas.hook
        numbers = [self._numbers(name, deltas) for name in _NUMBERS]
        row: tuple[Any, ...]
        for row in zip(islice(deltas.pieces, deltas.size), *numbers, strict=False):
            scene.update(zip(("chunk", *_NUMBERS), row, strict=True))
            scene.update(hook="on_chunk", choice=deltas.choice, part=deltas.part)
            yield b"".join(self.framing.frames(hook.template.render(scene), hook.raw, hook.event))
