"""The base of every fault. Each is a type that carries its own behaviour."""

from typing import ClassVar

from msgspec import Struct


class Fault(Struct, frozen=True):
    """A failure that a call can be given. Its fields are the options that it was made with.

    A request fault strikes in place of the reply, a model fault changes what the model says, and
    a wire fault changes the bytes or their timing.
    """

    name: ClassVar[str]

    @property
    def is_endless(self) -> bool:
        """Whether it keeps the client waiting until the client gives up."""
        return False
