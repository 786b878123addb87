"""One of a closed set: yes or no, one of some labels, or the letter or number of an option."""

from ..cues import Cue, either
from ..writer import Writer
from .explaining import explained

_BY_ITS_MARK = Cue(
    "letter number index choice which choose select pick b 母 项 号",
    r"\b[A-D](?:, | or |/)[B-E]\b|"
    + either(
        """letter, number, index, multiple.choice, which (?:of|one|option), choose, select, pick,
        字母, 选项, 序号"""
    ),
)


def reply(writer: Writer) -> str | None:
    label = chosen(writer)
    return None if label is None else explained(label, writer)


def chosen(writer: Writer) -> str | None:
    label = writer.judge.label
    may_be_a_mark = label is None or (len(label) == 1 and label.upper() not in "YN01")
    return (may_be_a_mark and _mark(writer)) or label


def _mark(writer: Writer) -> str | None:
    """The letter of the best option; or its number, if a number is asked for."""
    prompt = writer.prompt
    awaits_the_answer = prompt.user.open_label == "answer" or "nswer" in prompt.turn.prefill[-40:]
    if not (awaits_the_answer or prompt.ask(_BY_ITS_MARK)):
        return None
    takes_a_number = not prompt.tokens.isdisjoint(("number", "index", "号"))
    marks = [mark for mark, _ in writer.judge.ranking if mark.isalpha() or takes_a_number]
    return marks[0] if marks else None
