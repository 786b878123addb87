"""One process of the command line's server."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Callable, Coroutine, Sized
from typing import Any

from ..asgi.app import VidaiASGI, runtime_of
from . import descriptors
from .launch import Launch
from .listener import ACCEPTED_AT_ONCE
from .starters import starter
from .tls import Tls

_Chore = Callable[[asyncio.Event], Coroutine[Any, Any, None]]

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_CLOSE_SECONDS = 1
_NEW_OBJECTS = 20_000
"""How many the garbage collector lets pile up between its passes."""
_FEW_CALLS = 100
_NEW_OBJECTS_FOR_A_CALL = 300
"""More, for each call beyond those few."""
_PACING_SECONDS = 0.05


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
        chores.append(asyncio.create_task(_pace_the_collector(runtime_of(app).engine.active)))
        chores += [asyncio.create_task(chore(stop))] if chore else []
        await stop.wait()
        for task in chores:
            task.cancel()
        await listener.close(_CLOSE_SECONDS)

    descriptors.raise_limit()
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


async def _pace_the_collector(open_calls: Sized) -> None:
    """Open calls are not garbage, and with thousands of them a pass would take half a second."""
    gc.freeze()
    gc.enable()
    before = expected = 0
    while True:
        calls = max(0, len(open_calls) - _FEW_CALLS)
        # In a burst, about ten times as many as have just begun are still on their way in.
        coming = 10 * min(max(0, calls - before), ACCEPTED_AT_ONCE)
        # It falls slowly, so that the pass comes after the last streams of a burst have ended.
        before, expected = calls, max(calls + coming, expected * 49 // 50)
        gc.set_threshold(_NEW_OBJECTS + _NEW_OBJECTS_FOR_A_CALL * expected, 0, 0)
        await asyncio.sleep(_PACING_SECONDS)
