"""Writes cassettes that VCR.py can read, and that read well in a diff."""

import base64
import codecs
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import yaml

from ..core import limits
from ..core.entropy import random_bits
from ..core.outcome import Headers
from .exchange import Exchange
from .vcr import OWN_KEY, OWN_VERSION

_WIDTH = 100
_PIECE_BYTES = 57 * 4096
"""As much as is encoded at once, since that keeps the interpreter. A line of base64 holds 57."""
_NOT_IN_A_BLOCK = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def write_cassette(path: Path, exchanges: Iterable[Exchange]) -> None:
    """A reader finds the old file or the new one, and never a part of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{random_bits(64):016x}.part")
    try:
        with unfinished.open("w", encoding="utf-8", newline="\n") as file:
            file.write("interactions:\n")
            for exchange in exchanges:
                file.writelines(_interaction(exchange))
            file.write("version: 1\n")
            file.flush()
            if os.fstat(file.fileno()).st_size > limits.CASSETTE_BYTES:
                raise ValueError(f"a cassette may have {limits.CASSETTE_BYTES // limits.MIB} MiB")
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        with suppress(FileNotFoundError):
            unfinished.unlink()


def _interaction(exchange: Exchange) -> Iterator[str]:
    phrase = next((known.phrase for known in HTTPStatus if known == exchange.status), "")
    yield "- request:\n"
    yield _fields({"method": exchange.method}) + _fields({"uri": exchange.url})
    yield _fields({"headers": _by_name(exchange.request_headers)})
    yield "    body: "
    yield from _body(exchange.request_body, 4) if exchange.request_body else ["null\n"]
    yield "  response:\n"
    yield _fields({"status": {"code": exchange.status, "message": phrase}})
    yield _fields({"headers": _by_name(exchange.headers)})
    yield "    body:\n      string: "
    yield from _body(exchange.body, 6)
    yield _fields({OWN_KEY: _own(exchange)})


def _own(exchange: Exchange) -> dict[str, Any]:
    latency = exchange.latency_ms
    fields = {
        "version": OWN_VERSION,
        "provider": exchange.provider,
        "path": exchange.path,
        "cut": exchange.is_cut or None,
        "latency_ms": latency if latency is None else round(latency, 1),
        "gaps_ms": [round(gap, 1) for gap in exchange.gaps_ms] or None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _by_name(headers: Headers) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for name, value in headers:
        grouped.setdefault(name.decode("latin-1"), []).append(value.decode(errors="replace"))
    return dict(sorted(grouped.items()))


def _fields(fields: dict[str, Any]) -> str:
    is_nested = any(isinstance(value, dict) for value in fields.values())
    style = None if is_nested else False  # with None, the innermost lists take one line
    text = yaml.safe_dump(fields, default_flow_style=style, sort_keys=False, width=_WIDTH)
    return "".join(f"    {line}\n" for line in text.splitlines())


def _body(body: bytes, indent: int) -> Iterator[str]:
    """A YAML scalar with one line for each of the body's, and exactly its bytes."""
    margin = " " * (indent + 2)
    pieces = [body[at : at + _PIECE_BYTES] for at in range(0, len(body), _PIECE_BYTES)]
    try:
        texts = list(codecs.iterdecode(pieces, "utf-8"))
    except UnicodeDecodeError:
        return _binary(pieces, margin)
    if any(map(str.strip, texts)) and not any(map(_NOT_IN_A_BLOCK.search, texts)):
        return _block(texts, margin)
    return _quoted(texts, margin)


def _binary(pieces: list[bytes], margin: str) -> Iterator[str]:
    yield "!!binary |\n"
    for piece in pieces:
        lines = base64.encodebytes(piece).decode().splitlines()
        yield "".join(f"{margin}{line}\n" for line in lines)


def _block(texts: list[str], margin: str) -> Iterator[str]:
    own_indent, ends_its_line = "2" if texts[0][0].isspace() else "", texts[-1].endswith("\n")
    yield f"|{own_indent}{'+' if ends_its_line else '-'}\n"
    starts_a_line = True
    for line in _lines(texts):
        yield margin + line if starts_a_line and line[0] != "\n" else line
        starts_a_line = line.endswith("\n")
    yield "" if ends_its_line else "\n"


def _quoted(texts: list[str], margin: str) -> Iterator[str]:
    """For text that a block would change, such as lines that end in CRLF."""
    yield '"'
    for line in _lines(texts):
        escaped = json.dumps(line, ensure_ascii=False)[1:-1]
        escaped = _NOT_IN_A_BLOCK.sub(lambda found: rf"\u{ord(found[0]):04x}", escaped)
        # A backslash at a line's end joins it to the next, whose first spaces would be lost.
        yield f"\\\n{margin}" + ("\\" + escaped if escaped.startswith(" ") else escaped)
    yield '"\n'


def _lines(texts: list[str]) -> Iterator[str]:
    """Each with the empty lines after it. A long one comes in pieces."""
    for text in texts:
        yield from re.findall(r"[^\n]+\n*|\n+", text)
