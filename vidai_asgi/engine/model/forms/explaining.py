"""A closed answer stands alone, unless its reasons are asked for too."""

from ..cues import Cue, either, pattern, word_cue
from ..reading.page import Ask
from ..writer import Writer

_REASONS = word_cue(
    """explain, explanation, justify, justification, reasoning, reason, reasons, feedback, why,
    解释, 理由, 原因"""
)
_IS_THE_MATERIAL = pattern(r"(?i)\b(?:this|following|customer|the|user)\W*$")
_STARTS_A_QUESTION = pattern(r"(?i)why (?:did|do|does|is|are|was|would|can)\b")
_REASONS_FIRST = Cue(
    "after line end then first",
    either(
        r"""after (?:\w+ )?(?:\w+ )?(?:explanation|reasoning|feedback), (?:last|final) line,
        at the end, then (?:give|output|answer|provide|state|end), end (?:with|your),
        first.? (?:explain|give your reasoning)"""
    ),
)


def explained(answer: str, writer: Writer) -> str:
    if not any(map(_wants_reasons, writer.prompt.asks(_REASONS))):
        return answer
    reasons = writer.prose.sentence()
    return f"{reasons}\n{answer}" if writer.prompt.ask(_REASONS_FIRST) else f"{answer}\n{reasons}"


def _wants_reasons(ask: Ask) -> bool:
    is_a_question = _STARTS_A_QUESTION.match(ask.match[0] + ask.after)
    return not (is_a_question or _IS_THE_MATERIAL.search(ask.before))
