"""An attribute that is worked out when it is first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """On Python 3.11, all instances share the lock of a `functools.cached_property`.

    A thread that paused inside one would hold up the event loop. This has no lock.
    """

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function = function

    def __get__(self, instance: object, owner: type | None = None) -> T:
        value = vars(instance)[self._function.__name__] = self._function(instance)
        return value
