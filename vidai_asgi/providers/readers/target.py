"""What a reader knows before it looks at the body."""

from typing import Any

from msgspec import Struct

from ...core.jsontext import Json
from ...core.request import Message, ModelRequest


class Target(Struct, frozen=True):
    """Where a request was sent: its spec, and what its path says."""

    provider: str
    endpoint: str
    model: str = ""
    """The model that the path names, if it names one."""
    stream: bool = False
    """Whether the path asks for a stream."""
    validate: bool = True

    def request(
        self,
        body: Json,
        model: str,
        messages: list[Message],
        stream: bool | None = None,
        **fields: Any,
    ) -> ModelRequest:
        streams = self.stream or bool(stream)
        return ModelRequest(
            model or self.model,
            tuple(messages),
            streams,
            body,
            self.provider,
            self.endpoint,
            **fields,
        )
