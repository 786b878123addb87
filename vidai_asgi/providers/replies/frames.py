"""Tells what each frame of a real stream is for, so that faults and pacing can place it."""

from ...core.outcome import RawFrame
from ...wire.splitting import Encoding, payloads_of
from .transcript import Transcript

_ONE_TOKEN = "."
_DONE = b"data: [DONE]"


def read_frame(data: bytes, encoding: Encoding, reply: Transcript | None) -> RawFrame:
    """Where the API is unknown, there is no `reply`, and each event counts as a token."""
    events = payloads_of(data, encoding)
    text = "".join(map(reply.read, events)) if reply else _ONE_TOKEN * len(events)
    if data.startswith(_DONE) or (reply and reply.is_finished):
        return RawFrame((data,), role="stop", text=text)
    return RawFrame((data,), role="delta" if text else "open", text=text)
