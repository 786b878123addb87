"""What the prompt's own material says: the sentence that answers, and whether a claim holds."""

import re

from ....core.budget import spend
from ... import language
from ..reading.orders import PLACEHOLDER, is_about_the_reply, is_order, is_question
from ..reading.prompt import SHORT_CHARS, Prompt
from ..reading.sections import LABELLED
from .fit import relevance, stems

_SUPPORTED = 0.7
_ON_TOPIC = 0.5
"""The share of the question's words that a sentence needs, if it is not marked as context."""

_MARKS = re.compile(
    r"^(?:[-*•>]|\[\d+\]|\d+[.)]|#+|(?:Response|Answer|A|Content|Text):) +|</?[\w-]{1,40}(?: [^<>]{0,200})?>|[«»]"
)
_METADATA = re.compile(r"[a-z_]{1,30}: \S*$")
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|cannot)\b|n['’]t\b|[不没]")
_EXACT = re.compile(r"\d+|(?<=[a-z,] )[A-Z][a-z]+")
_WANTS_A_FIGURE = re.compile(
    r"(?i)\b(?:when|how (?:many|much|long|old|tall|high|far)|what (?:year|time))\b|多少|何时|时候|几"
)


def statements(text: str) -> list[str]:
    spend("reading its prompt", len(text) // 4)
    found = (_MARKS.sub("", sentence).strip() for sentence in language.sentences(text))
    return [s for s in found if len(s) > 3 and not (is_question(s) or _METADATA.match(s))]


def best_sentence(prompt: Prompt) -> str | None:
    """The sentence that answers the question. Marked context always gives one."""
    question = prompt.question or (prompt.task if prompt.context != prompt.task else "")
    if not question:
        return None
    if prompt.context:
        sentences = statements("\n".join([prompt.context, *prompt.user.texts("subject")]))
        sentences = [s for s in sentences if s not in question and not is_about_the_reply(s)]
        return _best(question, sentences)
    if not prompt.question or (question == prompt.user.text and len(prompt.request.messages) == 1):
        return None
    texts = [*(page.text for page in prompt.pages), prompt.earlier]
    wanted = stems(question)
    lines = [line for text in texts for line in text.splitlines() if _may_hold(line, wanted)]
    facts = [s for s in statements("\n".join(lines)) if _is_fact(s) and question not in s]
    return _best(question, [s for s in facts if len(stems(s) & wanted) >= _ON_TOPIC * len(wanted)])


def _may_hold(line: str, wanted: set[str]) -> bool:
    """A quick look, which spares most of a long system prompt the slow one."""
    spend("reading its prompt", 1 + len(wanted) * (1 + len(line) // 500) // 10)
    lowered = line.lower()
    return any(stem in lowered for stem in wanted)


def _is_fact(sentence: str) -> bool:
    is_template = sentence.endswith(":") or LABELLED.match(sentence) or PLACEHOLDER.search(sentence)
    return not (is_template or is_order(sentence))


def _best(question: str, sentences: list[str]) -> str | None:
    scores = relevance(question, sentences)
    if _WANTS_A_FIGURE.search(question):
        scores = [
            score * (1.5 if re.search(r"\d", sentence) else 1)
            for sentence, score in zip(sentences, scores, strict=True)
        ]
    if not scores:
        return None
    return language.clip(sentences[scores.index(max(scores))], 1000)


def is_supported(claim: str, context: str) -> bool:
    """Most of its words are there, all of its names and numbers, and no denial of it."""
    claim = claim[:SHORT_CHARS]
    if support(claim, context) < _SUPPORTED or any(e not in context for e in _EXACT.findall(claim)):
        return False
    sentences = statements(context)
    nearest = _best(claim, sentences) or ""
    is_one_claim = len(language.sentences(claim)) == 1
    return not is_one_claim or bool(_NEGATION.search(claim)) == bool(_NEGATION.search(nearest))


def support(claim: str, context: str) -> float:
    """The share of the claim's words that the context has."""
    claimed = stems(claim[:SHORT_CHARS])
    return len(claimed & stems(context)) / len(claimed) if claimed else 1
