"""`VidaiMiddleware`: for hosts that have no way to mount an ASGI app."""

from typing import Any

from ..config.loading import ConfigLike
from ..core import limits
from ..core.errors import bad_config
from ..mock import MockGPT
from .app import VidaiASGI, runtime_of
from .reading import socket_path, split_path
from .types import App


class VidaiMiddleware:
    """Serves HTTP and the providers' sockets under `prefix`, and passes all else on to `app`."""

    def __init__(
        self,
        app: App,
        prefix: str = "/llm",
        config: ConfigLike = None,
        *,
        mock: MockGPT | None = None,
    ) -> None:
        if not prefix.strip("/"):
            raise bad_config("`prefix`: it would take every path; use one such as /llm")
        self._app = app
        self._prefix = "/" + prefix.strip("/")
        self._llm = VidaiASGI(config, mock=mock)
        self.mock = self._llm.mock

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] in ("http", "websocket"):
            root, path = split_path(scope)
            is_under = f"{path}/".startswith(f"{self._prefix}/")
            if is_under and (scope["type"] == "http" or self._has_a_socket_at(path)):
                inner = {**scope, "path": root + path, "root_path": root + self._prefix}
                inner.pop("litestar_app", None)
                return await self._llm(inner, receive, send)
        return await self._app(scope, receive, send)

    def _has_a_socket_at(self, path: str) -> bool:
        own = socket_path(path.removeprefix(self._prefix))
        return len(own) <= limits.PATH_CHARS and bool(runtime_of(self._llm).router.sockets(own))
