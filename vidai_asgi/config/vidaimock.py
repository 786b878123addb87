"""VidaiMock's names for settings. docs/from-vidaimock.md lists the differences."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core import limits
from ..core.errors import bad_config
from ..core.jsontext import parse_or
from ..core.options import Positive, check
from ..engine.conditions import Chaos
from . import Config

logger = logging.getLogger("vidai_asgi")

USUAL_FILE = "mock-server.toml"
USUAL_FOLDER = Path("config")
USUAL_HOST = "0.0.0.0"

_LATENCY = {"mode": "mode", "base_ms": "latency_ms", "jitter_pct": "jitter"}
_THREADS = "counted threads in VidaiMock, and is ignored; --workers starts processes"


def from_toml(data: dict[str, Any], path: Path) -> dict[str, Any]:
    settings = {"template_syntax": "tera"} | data
    latency = check("latency", settings.pop("latency", {}), dict[str, Any])
    settings |= {_LATENCY.get(key, f"latency.{key}"): value for key, value in latency.items()}
    if settings.pop("workers", None) is not None:
        logger.warning("%s: `workers` %s", path, _THREADS)
    if "max_body_mb" in settings:
        settings["max_body_bytes"] = in_bytes("max_body_mb", settings.pop("max_body_mb"))
    if isinstance(chaos := settings.get("chaos"), dict):
        settings["chaos"] = _known(chaos, Chaos, f"{path}: `chaos.")
    # There the folder is relative to the working directory, and may be absent.
    folder = Path(check("config_dir", settings.pop("config_dir", str(USUAL_FOLDER)), str))
    if found := next((f for f in (folder, path.parent / folder) if f.is_dir()), None):
        settings["config_dir"] = found.absolute()
    elif folder != USUAL_FOLDER:
        raise bad_config(f"`config_dir`: there is no folder {str(folder)!r}")
    return _known(settings, Config, f"{path}: `")


def from_variables(variables: Mapping[str, str]) -> dict[str, Any]:
    """Those of its variables that are not spelt as one of our settings."""
    for name in ("VIDAIMOCK_WORKERS", "VIDAIMOCK_RESPONSE_FILE"):
        if name in variables:
            logger.warning("%s %s", name, _THREADS if "WORKERS" in name else "is ignored")
    if size := variables.get("VIDAIMOCK_MAX_BODY_MB"):
        return {"max_body_bytes": in_bytes("VIDAIMOCK_MAX_BODY_MB", parse_or(size, size))}
    return {}


def has_usual_folder() -> bool:
    """Other projects have a folder of that name too, so it must look like one of ours."""
    named = any((USUAL_FOLDER / name).is_dir() for name in ("providers", "scenarios"))
    return named or any((USUAL_FOLDER / "templates").rglob("*.j2"))


def in_bytes(key: str, megabytes: Any) -> int:
    return int(check(key, megabytes, Positive) * limits.MIB)


def _known(given: dict[str, Any], owner: Any, place: str) -> dict[str, Any]:
    for key in given.keys() - set(owner.__struct_fields__):
        logger.warning("%s%s` does nothing in VidaiMock, and is ignored", place, key)
    return {key: value for key, value in given.items() if key in owner.__struct_fields__}
