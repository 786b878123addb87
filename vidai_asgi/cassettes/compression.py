"""Undoes a recorded body's `content-encoding`, and never goes past the limit on its size."""

import gzip
import io
import zlib
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ..core import limits
from ..core.errors import bad_config, missing_extra


def decompressed(body: bytes, content_encoding: bytes) -> bytes:
    """Some recorders decompress a body and keep its header, so one that is text is left alone."""
    for name in reversed(content_encoding.decode("latin-1").lower().split(",")):
        if (name := name.strip()) not in ("", "identity") and not _is_text(body):
            body = _undone(name, body)
    if len(body) > limits.RECORDING_BYTES:
        raise bad_config(f"a body has over {limits.RECORDING_BYTES // limits.MIB} MiB")
    return body


def _is_text(body: bytes) -> bool:
    try:
        return "".join(body.decode()[:64].split()).isprintable()
    except UnicodeDecodeError:
        return False


def _undone(name: str, body: bytes) -> bytes:
    if name not in _DECOMPRESSORS:
        raise bad_config(f"a body is encoded as {name!r:.40}; known: {', '.join(_DECOMPRESSORS)}")
    try:
        return _DECOMPRESSORS[name](body, limits.RECORDING_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise bad_config(f"a body is not valid {name} ({error}); record it again") from None


def _gzip(body: bytes, most: int) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(body)).read(most)


def _deflate(body: bytes, most: int) -> bytes:
    reader = zlib.decompressobj()
    return _unless_short(reader.decompress(body, most), reader.eof, most)


def _brotli(body: bytes, most: int) -> bytes:
    brotli = _library("brotli")
    reader = brotli.Decompressor()
    try:
        data = reader.process(body, output_buffer_limit=most)
    except brotli.error as error:
        raise OSError(error) from None
    return _unless_short(data, reader.is_finished(), most)


def _zstd(body: bytes, most: int) -> bytes:
    zstandard = _library("zstandard")
    decompressor = zstandard.ZstdDecompressor()
    try:
        data = bytes(decompressor.stream_reader(body, read_across_frames=True).read(most))
        if len(data) >= most:
            return data
        # Only this reader knows whether the body is whole, but it takes no limit.
        reader = decompressor.decompressobj()
        reader.decompress(body)
    except zstandard.ZstdError as error:
        raise OSError(error) from None
    return _unless_short(data, reader.eof, most)


def _unless_short(data: bytes, reached_the_end: bool, most: int) -> bytes:
    if not reached_the_end and len(data) < most:
        raise EOFError("it ends too soon")
    return data


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise missing_extra(f"A body that is compressed with {name}", "cassettes") from None


_DECOMPRESSORS: dict[str, Callable[[bytes, int], bytes]] = {
    "gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
