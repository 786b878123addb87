"""A word that ends a loop of agents, such as APPROVE. It is said once there has been a round."""

import re

from ..reading.page import Ask
from ..writer import Writer

_SAY_IT = re.compile(
    r"\b(?i:reply|respond|say|answer|end|finish|conclude|write|output|return|type|print|include)\b"
    r"(?:[ :]+(?i:with|only|just|exactly|your|the|single|word|phrase|by|saying|message|reply|response"
    r"|answer|back))*[ :]+(?:[\"'`“*]{1,2}([^\"'`”*\n]{2,40})[\"'`”*]|(<?[A-Z][A-Z_]{1,29}(?: [A-Z]{2,20})?>?)(?!\w))"
)
_IS_OVER = re.compile(
    r"(?i)\b(?:done|complete|finish|satisf|address|solved|resolved|good|approv|accept|ready|meets"
    r"|happy|correct|fine|over\b|no (?:more|further|other)|nothing (?:more|else|left))"
)
_CONDITION = re.compile(r"(?i)\b(?:when|once|if|after|to (?:end|finish|stop|indicate|signal))\b")
_IS_NOT_OVER = re.compile(r"(?i)\b(?:not|cannot|unable)\b|n['’]t\b")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    ask = next(filter(_ends_a_loop, prompt.asks(_SAY_IT)), None)
    if ask is None:
        return None
    word = ask.match[1] or ask.match[2]
    if word.lower() in ("yes", "true", "json", "pass", "correct") or re.search(
        r"\b(?:or|and|else|otherwise),? (?:\w+ ){0,2}\W?[A-Z_]{2,}\b", ask.after
    ):
        return None  # it is one answer of several
    # A reviewer that is shown each draft afresh has no rounds to count.
    is_review = re.search(r"(?i)\bif\b", ask.sentence) and prompt.user.texts("subject")
    if not (prompt.turn.has_spoken or is_review):
        return None
    return f"{writer.answer()}\n\n{word}" if prompt.results else word


def _ends_a_loop(ask: Ask) -> bool:
    condition = _CONDITION.search(rest := f"{ask.before} {ask.after}")
    if not condition:
        return False
    clause = re.split(r"[,;]", rest[condition.start() :])[0]
    is_over = _IS_OVER.search(clause) or condition[0].lower().startswith("to ")
    return bool(is_over) and not _IS_NOT_OVER.search(clause)
