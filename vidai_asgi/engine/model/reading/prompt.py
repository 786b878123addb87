"""All that the default model knows of a request. Each part is worked out when first needed."""

import re

from ....core.budget import spend
from ....core.lazy import lazy
from ....core.request import ModelRequest
from ... import language
from ..cues import Cue, pattern
from ..turn import Turn
from .orders import FORMAT, GAP, SENTENCE_BREAK, VERBS, is_about_the_reply, is_order, is_question
from .page import Ask, Page, system_page, user_page, within_reach
from .small_talk import SmallTalk, small_talk

SHORT_CHARS = 4000
"""How much of a question or subject is searched for values and weighed."""
_EARLIER_MESSAGES = 200
_RESULTS = 50

_INLINE_QUESTION = pattern(r"(?i)\b(?:question|query|task|request): +(\S[^\n]{2,400})")
_QUOTATION = pattern(r"[\"“「]([^\"“”「」\n]{4,2000})[\"”」]|(?<!\w)'([^\n]{4,2000}?)'(?!\w)")
_OBSERVATION = pattern(
    r"(?im)(?:^observation(?: \d+)?:|<observation>|^[\[# ]++observation_?\d*[\]# ]*+\n)"
    r"((?:(?!\n\n|\nthought|</observation>)(?s:.)){1,2000})"
)
_BEFORE_A_SHAPE = pattern(
    r"(?i)\b(?:keys|fields|columns|headers|categories|labels|options|line|of)$"
)
_ABOUT = pattern(
    r"(?i)\babout (?!\d)"
    r"((?:(?!(?:in|with|as|using|that|which|and|for|to|is|it|this|me|you)\b)[\w'-]{1,30} ?){1,5})"
)
_NO_TOPIC = VERBS | frozenset(
    """
    help hello hi hey thanks thank yes true false json xml yaml markdown word words sentence
    sentences paragraph paragraphs bullet bullets points numbered comma separated table column
    columns rows title headline short long brief exactly least one two three four five six seven
    eight nine ten following text question response like want need must new task array object keys
    fields items good best way many get us essay story poem line lines per nothing else less fewer
    介绍 解释 回答 列出 列举 生成 关于 一句 句话 标题 你好 谢谢 总结 输出 返回 格式 给出
    """.split()  # noqa: SIM905
)


class Prompt:
    def __init__(self, request: ModelRequest, turn: Turn) -> None:
        self.request, self.turn = request, turn

    @lazy
    def user(self) -> Page:
        """With no message from the user, the system prompt stands in."""
        return user_page(self.turn.prompt or self.request.system)

    @lazy
    def pages(self) -> list[Page]:
        """Where orders may stand. Those of an earlier page count for more."""
        pages = [self.user]
        if self.turn.asides:
            pages.append(user_page("\n\n".join(map(within_reach, self.turn.asides[-5:]))))
        if self.turn.prompt and (system := self.request.system):
            pages.append(system_page(system))
        return pages

    @lazy
    def instructions(self) -> str:
        return "\n\n".join(page.instructions for page in reversed(self.pages))

    @lazy
    def tokens(self) -> set[str]:
        """Those of its instructions, for a quick look before a slow one."""
        return self.user.tokens.union(*[page.tokens for page in self.pages[1:]])

    def asks(self, cue: Cue, even_conditional: bool = False) -> list[Ask]:
        if cue.triggers.isdisjoint(self.tokens):
            return []
        found = [ask for page in self.pages for ask in page.asks(cue)]
        return found if even_conditional else [ask for ask in found if not ask.is_conditional]

    def ask(self, cue: Cue) -> Ask | None:
        return found[0] if (found := self.asks(cue)) else None

    @lazy
    def _own_words(self) -> list[str]:
        """The user's unlabelled sentences, less the orders about the reply and their templates."""
        kept: list[str] = []
        unlabelled = (s.text for s in self.user.current if s.kind == "instruction" and not s.label)
        for sentence in SENTENCE_BREAK.split("\n".join(unlabelled)):
            spend("reading its prompt", 3)
            sentence = sentence.strip()
            if is_about_the_reply(sentence):
                kept += _material_within(sentence)
            elif any(map(str.isalnum, sentence)) and not GAP.search(sentence[:200]):
                kept.append(sentence)
        return kept

    @lazy
    def _inline_question(self) -> str:
        """As in `Pick the choice that suits the question: 'Why?'`"""
        text = self.user.instructions[-SHORT_CHARS:]
        found: list[str] = _INLINE_QUESTION.findall(text) if ": " in text else []
        return found[-1].strip("'\" ") if found else ""

    @lazy
    def question(self) -> str:
        """What the user wants to know, or to have done."""
        if labelled := self.user.texts["question"]:
            return labelled[-1][:SHORT_CHARS]
        if self._inline_question:
            return self._inline_question
        asked = [sentence for sentence in self._own_words if is_question(sentence)]
        return asked[-1][-SHORT_CHARS:] if asked else ""

    @lazy
    def subject(self) -> str:
        """The text to be judged or worked on, if there is any but the question."""
        if labelled := self.user.texts["subject"]:
            return "\n".join(labelled)
        if self.user.texts["question"] or self.user.texts["context"]:
            return ""
        if said := [sentence for sentence in self._own_words if not is_question(sentence)]:
            return "\n".join(said)
        return "\n".join(text for text in _quotations(self.question) if " " in text)

    @lazy
    def _labelled_task(self) -> str:
        labelled = [*self.user.texts["question"][-1:], *self.user.texts["subject"]]
        return "\n".join(labelled)[:SHORT_CHARS] or self._inline_question

    @lazy
    def small_talk(self) -> SmallTalk | None:
        return small_talk(self._labelled_task or self.user.text)

    @lazy
    def task(self) -> str:
        """The question with its subject: what tools, labels and values should fit."""
        if self._labelled_task:
            return self._labelled_task
        if self.request.tools:  # then its orders are work for them too
            return self.user.text[:SHORT_CHARS]
        said = " ".join(self._own_words) or "\n".join(self.user.texts["context"])
        return (said or self.user.text)[:SHORT_CHARS]

    @property
    def has_material(self) -> bool:
        """Whether its task is more than an order about the reply."""
        is_all_of_it = self.task == self.user.text[:SHORT_CHARS]
        return bool(not is_all_of_it or self.request.tools or self._own_words)

    @lazy
    def context(self) -> str:
        """What is marked as background, in any page."""
        return "\n".join(text for page in self.pages for text in page.texts["context"])

    @lazy
    def earlier(self) -> str:
        """What the user said in other messages."""
        said = [m.content for m in self.request.messages[-_EARLIER_MESSAGES:] if m.role == "user"]
        others = [text[:SHORT_CHARS] for text in said if text is not self.turn.prompt]
        text = within_reach("\n\n".join(others))
        spend("reading its prompt", len(text) // 10)
        return text

    @lazy
    def results(self) -> list[str]:
        """What tools gave in this turn, even where it is written into the user's own message."""
        text = self.user.text
        if "bservation" not in text or self.tokens.isdisjoint(("action", "tool", "tools")):
            return self.turn.results
        # An agent's own steps come after the question. Any before it are examples.
        start = self.question[:100] if self.user.texts["question"] else "\n\n"
        steps = text.rstrip().rpartition(start)[2]
        written = [] if "final answer:" in steps.lower() else _OBSERVATION.findall(steps)
        return [result.strip() for result in written[-_RESULTS:]] + self.turn.results

    @lazy
    def is_chinese(self) -> bool:
        return not self.user.text.isascii() and language.is_chinese(self.task)

    @lazy
    def topic(self) -> str:
        """A few words that say what it is about, and that are no part of an order."""
        is_plain = len(self.user.text) < 500 and "about" in self.user.tokens
        about = _ABOUT.search(self.question or self.user.instructions) if is_plain else None
        if about and _NO_TOPIC.isdisjoint(about[1].lower().split()):
            return about[1].strip()
        words = _keywords((self.question or self.task)[:300])
        return ("" if self.is_chinese else " ").join(words[:3])

    @lazy
    def keywords(self) -> list[str]:
        """The five that its material uses most."""
        return _keywords((self.subject or self.context or self.task)[:SHORT_CHARS])[:5]


def _keywords(text: str) -> list[str]:
    spend("reading its prompt", len(text) // 4)
    return [word for word in language.keywords(text, 20) if _is_topical(word)]


def _is_topical(word: str) -> bool:
    is_grammar = "\u3041" <= word[0] <= "\u309f"  # Japanese writes it in hiragana
    return word not in _NO_TOPIC and len(word) <= 30 and not is_grammar


def _material_within(order: str) -> list[str]:
    """What an order quotes, or gives after a colon: `Classify this: I love it`."""
    order = order.partition("{")[0]
    head, tail = [*re.split(r": |：", order, maxsplit=1), ""][:2]
    is_a_shape = FORMAT.pattern.search(head[-20:]) or _BEFORE_A_SHAPE.search(head[-20:])
    if tail and not (is_a_shape or is_order(tail) or tail[0] in "[<"):
        return [tail]
    return [text for text in _quotations(order[:SHORT_CHARS]) if " " in text or not text.isascii()]


def _quotations(text: str) -> list[str]:
    return [double or single for double, single in _QUOTATION.findall(text)]
