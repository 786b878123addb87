"""All that cancels a call: a client that leaves, a reset, or a request that is too slow.

Most calls never have to wait. Those get no timer and no watcher.
"""

import asyncio
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import suppress
from typing import Any, TypeVar

from msgspec import Struct

A = TypeVar("A")
T = TypeVar("T")


class Cancellation(Struct):
    """The right to cancel a call's task. It can only be used while the call waits."""

    _task: "asyncio.Task[Any] | None" = None
    _watcher: "asyncio.Task[None] | None" = None
    _wanted: bool = False
    _released: bool = False
    _requests: int = 0

    def cancel_soon(self) -> None:
        """From any thread."""
        self._wanted = True
        if task := self._task:
            with suppress(RuntimeError):  # its loop has closed
                task.get_loop().call_soon_threadsafe(self._cancel)

    def _cancel(self) -> None:
        if self._task is not None and not self._released:
            self._requests += 1
            self._task.cancel()

    async def watching(self, work: Awaitable[T], event: Callable[[], Awaitable[None]] | None) -> T:
        """Await `work`, and cancel it if that is asked for, or if `event` comes first."""
        self._task = asyncio.current_task()
        if self._wanted:
            self.cancel_soon()
        if event and not self._released:
            self._watcher = asyncio.create_task(self._cancel_on(event))
        return await work

    async def _cancel_on(self, event: Callable[[], Awaitable[None]]) -> None:
        await event()
        self._cancel()

    def release(self) -> None:
        """The call is over. Servers report even a normal end as a disconnect, so stop watching."""
        self._released = True
        if self._watcher is not None:
            self._watcher.cancel()
            self._watcher = None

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
