"""One message, and the places where it asks for something."""

import re
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from ....core.budget import may_pause, spend
from ....core.lazy import lazy
from ..cues import Cue, either, pattern, tokens
from .headings import Kind
from .orders import SENTENCE_BREAK, is_plainly_a_request, is_request
from .sections import Section, split_sections

READ_CHARS = 200_000
"""Of a longer message, this much is read: half from its start, and half from its end."""
_PURPOSE = "reading its prompt"
_SENTENCE_CHARS = 2000
_EDGE_CHARS = 400
"""Orders mostly stand this near to the start or the end."""
_NEARBY_CHARS = 400
_FOLLOWING_CHARS = 6000
_PLACES = 50
"""How many times one cue is looked at, in one page."""

_NEGATION = either("not, never, (?<!or )(?<!/)no(?= ), without, avoid, instead of, rather than")
_EXCEPTION = either(
    "other, than, but, except, besides, exceed, over, beyond, outside, just, only, 超过"
)
_NEGATED = pattern(rf"(?:{_NEGATION}|n['’]t\b|不要|不用|别)(?!.*{_EXCEPTION})[^,;:，(—]{{0,40}}$")
_OF_A_PRODUCT = pattern(
    r"(?i)\b(?:product|app|application|company|platform|software|website) (?:that|which) [^,;:]*$"
)
_CONDITIONAL = pattern(
    r"(?i)^\W*(?:if|when|whenever|where|for any|in case)\b(?! (?:you )?(?:answer|respond|repl))"
    r"|\b(?:when|where|if|as) (?:\w+ ){0,2}(?:appropriate|needed|necessary|useful|helpful|asked"
    r"|relevant|requested|possible)|\byou (?:can|may)\b(?! only)|如果"
    r"|\b(?:ask|invite|remind|encourage|help) (?:the )?(?:users?|customers?|students?|them) to"
)
_WRAPPED = pattern(
    r"\n(?<=[^\n]{40}\n)(?:(?<=[a-z,]\n)|(?<=[a-z,] \n)) *+(?!def )(?=[a-z']+ [a-z0-9])"
)
"""A line break within a sentence, as in a prompt that is written in source code."""
_OPEN_LABEL = pattern(r"(?:^|\n|[.?] )(\w+(?: \w+){0,2})[:：]\s*$")


class Ask(Struct, frozen=True):
    """A place where a page asks for something."""

    match: re.Match[str]
    before: str
    after: str
    """The rest of its sentence, on either side."""
    is_conditional: bool
    """Whether it holds only now and then: `When you show code, use Python.`"""

    @property
    def sentence(self) -> str:
        return self.before + self.match[0] + self.after

    @property
    def following(self) -> str:
        """What the page goes on to say."""
        return self.match.string[self.match.end() : self.match.end() + _FOLLOWING_CHARS]


class Page:
    def __init__(self, text: str, is_system: bool) -> None:
        self.text = text = _WRAPPED.sub(" ", text) if "\n" in text else text
        self.sections = split_sections(text, "instruction" if is_system else "subject")
        # What looks like a subject or a result in a system prompt is part of an example.
        material = ("context",) if is_system else ("context", "subject", "result")
        kept = [section.as_written for section in self.sections if section.kind not in material]
        self.instructions = "\n".join(kept)
        """The text without its material, whose words must not be taken for orders."""
        self._asks: dict[Cue, list[Ask]] = {}

    @lazy
    def tokens(self) -> set[str]:
        return tokens(self.instructions)

    @lazy
    def _requests(self) -> list[tuple[int, int, set[str]]]:
        """Where each sentence that asks for something starts and ends, and its tokens."""
        text, start, sentences = self.instructions, 0, []
        breaks = [found.span() for found in SENTENCE_BREAK.finditer(text)]
        for end, next_start in [*breaks, (len(text), 0)]:
            for at in range(start, end, _SENTENCE_CHARS):
                may_pause(_PURPOSE)
                stop = min(end, at + _SENTENCE_CHARS)
                sentence, is_inside = text[at:stop], _EDGE_CHARS < at < len(text) - _EDGE_CHARS
                if (
                    is_plainly_a_request(sentence)
                    if is_inside or "](" in sentence
                    else is_request(sentence)
                ):
                    sentences.append((at, stop, tokens(sentence)))
            start = next_start
        return sentences

    def asks(self, cue: Cue) -> list[Ask]:
        """Where the cue stands in a request, and is neither forbidden nor merely quoted."""
        if cue.triggers.isdisjoint(self.tokens):
            return []
        if cue not in self._asks:
            self._asks[cue] = self._find(cue)
        return self._asks[cue]

    def _find(self, cue: Cue) -> list[Ask]:
        text, found, left = self.instructions, [], _PLACES
        for start, end, words in self._requests:
            if left and not words.isdisjoint(cue.triggers):
                may_pause(_PURPOSE)
                for match in islice(cue.pattern.finditer(text, start, end), left):
                    left -= 1
                    before = text[start : match.start()][-_NEARBY_CHARS:]
                    after = text[match.end() : end][:_NEARBY_CHARS]
                    if _is_meant(before):
                        sentence = before + match[0] + after
                        found.append(Ask(match, before, after, bool(_CONDITIONAL.search(sentence))))
        return found

    @lazy
    def open_label(self) -> str:
        """The label at its very end, such as `Answer:`, for the model to go on from."""
        last = self.sections[-1] if self.sections else None
        if last and last.label and not last.text:
            return last.label
        found = _OPEN_LABEL.search(self.text[-80:]) if last and last.label else None
        return found[1].lower() if found else ""

    @lazy
    def current(self) -> list[Section]:
        """Its sections, without the worked examples that come before the real case."""
        labels = [section.label for section in self.sections[:-1]] if self.open_label else []
        if self.open_label.startswith("thought"):  # those before it are an agent's own steps
            return self.sections
        solved = [at for at, label in enumerate(labels) if label == self.open_label]
        return self.sections[solved[-1] + 1 :] if solved else self.sections

    @lazy
    def texts(self) -> dict[Kind, list[str]]:
        """Its material, by kind. Before an open label, only the last subject of a label is real."""
        found: dict[Kind, dict[object, str]] = {"question": {}, "context": {}, "subject": {}}
        for at, section in enumerate(self.current):
            if section.kind in found and (text := section.text):
                may_be_an_example = section.kind == "subject" and self.open_label
                found[section.kind][section.label if may_be_an_example else at] = text
        return {kind: list(texts.values()) for kind, texts in found.items()}


def _is_meant(before: str) -> bool:
    is_quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    return not (is_quoted or _NEGATED.search(before[-120:]) or _OF_A_PRODUCT.search(before[-60:]))


def user_page(text: str) -> Page:
    return Page(_paid_for(text, 1), is_system=False)


def system_page(text: str) -> Page:
    """A system prompt comes again and again, so its reading is kept. Each request pays alike."""
    return _system_page(_paid_for(text, 3))


@lru_cache(maxsize=16)
def _system_page(text: str) -> Page:
    return Page(text, is_system=True)


def within_reach(text: str) -> str:
    half = READ_CHARS // 2
    return text if len(text) <= READ_CHARS else f"{text[:half]}\n{text[-half:]}"


def _paid_for(text: str, chars_per_step: int) -> str:
    text = within_reach(text).replace("\r\n", "\n").removeprefix("\ufeff")
    spend(_PURPOSE, len(text) // chars_per_step + 4 * (text.count("\n") + text.count(". ")))
    return text
