"""The `check` command. It loads a file or folder as the server would, and tells what it holds."""

from collections.abc import Iterator
from pathlib import Path

from .asgi.app import VidaiASGI, runtime_of
from .cassettes.files import NotACassette
from .config.loading import ConfigLike
from .core.errors import MockGPTError
from .providers.catalog import FOLDERS


def check(path: Path, template_syntax: str | None) -> list[str]:
    """The lines to print. Whatever is wrong is raised."""
    if not path.is_dir():
        return _config_or_cassette(path)
    has_specs = any((path / name).is_dir() for name in FOLDERS)
    if not has_specs and (lines := _cassettes(path)):
        return lines
    return _config(path, {"config_dir": path, "template_syntax": template_syntax})


def _config_or_cassette(path: Path) -> list[str]:
    try:
        return _config(path, path)
    except MockGPTError as as_a_config:
        if not path.is_file():
            raise
        try:
            return _cassettes(path)
        except NotACassette as error:
            raise (error if error.is_a_recording else as_a_config) from None


def _config(path: Path, config: ConfigLike) -> list[str]:
    app = VidaiASGI(config)
    return [_ok(path, len(app.config.rules), "rule"), *_exchange_counts(app)]


def _cassettes(place: Path) -> list[str]:
    return list(_exchange_counts(VidaiASGI({"cassettes": place})))


def _exchange_counts(app: VidaiASGI) -> Iterator[str]:
    sources, here = runtime_of(app).sources, Path.cwd()
    for path, count in sources.library.counts.items() if sources else ():
        yield _ok(path.relative_to(here) if path.is_relative_to(here) else path, count, "exchange")


def _ok(path: Path, count: int, noun: str) -> str:
    return f"{path}: OK, {count} {noun}{'' if count == 1 else 's'}"
