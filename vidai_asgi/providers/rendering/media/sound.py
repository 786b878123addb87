"""A quiet tone, as long as a text would take to say, in each format that speech APIs offer."""

from collections.abc import Callable
from typing import NamedTuple

from ....core import limits
from ....core.budget import spend
from ....core.errors import bad_request
from .flac import flac
from .mpeg import aac, mp3
from .opus import opus
from .tone import mulaw, pcm, pcma, pcmu, wav

_CHARS_A_SECOND = 15
_SLOWEST, _FASTEST = 0.25, 4


class _Format(NamedTuple):
    write: Callable[[float], bytes]
    bytes_a_second: int
    steps_a_second: int
    """The work of writing it, and of the base64 that it then passes through."""


_FORMATS = {
    "mp3": _Format(mp3, 4000, 20),
    "opus": _Format(opus, 3100, 20),
    "aac": _Format(aac, 400, 2),
    "flac": _Format(flac, 400, 50),
    "wav": _Format(wav, 48_000, 240),
    "pcm": _Format(pcm, 48_000, 240),
    "pcm16": _Format(pcm, 48_000, 240),
    "mulaw": _Format(mulaw, 8000, 40),
}
_SOCKET_FORMATS = {
    **_FORMATS,
    "audio/pcm": _FORMATS["pcm"],
    "audio/pcmu": _Format(pcmu, 8000, 40),
    "audio/pcma": _Format(pcma, 8000, 40),
}


def speech(text: object, format: object = None, speed: object = 1) -> bytes:
    return _sound(_FORMATS, str(format or "mp3"), seconds_of(text, speed))


def socket_speech(text: object, format: object) -> bytes:
    """Realtime has formats of its own, which no HTTP request may ask for."""
    return _sound(_SOCKET_FORMATS, str(format), seconds_of(text))


def _sound(formats: dict[str, _Format], format: str, seconds: float) -> bytes:
    if format not in formats:
        message = f"'response_format' must be one of: {', '.join(formats)}."
        raise bad_request(message, "response_format")
    write, bytes_a_second, steps_a_second = formats[format]
    spend("the speech", round(seconds * steps_a_second), round(seconds * bytes_a_second))
    return write(seconds)


def seconds_of(text: object, speed: object = 1) -> float:
    """How long `speech` lasts. A `speed` that is not a number from 0.25 to 4 counts as 1."""
    seconds = max(1, len(str(text)) / _CHARS_A_SECOND)
    if isinstance(speed, int | float) and _SLOWEST <= speed <= _FASTEST:
        seconds /= speed
    # Fiftieths of a second are whole cycles of the tone, and whole packets of Opus.
    return round(min(seconds, limits.SPEECH_SECONDS) * 50) / 50
