"""One process of the command line's server."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from ..asgi.app import VidaiASGI
from . import descriptors
from .launch import Launch
from .starters import starter
from .tls import Tls

_Chore = Callable[[asyncio.Event], Coroutine[Any, Any, None]]

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_CLOSE_SECONDS = 1
_FEWEST_NEW_OBJECTS = 20_000


def serve(
    app: VidaiASGI,
    sock: socket.socket,
    launch: Launch,
    tls: Tls | None = None,
    chore: _Chore | None = None,
) -> None:
    """Until a signal comes. A `chore` runs meanwhile, and is given the event that stops it all."""
    start = starter(launch.server)
    new_loop = getattr(sys.modules[start.__module__], "new_event_loop", None)

    async def run() -> None:
        stop = asyncio.Event()
        _set_on_signals(stop)
        chores = [_watch_files(app, launch)] if launch.reload else []
        listener = await start(app, sock, tls)
        chores += [asyncio.create_task(chore(stop))] if chore else []
        await stop.wait()
        for task in chores:
            task.cancel()
        await listener.close(_CLOSE_SECONDS)

    _make_room()
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(run())


def _watch_files(app: VidaiASGI, launch: Launch) -> asyncio.Task[None]:
    from .reloading import Reloader

    return asyncio.create_task(Reloader(app, launch).watch())


def _set_on_signals(stop: asyncio.Event) -> None:
    loop = asyncio.get_running_loop()
    for number in STOP_SIGNALS:
        try:
            loop.add_signal_handler(number, stop.set)
        except NotImplementedError:  # on Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))


def _make_room() -> None:
    """For thousands of connections: more descriptors, and fewer collector passes over them."""
    descriptors.raise_limit()
    gc.freeze()
    gc.enable()
    blocks_at_the_start = sys.getallocatedblocks()

    def pace_the_collector(*_: object) -> None:
        """Its next pass waits until the heap has grown by a share, and not by a fixed amount."""
        blocks = sys.getallocatedblocks() - blocks_at_the_start
        gc.set_threshold(max(_FEWEST_NEW_OBJECTS, blocks // 2), 0, 0)

    pace_the_collector()
    gc.callbacks.append(pace_the_collector)
