"""Rewrites a request's body so that two which mean the same are equal."""

import re
from collections.abc import Sequence

from ..core.budget import spend
from ..core.credentials import MASK
from ..core.jsontext import Json, parse_or

_PURPOSE = "the search for its recording"

_CALL_IDS = ("tool_call_id", "call_id", "tool_use_id", "toolUseId")
# Under these keys, and in items of these types, `id` is a provider's name for what its model said.
_CALLS = ("tool_calls", "functionCall", "functionResponse", "function_call", "function_response")
_ITEMS = re.compile(r"message|reasoning|(\w+_)?tool_use|\w+_call(_output)?")
_SIGNATURES = ("signature", "thoughtSignature", "thought_signature", "encrypted_content")
_USERS_DATA = ("arguments", "args", "response", "json", "parameters", "metadata")

# Some recorders save these as ASCII.
_TYPOGRAPHIC = {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "--", "…": "..."}


def is_users_data(key: str, value: Json) -> bool:
    """Whether it is a tool's input, a schema or the like, in which no name means anything to us."""
    if key == "input":
        return isinstance(value, dict)
    return key in _USERS_DATA or key.endswith(("schema", "Schema"))


def without_field(value: Json, path: Sequence[str]) -> Json:
    """In a path, a number is a list's item, and `*` is any key or item."""
    if not isinstance(value, dict | list):
        return value
    spend(_PURPOSE, len(value))
    step, rest = path[0], path[1:]
    members = value.items() if isinstance(value, dict) else enumerate(value)
    kept = {
        key: without_field(item, rest) if step in ("*", str(key)) else item
        for key, item in members
        if rest or step not in ("*", str(key))
    }
    if isinstance(value, list):
        return list(kept.values())
    if rest and kept.get(step) == {}:  # it held nothing else, so it may as well be absent
        del kept[step]
    return kept


class Loosener:
    """For one body. Call ids become numbers, in the order in which they first appear."""

    def __init__(self, ignored: Sequence[re.Pattern[str]]) -> None:
        self._ignored = ignored
        self._ids: dict[str, str] = {}

    def loosen(self, value: Json, key: str = "", is_data: bool = False) -> Json:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            return int(value)
        if not isinstance(value, dict | list):
            return value
        spend(_PURPOSE, 1 + len(value))
        if isinstance(value, list):
            return [self.loosen(item, key, is_data) for item in value]
        if is_data:
            return {name: self.loosen(item, name, True) for name, item in value.items()}
        return {
            name: self._member(value, name, key)
            for name in sorted(value)
            if value[name] not in (None, [], MASK)
        }

    def text(self, text: str) -> str:
        if len(text) > 1000:
            spend(_PURPOSE, len(text) // 1000)
        for pattern in self._ignored:
            text = pattern.sub("", text)
        if not text.isascii():
            for mark, plain in _TYPOGRAPHIC.items():
                text = text.replace(mark, plain)
        return text

    def _member(self, holder: dict[str, Json], name: str, holders_key: str) -> Json:
        value = holder[name]
        if isinstance(value, str):
            if name in _CALL_IDS or (name == "id" and _is_the_models(holder, holders_key)):
                return self._ids.setdefault(value, f"id-{len(self._ids) + 1}")
            if name in _SIGNATURES:
                return value and "signed"
            if name == "arguments":
                value = parse_or(value, value)
        return self.loosen(value, name, is_users_data(name, value))


def _is_the_models(holder: dict[str, Json], key: str) -> bool:
    kind = holder.get("type")
    return key in _CALLS or (isinstance(kind, str) and bool(_ITEMS.fullmatch(kind[:100])))
