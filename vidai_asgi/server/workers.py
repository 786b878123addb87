"""`--workers`: several processes on one socket, and a new one in place of any that ends."""

import asyncio
import itertools
import logging
import multiprocessing
import signal
import socket
import sys
import tempfile
import time
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from ..asgi.app import VidaiASGI, runtime_of
from ..core.errors import MockGPTError
from .launch import Launch, Running, set_up_logging
from .process import STOP_SIGNALS, serve
from .tls import tls_of

logger = logging.getLogger("vidai_asgi")

RESTARTS = 3
"""How often in a row a worker is replaced at once when its replacements do not last."""
LASTING_SECONDS = 10
STOP_SECONDS = 5
"""How long workers have to stop, before they are killed."""


def serve_with_workers(sock: socket.socket, launch: Launch, running: Running) -> int:
    """Until a signal comes, or no worker can start. Gives the command's exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="vidai-metrics-") as folder:
        pool = _Pool(sock, launch, running, Path(folder))
        try:
            pool.run()
        except KeyboardInterrupt:
            return 0
        finally:
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            pool.stop()
    return 1


class _Pool:
    """It has one place for each worker, which that worker's replacements take over."""

    def __init__(self, sock: socket.socket, launch: Launch, running: Running, folder: Path) -> None:
        self._sock, self._launch, self._running, self._folder = sock, launch, running, folder
        self._workers: dict[int, BaseProcess] = {}
        self._started_at = [0.0] * launch.workers
        self._restarts = [0] * launch.workers
        self._numbers = itertools.count()  # none is used twice, or seeded ids would repeat

    def run(self) -> None:
        """Returns only when no worker is left."""
        for place in range(self._launch.workers):
            self._start(place)
        while self._workers:
            is_short = len(self._workers) < self._launch.workers
            sentinels = [worker.sentinel for worker in self._workers.values()]
            ended = wait(sentinels, LASTING_SECONDS if is_short else None)
            for place in range(self._launch.workers):
                if (worker := self._workers.get(place)) and worker.sentinel in ended:
                    self._replace(place)
                elif not (worker or ended):
                    self._start(place)
        logger.error("No worker is left. The server stops.")

    def _start(self, place: int) -> None:
        tallies = self._folder / f"{place}.tallies"
        arguments = (self._sock, self._launch, self._running, next(self._numbers), tallies)
        worker = multiprocessing.get_context("spawn").Process(target=_work, args=arguments)
        try:
            worker.start()
        except OSError as error:
            raise MockGPTError("MOCK_CONFIG", f"Cannot start a worker: {error}") from None
        self._workers[place], self._started_at[place] = worker, time.monotonic()

    def _replace(self, place: int) -> None:
        worker = self._workers.pop(place)
        worker.join()
        ending = f"Worker {worker.pid} {_how_it_ended(worker.exitcode or 0)}"
        worker.close()
        if time.monotonic() - self._started_at[place] >= LASTING_SECONDS:
            self._restarts[place] = 0
        if self._restarts[place] == RESTARTS:
            logger.error("%s, and keeps ending. Its place is tried again later.", ending)
            return
        self._restarts[place] += 1
        self._start(place)
        logger.error("%s. Worker %s takes its place.", ending, self._workers[place].pid)

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for worker in self._workers.values():
            worker.terminate()
        for worker in self._workers.values():
            worker.join(max(0, deadline - time.monotonic()))
            if worker.is_alive():
                logger.error("Worker %s did not stop, and is killed.", worker.pid)
                worker.kill()
                worker.join()


def _how_it_ended(code: int) -> str:
    if code < 0:
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"


def _work(sock: socket.socket, launch: Launch, running: Running, number: int, file: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    logger.setLevel(logging.ERROR)  # the parent has already given the warnings
    try:
        app = VidaiASGI(launch.config_after(running))
    except MockGPTError as error:
        sys.exit(f"vidai-asgi: {error.message}")
    set_up_logging(app.config)
    runtime, parent = runtime_of(app), multiprocessing.parent_process()
    runtime.engine.worker = number

    async def attend(stop: asyncio.Event) -> None:
        if parent:
            asyncio.get_running_loop().add_reader(parent.sentinel, stop.set)
        await runtime.metrics.share(file, launch.workers)

    serve(app, sock, launch, tls_of(app.config), attend)
