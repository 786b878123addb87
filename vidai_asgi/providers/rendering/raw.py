"""A scripted response whose bytes are given, ready for faults and pacing."""

from ...core.budget import spend
from ...core.outcome import ErrorReport, Raw, RawFrame, is_transient
from ...core.raw import RUNS_IN_A_BROWSER, SANDBOX
from ...wire.splitting import Splitter, encoding_of


def raw_outcome(given: Raw) -> Raw:
    """A body whose type is a stream's is sent event by event."""
    named, status, body = dict(given.headers), given.status, given.body
    assert isinstance(body, bytes)
    headers, content_type = list(given.headers), named.get(b"content-type", b"")
    if RUNS_IN_A_BROWSER.search(content_type):
        headers.append(SANDBOX)
    if status >= 400:
        hint = named.get(b"retry-after", b"")[:9]
        wait = int(hint) if hint.isdigit() else None
        return Raw(
            status, headers, body, ErrorReport("MOCK_HTTP", None, wait, is_transient(status))
        )
    if not (body and (encoding := encoding_of(content_type, False, body))):
        return Raw(status, headers, body)
    spend("the length of its reply", len(body) // 50)
    splitter = Splitter(encoding)
    frames = [RawFrame((frame,)) for frame in (*splitter.feed(body), *splitter.rest())]
    return Raw(status, headers, tuple(frames), batched=True)
