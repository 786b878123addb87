"""`make bench-load`: does aiperf measure what was configured? With --write, it updates the manual.

It fails if any figure is more than 5% off.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import chart
from .report import table, write_section
from .servers import BIN, LOAD_CORE, ROOT, started

AIPERF = ROOT / ".venv" / "aiperf" / "bin" / "aiperf"
TOKENIZER = ROOT / ".venv" / "aiperf" / "tokenizer"
TOLERANCE = 0.05

LATENCY_MS, TOKEN_MS, PREFILL_TOKEN_MS = 300, 20, 0.2
SLOTS, SLOWDOWN, SHORT_REPLY = 8, 2, 50
CLIENTS = (1, 2, 4, 8, 16, 24, 32)
PACED = {"latency_ms": LATENCY_MS, "tokens_per_second": 1000 / TOKEN_MS}


class Figure(NamedTuple):
    name: str
    configured: float
    measured: float

    @property
    def error(self) -> float:
        return self.measured / self.configured - 1


def profile(
    config: dict[str, Any], clients: int, requests: int, tokens: int, *flags: object
) -> Any:
    """What aiperf reports of a mock with that config. It counts tokens with its own tokenizer."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "config.json"
        # No real provider takes `ignore_eos`, and aiperf repeats its prompts.
        usual = {"rules": [{"reply": "Well"}], "validate": False, "prompt_caching": False}
        file.write_text(json.dumps(usual | config))
        with started(BIN / "vidai-asgi", "--port", "PORT", "--config", file) as server:
            url = f"http://127.0.0.1:{server.port}"
            command = (
                *("taskset", "-c", LOAD_CORE, AIPERF, "profile", "--model", "gpt-4o"),
                *("--url", url, "--endpoint-type", "chat"),
                *("--streaming", "--tokenizer", TOKENIZER, "--extra-inputs", "ignore_eos:true"),
                *("--concurrency", clients, "--request-count", requests, "--osl", tokens),
                *("--ui", "none", "--no-gpu-telemetry", "--no-server-metrics"),
                *("--artifact-dir", folder, *flags),
            )
            # With HF_HUB_OFFLINE, it would not read a tokenizer from a folder.
            offline = os.environ | {"HF_ENDPOINT": url, "HF_HUB_DISABLE_TELEMETRY": "1"}
            run = subprocess.run(
                list(map(str, command)), env=offline, capture_output=True, text=True
            )
            assert run.returncode == 0, run.stdout + run.stderr
        report = json.loads((Path(folder) / "profile_export_aiperf.json").read_text())
        assert report["request_count"]["avg"] == requests, "some requests failed"
        return report


def at_rest() -> Iterator[Figure]:
    found = profile(PACED, 4, 16, 150)
    yield Figure("Time to the first token, ms", LATENCY_MS, found["time_to_first_token"]["p50"])
    yield Figure("Time between tokens, ms", TOKEN_MS, found["inter_token_latency"]["p50"])
    yield Figure("Tokens with `ignore_eos`", 150, found["output_sequence_length"]["avg"])

    prefill = PACED | {"prefill_tokens_per_second": 1000 / PREFILL_TOKEN_MS}
    found = profile(prefill, 4, 16, 5, "--isl", 4000, "--use-server-token-count")
    expected = LATENCY_MS + found["input_sequence_length"]["avg"] * PREFILL_TOKEN_MS
    yield Figure(
        "First token after a long prompt, ms", expected, found["time_to_first_token"]["avg"]
    )

    spread = {"p50": 300, "p99": 2000}
    found = profile({"latency_ms": spread}, 32, 10_000, 2, "--isl", 10)
    for name, ms in spread.items():
        yield Figure(
            f"First token of a distribution, {name}, ms", ms, found["time_to_first_token"][name]
        )


def under_load(clients: int) -> tuple[Figure, Figure]:
    """Each client sends its next request as soon as it has a reply, so the slots stay full."""
    capacity = {"concurrency": SLOTS, "queue": 100, "slowdown": SLOWDOWN}
    found = profile(PACED | {"capacity": capacity}, clients, 5 * clients, SHORT_REPLY, "--isl", 10)
    token_ms = TOKEN_MS * (1 + (SLOWDOWN - 1) * (min(clients, SLOTS) - 1) / (SLOTS - 1))
    in_a_slot = LATENCY_MS + SHORT_REPLY * token_ms
    in_the_queue = in_a_slot * max(0, clients / SLOTS - 1)  # by Little's law
    return (
        Figure("First token", in_the_queue + LATENCY_MS, found["time_to_first_token"]["p50"]),
        Figure("Between tokens", token_ms, found["inter_token_latency"]["p50"]),
    )


def _cells(figure: Figure) -> tuple[str, str, str]:
    return f"{figure.configured:,.1f}", f"{figure.measured:,.1f}", f"{figure.error:+.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    version = subprocess.run([AIPERF, "--version"], capture_output=True, text=True).stdout.strip()
    resting, loaded = list(at_rest()), {clients: under_load(clients) for clients in CLIENTS}
    report = [
        table(
            ("At rest", "Configured", f"aiperf {version}", "Off by"),
            *((figure.name, *_cells(figure)) for figure in resting),
        ),
        f"With {SLOTS} slots, a `slowdown` of {SLOWDOWN} and replies of {SHORT_REPLY} tokens, "
        "these are the medians, in ms:",
        table(
            (
                *("Clients", "First token, in theory", "Measured", "Off by"),
                *("Between tokens, in theory", "Measured", "Off by"),
            ),
            *((n, *_cells(first), *_cells(between)) for n, (first, between) in loaded.items()),
        ),
    ]
    print(text := "\n\n".join(report))
    if options.write:
        write_section(page := ROOT / "docs" / "performance.md", "Configured and measured", text)
        panels = {
            f"{figure.name}, ms": {n: pair[at][1:] for n, pair in loaded.items()}
            for at, figure in enumerate(loaded[1])
        }
        page.with_name("load.svg").write_text(chart.lines(panels))
    figures = [*resting, *(figure for pair in loaded.values() for figure in pair)]
    if any(abs(figure.error) > TOLERANCE for figure in figures):
        sys.exit(f"A figure is more than {TOLERANCE:.0%} off.")


if __name__ == "__main__":
    main()
