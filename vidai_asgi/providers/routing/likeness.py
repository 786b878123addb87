"""Guesses which provider, and which route, a path was meant for, when no spec serves it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from operator import itemgetter

from ...core.budget import spend
from ...core.request import CHAT
from .endpoint import Endpoint

_PARAMETER = re.compile(r"\{[^}]*\}")
_LEAST_LIKENESS = 0.85
_DOUBT = 0.05
"""What it costs to drop a segment; and again, if only one is left."""
_LONGEST_PATH = 300
_STEPS_PER_PATTERN = 20


def with_paths_like(path: str, endpoints: Sequence[Endpoint]) -> list[Endpoint]:
    """Those with a path that starts like it, most alike first; then the provider that it names.

    A resource's path counts for least, since many providers have it.
    """
    given = _segments(path)
    alike = [
        (shared, len(segments) == len(given), endpoint.action != "resource", endpoint)
        for endpoint in endpoints
        for segments in map(_segments, endpoint.spec.paths)
        if (shared := _shared(segments, given))
    ]
    alike.sort(key=lambda entry: entry[:3], reverse=True)
    named = [endpoint for endpoint in endpoints if path.startswith(f"/{endpoint.provider}/")]
    return [endpoint for *_, endpoint in alike] + named


def probably_meant(
    endpoints: Sequence[Endpoint], method: str, path: str, provider: str
) -> str | None:
    """The method and the path of a route, with its parameters filled in from the wrong path."""
    usable = [one for one in endpoints if method in one.methods]
    usable.sort(key=lambda one: one.provider != provider)
    meant = _with_a_slip(path[:_LONGEST_PATH], [p for one in usable for p in one.spec.paths])
    if meant is None and method == "POST":  # a base URL may have been taken for the whole URL
        chats = (pattern for one in usable if one.task == CHAT for pattern in one.spec.paths)
        meant = next((one for one in chats if one.startswith(path.rstrip("/") + "/")), None)
    return meant and f"{method} {meant}"


def _with_a_slip(path: str, patterns: list[str]) -> str | None:
    """The path may be misspelt, and may have segments too many at its start."""
    given, best, meant = _segments(path), _LEAST_LIKENESS, None
    for dropped in range(min(len(given), 3)):
        rest = given[dropped:]
        doubt = _DOUBT * (dropped + (dropped > 0 and len(rest) == 1))
        for pattern in patterns:
            spend("the search for a route", _STEPS_PER_PATTERN)
            filled, fixed = _filled(pattern, rest)
            matcher = SequenceMatcher(None, _PARAMETER.sub("", pattern).lower(), fixed.lower())
            if filled != path and matcher.quick_ratio() - doubt > best:
                best, meant = max(
                    (best, meant), (matcher.ratio() - doubt, filled), key=itemgetter(0)
                )
    return meant


def _filled(pattern: str, path: list[str]) -> tuple[str, str]:
    """The pattern with the path's values for its parameters, and the path without those.

    They are not to be compared, since a model's long name would outweigh any slip.
    """
    expected, given = _segments(pattern), path.copy()
    for at, (own, theirs) in enumerate(zip(expected, given, strict=False)):
        if found := _PARAMETER.match(own):
            value = (theirs.rpartition(":")[0] or theirs) if "}:" in own else theirs
            expected[at], given[at] = value + own[found.end() :], theirs.removeprefix(value)
    return "/" + "/".join(expected), "/" + "/".join(given)


def _segments(path: str) -> list[str]:
    return path[1:].split("/")


def _shared(pattern: list[str], path: list[str]) -> int:
    """How many leading segments agree. Neither a bare parameter nor a leading v1 counts."""
    count = 0
    for expected, given in zip(pattern, path, strict=False):
        if expected == given:
            count += count > 0 or given != "v1"
        elif "}:" in expected and ":" in given:  # both name an action
            count += 1
        elif not expected.startswith("{"):
            break
    return count
