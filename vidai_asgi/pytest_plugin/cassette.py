"""`vidai_cassette`: where a test's cassette is, and whether this run replays or records it."""

import hashlib
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from ..cassettes.files import SUFFIXES, YAML_SUFFIXES, read_cassette
from ..cassettes.recorders import FileRecorder
from ..config.recording import listed
from ..core.errors import bad_config
from ..pipeline.service import Service
from ..providers.real import RealProvider, real_providers

_NOT_IN_A_FILES_NAME = re.compile(r"""[<>?%*:|"'/\\\x00-\x1f]""")
_NAME_BYTES = 200


class OwnCassette:
    """For one run of one test."""

    def __init__(
        self,
        request: pytest.FixtureRequest,
        names: tuple[Any, ...],
        environment: Mapping[str, str],
        written: set[Path],
    ) -> None:
        """`environment` is the developer's own, and `written` has the files saved in this run."""
        self._path = path = _path_for(request, names)
        self._environment, self._written = environment, written
        self._test = _as_an_argument(request)
        self._has_usual_upstreams = True
        mode = request.config.getoption("vidai_record")
        if mode != "none" and path in written:  # by another test that has the same cassette
            mode = "new"
        self._replays = mode != "all" and path.exists()
        self._records = mode in ("new", "all") or (mode == "once" and not _has_answers(path))
        if self._records and path.suffix.lower() not in YAML_SUFFIXES:
            raise bad_config(f"{path}: only a .yaml or .yml cassette can be recorded")

    def settings(self, configured: dict[str, Any], marked: dict[str, Any]) -> dict[str, Any]:
        """It is strict unless a marker says otherwise, and has upstreams only while recording."""
        settings = configured | marked
        if marked.get("strict", True) and marked.get("fallback") is None:
            settings |= {"strict": True, "fallback": None}
        own = [self._path] if self._replays else []
        named = settings.get("upstreams")
        self._has_usual_upstreams = not named
        upstreams = (named or self._usual_upstreams()) if self._records else None
        cassettes = [*own, *listed(settings.get("cassettes"))]
        return settings | {"cassettes": cassettes, "upstreams": upstreams}

    def _usual_upstreams(self) -> dict[str, str]:
        """Where each SDK would have gone without the fixture."""
        upstreams = {}
        for name, real in real_providers().items():
            own = self._environment.get(real.url_variable or "", "")
            if url := own if "://" in own else real.url:
                upstreams[name] = url
        return upstreams

    def attach_to(self, service: Service) -> None:
        sources = service.sources or service.open_sources()
        sources.replays = True
        if not self._records:
            sources.advice = self._advice()
        else:
            # The fixture sends Mistral's clients to /mistral, so any other client meant OpenAI.
            sources.mistral_models_go_to_openai |= self._has_usual_upstreams
            sources.recorder = FileRecorder(self._path, self._replays, self._written)
            sources.upstreams = {
                name: replace(upstream, key=self._real_key(name))
                for name, upstream in sources.upstreams.items()
            }

    def _real_key(self, provider: str) -> bytes | None:
        names = real_providers().get(provider, RealProvider()).key_variables
        keys = (self._environment.get(name, "").strip() for name in names)
        return next((key.encode() for key in keys if key), None)

    def _advice(self) -> str:
        command = f"pytest {shlex.quote(self._test)} --vidai-record="
        if self._replays:
            return f"To record it, run: {command}new (or =all, to replace {self._path.name})"
        return f"There is no {self._path} yet. To record it, run: {command}once"


def _as_an_argument(request: pytest.FixtureRequest) -> str:
    """What selects this test, from the folder in which pytest was started."""
    file, start = Path(request.module.__file__), request.config.invocation_params.dir
    file = file.relative_to(start) if file.is_relative_to(start) else file
    return f"{file.as_posix()}::{str(request.node.nodeid).partition('::')[2]}"


def _has_answers(path: Path) -> bool:
    """A run with the wrong key is not the one recording that `once` allows."""
    return path.exists() and not all(exchange.refuses_the_key for exchange in read_cassette(path))


def _path_for(request: pytest.FixtureRequest, names: tuple[Any, ...]) -> Path:
    """It is where pytest-recording has it, so that a suite can change over."""
    module = Path(request.module.__file__)
    folder = module.parent / "cassettes" / module.stem
    if not names:
        name = request.node.name
        return _named_after(folder, f"{request.cls.__name__}.{name}" if request.cls else name)
    if len(names) > 1 or not (names[0] and isinstance(names[0], str | Path)):
        raise bad_config("`vidai_cassette` takes one file's name, and settings as keywords")
    path = folder / names[0]
    return path if path.suffix.lower() in SUFFIXES else path.with_name(f"{path.name}.yaml")


def _named_after(folder: Path, test: str) -> Path:
    """A name that has to be changed gets a hash, unless pytest-recording has made the file."""
    plain = _NOT_IN_A_FILES_NAME.sub("-", test)
    short = plain.encode()[:_NAME_BYTES].decode(errors="ignore")
    path = folder / f"{short}.yaml"
    if short == test or (short == plain and path.exists()):
        return path
    return folder / f"{short}-{hashlib.sha256(test.encode()).hexdigest()[:8]}.yaml"
