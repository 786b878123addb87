"""A closed answer stands alone, unless its reasons are asked for too."""

import re

from ..writer import Writer

_EXPLAIN = re.compile(
    r"(?i)\b(?:explain|explanation|justify|justification|reasoning|reasons?|feedback(?! is)|why)\b"
    r"|解释|理由|原因"
)
_REASONS_FIRST = re.compile(
    r"(?i)\bafter (?:\w+ ){0,2}(?:explanation|reasoning|feedback)|\b(?:last|final) line|\bat the end"
    r"|\bthen (?:give|output|answer|provide|state|end)|\bend (?:with|your)|\bfirst,? (?:explain|give your reas)"
)


def explained(answer: str, writer: Writer) -> str:
    asks = [ask for ask in writer.prompt.asks(_EXPLAIN) if not ask.is_conditional]
    if all(
        re.search(r"(?i)\b(?:this|following|customer|the|user)\W*$", ask.before) for ask in asks
    ):
        return answer
    reasons = writer.prose.sentence()
    return f"{reasons}\n{answer}" if writer.prompt.ask(_REASONS_FIRST) else f"{answer}\n{reasons}"
