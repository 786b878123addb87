"""Lets work that never has to wait go without a timer or a watcher."""

import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any, TypeVar

A = TypeVar("A")
T = TypeVar("T")


@types.coroutine
def on_first_wait(
    work: Coroutine[Any, Any, T], act: Callable[[A], None], argument: A
) -> Generator[Any, Any, T]:
    """Await `work`, and call `act` just before it first suspends, if it ever does."""
    try:
        waited = work.send(None)
        act(argument)
        while True:
            try:
                yield waited
            except BaseException as thrown:
                waited = work.throw(thrown)
            else:
                waited = work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
