import gc
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import certifi
import httpx2
import pytest
from hypothesis import HealthCheck, settings

from vidai_asgi import MockServer, VidaiASGI, testing
from vidai_asgi.core import threads
from vidai_asgi.testing import Transport

from .support import ROOT, coverage_off, free_port, need

pytest_plugins = ["pytester", "tests.parsed_templates", "tests.strict_sdks"]

os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "NO_PROXY": "*",
    "no_proxy": "*",
}
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
gc.set_threshold(20_000)  # with every SDK imported, the usual collections take a tenth of the run


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _one_certificate(tmp_path_factory):
    """Or each SDK client would read them all, though no test reaches a public host."""
    first, end, _ = certifi.contents().partition("-----END CERTIFICATE-----")
    (path := tmp_path_factory.mktemp("tls") / "one.pem").write_text(first + end)
    os.environ["SSL_CERT_FILE"] = str(path)


@pytest.fixture
def client():
    """`client(**settings)`: an in-process client of a new app, which is its `llm`."""

    def make(app=None, **config):
        app = app or VidaiASGI(config)
        made = httpx2.Client(transport=Transport(app), base_url="http://localhost")
        made.llm = app
        return made

    return make


@pytest.fixture
def serve():
    """`serve(**settings)`: a running server."""
    with ExitStack() as stack:
        yield lambda app=None, **config: stack.enter_context(MockServer(app or config, port=0))


@pytest.fixture
def folder(tmp_path):
    """`folder({name: text})`: a directory with those files."""

    def make(files):
        for name, text in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return make


@pytest.fixture(scope="session")
def shared():
    path = ROOT.parent / "shared"
    need(path.is_dir(), "the recordings in ../shared are absent")
    return path


class RedisServer:
    def __init__(self, folder: Path):
        need(shutil.which("redis-server"), "redis-server is not installed")
        self.port, self.folder = free_port(), folder
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        for _ in range(500):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.01)
        raise TimeoutError("redis-server did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def redis_server(tmp_path):
    server = RedisServer(tmp_path)
    server.start()
    yield server
    server.stop()


@pytest.fixture(params=["memory", "redis"])
def state(request):
    """A value for the setting `state`: each kind in turn."""
    return "memory" if request.param == "memory" else request.getfixturevalue("redis_server").url


_UNMEASURED_LOOPS = {}
_unmeasured_pool = cache(threads._pool.__wrapped__)


@pytest.fixture
def unmeasured(monkeypatch):
    """Turns coverage off in a test, its threads and its processes, which halves their time.

    pytest-cov's own `no_cover` saves no time under xdist.
    """
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
    # A thread is measured for all of its life or not at all, so these tests share their own.
    monkeypatch.setattr(testing, "_loops", _UNMEASURED_LOOPS)
    monkeypatch.setattr(threads, "_pool", _unmeasured_pool)
    with coverage_off():
        yield
