"""Holds an accepted socket: reads its events, sends its outbox, and ends it when its time is up."""

import asyncio
import logging
from contextlib import suppress

from ..core import limits
from ..core.budget import OverBudget
from ..core.errors import MockGPTError, ProviderError
from ..core.jsontext import parse_body
from ..core.reading import Object
from ..pipeline.writing import Gone
from .outbox import DROPPED, GOING_AWAY, Closing, Peer
from .session import Session

logger = logging.getLogger("vidai_asgi")

_TOO_BIG = 1009
_UNSENT_BYTES = limits.MIB
"""Past this, no more events are read. A turn waits far earlier, so it can be interrupted."""
_LINGER_SECONDS = 10
"""How long a client has to take what comes before the close."""
_FAREWELL_SECONDS = 1
"""How long it has to answer the close. A connection that ends with unread bytes may lose it."""


async def hold(session: Session, peer: Peer, message_bytes: int) -> None:
    """However it ends, no task and no call is left."""
    assert session.spec.socket is not None
    outbox = session.outbox
    reading = asyncio.create_task(_read(session, peer, message_bytes))
    sending = asyncio.create_task(outbox.deliver(peer, session.spec.socket.binary))
    try:
        await _until_closing(session)
        await session.cancel_all()
        both = [reading, sending]
        await asyncio.wait(both, timeout=_LINGER_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if not (reading.done() or sending.done()):
            await peer.drop()
        elif outbox.closing.result() is not DROPPED:
            await asyncio.wait([reading], timeout=_FAREWELL_SECONDS)
    finally:
        reading.cancel()
        sending.cancel()
        await session.cancel_all()
        await asyncio.gather(reading, sending, return_exceptions=True)
        session.let_go()


async def _until_closing(session: Session) -> None:
    outbox, now = session.outbox, asyncio.get_running_loop().time
    idle_ms = session.service.config.socket_idle_ms
    expires = now() + limits.SOCKET_SECONDS
    while not outbox.closing.done():
        idle_at = outbox.last_active + idle_ms / 1000
        if now() >= expires:
            session.end(ProviderError("expired", "The session has expired."), GOING_AWAY)
        elif now() >= idle_at:
            message = f"Nothing was sent or received within socket_idle_ms ({idle_ms:g})."
            session.end(MockGPTError("MOCK_TIMEOUT", message), GOING_AWAY)
        else:
            await asyncio.wait([outbox.closing], timeout=min(expires, idle_at) - now())


async def _read(session: Session, peer: Peer, message_bytes: int) -> None:
    """Until the client leaves. What comes once the socket is closing is thrown away."""
    outbox = session.outbox
    try:
        await session.open()
        with suppress(Gone):
            while True:
                message = await peer.receive()
                outbox.note_activity()
                if len(message) > message_bytes:
                    outbox.close(Closing(_TOO_BIG, f"A message may have {message_bytes:,} bytes."))
                if not outbox.closing.done():
                    await _handle(session, message)
                del message  # an idle socket holds nothing that it has read
                await outbox.room(_UNSENT_BYTES)
                await asyncio.sleep(0)  # a client that never pauses must not hold the loop
    except Exception:
        logger.exception("Failed to serve %s", session.spec.name)
    finally:
        outbox.close(DROPPED)


async def _handle(session: Session, message: bytes) -> None:
    event, budget = None, session.new_budget()
    try:
        event = await budget.run(_parsed, message)
        await session.handle(event, budget)
    except MockGPTError as error:
        if session.service.debug:
            logger.info("socket %s refuses an event: %.2000r", session.id, error.message)
        session.tell(session.wording.problem(error), event)
    except Exception as error:
        logger.exception("Failed to answer an event of %s", session.spec.name)
        session.tell(session.wording.problem(MockGPTError("MOCK_INTERNAL", repr(error))), event)


def _parsed(message: bytes) -> Object:
    try:
        event = parse_body(message)
    except OverBudget:
        raise
    except MockGPTError as error:
        raise ProviderError("unreadable", error.message.replace("request body", "event")) from None
    if not isinstance(event, dict):
        raise ProviderError("unreadable", "The event is not a JSON object.")
    return event
