"""Where in a stream a hook is rendered, and the variables that follow from that."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from operator import floordiv

from msgspec import Struct

from ...core.hosted import Audio
from ...core.jsontext import Json
from ...core.outcome import Usage
from ...core.reply import Choice, ShownCitation, ShownPart, ShownToken

_AUDIO_PIECE_BYTES = 24_000

COUNTERS = ("chunk_index", "running_output", "running_total")
_OF_THE_CHUNK = ("chunk_citations", "chunk_logprobs", "chunk_audio", "chunk_offset")
POSITIONAL = ("choice", "part", "chunk", "chunk_count", *COUNTERS, *_OF_THE_CHUNK)
"""The attributes of a Position that hooks have as variables."""


class Totals(Struct, frozen=True):
    """Of a whole stream. Spoken deltas are those that are not reasoning."""

    deltas: int
    spoken: int
    usage: Usage


class Position(Struct, frozen=True):
    totals: Totals
    choice: Choice
    part: ShownPart | None = None
    deltas: int = 0
    """How many have been sent, with the one that is being rendered."""
    spoken: int = 0
    chunk: Json = ""
    last: bool = False
    """Whether it is the end of the stream."""
    chunk_offset: int = 0
    """In its part's text. It is known only for speech, citations and log probabilities."""

    @property
    def chunk_citations(self) -> list[ShownCitation]:
        """Those whose words end in the chunk."""
        if not (citations := self.part and self.part.citations):
            return []
        start, end = self.chunk_offset, self.chunk_offset + len(self.chunk)
        return [citation for citation in citations if start < max(citation.end, 1) <= end]

    @property
    def chunk_logprobs(self) -> Sequence[ShownToken]:
        if not (self.part and self.part.logprobs):
            return ()
        at = bisect_left(self.part.token_offsets, self.chunk_offset)
        return self.part.logprobs[at : at + 1]

    @property
    def chunk_audio(self) -> list[bytes]:
        """The chunk's share of its part's sound, in pieces that any client's messages can hold."""
        if not (self.part and isinstance(said := self.part.said, Audio)):
            return []
        start, end = 0, len(said.data)
        if chars := len(said.transcript):
            offsets = self.chunk_offset, self.chunk_offset + len(self.chunk)
            # Even places keep the two bytes of a sample together.
            start, end = (end if at == chars else end * at // chars // 2 * 2 for at in offsets)
        places = range(start, end, _AUDIO_PIECE_BYTES)
        return [said.data[at : min(at + _AUDIO_PIECE_BYTES, end)] for at in places]

    @property
    def chunk_count(self) -> int:
        return self.totals.deltas

    @property
    def chunk_index(self) -> int:
        return next(self.counter("chunk_index"))

    @property
    def running_output(self) -> int:
        return next(self.counter("running_output"))

    @property
    def running_total(self) -> int:
        return next(self.counter("running_total"))

    def counter(self, name: str) -> Iterator[int]:
        """Its value here, and then at each later delta of the same part."""
        if name == "chunk_index":
            return count(max(self.deltas - 1, 0))
        usage, shares = self.totals.usage, self.totals.spoken
        if not (self.spoken or self.last):
            return repeat(0 if name == "running_output" else usage.input)
        base = 0 if name == "running_output" else usage.total - usage.output
        if self.last:
            return repeat(base + usage.output)
        # Each spoken delta adds an equal share of the output, and the sum is rounded up.
        first = base * shares + usage.output * self.spoken + shares - 1
        step = 0 if self.part and self.part.kind == "reasoning" else usage.output
        return map(floordiv, count(first, step), repeat(shares))

    def further(self, deltas: int, chunk: Json = "", offset: int = 0) -> "Position":
        """That many deltas on, in the same part."""
        spoken = 0 if self.part and self.part.kind == "reasoning" else deltas
        deltas, spoken = self.deltas + deltas, self.spoken + spoken
        return Position(self.totals, self.choice, self.part, deltas, spoken, chunk, False, offset)
