"""The citations and log probabilities of one choice, which may come before or after its words."""

import base64
import binascii
from collections.abc import Iterator

from msgspec.structs import replace

from ...core.budget import spend
from ...core.digging import dig
from ...core.jsontext import Json
from ...core.kinds import ReplyPart
from ...core.parts import Citation, Logprob, Text


class Marks:
    """Offsets count the code points of all of the choice's text."""

    def __init__(self) -> None:
        self.length = 0
        self._blocks: dict[int | None, tuple[int, int]] = {}
        self._citations: list[tuple[Citation, int | None, str]] = []
        self._logprobs: list[Logprob] = []

    def advance(self, chars: int, block: int | None) -> None:
        start, _ = self._blocks.get(block, (self.length, 0))
        self.length += chars
        self._blocks[block] = start, self.length

    def cite(self, citation: Citation, block: int | None = None, words: str = "") -> None:
        """It backs its own stretch; or that `block`; or those `words`, at or before its start."""
        self._citations.append((citation, block, words))

    def weigh(self, token: str, logprob: Json, alternatives: list[tuple[Json, Json]]) -> None:
        others = {str(t): float(p) for t, p in alternatives if isinstance(p, int | float)}
        if token:
            own = float(logprob) if isinstance(logprob, int | float) else 0.0
            self._logprobs.append(Logprob(token, own, others))

    def weigh_as_openai(self, entries: list[Json]) -> None:
        for entry in entries:
            top = dig(entry, "top_logprobs")
            others = (
                [(dig(t, "token"), dig(t, "logprob")) for t in top] if type(top) is list else []
            )
            self.weigh(str(dig(entry, "token") or ""), dig(entry, "logprob"), others)

    def applied_to(self, parts: list[ReplyPart]) -> Iterator[ReplyPart]:
        if not (self._citations or self._logprobs):
            yield from parts
            return
        whole = "".join(part.text for part in parts if isinstance(part, Text))
        spend("its citations", len(self._citations) * (len(parts) + len(whole) // 1000))
        citations = [self._placed(*one, whole) for one in self._citations]
        weighed, start = "".join(one.token for one in self._logprobs), 0
        for part in parts:
            if isinstance(part, Text):
                end = start + len(part.text)
                own = [
                    replace(one, start=one.start - start, end=min(one.end, end) - start)
                    for one in citations
                    if start <= one.start < end or one.start == end == len(whole)
                ]
                logprobs = tuple(self._logprobs) if weighed == part.text else ()
                part, start = Text(part.text, tuple(own), logprobs), end
            yield part

    def _placed(self, citation: Citation, block: int | None, words: str, whole: str) -> Citation:
        start, end = citation.start, citation.end
        if block is not None:
            start, end = self._blocks.get(block, (0, 0))
        elif words:
            found = whole.rfind(words, 0, start + len(words))
            start = found if found >= 0 else max(0, whole.find(words))
            end = start + len(words)
        start = min(start, len(whole))
        return replace(citation, start=start, end=max(start, end))


def media(encoded: str) -> bytes:
    """Recorders cut long values short, and a placeholder then stands for them."""
    try:
        return base64.b64decode(encoded)
    except (binascii.Error, ValueError):
        return b""
