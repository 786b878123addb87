"""What the command was given, and how it reads its config at the start and again later."""

import logging
from typing import Any

from msgspec import Struct, structs

from ..asgi.guard import is_loopback
from ..config import Config
from ..config.loading import config_path, from_environment
from ..core.documents import read_documents
from ..core.errors import bad_config

logger = logging.getLogger("vidai_asgi")

_FIXED_AT_START = (
    *("host", "port", "state", "seed", "record_limit", "record_bodies"),
    *("max_body_bytes", "max_output_chars", "certfile", "keyfile"),
)
_LEVELS = {"warn": "WARNING", "off": "CRITICAL"}


class Running(Struct, frozen=True):
    """What a config that is read later must respect. Unlike a Config, it can go to a worker."""

    fixed: dict[str, Any]
    control: bool | None
    control_token: str | None

    @classmethod
    def of(cls, config: Config) -> "Running":
        fixed = {key: getattr(config, key) for key in _FIXED_AT_START}
        return cls(fixed, config.control, config.control_token)


class Launch(Struct, frozen=True):
    """What the command was given: all that a worker needs to build the same app."""

    flags: dict[str, Any]
    file: str | None
    server: str = "hypercorn"
    workers: int = 1
    reload: bool = False
    documents: list[Any] | None = None
    """What the file held at the start, if that is to be used and not what it holds now."""

    def as_now(self) -> "Launch":
        """Unless changes are to be picked up, every worker gets the file as it is now."""
        path = None if self.reload else config_path(self.file)
        return structs.replace(self, documents=read_documents(path)) if path else self

    def config(self) -> Config:
        return _with_usual_control(from_environment(self.flags, self.file, self.documents))

    def config_after(self, running: Running) -> Config:
        """Read it again, and refuse it if it opens the control API: the file may be half saved."""
        read = from_environment(self.flags, self.file, self.documents)
        config = structs.replace(read, **running.fixed)
        if change := _loosening(running, config):
            raise bad_config(f"{change}, as in a half-saved file. If that is meant, restart.")
        if unheeded := [key for key in running.fixed if getattr(read, key) != running.fixed[key]]:
            logger.warning("A change to %s needs a restart.", listed(unheeded))
        return _with_usual_control(config)


def _with_usual_control(config: Config) -> Config:
    if config.control is None and is_loopback(config.host.strip("[]")):
        return structs.replace(config, control=True)
    return config


def _loosening(running: Running, config: Config) -> str | None:
    if running.control is False and config.control is None:
        return "`control: false` is gone"
    if (token := running.control_token) and config.control is not False:
        if config.control_token is None:
            return "`control_token` is gone"
        if config.control_token != token and token.startswith(config.control_token):
            return "`control_token` is cut short"
    return None


def listed(keys: list[str]) -> str:
    return ", ".join(f"`{key}`" for key in keys)


def set_up_logging(config: Config | None) -> None:
    logging.basicConfig(format="%(levelname)s %(message)s")
    if config:
        level = "info" if config.mode == "debug" else config.log_level
        logger.setLevel(_LEVELS.get(level, level.upper()))
