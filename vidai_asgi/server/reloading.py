"""`--reload`: watches the config file, `config_dir` and cassettes, and keeps the last good ones."""

import asyncio
import logging
import time
from contextlib import suppress
from pathlib import Path

from ..asgi.app import VidaiASGI, reconfigure, runtime_of
from ..cassettes.files import cassette_files
from ..config import Config
from ..config.loading import config_path, is_blank
from ..core.errors import MockGPTError, bad_config
from ..providers.catalog import FOLDERS
from .launch import Launch, Running, listed, set_up_logging

logger = logging.getLogger("vidai_asgi")

_POLL_SECONDS = 0.3
_REST_PER_LOOK = 10
"""With thousands of files, looking at them takes no more than a tenth of the time."""

_GONE = (-1, -1)
"""The stamp of a cassette that was recorded and then deleted before we looked."""

_Stamps = dict[Path, tuple[int, int]]


class Reloader:
    def __init__(self, app: VidaiASGI, launch: Launch) -> None:
        self._app, self._launch = app, launch
        self._watched = app.config
        self._loaded = self._stamps()
        self._was_blank = self._is_blank(app.config)
        self._known_cassettes: set[Path] = set()

    async def watch(self) -> None:
        """A change is taken once the files have been still for a moment."""
        seen, took = self._loaded, 0.0
        while True:
            await asyncio.sleep(max(_POLL_SECONDS, took * _REST_PER_LOOK))
            began = time.monotonic()
            recorded = self._newly_recorded()
            before, seen = seen, await asyncio.to_thread(self._stamps)
            took = time.monotonic() - began
            self._loaded = self._loaded | {path: seen.get(path, _GONE) for path in recorded}
            if seen == before != self._loaded:
                self._loaded = seen
                self.reload()

    def _newly_recorded(self) -> list[Path]:
        """Cassettes that came into use since the last look. They need no reload."""
        sources = runtime_of(self._app).sources
        new = set(sources.library.counts.copy() if sources else ()) - self._known_cassettes
        self._known_cassettes |= new
        return [path for path in new if path not in self._loaded]

    def reload(self) -> None:
        try:
            self._take_changes()
        except Exception as error:  # whatever the files hold, the next change must be seen
            reason = error.message if isinstance(error, MockGPTError) else repr(error)
            logger.error("Not reloaded; the last good rules and specs stay. %s", reason)

    def _take_changes(self) -> None:
        old = self._app.config
        new = self._launch.config_after(Running.of(old))
        blank = self._is_blank(new)
        if blank and not self._was_blank:
            raise bad_config("The config file is empty or gone. For no rules, write `rules: []`.")
        self._watched = new  # even if it is broken, so that its repair is seen
        reconfigure(self._app, new)
        self._was_blank, self._known_cassettes = blank, set()
        kept = new.changes()
        if dropped := [key for key in old.changes() if key not in kept]:
            logger.warning("The reload put %s back to the default.", listed(dropped))
        set_up_logging(new)
        with suppress(OSError):  # nobody reads the output any more
            print("Reloaded.", flush=True)

    def _is_blank(self, config: Config) -> bool:
        """Whether it came from no file, or from one that sets nothing."""
        path = config_path(self._launch.file)
        return path is None or (not config.rules and is_blank(path))

    def _stamps(self) -> _Stamps:
        config, paths, stamps = self._watched, [], {}
        with suppress(OSError):  # a folder can go while it is listed
            if file := config_path(self._launch.file):
                paths.append(file)
            for name in FOLDERS if config.config_dir else ():
                paths += (config.config_dir / name).rglob("*")
            for place in filter(None, [*config.cassettes, config.record_to]):
                paths += cassette_files(place)
        for path in paths:
            with suppress(OSError):
                stat = path.stat()
                stamps[path] = (stat.st_mtime_ns, stat.st_size)
        return stamps
