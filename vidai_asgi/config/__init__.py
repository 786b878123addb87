"""`Config`: every setting of an app. docs/settings.md describes each one."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from ..core import limits
from ..core.errors import bad_config
from ..core.options import Positive, check_fields
from ..core.output import StreamOptions
from ..core.request import ModelRequest
from ..engine.conditions import Capacity, Chaos, Delay, Fraction, Percentiles, TokenRate
from ..engine.context import Generator
from ..engine.model import auto
from ..engine.settings import EngineSettings
from .models import checked_models
from .profiles import checked_profiles
from .recording import RECORDING_KEYS, checked_recording

Timeout = Annotated[float, Meta(gt=0, le=limits.DAY_MS)]
Secret = Annotated[str, Meta(min_length=1)]

ENGINE_KEYS = (*EngineSettings.__struct_fields__, "strict")
TLS_KEYS = ("certfile", "keyfile")
_OWN_CHECKS = ("rules", "fallback", "config_dir", "models", "profiles", *RECORDING_KEYS, *TLS_KEYS)

_HOST = re.compile(r"[\w.-]+|\[?[0-9A-Fa-f:.]*:[0-9A-Fa-f:.]*:[0-9A-Fa-f:.]*\]?", re.ASCII)
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/*\s?#@]+")


class Echo(Struct, frozen=True, forbid_unknown_fields=True):
    """One of VidaiMock's `[[endpoints]]`."""

    path: Annotated[str, Meta(pattern="^/[^{}]*$")]
    format: str = "echo"
    content_type: str | None = None


class Config(Struct, frozen=True, kw_only=True):
    # Replies
    rules: Any = ()
    fallback: Generator = None
    strict: bool = False
    select_prompt: Callable[[ModelRequest], str] | None = None
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] | None = None
    clock: Callable[[], float] | None = None
    validate: bool | Literal["full"] = True
    skip_checks: tuple[str, ...] = ()
    models: Any = None
    context_window: Positive | None = None
    prompt_caching: bool = True

    # Cassettes and upstreams
    cassettes: Any = ()
    replay_ignore: Any = ()
    replay_speed: Annotated[float, Meta(ge=0.001, le=1e6)] = 1.0
    upstreams: Any = None
    upstream_timeout_ms: Timeout = 600_000
    record_to: Any = None
    record_failures: bool = False

    # Timing and faults
    mode: Literal["benchmark", "realistic", "debug"] = "benchmark"
    latency_ms: Delay | Percentiles | None = None
    jitter: Fraction | None = None
    tokens_per_second: TokenRate | None = None
    prefill_tokens_per_second: TokenRate | None = None
    capacity: Capacity | None = None
    profiles: Any = ()
    stream: StreamOptions | None = None
    job_duration_ms: Annotated[float, Meta(ge=0, le=limits.JOB_MS)] = 0
    batch_window_ms: Annotated[float, Meta(gt=0, le=limits.JOB_MS)] | None = None
    chaos: Chaos = Chaos()
    rpm: Positive | None = None
    tpm: Positive | None = None

    # Providers
    wire: Literal["real", "classic"] = "real"
    config_dir: Any = None
    isolated: bool = False
    template_syntax: Literal["jinja", "tera"] = "jinja"
    endpoints: tuple[Echo, ...] = ()

    # Access
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    api_keys: tuple[Secret, ...] = ()
    control: bool | None = None
    control_token: Secret | None = None

    # State and limits
    state: str | None = None
    record_limit: Annotated[int, Meta(ge=0, le=10_000)] = 100
    record_bodies: bool = False
    max_body_bytes: Positive = 32 * limits.MIB
    max_output_chars: Positive = 1_000_000
    max_streams: Positive = 10_000
    request_timeout_ms: Timeout = 30_000
    socket_idle_ms: Timeout = 1_800_000

    # The command line
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65_535)] = 8100
    certfile: Any = None
    keyfile: Any = None
    log_level: Literal["debug", "info", "warn", "warning", "error", "off"] = "warning"

    def __post_init__(self) -> None:
        check_fields(self, skip=_OWN_CHECKS)
        structs.force_setattr(self, "profiles", checked_profiles(self.profiles))
        if self.models is not None:
            structs.force_setattr(self, "models", checked_models(self.models))
        if self.cassettes or self.replay_ignore or self.upstreams or self.record_to is not None:
            for key, value in checked_recording(structs.asdict(self)).items():
                structs.force_setattr(self, key, value)
        if self.strict and self.fallback is not None:
            raise bad_config("`strict` removes the fallback, so it cannot go with `fallback`")
        if self.rules != () or self.fallback is not None or self.state is not None:
            structs.force_setattr(self, "rules", self.engine_settings().rules)
        if self.config_dir is not None:
            if not isinstance(self.config_dir, str | Path) or not Path(self.config_dir).is_dir():
                raise bad_config(f"`config_dir`: there is no folder {str(self.config_dir)!r}")
            structs.force_setattr(self, "config_dir", Path(self.config_dir).absolute())
        if self.certfile is not None or self.keyfile is not None:
            self._check_tls_files()
        for host in self.allowed_hosts:
            if not _HOST.fullmatch(host):
                problem = "list each host name by itself, with no wildcard, scheme or port"
                raise bad_config(f"`allowed_hosts`: got {host!r}; {problem}")
        for origin in self.allowed_origins:
            if not _ORIGIN.fullmatch(origin):
                problem = "list each one like https://app.example:3000, with no wildcard or path"
                raise bad_config(f"`allowed_origins`: got {origin!r}; {problem}")
        self.chaos.check_faults()

    def _check_tls_files(self) -> None:
        if self.certfile is None:
            raise bad_config("`keyfile`: it needs its certificate; add `certfile`")
        for key in TLS_KEYS:
            if (file := getattr(self, key)) is not None:
                if not isinstance(file, str | os.PathLike) or not Path(file).is_file():
                    raise bad_config(f"`{key}`: there is no file {str(file)!r}")
                structs.force_setattr(self, key, Path(file).absolute())

    def __repr__(self) -> str:
        """Only what differs from the defaults, and no secret."""
        shown = (
            f"{key}={'...' if key in ('api_keys', 'control_token', 'state') else repr(value)}"
            for key, value in self.changes().items()
        )
        return f"Config({', '.join(shown)})"

    def changes(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in structs.fields(self))
        return {field.name: value for field, value in values if value != field.default}

    @property
    def has_control(self) -> bool:
        return bool(self.control_token) if self.control is None else self.control

    def engine_settings(self) -> EngineSettings:
        given = {key: getattr(self, key) for key in EngineSettings.__struct_fields__}
        if self.fallback is None and not self.strict:
            given["fallback"] = auto()
        return EngineSettings(**given)
