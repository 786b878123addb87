"""A closed answer stands alone, unless its reasons are asked for too."""

from ..cues import Cue, either, pattern, word_cue
from ..writer import Writer

_REASONS = word_cue(
    """explain, explanation, justify, justification, reasoning, reason, reasons, feedback, why,
    解释, 理由, 原因"""
)
_IS_THE_MATERIAL = pattern(r"(?i)\b(?:this|following|customer|the|user)\W*$")
_REASONS_FIRST = Cue(
    "after line end then first",
    either(
        r"""after (?:\w+ )?(?:\w+ )?(?:explanation|reasoning|feedback), (?:last|final) line,
        at the end, then (?:give|output|answer|provide|state|end), end (?:with|your),
        first.? (?:explain|give your reasoning)"""
    ),
)


def explained(answer: str, writer: Writer) -> str:
    if all(_IS_THE_MATERIAL.search(ask.before) for ask in writer.prompt.asks(_REASONS)):
        return answer
    reasons = writer.prose.sentence()
    return f"{reasons}\n{answer}" if writer.prompt.ask(_REASONS_FIRST) else f"{answer}\n{reasons}"
