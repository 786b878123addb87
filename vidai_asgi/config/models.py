"""The setting `models`: the names that exist."""

import re
from collections.abc import Mapping
from typing import Any

from ..core import limits
from ..core.errors import bad_config, within
from ..core.options import Name, check, check_keys, compile_regex
from .recording import listed


def checked_models(given: Any) -> tuple[str | re.Pattern[str], ...]:
    if not (items := listed(given)):
        raise bad_config("`models`: list at least one name, or remove it to allow any")
    if len(items) > limits.MODELS:
        raise bad_config(f"`models`: at most {limits.MODELS:,}; write some as {{regex: ...}}")
    return tuple(map(_name_or_pattern, items))


def _name_or_pattern(item: Any) -> str | re.Pattern[str]:
    """A flag or a variable writes a pattern between slashes."""
    if isinstance(item, re.Pattern) and isinstance(item.pattern, str):
        return item
    if isinstance(item, Mapping):
        with within("`models`"):
            check_keys(item, ["regex"])
        return compile_regex("models", check("models", item.get("regex"), str))
    text: str = check("models", item, Name)
    is_pattern = len(text) > 2 and text[0] == text[-1] == "/"
    if is_pattern:
        return compile_regex("models", text[1:-1])
    if "," in text:
        raise bad_config(f"`models`: got {text!r:.80}; give each name by itself")
    return text
