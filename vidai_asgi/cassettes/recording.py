"""An exchange that is ready to be found and replayed."""

from pathlib import Path

from msgspec import Struct

from ..core.jsontext import parse_or
from ..core.outcome import Headers, RawFrame
from ..providers.real import provider_at
from ..providers.replies import transcript_for
from ..providers.replies.frames import read_frame
from ..providers.replies.transcript import Transcript
from ..providers.routing.endpoint import Endpoint
from ..wire.splitting import Encoding, Splitter, encoding_of
from .exchange import Exchange, header, passed_on
from .likeness import Traits, traits_of
from .meaning import Form, Interpreter


class Reply(Struct, frozen=True):
    """An exchange's response, once it has been read."""

    exchange: Exchange
    endpoint: Endpoint | None
    """The one that serves its request here."""
    headers: Headers
    encoding: Encoding | None
    frames: tuple[RawFrame, ...]
    transcript: Transcript | None
    """None unless it is a model's reply, in a format that is known."""


class Place(Struct, frozen=True):
    file: Path
    cassette: str
    """The file's name in records, which starts with that of the folder that it was found in."""
    number: int
    """Among the file's exchanges, from 1."""


class Recording(Struct, eq=False):
    exchange: Exchange
    place: Place
    endpoint: Endpoint | None
    form: Form | None
    keys: tuple[bytes, ...]
    """Those of its request's meaning: two, or for chat four."""
    traits: Traits
    _reply: Reply | None = None

    @staticmethod
    def of(exchange: Exchange, place: Place, reader: Interpreter) -> "Recording":
        meaning = reader.meaning_of(exchange.as_incoming(), provider_of(exchange))
        route, chat = meaning.route, meaning.chat
        keys = [meaning.exact, meaning.alike]
        keys += [chat.same_call, chat.same_conversation] if chat else []
        endpoint, form = route.endpoint if route else None, chat.form if chat else None
        return Recording(exchange, place, endpoint, form, (*keys,), traits_of(meaning))

    def reply(self) -> Reply:
        """It is read when it is first asked for."""
        if self._reply is None:
            streams = bool(self.form and self.form.delivery[0])
            self._reply = read_reply(self.exchange, self.endpoint, streams)
        return self._reply


def provider_of(exchange: Exchange) -> str | None:
    return exchange.provider or provider_at(exchange.url)


def read_reply(exchange: Exchange, endpoint: Endpoint | None, streams: bool) -> Reply:
    headers, body = passed_on(exchange.headers), exchange.body
    if exchange.status != 200:
        return Reply(exchange, endpoint, headers, None, (), None)
    transcript = transcript_for(endpoint) if endpoint else None
    encoding = encoding_of(header(headers, b"content-type"), streams, body)
    if encoding is None:
        if transcript:
            transcript.read(parse_or(body, None))
        return Reply(exchange, endpoint, headers, None, (), transcript)
    splitter = Splitter(encoding)
    pieces = splitter.feed(body) + splitter.rest()
    frames = tuple(read_frame(piece, encoding, transcript) for piece in pieces)
    return Reply(exchange, endpoint, headers, encoding, frames, transcript)
