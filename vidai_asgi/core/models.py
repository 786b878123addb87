"""The models that exist, where a config lists them."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from . import limits
from .errors import ProviderError


def _plain(name: str) -> str:
    """Gemini's clients may put `models/` before a name, and Ollama's `:latest` after it."""
    return name.removeprefix("models/").removesuffix(":latest")


def names_the_model(name: str | re.Pattern[str], model: str) -> bool:
    if isinstance(name, str):
        return _plain(name) == _plain(model)
    return bool(name.search(model) or name.search(_plain(model)))


class Models:
    def __init__(self, listed: Sequence[str | re.Pattern[str]]) -> None:
        self._names = {_plain(item): item for item in listed if isinstance(item, str)}
        self._patterns = [item for item in listed if not isinstance(item, str)]

    def listing(self, usual: Sequence[str]) -> list[str]:
        """A pattern cannot be listed, so it stands for those of the `usual` names that fit it."""
        fitting = [name for name in usual if _plain(name) not in self._names and self._has(name)]
        return [*(name.removeprefix("models/") for name in self._names.values()), *fitting]

    def check(self, name: str) -> None:
        if len(name) <= limits.PATH_CHARS and self._has(name):
            return
        message = f"The model {name!r:.200} is not in `models`."
        if nearest := get_close_matches(_plain(name)[:100], self._names, n=1, cutoff=0):
            message += f" The nearest is {self._names[nearest[0]]!r}."
        raise ProviderError("model_not_found", message, 404, model=name[:200])

    def _has(self, name: str) -> bool:
        return _plain(name) in self._names or any(names_the_model(p, name) for p in self._patterns)
