import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from .making import cassette


@pytest.fixture
def replaying(client, folder):
    """`replaying(*exchanges, **settings)`: a client of a strict mock that has them in `c.yaml`."""

    def make(*exchanges, **settings):
        path = folder({"c.yaml": cassette(*exchanges)}) / "c.yaml"
        return client(**{"cassettes": path, "strict": True} | settings)

    return make


@dataclass
class Asked:
    method: str
    target: str
    headers: dict
    body: bytes


class Scripted(ThreadingHTTPServer):
    """An upstream that notes exactly what it is sent, and says what it is told to."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.sent_bytes, self.was_left = [], 0, threading.Event()
        self.says(b"{}")

    def says(self, *pieces, status=200, headers=None, cut=False):
        """A piece is text or bytes, seconds to wait, or an event to wait for."""
        usual = {"content-type": "application/json"}
        self.script = status, usual | (headers or {}), pieces, cut

    def streams(self, *pieces, **options):
        self.says(*pieces, headers={"content-type": "text/event-stream"}, **options)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.asked.append(Asked(self.command, self.path, headers, body))
        status, headers, pieces, cut = self.server.script
        self.close_connection = True
        try:
            self.send_response(status)
            for name, value in (headers | {"transfer-encoding": "chunked"}).items():
                self.send_header(name, value)
            self.end_headers()
            for piece in pieces:
                self.play(piece)
            self.wfile.write(b"" if cut else b"0\r\n\r\n")
        except OSError:
            self.server.was_left.set()

    def play(self, piece):
        if isinstance(piece, float):
            time.sleep(piece)
        elif isinstance(piece, threading.Event):
            piece.wait(20)
        else:
            data = piece.encode() if isinstance(piece, str) else piece
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
            self.server.sent_bytes += len(data)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted():
    """`scripted()`: a new upstream that is not a mock of ours."""
    servers = []

    def start():
        servers.append(server := Scripted())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def upstream(scripted):
    return scripted()
