"""Takes in the user's audio, and finds where speech starts and stops by its loudness alone.

Time is counted in audio, and not by the clock, so the same bytes always give the same events.
No sound is kept.
"""

import asyncio
import binascii
import math
import struct
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

from msgspec import Struct

from ..core import limits
from ..core.errors import MockGPTError

Encoding = Literal["audio/pcm", "audio/pcmu", "audio/pcma"]

_FRAME_MS = 20
_SHORTEST_SPEECH_MS = 40
"""A click is shorter."""
_PIECE_CHARS = 65_536
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


class Format(Struct, frozen=True):
    encoding: Encoding
    rate: int

    @classmethod
    def of(cls, encoding: Encoding) -> "Format":
        """As OpenAI has it."""
        return cls(encoding, 24_000 if encoding == "audio/pcm" else 8000)

    @property
    def sample_bytes(self) -> int:
        return 2 if self.encoding == "audio/pcm" else 1

    def milliseconds(self, size: int) -> float:
        return 1000 * size / (self.rate * self.sample_bytes)

    def samples(self, sound: bytes) -> Sequence[int]:
        if self.encoding == "audio/pcm":
            return struct.unpack(f"<{len(sound) // 2}h", sound)
        return list(map(_magnitudes(self.encoding).__getitem__, sound))


@cache
def _magnitudes(encoding: Encoding) -> list[int]:
    """For each byte of G.711: three bits of exponent and four of fraction, some of them flipped."""
    found = []
    for byte in range(256):
        exponent, fraction = divmod(
            (byte ^ (0xFF if encoding == "audio/pcmu" else 0x55)) & 0x7F, 16
        )
        if encoding == "audio/pcmu":
            found.append(((8 * fraction + 132) << exponent) - 132)
        else:
            found.append((16 * fraction + 264) << (exponent - 1) if exponent else 16 * fraction + 8)
    return found


class Detection(Struct, frozen=True):
    threshold: float = 0.5
    """From 0 to 1, for an RMS level from -60 to -20 dBFS."""
    silence_ms: float = 400
    padding_ms: float = 300

    @property
    def level(self) -> float:
        return 32_768 * math.pow(10, (40 * self.threshold - 60) / 20)


class Mark(Struct, frozen=True):
    starts: bool
    """Whether speech starts here, or stops."""
    at_ms: float


async def decoded(text: str) -> list[bytes]:
    """Base64 in either alphabet, in pieces of about a second. It raises ValueError if it is not."""
    pieces = []
    for at in range(0, len(text), _PIECE_CHARS):
        if at:
            await asyncio.sleep(0)
        data = text[at : at + _PIECE_CHARS].encode("ascii").translate(_URL_SAFE)
        pieces.append(binascii.a2b_base64(data + b"=" * (-len(data) % 4), strict_mode=True))
    return pieces


def decoded_size(text: str) -> int:
    """How many bytes some base64 stands for."""
    return len(text.rstrip("=")) * 3 // 4


class Ear:
    def __init__(self) -> None:
        self.heard_ms = 0.0
        """All of the session's audio."""
        self.taken_ms = 0.0
        """Where the audio starts that belongs to no turn yet."""
        self.is_speaking = False
        self._run_ms = 0.0
        """For how long it has been loud during silence, or quiet during speech."""
        self._noise = math.inf
        """The level of the last silence, once there has been one."""
        self._rest = b""
        """Less than a frame."""

    @property
    def buffered_ms(self) -> float:
        return round(self.heard_ms - self.taken_ms, 6)

    def take(self, until_ms: float | None = None) -> float:
        """Empty the buffer, and say how long its audio was."""
        end = self.heard_ms if until_ms is None else until_ms
        length, self.taken_ms = max(0.0, end - self.taken_ms), end
        self.is_speaking, self._run_ms = False, 0.0
        return length

    def hear(self, sound: bytes, format: Format, detection: Detection | None) -> Iterator[Mark]:
        """At a mark where speech stops, the caller is to `take` the buffer."""
        length = format.milliseconds(len(sound))
        self._make_room(length, can_forget=detection is not None and not self.is_speaking)
        self.heard_ms += length
        if detection is None:
            self._rest = b""
            return
        data, size = self._rest + sound, format.rate * _FRAME_MS // 1000 * format.sample_bytes
        whole = len(data) - len(data) % size
        self._rest, threshold = data[whole:], detection.level
        for end in range(size, whole + 1, size):
            is_loud = self._is_loud(format.samples(data[end - size : end]), threshold)
            self._run_ms = 0.0 if is_loud == self.is_speaking else self._run_ms + _FRAME_MS
            needed = detection.silence_ms if self.is_speaking else _SHORTEST_SPEECH_MS
            if self._run_ms and self._run_ms >= needed:
                yield self._mark(self.heard_ms - format.milliseconds(len(data) - end), detection)

    def _is_loud(self, samples: Sequence[int], threshold: float) -> bool:
        """Speech has soft sounds too. Once it has begun, less will do if it is over the noise."""
        level = math.hypot(*samples) / math.sqrt(len(samples))
        if self.is_speaking:
            return level >= min(threshold, max(threshold / 4, 2 * self._noise))
        if level < threshold:
            self._noise = level if self._noise == math.inf else 0.9 * self._noise + 0.1 * level
        return level >= threshold

    def _mark(self, now_ms: float, detection: Detection) -> Mark:
        if self.is_speaking:
            return Mark(False, now_ms)
        self.taken_ms = max(self.taken_ms, now_ms - self._run_ms - detection.padding_ms)
        self.is_speaking, self._run_ms = True, 0.0
        return Mark(True, self.taken_ms)

    def _make_room(self, length: float, can_forget: bool) -> None:
        """An open microphone may be silent for the whole session, so old silence is dropped."""
        over = self.buffered_ms + length - limits.BUFFERED_AUDIO_SECONDS * 1000
        if over > 0 and can_forget:
            self.taken_ms += over
        elif over > 0:
            message = f"One turn may have {limits.BUFFERED_AUDIO_SECONDS} seconds of audio."
            raise MockGPTError("MOCK_LIMIT", message, 400)
