"""One message, and the places where it asks for something."""

import re
from functools import lru_cache

from msgspec import Struct

from ....core.budget import may_pause, spend
from ....core.lazy import lazy
from .orders import is_request
from .sections import SENTENCE_BREAK, Kind, Section, split_sections

READ_CHARS = 200_000
"""Of a longer message, this much is read: half from its start, and half from its end."""
_SENTENCE_CHARS = 400
_FOLLOWING_CHARS = 6000
_PLACES = 100

_NEGATED = re.compile(
    r"(?i)(?:\b(?:not|never|(?<!or )(?<!/)no(?= )|without|avoid|instead of|rather than)\b|n['’]t\b|不要|不用|别)"
    r"(?!.*(?:\b(?:other|than|but|except|besides|exceed|over|beyond|just|only)\b|超过))[^,;:，(—]{0,40}$"
)
_CONDITIONAL = re.compile(
    r"(?i)^\W*(?:if|when|whenever|where|for any|in case)\b(?! (?:you )?(?:answer|respond|repl))"
    r"|\b(?:when|where|if|as) (?:\w+ ){0,2}(?:appropriate|needed|necessary|useful|helpful|asked"
    r"|relevant|requested|possible)|\byou (?:can|may)\b(?! only)|如果"
)


class Ask(Struct, frozen=True):
    """A place where a page asks for something."""

    match: re.Match[str]
    before: str
    after: str
    """The rest of its sentence, on either side."""

    @property
    def sentence(self) -> str:
        return self.before + self.match[0] + self.after

    @property
    def following(self) -> str:
        """What the page goes on to say."""
        return self.match.string[self.match.end() : self.match.end() + _FOLLOWING_CHARS]

    @property
    def is_conditional(self) -> bool:
        return _CONDITIONAL.search(self.sentence) is not None


class Page:
    def __init__(self, text: str, is_system: bool) -> None:
        self.text = text
        self.sections = split_sections(text, "instruction" if is_system else "subject")
        # What looks like a subject or a result in a system prompt is part of an example.
        material = ("context",) if is_system else ("context", "subject", "result")
        kept = (section.as_written for section in self.sections if section.kind not in material)
        self.instructions = "\n".join(kept)
        """The text without its material, whose words must not be taken for orders."""
        self._asks: dict[re.Pattern[str], list[Ask]] = {}

    def asks(self, cue: re.Pattern[str]) -> list[Ask]:
        """Where the cue stands in a request, and is neither forbidden nor merely quoted."""
        if cue not in self._asks:
            self._asks[cue] = self._find(cue) if cue.search(self.instructions) else []
            if len(self.instructions) > _FOLLOWING_CHARS:
                may_pause("reading its prompt")
        return self._asks[cue]

    def _find(self, cue: re.Pattern[str]) -> list[Ask]:
        found, text = [], self.instructions
        for match, _ in zip(cue.finditer(text), range(_PLACES), strict=False):
            start, end = match.span()
            before = SENTENCE_BREAK.split(text[max(0, start - _SENTENCE_CHARS) : start + 1])[-1]
            after = SENTENCE_BREAK.split(text[end - 1 : end + _SENTENCE_CHARS])[0]
            ask = Ask(match, before[:-1], after[1:])
            is_quoted = ask.before.count('"') % 2 or ask.before.count("“") > ask.before.count("”")
            if is_request(ask.sentence) and not is_quoted and not _NEGATED.search(ask.before):
                found.append(ask)
        return found

    @lazy
    def open_label(self) -> str:
        """The label at its very end, such as `Answer:`, for the model to go on from."""
        last = self.sections[-1] if self.sections else None
        if last and last.label and not last.text:
            return last.label
        found = re.search(r"(?:^|\n)(\w[\w ]{0,30})[:：]\s*$", self.text[-80:])
        return found[1].lower() if found and len(found[1].split()) <= 3 else ""

    @lazy
    def current(self) -> list[Section]:
        """Its sections, without the worked examples that come before the real case."""
        solved = [
            at
            for at, section in enumerate(self.sections[:-1])
            if self.open_label and section.label == self.open_label
        ]
        return self.sections[solved[-1] + 1 :] if solved else self.sections

    def texts(self, kind: Kind) -> list[str]:
        """Of subjects with one label, all but the last are examples."""
        found = [section for section in self.current if section.kind == kind and section.text]
        if kind == "subject" and self.open_label:
            found = list({section.label: section for section in found}.values())
        return [section.text for section in found]


def user_page(text: str) -> Page:
    return Page(_paid_for(text), is_system=False)


def system_page(text: str) -> Page:
    """A system prompt comes again and again, so its reading is kept. Each request pays alike."""
    return _system_page(_paid_for(text))


@lru_cache(maxsize=16)
def _system_page(text: str) -> Page:
    return Page(text, is_system=True)


def within_reach(text: str) -> str:
    half = READ_CHARS // 2
    return text if len(text) <= READ_CHARS else f"{text[:half]}\n{text[-half:]}"


def _paid_for(text: str) -> str:
    text = within_reach(text).replace("\r\n", "\n").removeprefix("\ufeff")
    spend("reading its prompt", len(text) // 2)
    return text
