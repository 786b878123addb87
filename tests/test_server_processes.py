"""The command's processes: workers that end, and a system with nothing that only POSIX has."""

import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from vidai_asgi import cli

from .support import CHAT, chat, command, eventually, post, said, until_cut

pytestmark = pytest.mark.usefixtures("unmeasured")

WITHOUT_POSIX = """
import asyncio, os, signal, socket, sys

for module in ("resource", "fcntl", "grp", "pwd", "termios", "uvloop"):
    sys.modules[module] = None
for module, names in {
    os: "fork getuid geteuid setsid killpg sched_getaffinity O_NONBLOCK",
    signal: "SIGHUP SIGKILL SIGQUIT SIGUSR1 SIGCHLD SIGALRM alarm setitimer pthread_sigmask",
    socket: "SO_REUSEPORT",
}.items():
    for name in names.split():
        delattr(module, name)

def not_implemented(*_):
    raise NotImplementedError

for name in ("add_signal_handler", "remove_signal_handler", "add_reader", "add_writer"):
    setattr(asyncio.SelectorEventLoop, name, not_implemented)

from vidai_asgi.cli import main
raise SystemExit(main())
"""


def workers_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [
        int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]


def line_with(process, text):
    while text not in (line := process.stdout.readline()):
        assert line, f"the command ended without saying {text!r}"
    return line


def new_id(process):
    """From a new connection, which any worker may accept."""
    return httpx2.post(process.url + CHAT, json=chat(), timeout=30).json()["id"]


def until_each_has_answered(process, workers):
    """The ids of one reply from each. While one worker is asked, the other is held still."""
    ids = []
    for other in workers:
        os.kill(other, signal.SIGSTOP)
        try:
            ids.append(new_id(process))
        finally:
            os.kill(other, signal.SIGCONT)
    return ids


def two_workers(process):
    return eventually(lambda: len(found := workers_of(process)) == 2 and found)


def test_workers_that_end_are_replaced_by_ones_with_new_ids():
    with command("--workers", 2, "--seed", 1) as process:
        first, second = two_workers(process)
        ids = until_each_has_answered(process, [first, second])
        os.kill(first, signal.SIGKILL)
        assert f"Worker {first} was ended by signal 9" in line_with(process, "takes its place")
        os.kill(second, signal.SIGTERM)
        assert f"Worker {second} exited with status 0" in line_with(process, "takes its place")
        ids += until_each_has_answered(process, two_workers(process))
    assert len(set(ids)) == 4
    assert process.returncode == 0 and "Traceback" not in process.output


def test_a_new_worker_gets_the_file_that_the_others_got(folder):
    home = folder({"c.yaml": "fallback: before"})
    with command("--workers", 2, "--config", home / "c.yaml") as process:
        until_each_has_answered(process, workers := two_workers(process))
        folder({"c.yaml": "fallback: after"})
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
            line_with(process, "takes its place")
        assert said(httpx2.post(process.url + CHAT, json=chat(), timeout=30)) == "before"


def test_the_server_ends_only_when_no_worker_can_start(folder):
    home = folder({"c.yaml": "control_token: s3cret"})
    with command("--workers", 2, "--reload", "--config", home / "c.yaml") as process:
        until_each_has_answered(process, workers := two_workers(process))
        folder({"c.yaml": ""})
        os.kill(workers[0], signal.SIGKILL)
        assert line_with(process, "vidai-asgi: `control_token` is gone")
        assert line_with(process, "keeps ending") and new_id(process)
        os.kill(workers[1], signal.SIGKILL)
        assert process.wait(60) == 1
    assert "No worker is left" in process.output


def test_one_process_serves_and_stops_without_posix():
    with (
        command("--reload", program=[sys.executable, "-c", WITHOUT_POSIX]) as process,
        httpx2.Client(base_url=process.url) as client,
    ):
        assert said(post(client, "openai"))
        assert until_cut(client, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect"})
        process.terminate()
        assert process.wait(10) == 0
    assert "Traceback" not in process.output and "WARNING" not in process.output


def test_workers_are_refused_on_windows(monkeypatch, capsys):
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32", stderr=sys.stderr))
    monkeypatch.setattr("gc.disable", lambda: None)
    assert cli.main(["--workers", "2"]) == 1
    assert "--workers: Windows can run only one" in capsys.readouterr().err
