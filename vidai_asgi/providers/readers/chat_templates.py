"""Finds the messages in a prompt that is written in a model's chat template."""

import re
from collections.abc import Iterator

from ...core.budget import spend
from ...core.request import Message, Role

# In each pattern, `turn` says who speaks next. The other marks are dropped.
_HEADERS = re.compile(
    r"<\|(?:start_header_id|header_start)\|>\s{0,8}(?P<turn>\w{1,20})\s{0,8}"
    r"<\|(?:end_header_id|header_end)\|>"
    r"|<\|(?:begin_of_text|end_of_text|eo[tm](?:_id)?|image)\|>"
)
_INSTRUCTIONS = re.compile(r"(?P<turn>\[/?(?:INST|SYSTEM_PROMPT)\]|<</?SYS>>)|</?s>")
_SPEAKERS = re.compile(r"(?:\A\s{0,8}|\n\n)(?P<turn>Human|Assistant):")
_OPENS_AN_INSTRUCTION = re.compile(r"\s{0,16}(?:<s>\s{0,16})?\[INST\]")
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "<<SYS>>", "[SYSTEM_PROMPT]"), "system"),
    **dict.fromkeys(("assistant", "Assistant", "[/INST]"), "assistant"),
    **dict.fromkeys(("ipython", "tool"), "tool"),
}
"""After any other, the user speaks."""

_LONGEST_MARK = 80
_CHARS_AT_ONCE = 20_000
_CHARS_PER_STEP = 100
_STEPS_PER_MARK = 5
_PURPOSE = "the turns of its prompt"


def messages_in(prompt: str) -> list[Message]:
    """For Llama and Mistral. A prompt in no template is one message of the user's."""
    if "<|end_header_id|>" in prompt or "<|header_end|>" in prompt:
        marks = _HEADERS
    elif "[/INST]" in prompt or _OPENS_AN_INSTRUCTION.match(prompt):
        marks = _INSTRUCTIONS
    else:
        return [Message("user", prompt.removeprefix("<|begin_of_text|>").removeprefix("<s>"))]
    return _messages(prompt, marks)


def claudes_messages_in(prompt: str) -> list[Message]:
    """Bedrock also takes a prompt whose closing `Assistant:` has no blank line before it."""
    prompt = prompt.rstrip().removesuffix("Assistant:")
    return _messages(prompt, _SPEAKERS) if "Human:" in prompt else [Message("user", prompt.strip())]


def _messages(prompt: str, marks: re.Pattern[str]) -> list[Message]:
    said = [Message(role, text) for role, text in _turns(prompt, marks) if text]
    return said or [Message("user")]


def _turns(prompt: str, marks: re.Pattern[str]) -> Iterator[tuple[Role, str]]:
    """What stands before the first turn is taken for a system prompt."""
    role: Role = "system"
    pieces, at = [], 0
    for mark in _find(marks, prompt):
        pieces.append(prompt[at : mark.start()])
        at = mark.end()
        if mark["turn"]:
            yield role, "".join(pieces).strip()
            role, pieces = _ROLES.get(mark["turn"], "user"), []
    yield role, "".join([*pieces, prompt[at:]]).strip()


def _find(marks: re.Pattern[str], prompt: str) -> Iterator[re.Match[str]]:
    """Searches a stretch at a time, since one search of megabytes would hold up the loop."""
    at = 0
    while at < len(prompt):
        end = min(at + _CHARS_AT_ONCE, len(prompt))
        spend(_PURPOSE, (end - at) // _CHARS_PER_STEP)
        for mark in marks.finditer(prompt, at, end + _LONGEST_MARK):
            spend(_PURPOSE, _STEPS_PER_MARK)
            at = mark.end()
            yield mark
        at = max(at, end)
