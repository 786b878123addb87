"""How much memory things take. Each estimate errs on the high side."""

import re

from msgspec import structs

from ...core.jsontext import encode
from ..rules import RuleSet

_PER_CONTAINER = 200
_PER_VALUE = 80
_PER_RULE = 500
_PER_GENERATOR = 1500
_PER_PATTERN_CHAR = 40


def packed(value: object) -> bytes:
    """JSON that is to be kept. What the encoder gives may hold half as much again, unused."""
    return bytes(memoryview(encode(value)))


def decoded_size(text: bytes) -> int:
    """Of the objects that some JSON stands for.

    One emoji makes Python spend four bytes on every character of its string.
    """
    containers = text.count(b"{") + text.count(b"[")
    values = text.count(b",") + text.count(b'":')
    width = 1 if text.isascii() else 4
    return width * len(text) + _PER_CONTAINER * containers + _PER_VALUE * values


def rules_size(text: bytes, rules: RuleSet) -> int:
    """`text` is their JSON. A rule holds its data twice: as it was written, and ready for use."""
    if not rules.rules:
        return 0
    fields = (value for rule in rules.rules for value in structs.astuple(rule))
    pattern_chars = sum(len(value.pattern) for value in fields if type(value) is re.Pattern)
    for rule in rules.rules:
        wanted = (rule.header or {}).values()
        pattern_chars += sum(len(value.pattern) for value in wanted if type(value) is re.Pattern)
    generators = sum(callable(rule.generator) for rule in rules.rules)
    return (
        2 * decoded_size(text)
        + _PER_RULE * len(rules.rules)
        + _PER_GENERATOR * generators
        + _PER_PATTERN_CHAR * pattern_chars
    )
