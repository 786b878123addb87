"""Numbered passages, put in order of their relevance to a question."""

from ..cues import Cue, either, pattern
from ..judging.judge import RELEVANT
from ..reading.quantities import range_in
from ..writer import Writer

_RANK = Cue(
    "rank rerank relevance relevant relevancy numbers 序",
    either(
        r"""(?:re)?rank, (?:order of|by|most to least|descending) relevan\w+, most relevant first,
        numbers of the (?:\w+ )?(?:documents|passages), 排序"""
    ),
)
_SCORED_LINE = pattern(
    r"(?m)^([A-Za-z][\w ]{0,20}:? ?)\d{1,3}(, ?[A-Za-z][\w ]{0,20}: ?)[\d.]{1,5}$"
)
_ORDERED = pattern(r"(\[?)\d{1,2}(\]?)( ?[>,] ?)\[?\d")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    if not prompt.ask(_RANK) or not (ranking := writer.judge.ranking):
        return None
    if line := _SCORED_LINE.search("\n".join(page.text for page in prompt.pages)):
        scale = range_in(prompt.instructions)
        relevant = [pair for pair in ranking if pair[1] >= RELEVANT] or ranking[:1]
        scores = ((mark, scale.at(fit) if scale else round(1 + 9 * fit)) for mark, fit in relevant)
        return "\n".join(f"{line[1]}{mark}{line[2]}{score}" for mark, score in scores)
    example = _ORDERED.search(prompt.instructions)
    opening, closing, between = example.groups() if example else ("", "", ", ")
    if opening and not closing:  # one pair of brackets holds them all
        return f"[{between.join(mark for mark, _ in ranking)}]"
    return between.join(f"{opening}{mark}{closing}" for mark, _ in ranking)
