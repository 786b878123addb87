"""Thousands of paced streams, each on a new connection, read by a small client of our own."""

import select
import socket
from time import perf_counter
from typing import NamedTuple

from .work import STREAM

_GIVE_UP_SECONDS = 60
_READ_AT_ONCE = 200
"""So that a busy client still opens its connections on time."""


class Times(NamedTuple):
    """Seconds from when each stream was due to be opened, in rising order."""

    first_bytes: list[float]
    ends: list[float]


class _Stream:
    def __init__(self, port: int, due: float) -> None:
        self.due, self.first_byte, self.end, self.tail = due, 0.0, 0.0, b""
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.sendall(STREAM.on_the_wire())

    def read(self) -> None:
        data = self.socket.recv(65536)
        assert data, "a stream was cut"
        if not self.first_byte:
            assert data.startswith(b"HTTP/1.1 200"), data
            self.first_byte = perf_counter() - self.due
        self.tail = self.tail[-20:] + data[-40:]
        if b"[DONE]" in self.tail:
            self.end = perf_counter() - self.due
            self.socket.close()


def stream_times(port: int, count: int, within_seconds: float) -> Times:
    """The streams are opened at an even pace, whether or not the server keeps up."""
    streams: list[_Stream] = []
    still_open: dict[int, _Stream] = {}
    began = perf_counter()
    with select.epoll() as poll:
        while still_open or len(streams) < count:
            now = perf_counter()
            assert now - began < _GIVE_UP_SECONDS
            while len(streams) < count:
                if (due := began + within_seconds * len(streams) / count) > now:
                    break
                streams.append(stream := _Stream(port, due))
                still_open[stream.socket.fileno()] = stream
                poll.register(stream.socket, select.EPOLLIN)
            for descriptor, _ in poll.poll(0.001, _READ_AT_ONCE):
                still_open[descriptor].read()
                if still_open[descriptor].end:
                    del still_open[descriptor]
    return Times(sorted(s.first_byte for s in streams), sorted(s.end for s in streams))
