"""A recorded request as a command that sends it again."""

import re
import shlex
from urllib.parse import quote, urlencode

from msgspec import Struct

from ....core.credentials import MASK
from ....core.incoming import SOCKET
from ....core.jsontext import Json, dumps
from ....engine.records import CallRecord

_KEY_PREFIXES = {"authorization": "Bearer ", "x-api-key": "", "api-key": "", "x-goog-api-key": ""}
_ANY_KEY = "${API_KEY:-any}"
_NOT_REPEATED = re.compile(
    r"host|connection|content-length|transfer-encoding|expect|te|upgrade|origin|referer|priority"
    r"|accept-encoding|accept-language|sec-.*|x-stainless-.*|x-forwarded-.*|forwarded|via"
)
_LONGEST_ARGUMENT = 30_000
"""In characters. Linux takes 128 KiB in one argument."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""A terminal acts on these when they are pasted."""


class Curl(Struct):
    command: str = ""
    note: str = ""
    """Why there is none, or how it differs from what was sent."""


def as_curl(record: CallRecord, base_url: str) -> Curl:
    if record.path is None or record.method == SOCKET:
        return Curl(note="This call did not come over HTTP.")
    if record.headers is None:
        return Curl(note="Its body was not kept.")
    if record.request is None or (record.request_text and record.left_out):
        return Curl(note="Only the start of its body was kept.")
    body, kind = record.request.body, record.headers.get("content-type", "").lower()
    is_multipart = kind.startswith("multipart/") and isinstance(body, dict)
    lines = [f"curl -N -X {shlex.quote(record.method or 'POST')} {_url(record, base_url)}"]
    lines += _headers(record.headers, is_multipart)
    if is_multipart:
        lines += [_form_field(name, value) for name, value in body.items()]
    elif text := record.request_text or ("" if body is None else _json(body)):
        lines.append(_data(text))
    command = " \\\n  ".join(lines)
    if _CONTROL.search(command) or "\ufffd" in (record.request_text or ""):
        return Curl(note="It holds bytes that cannot be pasted into a terminal.")
    notes = ["Credentials in it are masked."] if MASK in command else []
    notes += ["Its files are read from the current folder."] if is_multipart else []
    notes += ["Set API_KEY if the mock checks keys."] if _ANY_KEY in command else []
    return Curl(command, " ".join(notes))


def _url(record: CallRecord, base_url: str) -> str:
    query = f"?{urlencode(record.query)}" if record.query else ""
    return shlex.quote(base_url.rstrip("/") + quote(record.path or "", safe="/:@") + query)


def _headers(headers: dict[str, str], is_multipart: bool) -> list[str]:
    lines = []
    for name, value in headers.items():
        if name in _KEY_PREFIXES:
            lines.append(f'-H "{name}: {_KEY_PREFIXES[name]}{_ANY_KEY}"')
        elif value == MASK or _NOT_REPEATED.fullmatch(name):
            continue
        elif not (is_multipart and name == "content-type"):  # curl chooses its own boundary
            lines.append(f"-H {shlex.quote(f'{name}: {value}')}")
    return lines


def _form_field(name: str, value: Json) -> str:
    """With -F, curl would read any file that a value names. So only plain names are given to it."""
    if not isinstance(value, dict):
        return f"--form-string {shlex.quote(f'{name}={value}')}"
    field, file = (re.sub(r"[^\w\[\]. -]|^\.", "_", text) for text in (name, value["filename"]))
    return f"-F {shlex.quote(f'{field}=@{file}')}"


def _json(body: Json) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", dumps(body))


def _data(text: str) -> str:
    """Only JSON is ever that long, and its one line cannot be the end mark."""
    if len(text) <= _LONGEST_ARGUMENT or "\n" in text:
        return f"--data-raw {shlex.quote(text)}"
    return f"--data-binary @- <<'BODY'\n{text}\nBODY"
