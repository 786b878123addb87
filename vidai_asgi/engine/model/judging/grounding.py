"""What the prompt's own material says: the sentence that answers, and whether a claim holds."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ....core.budget import spend
from ... import language
from ..cues import any_word, pattern
from ..reading.headings import LABEL
from ..reading.orders import GAP, is_about_the_reply, is_order, is_question
from ..reading.prompt import SHORT_CHARS, Prompt
from .fit import relevance, stems

_SUPPORTED = 0.7
_SOUGHT = 100
_ON_TOPIC = 0.5
"""The share of the question's words that a sentence needs, if it is not marked as context."""

_MARKS = pattern(
    r"^(?:[-*•>]|\[\d+\]|\d+[.)]|#+|(?:Response|Answer|A|Content|Text):) +"
    r"|</?[\w-]{1,40}(?: [^<>]{0,200})?>|[«»]"
)
_EARLIER_ANSWER = pattern(r"^.{0,80}\b(?:existing|original|previous) answer: ")
_METADATA = pattern(r"[a-z_]{1,30}: \S*$")
_REFERS_BACK = any_word("it, its, he, she, they, this")
_NEGATION = pattern(r"(?i)\b(?:not|never|no|cannot)\b|n['’]t\b|[不没]")
_EXACT = pattern(r"\d+|(?<=[a-z,] )[A-Z][a-z]+")
_SIGNS_OF_AN_ANSWER = {
    any_word(
        "when, how (?:many|much|long|old|tall|far), what (?:year|time), 多少, 何时, 时候"
    ): r"\d",
    any_word("where, 哪里, 哪儿"): r"\b(?:in|at|near) (?:the )?[A-Z]|位于|在",
}
"""For each kind of question, what its answer is likely to hold."""
_WITHIN_JSON = pattern(r'[{\[,] ?"\w{1,40}": ?"|"(?=[,}\]])[}\]]*+,?(?! ?")')
_WITHIN_AN_ARRAY = pattern(r'\["|", ?"(?!\w{1,40}":)|"\]')


def statements(text: str) -> list[str]:
    found = []
    text = _WITHIN_AN_ARRAY.sub("\n", text) if '["' in text else text
    for line in (_WITHIN_JSON.sub("\n", text) if '":' in text else text).splitlines():
        spend("reading its prompt", 5 + len(line) // 4)
        found += [_MARKS.sub("", sentence).strip() for sentence in language.sentences(line)]
    found = [s if s.count('"') % 2 == 0 else s.strip('"') for s in found]
    return [s for s in found if len(s) > 3 and not (is_question(s) or _METADATA.match(s))]


def best_sentence(prompt: Prompt) -> str | None:
    """The sentence that answers the question. Marked context always gives one."""
    if prompt.context and prompt.task != prompt.context[:SHORT_CHARS]:
        question = prompt.question or prompt.task
        text = "\n".join([prompt.context, *prompt.user.texts["subject"]])
        near = sharing_words(text, stems(question))
        if not near and (elsewhere := _unmarked_answer(prompt)):
            return elsewhere
        facts = statements(near + text[:SHORT_CHARS])
        facts = [s for s in facts if s not in question and not is_about_the_reply(s)]
        return best_of(question, list(dict.fromkeys(facts)))
    return _unmarked_answer(prompt)


def _unmarked_answer(prompt: Prompt) -> str | None:
    if not (question := prompt.question):
        return None
    pages = [page.text for page in prompt.pages if page.text != question]
    if not (text := "\n".join([*pages, prompt.earlier])):
        return None
    wanted = stems(question)
    facts = statements(sharing_words(text, wanted, least=_ON_TOPIC * len(wanted)))
    facts = [_EARLIER_ANSWER.sub("", sentence) for sentence in facts]
    facts = [s for s in facts if len(stems(s) & wanted) >= _ON_TOPIC * len(wanted)]
    return best_of(question, [s for s in facts if _is_fact(s) and question not in s])


def sharing_words(text: str, wanted: set[str], least: float = 1) -> str:
    """The lines that may have that many of the stems. This spares the rest a slower look."""
    sought = sorted(wanted)[:_SOUGHT]
    spend("reading its prompt", (1 + len(sought)) * (len(text) // 500 + text.count("\n") // 10))
    lowered = text.lower()
    if len(present := [stem for stem in sought if stem in lowered]) < max(1, least):
        return ""
    lines = zip(text.split("\n"), lowered.split("\n"), strict=True)
    return "".join(
        f"{line}\n" for line, low in lines if sum(map(low.__contains__, present)) >= least
    )


def _is_fact(sentence: str) -> bool:
    is_template = sentence.endswith(":") or LABEL.match(sentence) or GAP.search(sentence)
    return not (is_template or is_order(sentence))


def best_of(question: str, sentences: list[str]) -> str | None:
    return language.clip(sentences[best_at(question, sentences)], 1000) if sentences else None


def best_at(question: str, sentences: list[str], headings: Sequence[str] = ()) -> int:
    """A sentence is also about its heading; and if it starts with `It`, about the one before."""
    passages = [
        f"{before} {sentence}" if _REFERS_BACK.match(sentence) else sentence
        for before, sentence in pairwise(["", *sentences])
    ]
    if headings:
        passages = list(map(" ".join, zip(headings, passages, strict=True)))
    scores = [
        score / (10 if sentence.isascii() and sentence.count(" ") < 2 else 1)  # a mere heading
        for sentence, score in zip(sentences, relevance(question, passages), strict=True)
    ]
    for kind, sign in _SIGNS_OF_AN_ANSWER.items():
        if kind.search(question):
            pairs = zip(sentences, scores, strict=True)
            scores = [score * (1.5 if re.search(sign, text) else 1) for text, score in pairs]
    return scores.index(max(scores))


def is_supported(claim: str, context: str) -> bool:
    """Most of its words are there, all of its names and numbers, and no denial of it."""
    claim = claim[:SHORT_CHARS]
    if support(claim, context) < _SUPPORTED or any(e not in context for e in _EXACT.findall(claim)):
        return False
    sentences = statements(context)
    nearest = best_of(claim, sentences) or ""
    is_one_claim = len(language.sentences(claim)) == 1
    return not is_one_claim or bool(_NEGATION.search(claim)) == bool(_NEGATION.search(nearest))


def support(claim: str, context: str) -> float:
    """The share of the claim's words that the context has."""
    claimed = stems(claim[:SHORT_CHARS])
    return len(claimed & stems(context)) / len(claimed) if claimed else 1
