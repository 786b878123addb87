"""Requests that real providers accepted, and those that they are known to refuse."""

import json
import re
from urllib.parse import urlsplit

import pytest

from vidai_asgi import VidaiASGI
from vidai_asgi.cassettes.files import read_cassette

from ..support import Caller, on_a_fake_clock

pytestmark = pytest.mark.usefixtures("unmeasured")

NEVER_MADE = re.compile(r"\w+\.unknown_(file|vector_store|conversation|cache):")


def rows(shared, name):
    return list(map(json.loads, (shared / "requests" / f"{name}.jsonl").read_text().splitlines()))


def records_of(requests, **config):
    app = VidaiASGI({"fallback": "ok", "record_limit": 10_000, **config})

    async def send_all():
        for row in requests:
            url = urlsplit(row["path"].replace("%3A", ":"))
            await Caller(row["body"], url.path, row["headers"], query_string=url.query.encode())(
                app
            )

    on_a_fake_clock(send_all())
    assert len(app.mock.records) == len(requests) > 0
    return app.mock.records


def warnings_of(requests):
    """The one exception is for a file or the like that only the real provider had."""
    warnings = [warning for record in records_of(requests) for warning in record.warnings]
    return [warning for warning in warnings if not NEVER_MADE.match(warning)]


def test_what_is_known_to_be_refused_is_warned_of(shared):
    found = [row for row in rows(shared, "refused") if row["evidence"] == "found"]
    assert [r.index for r in records_of(found) if not (r.warnings and r.http_status == 200)] == []


def test_what_is_known_to_be_refused_is_refused_in_full(shared):
    found = [row for row in rows(shared, "refused") if row["evidence"] == "found"]
    assert {record.http_status for record in records_of(found, validate="full")} == {400, 404}


def test_no_accepted_request_is_warned_of(shared):
    assert warnings_of(rows(shared, "accepted")) == []


def test_every_accepted_invocation_is_served(shared):
    invocations = [row for row in rows(shared, "accepted") if "/invoke" in row["path"]]
    assert {record.http_status for record in records_of(invocations)} == {200}


def test_no_request_that_a_cassette_shows_accepted_is_warned_of(shared):
    paths = [p for p in (shared / "cassettes").glob("*/*.yaml") if p.parent.name != "sockets"]
    requests = [
        {"path": exchange.url, "headers": {}, "body": json.loads(exchange.request_body)}
        for path in paths
        for exchange in read_cassette(path)
        if exchange.status == 200 and exchange.request_body.startswith(b"{")
    ]
    assert warnings_of(requests) == []
