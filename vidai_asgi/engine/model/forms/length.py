"""Text of so many words, sentences, lines or paragraphs; or a title."""

import re

from ... import language
from ..reading.page import Ask
from ..reading.quantities import COUNT, count
from ..writer import Writer
from ..writing import answers
from ..writing.prose import MOST_ITEMS, MOST_WORDS

_LENGTH = re.compile(
    rf"(?i)(?:({COUNT})(?: ?[-–~到至] ?| to | or | and ))?({COUNT}|\ba(?= (?:short |brief )?(?:sentence|paragraph|word\b(?! (?:for|that|doc)))))"
    r"[ -]?(?:(?:short|brief|full|complete|concise|simple|long|single|clear) |个)?"
    r"(word|sentence|paragraph|line|character|char|字|句|段|行|(?<=个)词)s?(?![a-z])"
)
_UNITS = {
    "字": "word",
    "词": "word",
    "句": "sentence",
    "段": "paragraph",
    "行": "line",
    "char": "character",
}
_AT_MOST = re.compile(
    r"(?i)(?:at most|more than|longer than|up to|max\w*(?: of|:)?|within|exceed\w*|limit\w*(?: \w+){0,3}"
    r"|(?P<below>under|(?:less|fewer|shorter) than|below)|不超过|最多|≤|<=?) ?$"
)
_AT_MOST_AFTER = re.compile(r"(?i),? ?\(?(?:or (?:less|fewer)|max|at most|以内|之内|内)")
_MORE_THAN = re.compile(r"(?i)(?<!no )(?<!not )(?:\bmore than|\bover) $")
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)\b(?:these|those|the (?:following|first|last|next)|this|my|following|how long is|how many \w+ (?:is|are)|read) $"
)
_TITLE = re.compile(
    r"(?i)\b(?:write|generate|create|suggest|give|provide|propose|up with|return|output|make|with|need)"
    r"(?: (?:me|it|only|just))* (?:an?|the|one) (?:[\w-]+,? ){0,4}?(?:title|headline|subject line|slogan|tagline)\b"
    r"|\btitle (?:only|this|of (?:at most|no more))|标题"
)
_WORDS_IN_A_PARAGRAPH = 90


def reply(writer: Writer) -> str | None:
    prompt, prose = writer.prompt, writer.prose
    wanted: dict[str, tuple[int, int]] = {}
    for ask in prompt.asks(_LENGTH):
        if not ask.is_conditional and not _OF_SOMETHING_ELSE.search(ask.before):
            unit = ask.match[3].lower()
            wanted.setdefault(_UNITS.get(unit, unit), _bounds(ask))
    is_title = (
        prompt.ask(_TITLE) and "paragraph" not in wanted and wanted.get("word", (0, 0))[1] < 30
    )
    if is_title:
        least, most = wanted.get("word", (0, 8))
        text = prose.title(least or min(most, prose.size(prose.title())))
    elif not wanted:
        return None
    else:
        text = _text(writer, wanted)
    return _cut(text, wanted["character"][1]) if "character" in wanted else text


def _bounds(ask: Ask) -> tuple[int, int]:
    """The least and the most."""
    low, high = (
        count(end) if end.lower() != "a" else 1
        for end in (ask.match[1] or ask.match[2], ask.match[2])
    )
    if _MORE_THAN.search(ask.before) and not re.search(r"(?i)\b(?:not|never)\b|n['’]t", ask.before):
        low = high = high + 1
    elif (limit := _AT_MOST.search(ask.before)) or _AT_MOST_AFTER.match(ask.after):
        low, high = 0, high - bool(limit and limit["below"])
    high = max(
        1,
        min(high, MOST_WORDS if ask.match[3].lower()[:4] in ("word", "char", "字") else MOST_ITEMS),
    )
    return min(low, high), high


def _text(writer: Writer, wanted: dict[str, tuple[int, int]]) -> str:
    prose = writer.prose
    least, most = wanted.get("sentence") or wanted.get("line") or (0, MOST_ITEMS)
    paragraphs = max(1, wanted.get("paragraph", (1, 1))[0])
    least_words, most_words = wanted.get("word", (0, MOST_WORDS))
    if least_words and not least:
        sentences = _of_words(writer, least_words)
        if "paragraph" not in wanted:
            paragraphs = max(1, least_words // _WORDS_IN_A_PARAGRAPH)
    else:
        if "paragraph" in wanted:
            least = (
                min(most, 3) * paragraphs
                if not least or paragraphs == 1 and not least
                else least * paragraphs
            )
            most = least
        known = _known(writer, min(most, least or 3))[:most]
        sentences = (
            known
            + prose.sentences((least or (0 if known else min(most, 3))) - len(known) + bool(known))[
                bool(known) :
            ]
        )
        while len(sentences) > max(1, least) and prose.size(prose.join(sentences)) > most_words:
            sentences.pop()
        if prose.size(prose.join(sentences)) > most_words and len(sentences) == 1:
            sentences = _of_words(writer, most_words)
    if "line" in wanted:
        return "\n".join(sentences)
    return "\n\n".join(prose.in_paragraphs(sentences, paragraphs))


def _known(writer: Writer, size: int) -> list[str]:
    known = answers.summary(writer.prompt, size) or writer.known_answer()
    sentences = language.sentences("\n".join(known))
    return [
        s
        if s.rstrip("\"'”)")[-1:] in ".!?。！？"
        else s.rstrip(";") + writer.prose.phrases.full_stop
        for s in sentences
    ]


def _of_words(writer: Writer, words: int) -> list[str]:
    """Exactly that many, with as much of what is known as fits."""
    prose = writer.prose
    known = _known(writer, 1 + words // 15)
    if words <= 5 or (known and prose.size(known[0]) > words):
        return [_few_words(writer, known, words)]
    while prose.size(prose.join(known)) > words:
        known.pop()
    return known + prose.of_size(words - prose.size(prose.join(known)), opens=not known)


def _few_words(writer: Writer, known: list[str], words: int) -> str:
    """The words of the answer that the question lacks, since those are what it asks for."""
    prose, asked = writer.prose, language.stems(writer.prompt.question)
    if not known or not prose.phrases.space:
        return known[0][:words] if known else prose.title(words).capitalize()
    said = known[0].rpartition("found: ")[2].split()
    new = [word.strip(".,;") for word in said if language.stems(word) - asked]
    return " ".join([*(new if words <= 5 else said), *prose.title(words).split()][:words])


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else language.clip(text, most)
