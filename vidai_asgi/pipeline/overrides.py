"""What a request asks of the mock itself, in headers and in its query."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from ..core import limits
from ..core.errors import MockGPTError, bad_request, unknown
from ..core.incoming import Incoming
from ..core.options import Chance, Count
from ..core.overrides import NO_OVERRIDES, Overrides
from ..core.raw import Status
from ..engine.conditions import Delay, Fraction
from ..engine.faults import parse_fault

SCOPE_PARAMETER = "vidai_scope"

_USAGE_KEYS = ("input", "output", "cached", "cache_write", "reasoning")


def _number(shape: Any) -> Callable[[str], Any]:
    return partial(msgspec.convert, type=shape, strict=False)


def _usage(text: str) -> dict[str, int]:
    pairs = (pair.partition("=") for pair in text.split(",") if pair.strip())
    usage = {key.strip(): _number(Count)(value.strip()) for key, _, value in pairs}
    for key in usage:
        if key not in _USAGE_KEYS:
            raise ValueError(unknown("count", key, _USAGE_KEYS))
    return usage


def _output_tokens(text: str) -> int | str:
    return "max" if text.lower() == "max" else max(1, min(_number(int)(text), limits.FILLED_TOKENS))


HEADERS: dict[bytes, tuple[str, Callable[[str], Any]]] = {
    b"x-vidai-latency": ("latency_ms", _number(Delay)),
    b"x-vidai-jitter": ("jitter", _number(Fraction)),
    b"x-vidai-chaos-trickle": ("trickle_ms", _number(Delay)),
    b"x-vidai-chaos-drop": ("drop_pct", _number(Chance)),
    b"x-vidai-chaos-malformed": ("malformed_pct", _number(Chance)),
    b"x-vidai-chaos-disconnect": ("disconnect_pct", _number(Chance)),
    b"x-mock-status": ("status", _number(Status)),
    b"x-vidai-fault": ("fault", parse_fault),
    b"x-vidai-usage": ("usage", _usage),
    b"x-vidai-output-tokens": ("output_tokens", _output_tokens),
    b"x-vidai-scenario": ("scenario", str),
}


def read_overrides(incoming: Incoming) -> Overrides:
    headers, status = incoming.headers, incoming.query.get("chaos_status")
    if status is None and HEADERS.keys().isdisjoint(headers):
        return NO_OVERRIDES
    given = {"status": _read("The query's chaos_status", status, _number(Status))} if status else {}
    for name, (key, parse) in HEADERS.items():
        if text := headers.get(name, b"").decode(errors="replace").strip():
            given[key] = _read(f"The header {name.decode().title()}", text, parse)
    return Overrides(**given)


def _read(subject: str, text: str, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(text)
    except (ValueError, msgspec.ValidationError, MockGPTError) as error:
        raise bad_request(f"{subject} cannot be read ({text!r:.80}): {error}") from None
