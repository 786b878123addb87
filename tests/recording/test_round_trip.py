"""Any reply, through an upstream, a file and a replay."""

import itertools

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from vidai_asgi import MockServer, VidaiASGI, responses
from vidai_asgi.cassettes.exchange import Exchange
from vidai_asgi.cassettes.files import read_cassette
from vidai_asgi.cassettes.writing import write_cassette
from vidai_asgi.providers.real import real_providers

from ..sdks import SDKS
from ..support import APIS, deltas, post, text_of

AWKWARD = [
    "\n",
    "\r\n",
    "\n\n",
    " ",
    "\t",
    "data: ",
    "{{ model }}",
    "\u2028",
    "\x85",
    "\ufeff",
    "#",
    "\\",
    '"',
    "---",
    "🌍",
]
TEXTS = st.lists(st.text(max_size=8) | st.sampled_from(AWKWARD), min_size=1, max_size=6).map(
    "".join
)
CALLS = st.lists(st.fixed_dictionaries({"city": TEXTS}), max_size=2)
WITH_A_PROVIDER = [api for api in APIS if api != "openai_compatible"]
_folders = itertools.count()


@pytest.fixture(scope="module")
def real():
    """An upstream that gives its `reply`."""
    with MockServer({"fallback": lambda _: server.reply}, port=0) as server:
        yield server


def recorder_and_folder(real, tmp_path):
    tapes = tmp_path / str(next(_folders))
    return VidaiASGI(
        {"upstreams": dict.fromkeys(real_providers(), real.url), "record_to": tapes}
    ), tapes


@pytest.mark.parametrize("api", WITH_A_PROVIDER)
@settings(max_examples=6)
@given(text=TEXTS, stream=st.booleans())
@pytest.mark.usefixtures("unmeasured")
def test_on_every_api_the_bytes_come_back(real, client, tmp_path, api, text, stream):
    real.reply = text
    app, tapes = recorder_and_folder(real, tmp_path)
    live = post(client(app), api, f"Say {text}", stream)
    assert (live.status_code, "x-vidai-upstream" in live.headers) == (200, True), live.text
    again = post(client(cassettes=tapes, strict=True), api, f"Say {text}", stream)
    assert (again.content, again.headers["content-type"]) == (
        live.content,
        live.headers["content-type"],
    )


@pytest.mark.parametrize("api", WITH_A_PROVIDER)
@pytest.mark.parametrize("stream", [False, True])
def test_on_every_api_a_recording_can_be_flipped(real, client, tmp_path, api, stream):
    real.reply = "One two\n三"
    app, tapes = recorder_and_folder(real, tmp_path)
    post(client(app), api, stream=not stream)
    flipped = post(client(cassettes=tapes, strict=True), api, stream=stream)
    assert ("".join(deltas(api, flipped)) if stream else text_of(api, flipped)) == real.reply


class Switch(VidaiASGI):
    async def __call__(self, scope, receive, send):
        await (self.app if scope["type"] == "http" else super().__call__)(scope, receive, send)


@pytest.fixture(scope="module")
def front():
    with MockServer(switch := Switch(), port=0) as server:
        switch.url = server.url
        yield switch


@pytest.mark.parametrize("recorded_on", SDKS)
@settings(max_examples=12)
@given(
    text=TEXTS.filter(str.strip),
    calls=CALLS,
    streams=st.tuples(st.booleans(), st.booleans()),
    asked_on=st.sampled_from(list(SDKS)),
)
@pytest.mark.usefixtures("unmeasured")
def test_any_sdk_hears_what_any_other_recorded(
    real, front, tmp_path, recorded_on, text, calls, streams, asked_on
):
    tool_calls = [{"name": "weather", "arguments": arguments} for arguments in calls]
    real.reply = responses.tool_calls(tool_calls, content=text) if calls else text
    front.app, tapes = recorder_and_folder(real, tmp_path)
    live = SDKS[recorded_on](front.url).ask("hi", streams[0], ["weather"])
    front.app = VidaiASGI({"cassettes": tapes, "strict": True})
    again = SDKS[asked_on](front.url).ask("hi", streams[1], ["weather"])
    assert (again.text, again.parsed_calls) == (
        text,
        [("weather", arguments) for arguments in calls],
    )
    assert again.usage == live.usage


@settings(max_examples=200)
@given(body=st.binary(max_size=80) | TEXTS.map(str.encode), piece=st.sampled_from([3, 6, 999]))
@pytest.mark.usefixtures("unmeasured")
def test_any_bytes_survive_a_file(tmp_path, monkeypatch, body, piece):
    monkeypatch.setattr("vidai_asgi.cassettes.writing._PIECE_BYTES", piece)
    one = Exchange(
        method="POST",
        url="http://a/b",
        request_headers=[],
        request_body=body,
        status=200,
        body=body,
    )
    write_cassette(path := tmp_path / "c.yaml", [one, one])
    assert read_cassette(path) == [one, one]
    as_others_read_it = yaml.safe_load(path.read_text())["interactions"][0]["response"]["body"][
        "string"
    ]
    assert as_others_read_it in (body, body.decode(errors="replace"))
