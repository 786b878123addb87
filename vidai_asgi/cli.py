"""The `vidai-asgi` command."""

import argparse
import gc
import json
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .core.clients import DEFAULTS, KEY, KEY_NAMES, base_urls
from .core.errors import MockGPTError, bad_config
from .core.version import __version__

if TYPE_CHECKING:
    from .config import Config

logger = logging.getLogger("vidai_asgi")

_MOST_WORKERS = 256
_NO_WORKERS = (
    "--workers: Windows can run only one. For more, start the command on several ports, "
    "with the same --state redis://..."
)
_NOT_SHARED = (
    "Each of the %d workers has its own hit counts, sequences, run-time rules, records, stored "
    "responses and quotas. To share them, add --state redis://..."
)


def parser() -> argparse.ArgumentParser:
    """An option's destination is the Config key that it sets, where there is one."""
    top = argparse.ArgumentParser(
        prog="vidai-asgi",
        description="Serve a stand-in for LLM provider APIs.",
        argument_default=argparse.SUPPRESS,
    )
    add = top.add_argument
    add("-V", "--version", action="version", version=f"vidai-asgi {__version__}")
    add("--host", help="address to listen on (127.0.0.1)")
    add("-p", "--port", type=int, help="port to listen on (8100); 0 picks a free one")
    add("--certfile", metavar="FILE", help="serve https:// and wss:// with this PEM certificate")
    add("--keyfile", metavar="FILE", help="its key, if that is in another file")
    add("--config", metavar="FILE", help="settings and rules, as YAML, JSON or mock-server.toml")
    add("--config-dir", metavar="DIR", help="your own providers/ and templates/")
    add("--isolated", action="store_true", help="serve only the providers in --config-dir")
    add("--template-syntax", choices=["jinja", "tera"], help="the language of your templates")
    add("--mode", choices=["benchmark", "realistic", "debug"], help="no waits, real ones, or logs")
    add(
        "--job-duration",
        dest="job_duration_ms",
        type=float,
        metavar="MS",
        help="how long a batch or other job takes",
    )
    add(
        "--batch-window",
        dest="batch_window_ms",
        type=float,
        metavar="MS",
        help="how long a batch has before it expires",
    )
    add(
        "--wire", choices=["real", "classic"], help="today's frames, or VidaiMock's documented ones"
    )
    add("--seed", type=int, help="make ids and chances repeat")
    add("--strict", action="store_true", help="fail requests that no rule matches")
    add(
        "--no-prompt-caching",
        dest="prompt_caching",
        action="store_false",
        help="report no cached tokens",
    )
    add("--record-bodies", action="store_true", help="keep requests and frames in the records")
    _add_load_flags(top.add_argument_group("to be as slow as a provider").add_argument)
    _add_check_flags(top.add_argument_group("to refuse what providers refuse").add_argument)
    _add_cassette_flags(top.add_argument_group("to record and replay").add_argument)
    add(
        "--allowed-host",
        dest="allowed_hosts",
        action="append",
        metavar="NAME",
        help="accept this Host",
    )
    add(
        "--allowed-origin",
        dest="allowed_origins",
        action="append",
        metavar="URL",
        help="accept this Origin",
    )
    add("--max-body-mb", type=int, metavar="MIB", help="largest request body (32)")
    add("--state", metavar="URL", help="keep state in Redis or Valkey")
    add("--server", choices=["hypercorn", "uvicorn"], help="uvicorn is faster, and has no HTTP/2")
    add("-w", "--workers", type=int, metavar="N", help="processes (1)")
    add("--reload", action="store_true", help="pick up changed rules, specs and cassettes")
    add("--log-level", choices=["debug", "info", "warning", "error", "off"])
    old = top.add_argument_group("for VidaiMock set-ups").add_argument
    old("--endpoints", metavar="PATH[:FORMAT],...", help="with the format `echo`, return the body")
    old("--format", help="for endpoints that name none")
    old("--content-type", help="of what an echo returns")
    old("--response-file", help="ignored")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", help="without one, serve")
    check = commands.add_parser("check", help="check configs, rules, folders of specs, cassettes")
    check.add_argument("files", nargs="+", metavar="FILE", type=Path)
    commands.add_parser("schema", help="print the JSON Schema of config and rule files")
    return top


def _add_load_flags(add: Callable[..., object]) -> None:
    add(
        "--latency",
        dest="latency_ms",
        metavar="MS",
        help="wait before each response; or a distribution, as p50=300,p99=2000",
    )
    add("--jitter", type=float, metavar="FRACTION", help="how far the latency varies, from 0 to 1")
    add("--tokens-per-second", type=float, metavar="N", help="pace of the output")
    add("--prefill-tokens-per-second", type=float, metavar="N", help="pace of reading the prompt")
    add("--capacity", metavar="KEY=N,...", help="as concurrency=8,queue=100,slowdown=2")


def _add_check_flags(add: Callable[..., object]) -> None:
    add("--validate", choices=["true", "full", "false"], help="warn (true), refuse, or neither")
    add("--skip-check", dest="skip_checks", action="append", metavar="ID", help="turn one off")
    add("--model", dest="models", action="append", metavar="NAME|/REGEX/", help="allow only these")


def _add_cassette_flags(add: Callable[..., object]) -> None:
    add("--cassettes", action="append", metavar="PATH", help="replay this file or folder")
    add(
        "--replay-ignore",
        action="append",
        metavar="FIELD|/REGEX/",
        help="what may differ from the recorded request",
    )
    add("--replay-speed", type=float, metavar="N", help="in realistic mode, N times as fast (1)")
    add(
        "--upstream",
        dest="upstreams",
        action="append",
        metavar="NAME[=URL]",
        help="pass what nothing else answers on to this provider",
    )
    add("--record-to", metavar="DIR", help="save what upstreams answer here, and replay it")
    add("--record-failures", action="store_true", help="also save a cut, a 429 or a 5xx")


def main(arguments: Sequence[str] | None = None) -> int:
    flags = vars(parser().parse_args(arguments))
    logging.basicConfig(format="%(levelname)s %(message)s")
    try:
        match flags.pop("command", None):
            case "check":
                return _check(flags.pop("files"), flags)
            case "schema":
                from .config.schema import config_schema

                print(json.dumps(config_schema(), indent=2))
                return 0
        return _serve(flags)
    except MockGPTError as error:
        print(f"vidai-asgi: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 0


def _check(paths: list[Path], flags: dict[str, Any]) -> int:
    from .checking import check

    for path in paths:
        print(*check(path, flags.get("template_syntax")), sep="\n")
    return 0


def _serve(flags: dict[str, Any]) -> int:
    gc.disable()  # starting up makes no garbage; serving turns it back on
    from .asgi.app import VidaiASGI, runtime_of
    from .server import process
    from .server.launch import Launch, Running, set_up_logging
    from .server.listener import bind
    from .server.starters import starter
    from .server.tls import tls_of

    running = {key: flags.pop(key) for key in ("server", "workers", "reload") if key in flags}
    file = flags.pop("config", None)
    launch = Launch(_as_settings(flags), file, **running)
    if not 1 <= launch.workers <= _MOST_WORKERS:
        raise bad_config(f"--workers: expected 1 to {_MOST_WORKERS}")
    if launch.workers > 1 and sys.platform == "win32":
        raise bad_config(_NO_WORKERS)
    starter(launch.server)
    app = VidaiASGI(launch.config())
    set_up_logging(app.config)
    tls = tls_of(app.config)
    sock, address = bind(app.config.host, app.config.port, tls is not None)
    if launch.workers > 1 and app.config.state in (None, "memory"):
        print(_NOT_SHARED % launch.workers, file=sys.stderr)
    sources = runtime_of(app).sources
    print(_banner(address.url, app.config, sources.summary() if sources else []), flush=True)
    if launch.workers > 1:
        from .server.workers import serve_with_workers

        return serve_with_workers(sock, launch.as_now(), Running.of(app.config))
    process.serve(app, sock, launch, tls)
    return 0


def _as_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """Translate the flags that are not written as their settings are."""
    from .config.loading import STRUCTURED, structured
    from .config.vidaimock import in_bytes

    for key in STRUCTURED:
        if isinstance(flags.get(key), str):
            flags[key] = structured(key, flags[key])
    if flags.get("validate") in ("true", "false"):
        flags["validate"] = flags["validate"] == "true"
    if "max_body_mb" in flags:
        flags["max_body_bytes"] = in_bytes("--max-body-mb", flags.pop("max_body_mb"))
    listed = [item.partition(":") for item in flags.pop("endpoints", "").split(",") if item]
    if listed:
        usual, content_type = flags.pop("format", "openai"), flags.pop("content_type", None)
        flags["endpoints"] = [
            {"path": path, "format": form or usual, "content_type": content_type}
            for path, _, form in listed
        ]
    for key in ("format", "content_type", "response_file"):
        if flags.pop(key, None):
            logger.warning("--%s does nothing in VidaiMock, and is ignored", key.replace("_", "-"))
    return flags


def _banner(url: str, config: "Config", of_sources: Sequence[str] = ()) -> str:
    lines = [f"vidai-asgi {__version__} is serving on {url}"]
    if config.has_control:
        lines.append(f"Watch its calls at {url}/_vidai/")
    lines += of_sources
    lines.append("\nPoint an SDK at it:")
    lines += (f"  export {name}={value}" for name, value in (base_urls(url) | DEFAULTS).items())
    if not (config.api_keys or config.upstreams):
        lines.append("\nAny key will do:")
        lines.append("  export " + " ".join(f"{name}={KEY}" for name in KEY_NAMES[:3]))
    return "\n".join(lines)
