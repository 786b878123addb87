"""Text that matches a schema's `pattern`.

The standard library's regex parser has no public name, and this is the one file that uses it.
Checking goes through `regex`, which knows `\\p{L}` and can give up on a runaway pattern.
"""

import re
import string
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from random import Random
from time import thread_time
from typing import TYPE_CHECKING, Any

from ....core.budget import leave_the_loop, spend
from .errors import InvalidSchema

if TYPE_CHECKING:
    from regex import Pattern

_parser: Any = import_module("re._parser")

_PATTERN_CHARS = 10_000
_EXPANDED_CHARS = 100_000
_CACHED_CHARS = 500
_COMPILED_BYTES = 500
"""For each character of a pattern, once its repeats are written out, while it is compiled."""
_MATCH_SECONDS = 0.1
_BRIEF_MATCH_SECONDS = 0.002
_PURPOSE = "`pattern` in its schema"
_ALPHABET = string.ascii_letters + string.digits + "_-. @!#$%&*+/:=?" + "éñαж中あ가🙂"
_CATEGORIES = {
    f"CATEGORY_{name}": re.findall(escape, _ALPHABET)
    for name, escape in (
        *(("DIGIT", r"\d"), ("SPACE", r"\s"), ("WORD", r"\w")),
        *(("NOT_DIGIT", r"\D"), ("NOT_SPACE", r"\S"), ("NOT_WORD", r"\W")),
    )
}
_PROPERTY = re.compile(r"\\[pP]\{[^}]{1,60}\}")
_ESCAPE_OR_BRACKET = re.compile(rf"{_PROPERTY.pattern}|\\.|\[\^?\]?|\]|\(\?<(?=\w)", re.DOTALL)


class Patterns:
    """Those of one schema. Each is paid for once, whether or not it was already compiled."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Pattern[str], Any]] = {}

    def matches(self, pattern: str, text: str) -> bool:
        compiled = self._compiled(pattern)[0]
        spend(_PURPOSE, 3 + len(text) // 100)
        with suppress(TimeoutError):
            return compiled.search(text, concurrent=False, timeout=_BRIEF_MATCH_SECONDS) is not None
        # Backtracking cannot be counted. It is long work, and is paid for by its time.
        leave_the_loop(_PURPOSE)
        began = thread_time()
        try:
            found = compiled.search(text, concurrent=True, timeout=_MATCH_SECONDS)
        except TimeoutError:
            raise _refusal(pattern, "takes too long to check") from None
        spend(_PURPOSE, int((thread_time() - began) * 1_000_000))
        return found is not None

    def examples(
        self, pattern: str, random: Random, shortest: int, longest: int | None
    ) -> Iterator[str]:
        """Attempts at text that matches and has a length in range. The caller checks them."""
        tree = self._compiled(pattern)[1]
        least = tree.getwidth()[0]
        if longest is not None and max(least, shortest) > longest:
            return
        for attempt in range(200 if max(least, shortest) < 1000 else 4):
            spare = max(shortest - least, random.randint(0, 4 + attempt // 4))
            if longest is not None:
                spare = min(spare, longest - least)
            writer = _Writer(random, spare, greedy=shortest > least and attempt % 2 == 0)
            text = writer.write(tree)
            yield text
            if len(text) < shortest:  # a pattern without anchors allows anything around it
                yield from (text.ljust(shortest, "x"), text.rjust(shortest, "x"))
            if writer.ahead:
                yield writer.ahead + text[len(writer.ahead) :]

    def _compiled(self, pattern: str) -> "tuple[Pattern[str], Any]":
        if pattern not in self._known:
            self._known[pattern] = _compile(pattern)
        return self._known[pattern]


def _compile(written: str) -> "tuple[Pattern[str], Any]":
    """`regex` writes repeats out, so a short pattern can compile to megabytes."""
    import regex  # slow to load, and few schemas have a pattern

    if len(written) > _PATTERN_CHARS:
        raise _refusal(written, f"is longer than {_PATTERN_CHARS:,} characters")
    spend(_PURPOSE, 10 * len(written))
    pattern = re.sub(r"\\u\{([0-9a-fA-F]{1,6})\}", lambda m: rf"\U{m[1]:0>8}", written)
    try:
        tree = _parser.parse(_in_standard_syntax(pattern))
        if (size := _unrolled_size(tree)) > _EXPANDED_CHARS:
            raise _refusal(pattern, "asks for an enormous value")
        spend(_PURPOSE, size, size * _COMPILED_BYTES)
        compiled = regex.compile(pattern)
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise _refusal(pattern, f"is not a regular expression that we know ({error})") from None
    if max(size, len(pattern)) > _CACHED_CHARS:
        regex.purge()  # its cache counts patterns, and not their size
    return compiled, tree


def _unrolled_size(node: Any) -> int:
    """The size of a parsed pattern with each repeat written out its least number of times."""
    if isinstance(node, tuple) and node and str(node[0]).endswith("_REPEAT"):
        least, _, body = node[1]
        return max(1, int(least)) * _unrolled_size(body)
    if isinstance(node, tuple) and node and str(node[0]) == "IN":
        return 1 + len(node[1]) // 16
    if isinstance(node, tuple) and node and str(node[0]) == "LITERAL":
        return 1
    if isinstance(node, tuple | list | _parser.SubPattern):
        return max(1, sum(map(_unrolled_size, node)))
    return 0


def _in_standard_syntax(pattern: str) -> str:
    """Rewrite what JavaScript and Rust have and `re` lacks. A property becomes a few members."""
    import regex

    in_class = False

    def rewrite(found: re.Match[str]) -> str:
        nonlocal in_class
        token = found[0]
        if token[0] in "[]":
            in_class = token[0] == "["
        elif _PROPERTY.fullmatch(token):
            members = re.escape("".join(regex.findall(token, _ALPHABET + "😀"))) or "a"
            return members if in_class else f"[{members}]"
        return {"(?<": "(?P<", r"\z": r"\Z"}.get(token, token)

    return _ESCAPE_OR_BRACKET.sub(rewrite, pattern)


def _refusal(pattern: str, problem: str) -> InvalidSchema:
    return InvalidSchema("pattern", f"{pattern!r:.200} {problem}")


class _Writer:
    """Walks a parsed pattern, sharing `spare` characters among its optional repeats."""

    def __init__(self, random: Random, spare: int, greedy: bool) -> None:
        self.random, self.spare, self.greedy = random, spare, greedy
        self.groups: dict[int, str] = {}
        self.classes: dict[int, list[str]] = {}
        self.copied = 0
        self.ahead = ""
        """One sample of each look-ahead, as password rules have, to lay over the start."""

    def write(self, tree: Any) -> str:
        spend(_PURPOSE, 2 + 2 * len(tree))
        return "".join(self._piece(str(op), value) for op, value in tree)

    def _piece(self, op: str, value: Any) -> str:
        match op:
            case "LITERAL":
                return _character(value)
            case "ANY":
                return self.random.choice(string.ascii_lowercase)
            case "NOT_LITERAL":
                return "b" if value == ord("a") else "a"
            case "IN":
                return self._member(value)
            case "BRANCH":
                return self.write(self.random.choice(value[1]))
            case "SUBPATTERN":
                self.groups[value[0]] = text = self.write(value[3])
                return text
            case "ATOMIC_GROUP":
                return self.write(value)
            case "GROUPREF":
                return self._repeat_group(value)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                return self._repeat(*value)
            case "ASSERT" if value[0] == 1:
                self.ahead += _Writer(self.random, 0, greedy=False).write(value[1])
        return ""

    def _repeat_group(self, number: int) -> str:
        text = self.groups.get(number, "")
        self.copied += len(text)
        return text if self.copied <= _EXPANDED_CHARS else ""

    def _repeat(self, least: int, most: int, body: Any) -> str:
        width = max(1, body.getwidth()[0])
        extra = max(0, min(most - least, self.spare // width))
        if not self.greedy:
            extra = self.random.randint(0, extra)
        self.spare -= extra * width
        return "".join(self.write(body) for _ in range(least + extra))

    def _member(self, items: list[tuple[Any, Any]]) -> str:
        negated = str(items[0][0]) == "NEGATE"
        spend(_PURPOSE, len(items))
        if id(items) not in self.classes:
            self.classes[id(items)] = _plainest(items[negated:], negated)
        pool = self.classes[id(items)]
        if pool and (negated or pool[0].isascii()):
            return self.random.choice(pool)
        op, value = self.random.choice(items[negated:])
        if str(op) == "RANGE":
            return _character(self.random.randint(*value))
        return _character(value) if str(op) == "LITERAL" else " "


def _plainest(items: list[tuple[Any, Any]], negated: bool) -> list[str]:
    """The plainest characters in a class: letters and digits, if it has any."""
    spend(_PURPOSE, 10 + 4 * len(items))
    listed: set[str] = set()
    for op, value in items:
        if str(op) == "CATEGORY":
            listed.update(_CATEGORIES[str(value)])
        else:
            low, high = value if str(op) == "RANGE" else (value, value)
            listed.update(c for c in _ALPHABET if low <= ord(c) <= high)
    found = [c for c in _ALPHABET if (c in listed) != negated]
    return [c for c in found if c.isascii() and c.isalnum()] or found


def _character(code: int) -> str:
    return "?" if 0xD800 <= code <= 0xDFFF else chr(code)
