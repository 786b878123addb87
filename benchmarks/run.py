"""`make bench`: every comparison in one run. With --write, it updates docs/performance.md."""

import argparse
import asyncio
import compileall
import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from . import chart, load, own_time, profile, scaling, streams
from .report import table, write_section
from .servers import ALL_CORES, LOAD_CORE, PEERS, ROOT, Contenders, Starting, fetch
from .work import AGENT_TURN, DEFAULT_MODEL, KINDS, OTHER_STREAMS, STREAM, WHOLE

SERVERS = ("uvicorn", "hypercorn")
STREAMS_AT_ONCE, OPENING_SECONDS, SCHEDULE_SECONDS = 5000, 2, 5.2
PARTS = ("throughput", "own", "paced", "workers", "scaling", "start")

Rates = dict[tuple[str, str], list[float]]
"""For a contender and a kind of work, the requests a second in each round."""


def throughput(contenders: Contenders, rounds: int, seconds: int) -> Rates:
    with ExitStack() as stack:
        cases = {}
        for server in SERVERS:
            ours = stack.enter_context(contenders.ours(server))
            floor = stack.enter_context(contenders.floor(server))
            cases |= {
                (f"vidai-asgi, {server}", k): (ours, w)
                for k, w in (KINDS | OTHER_STREAMS | DEFAULT_MODEL).items()
            }
            cases |= {(f"floor, {server}", kind): (floor, work) for kind, work in KINDS.items()}
        stock = stack.enter_context(contenders.bare_hypercorn())
        cases |= {("floor, stock hypercorn", kind): (stock, work) for kind, work in KINDS.items()}
        aimock, llmock = map(stack.enter_context, (contenders.aimock(), contenders.llmock()))
        for kind, work in KINDS.items():
            cases["aimock", kind] = aimock, work
            cases["llmock", kind] = llmock, work
        for (name, kind), (running, work) in cases.items():
            body = fetch(running.port, work)[1]
            assert kind not in KINDS or body.count(b"word") >= 100, (name, body)
            assert kind != "Stream of 100 deltas" or 100 <= body.count(b"data: ") <= 110, name
        for work in (
            STREAM,
            WHOLE,
            AGENT_TURN,
        ) * 2:  # until its compiler has warmed up
            load.requests_a_second(aimock, work, 5)
        rates: Rates = {case: [] for case in sorted(cases, key=lambda case: case[1])}
        for _ in range(rounds):
            for case in rates:
                rates[case].append(load.requests_a_second(*cases[case], seconds))
        return rates


def ratio(rates: Rates, one: tuple[str, str], other: tuple[str, str]) -> float:
    """The median of each round's own ratio, which a slow spell of the machine disturbs least."""
    return median(a / b for a, b in zip(rates[one], rates[other], strict=True))


def throughput_tables(rates: Rates) -> Iterator[str]:
    yield "### Throughput\n\n![Requests a second for each contender](throughput.svg)"
    yield table(
        ("Work", "Server", "Requests a second", "× aimock", "× llmock", "× floor"),
        *(
            (
                kind,
                server,
                f"{median(rates[ours]):,.0f}",
                *(
                    f"{ratio(rates, ours, (peer, kind)):.2f}"
                    for peer in ("aimock", "llmock", f"floor, {server}")
                ),
            )
            for kind in KINDS
            for server in SERVERS
            for ours in [(f"vidai-asgi, {server}", kind)]
        ),
    )
    stock = (
        ratio(rates, ("vidai-asgi, hypercorn", k), ("floor, stock hypercorn", k)) for k in KINDS
    )
    yield (
        "Our runner makes hypercorn quicker, and so raises its floor. Beside the same bare app "
        "under hypercorn's own command, the three ratios are "
        f"{', '.join(f'{one:.2f}' for one in stock)}."
    )
    yield "### Other providers, and the default model"
    yield "Time, as a multiple of OpenAI chat's with a rule."
    rows = []
    for kind in OTHER_STREAMS | DEFAULT_MODEL:
        base = "Whole reply" if "whole" in kind else "Stream of 100 deltas"
        names = (f"vidai-asgi, {server}" for server in SERVERS)
        rows.append((kind, *(f"{ratio(rates, (n, base), (n, kind)):.2f}" for n in names)))
    yield table(("Work", *SERVERS), *rows)


def own_time_table(commit: str, rounds: int) -> Iterator[str]:
    yield "### The app's own time"
    yield table(
        ("Work", "A request", f"At {commit}", "Ratio"),
        *(
            (name, f"{now * 1e6:.0f} µs", f"{then * 1e6:.0f} µs", f"{share:.2f} ×")
            for name, (now, then, share) in own_time.compare(commit, rounds).items()
        ),
    )
    yield "Where it goes:"
    shares = [profile.shares(work) for work in KINDS.values()]
    yield table(
        ("Step", *KINDS),
        *((step, *(f"{share[step]:.0%}" for share in shares)) for step in profile.STEPS),
    )


def paced_table(contenders: Contenders, rounds: int) -> Iterator[str]:
    starters = {
        f"vidai-asgi, {s}": partial(contenders.ours, s, "--tokens-per-second", 20, "--latency", 200)
        for s in SERVERS
    }
    starters["aimock"] = partial(contenders.aimock, "-l", 50)
    found: dict[str, list[tuple[float, float, float]]] = {name: [] for name in starters}
    for _ in range(rounds):
        for name, start in starters.items():
            with start() as server:
                before = server.memory_kib()
                times = streams.stream_times(server.port, STREAMS_AT_ONCE, OPENING_SECONDS)
                each = (server.memory_kib("VmHWM") - before) / STREAMS_AT_ONCE
            first, end = (seconds[len(seconds) * 99 // 100] for seconds in times)
            found[name].append((first, end, each))
    yield f"### {STREAMS_AT_ONCE:,} streams at once"
    yield (
        f"They are opened within {OPENING_SECONDS} s, each on a new connection. With 100 deltas "
        f"50 ms apart, one takes {SCHEDULE_SECONDS:g} s on schedule. The 99th percentiles:"
    )
    rows = [(name, *map(median, zip(*runs, strict=True))) for name, runs in found.items()]
    yield table(
        ("Server", "First byte", "Last byte", "Behind schedule", "Memory a stream"),
        *(
            (
                name,
                f"{first:.2f} s",
                f"{end:.2f} s",
                f"{end / SCHEDULE_SECONDS - 1:.0%}",
                f"{kib:.0f} KiB",
            )
            for name, first, end, kib in rows
        ),
    )


def workers_table(contenders: Contenders, rounds: int, seconds: int) -> Iterator[str]:
    """Here the servers may use every core, so the last worker shares one with wrk."""
    counts = [n for n in (1, 2, 4, 8, 16) if n <= len(ALL_CORES)]
    rows = []
    for server in SERVERS:
        with ExitStack() as stack:
            running = [stack.enter_context(contenders.with_workers(server, n)) for n in counts]
            for kind, work in KINDS.items():
                rates = [
                    [load.requests_a_second(one, work, seconds) for one in running]
                    for _ in range(rounds)
                ]
                gains = (median(r[at] / r[0] for r in rates) for at in range(1, len(counts)))
                rows.append((kind, server, *(f"{gain:.2f} ×" for gain in gains)))
    yield "### Workers"
    yield "Requests a second, as a multiple of one worker's. They share the cores with wrk."
    yield table(("Work", "Server", *(f"{n} workers" for n in counts[1:])), *rows)


def scaling_table(rounds: int) -> Iterator[str]:
    yield "### Ten times the work\n\nThe app's own time, with no server."
    yield table(
        ("Work", "Smaller", "Larger", "Growth"),
        *(
            (name, f"{small * 1000:.2f} ms", f"{large * 1000:.2f} ms", f"{large / small:.1f} ×")
            for name, (small, large) in asyncio.run(scaling.growth(rounds)).items()
        ),
    )


def start_up(contenders: Contenders, commit: str, rounds: int) -> Iterator[str]:
    def seconds(server: Starting) -> float:
        with server as running:
            return running.seconds_to_first_reply

    with own_time.checkout_of(commit) as earlier:
        starters = {
            "Now": partial(contenders.as_in, ROOT),
            f"At {commit}": partial(contenders.as_in, earlier),
            "A bare hypercorn app": contenders.bare_hypercorn,
        }
        turns = [[seconds(start()) for start in starters.values()] for _ in range(2 * rounds)]
    yield "### Start-up"
    yield table(
        ("Server", "Command to first reply", "× a bare app"),
        *(
            (
                name,
                f"{median(t[at] for t in turns):.2f} s",
                f"{median(t[at] / t[-1] for t in turns):.2f}",
            )
            for at, name in enumerate(starters)
        ),
    )


def machine() -> str:
    def output(*command: object) -> str:
        return subprocess.run(
            list(map(str, command)), capture_output=True, text=True
        ).stdout.strip()

    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    aimock = json.loads((PEERS / "node_modules/@copilotkit/aimock/package.json").read_text())
    llmock = output(
        PEERS / "python/bin/python",
        "-c",
        "import importlib.metadata as m; print(m.version('llmock'))",
    )
    return (
        f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, Linux; "
        f"Python {platform.python_version()}; aimock {aimock['version']} "
        f"on Node {output('node', '-v')}; llmock {llmock}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=int, default=1, help="of each load")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--against", default=own_time.FIRST_RELEASE, metavar="COMMIT")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if options.only in (None, "throughput", "workers") and not shutil.which("wrk"):
        sys.exit("The benchmark needs wrk. On Debian: apt-get install wrk")
    os.sched_setaffinity(0, {LOAD_CORE})
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    compileall.compile_dir(ROOT / "vidai_asgi", quiet=1)  # as an install would
    report, rates = [machine()], {}
    with tempfile.TemporaryDirectory() as folder:
        contenders = Contenders(Path(folder))
        if options.only in (None, "throughput"):
            rates = throughput(contenders, options.rounds, options.seconds)
        parts = {
            "throughput": throughput_tables(rates),
            "own": own_time_table(options.against, options.rounds),
            "paced": paced_table(contenders, min(3, options.rounds)),
            "workers": workers_table(contenders, min(5, options.rounds), options.seconds),
            "scaling": scaling_table(options.rounds),
            "start": start_up(contenders, options.against, options.rounds),
        }
        for name, part in parts.items():
            report += part if options.only in (None, name) else ()
    print(text := "\n\n".join(report))
    if options.write and not options.only:
        write_section(page := ROOT / "docs" / "performance.md", "Figures", text)
        panels = {
            kind: {n: median(r) for (n, k), r in rates.items() if k == kind} for kind in KINDS
        }
        page.with_name("throughput.svg").write_text(chart.bars(panels))


if __name__ == "__main__":
    main()
