"""The setting `models`: the names that exist."""

import re
from typing import Any

from ..core import limits
from ..core.errors import bad_config
from ..core.options import Name
from .recording import listed, text_or_pattern


def checked_models(given: Any) -> tuple[str | re.Pattern[str], ...]:
    if not (items := listed(given)):
        raise bad_config("`models`: list at least one name, or remove it to allow any")
    if len(items) > limits.MODELS:
        raise bad_config(f"`models`: at most {limits.MODELS:,}; write some as {{regex: ...}}")
    return tuple(map(_name_or_pattern, items))


def _name_or_pattern(item: Any) -> str | re.Pattern[str]:
    name = text_or_pattern("models", item, Name)
    if isinstance(name, str) and "," in name:
        raise bad_config(f"`models`: got {name!r:.80}; give each name by itself")
    return name
