"""What a tool's name says about it."""

import re

_NAME_CHARS = 128
_NAME_BREAK = re.compile(r"[_.\-]+|(?<=[a-z0-9])(?=[A-Z])")
_HAND_OFF = re.compile(r"(?i)transfer_(?:back_)?to_|hand_?(?:off|over)")
_RESULT_WORDS = {"result", "answer", "response", "respond", "output", "finish", "done", "complete"}
_VERBS = {"get", "fetch", "find", "lookup", "look", "search", "list", "read", "check", "query"}
_VERBS |= {"create", "add", "send", "set", "update", "delete", "run", "calculate", "book"}


def name_words(name: str) -> list[str]:
    return [word.lower() for word in _NAME_BREAK.split(name[:_NAME_CHARS]) if word]


def looks_final(name: str) -> bool:
    """Typed agents take their result through a tool, named for a result or after its class."""
    words = name_words(name) or [""]
    return words[0] not in _VERBS and (name[:1].isupper() or not _RESULT_WORDS.isdisjoint(words))


def is_hand_off(name: str) -> bool:
    """Whether it passes the conversation to another agent."""
    return _HAND_OFF.match(name) is not None
