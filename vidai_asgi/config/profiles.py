"""The setting `profiles`: the speed and capacity of particular models."""

import re
from collections.abc import Mapping
from typing import Any

from ..core import limits
from ..core.errors import bad_config, within
from ..core.options import Name, check, check_keys, hints
from ..engine.conditions import Performance
from .recording import listed, text_or_pattern


class Profile(Performance, frozen=True):
    model: str | re.Pattern[str]


def checked_profiles(given: Any) -> tuple[Profile, ...]:
    if len(items := listed(given)) > limits.PROFILES:
        raise bad_config(f"`profiles`: at most {limits.PROFILES:,}; join some with {{regex: ...}}")
    profiles: dict[str | re.Pattern[str], Profile] = {}
    for at, item in enumerate(items):
        with within(f"`profiles[{at}]`"):
            profile = item if isinstance(item, Profile) else _profile(item)
            if profile.model in profiles:
                raise bad_config("an earlier profile has the same `model`; join the two")
        profiles[profile.model] = profile
    return tuple(profiles.values())


def _profile(item: Any) -> Profile:
    if not isinstance(item, Mapping) or item.get("model") is None:
        raise bad_config(
            "expected a `model` in each item of a list, as [{model: gpt-5, latency_ms: 900}]"
        )
    check_keys(item, Profile.__struct_fields__)
    settings = {key: check(key, item.get(key), shape) for key, shape in hints(Performance).items()}
    return Profile(text_or_pattern("model", item["model"], Name), **settings)
