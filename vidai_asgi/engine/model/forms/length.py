"""Text of so many words, sentences, lines or paragraphs; or a title."""

from ... import language
from ..cues import Cue, pattern
from ..reading.lengths import Length, asked_lengths
from ..writer import Writer
from ..writing import answers
from ..writing.prose import MOST_ITEMS, MOST_WORDS

_TITLE = Cue(
    "title headline subject slogan tagline 标",
    r"(?i)\b(?:write|generate|create|suggest|give|provide|propose|with|return|output|make|need)"
    r"(?: (?:me|it|only|just)){0,2} (?:an?|the|one) (?:[\w-]+,? ){0,4}?"
    r"(?:title|headline|subject line|slogan|tagline)\b"
    r"|\btitle (?:only|this|of (?:at most|no more))|标题",
)
_HAS_AN_END = pattern(r"[.!?。！？][\"'”)]*$")
_WORDS_IN_A_TITLE = Length(0, 8)
_LONGEST_TITLE = 30
_USUAL_SENTENCES = 3
_WORDS_IN_A_PARAGRAPH = 90
_FEW_WORDS = 5


def reply(writer: Writer) -> str | None:
    asked, prose = asked_lengths(writer.prompt), writer.prose
    words = asked.get("word", _WORDS_IN_A_TITLE)
    is_a_title = writer.prompt.ask(_TITLE) or writer.prompt.user.open_label == "title"
    if is_a_title and "paragraph" not in asked and words.most < _LONGEST_TITLE:
        text = prose.title(words.least or min(words.most, prose.size(prose.title())))
    elif asked:
        text = _text(writer, asked)
    else:
        return None
    return language.clip(text, asked["character"].most) if "character" in asked else text


def _text(writer: Writer, asked: dict[str, Length]) -> str:
    prose = writer.prose
    words = asked.get("word", Length(0, MOST_WORDS))
    each = asked.get("sentence") or asked.get("line") or Length(0, MOST_ITEMS)
    paragraphs = min(asked["paragraph"].least or 1, MOST_ITEMS) if "paragraph" in asked else 0
    if words.least and not each.least:
        size = min(words.least, MOST_WORDS)
        sentences = _of_words(writer, size)
        paragraphs = paragraphs or size // _WORDS_IN_A_PARAGRAPH
    else:
        usual = min(each.most, _USUAL_SENTENCES)
        least = min(each.least or usual * bool(paragraphs), MOST_ITEMS // (paragraphs or 1) or 1)
        sentences = _of_sentences(writer, least * (paragraphs or 1), usual)
        while len(sentences) > max(1, least) and prose.size(prose.join(sentences)) > words.most:
            sentences.pop()
        if len(sentences) == 1 and prose.size(sentences[0]) > words.most:
            sentences = _of_words(writer, min(words.most, MOST_WORDS))
    if "line" in asked:
        return "\n".join(sentences)
    return "\n\n".join(prose.in_paragraphs(sentences, paragraphs or 1))


def _of_sentences(writer: Writer, exactly: int, usual: int) -> list[str]:
    """What is known, filled up to `exactly` that many if that is given."""
    size = exactly or usual
    if not (known := _known(writer, size)[:size]):
        return writer.prose.sentences(size)
    return known + [writer.prose.sentence(is_linked=True) for _ in range(exactly - len(known))]


def _known(writer: Writer, size: int) -> list[str]:
    known = answers.summary(writer.prompt, size) or writer.known_answer()
    full_stop = writer.prose.phrases.full_stop
    return [
        sentence if _HAS_AN_END.search(sentence) else sentence.rstrip(";") + full_stop
        for sentence in language.sentences("\n".join(known))
    ]


def _of_words(writer: Writer, words: int) -> list[str]:
    """Exactly that many, with as much of what is known as fits."""
    prose = writer.prose
    known = _known(writer, 1 + words // 15)
    if words <= _FEW_WORDS or (known and prose.size(known[0]) > words):
        return [_cut_down(writer, known[0], words) if known else prose.title(words).capitalize()]
    while prose.size(prose.join(known)) > words:
        known.pop()
    return known + prose.of_size(words - prose.size(prose.join(known)), opens=not known)


def _cut_down(writer: Writer, sentence: str, words: int) -> str:
    """A very short answer is the words that the question lacks, since it asks for those."""
    if writer.prompt.is_chinese:
        return sentence[:words]
    said = (answers.found_by_tools(writer.prompt) or sentence).split()
    if words <= _FEW_WORDS:
        in_question = language.stems(writer.prompt.question)
        said = [word.strip(".,;") for word in said if language.stems(word) - in_question]
    return " ".join([*said, *writer.prose.title(words).split()][:words])
