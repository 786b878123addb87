"""All that cancels a call: a client that leaves, a reset, or a request that is too slow.

Most calls never have to wait. Those get no timer and no watcher.
"""

import asyncio
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import suppress
from typing import Any, TypeVar

A = TypeVar("A")
T = TypeVar("T")


class Cancellation:
    """The right to cancel the current task, from now until `release`."""

    __slots__ = ("_requests", "_task", "_watcher")

    def __init__(self) -> None:
        self._task = asyncio.current_task()
        self._watcher: asyncio.Task[None] | None = None
        self._requests = 0

    def cancel_soon(self) -> None:
        """From any thread."""
        if task := self._task:
            with suppress(RuntimeError):  # its loop has closed
                task.get_loop().call_soon_threadsafe(self._cancel)

    def _cancel(self) -> None:
        if self._task is not None:
            self._requests += 1
            self._task.cancel()

    async def watching(self, work: Awaitable[T], event: Callable[[], Awaitable[None]]) -> T:
        """Await `work`, and cancel it if `event` comes before `release`."""

        async def watch() -> None:
            await event()
            self._cancel()

        if self._task is not None:
            self._watcher = asyncio.create_task(watch())
        return await work

    def release(self) -> None:
        """The call is over. Servers report even a normal end as a disconnect, so stop watching."""
        self._task = None
        if self._watcher is not None:
            self._watcher.cancel()

    def take_back(self) -> bool:
        """After a CancelledError: withdraw our own requests, and say if there was no other."""
        task = asyncio.current_task()
        assert task is not None
        for _ in range(self._requests):
            task.uncancel()
        return self._requests > 0 and not task.cancelling()


async def with_timeout(work: Awaitable[T], seconds: float) -> T:
    async with asyncio.timeout(seconds):
        return await work


@types.coroutine
def if_it_waits(
    work: Coroutine[Any, Any, T],
    guard: Callable[[Awaitable[T], A], Coroutine[Any, Any, T]],
    argument: A,
) -> Generator[Any, Any, T]:
    """Start `work`. Only if it has to wait is the rest of it handed to `guard`, to await."""
    try:
        first_wait = work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    return (yield from guard(_rest_of(work, first_wait), argument).__await__())


@types.coroutine
def _rest_of(work: Coroutine[Any, Any, T], wait: Any) -> Generator[Any, Any, T]:
    """Does what `await` does, for a coroutine that has already yielded `wait`."""
    try:
        while True:
            try:
                yield wait
            except BaseException as thrown:
                wait = work.throw(thrown)
            else:
                wait = work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
