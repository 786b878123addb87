"""Sends a response on its deadlines, and closes its call's record."""

import asyncio
import logging
from functools import lru_cache
from urllib.parse import quote

from ..core import limits
from ..core.errors import MockGPTError
from ..engine.call import Call
from ..engine.records import Burst
from ..wire.outgoing import Outgoing
from ..wire.schedule import Playback
from .channel import Channel

logger = logging.getLogger("vidai_asgi")


@lru_cache(1024)
def _rule_header(rule: str) -> tuple[bytes, bytes]:
    return b"x-vidai-rule", quote(rule).encode()


class Writer:
    """The record is closed before the last byte goes, so it is ready when the client looks."""

    __slots__ = ("_room", "_secret", "_text_room", "call", "channel")

    def __init__(self, channel: Channel, call: Call, secret: bytes | None = None) -> None:
        """With a `secret`, each frame is logged, without it."""
        self.channel = channel
        self.call = call
        self._secret = secret
        self._room = limits.RECORDED_FRAMES if call.engine.settings.record_limit else 0
        self._text_room = limits.RECORDED_BODY_BYTES if call.engine.settings.record_bodies else 0

    async def write(self, outgoing: Outgoing) -> None:
        channel, record, body = self.channel, self.call.record, outgoing.body
        # Time that was lost in a queue counts towards the waits.
        late = 0.0
        if outgoing.delay or type(body) is Playback:
            late = channel.queued_until(self.call.began) - outgoing.delay
            if late < 0:
                late = await asyncio.sleep(-late, 0.0)
        if body is None:
            await self._finish(outgoing)
            return await channel.cut()
        record.http_status = outgoing.status
        if rule := "fallback" if record.fallback else record.rule_id:
            outgoing.headers.append(_rule_header(rule))
        if isinstance(body, bytes):
            self._note([body])
            await self._finish(outgoing)
            return await channel.reply(outgoing.status, outgoing.headers, body)
        await channel.start(outgoing.status, outgoing.headers)
        try:
            last = await self._play(body, outgoing.first, late)
        except MockGPTError as error:
            logger.error("A stream was cut, as one of its frames failed: %s", error)
            outgoing.error_code, outgoing.error, body.cut = error.code, error.message, True
            last = b""
        await self._finish(outgoing)
        if last or not body.cut:
            await channel.send({"type": "http.response.body", "body": last, "more_body": body.cut})
        return await channel.cut() if body.cut else None

    async def _play(self, playback: Playback, batch: list[bytes], late: float) -> bytes:
        """Send every batch but the last, which is returned."""
        if playback.due is None and batch:
            self._note(batch)
            return b"".join(batch)
        send, now = self.channel.send, asyncio.get_running_loop().time
        start = now() - late
        while True:
            if batch:
                self._note(batch)
            data = b"".join(batch)
            batch.clear()
            if (due := playback.due) is None:
                return data
            if data:
                await send({"type": "http.response.body", "body": data, "more_body": True})
                del data
            # Even with no time to wait this lets other tasks run, which a send alone does not.
            await asyncio.sleep(start + due - now())
            batch = playback.take(max(due, now() - start))

    def _note(self, frames: list[bytes]) -> None:
        record, elapsed = self.call.record, self.call.elapsed_ms()
        if record.ttft_ms is None:
            record.ttft_ms = elapsed
        if self._room > 0:
            kept = frames[: self._room]
            self._room -= len(kept)
            record.timeline.append(
                Burst(
                    elapsed,
                    tuple(map(len, kept)),
                    self._texts(kept) if self._text_room > 0 else None,
                )
            )
        if self._secret is not None:
            for frame in frames:
                shown = frame.replace(self._secret, b"[key]") if self._secret else frame
                logger.info("call %d sends %.2000r", record.index, shown.decode(errors="replace"))

    def _texts(self, frames: list[bytes]) -> tuple[str, ...]:
        texts = [frame[: limits.RECORDED_TEXT_CHARS].decode(errors="replace") for frame in frames]
        self._text_room -= sum(map(len, texts))
        return tuple(texts)

    async def _finish(self, outgoing: Outgoing) -> None:
        self.channel.stop_watching()
        self.call.release()
        if outgoing.error_code is None:
            return await self.call.finish("completed")
        record = self.call.record
        record.retry_after, record.retryable = outgoing.retry_after, outgoing.retryable
        return await self.call.finish("error", outgoing.error_code, outgoing.error)
