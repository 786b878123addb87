"""What a request means, as keys. The same code reads a recorded request and a live one."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import parse_qsl

from msgspec import Struct, json
from msgspec.structs import replace

from ..core import limits
from ..core.budget import OverBudget, spend
from ..core.credentials import masked_whole
from ..core.errors import MockGPTError
from ..core.incoming import Incoming
from ..core.jsontext import Json
from ..core.request import ModelRequest
from ..providers.readers.target import Target
from ..providers.real import provider_asked
from ..providers.routing.router import Route, Router
from .conversations import conversation_of, turns_of, without_the_models_turns
from .loosening import Loosener, without_field
from .secrets import without_keys

_sorted_json = json.Encoder(order="sorted").encode

_VERSION = re.compile(r"/v(\d+)(?:(?:alpha|beta)\d*)?(?=/|$)")
_CLOUD_PROJECT = re.compile(r"/projects/[^/]+/locations/[^/]+")
_BOUNDARY = re.compile(rb'(?i)multipart/form-data.*?boundary="?([^";]+)')
_DISPOSITION = re.compile(rb'\b(name|filename)="([^"]*)"')
_OURS_IN_A_QUERY = ("chaos_status",)
_VERSIONS_IN_A_QUERY = ("api-version", "beta")
_ASKS_FOR_A_FORM = ("model", "stream", "stream_options")


class Form(Struct, frozen=True):
    """How a chat request is made, as opposed to what it says."""

    door: str
    """Its path or, where that names the model, its spec."""
    provider: str
    model: str
    delivery: tuple[bool, bool, bool]
    """Whether it streams, does so with usage, and asks for `alt=sse`."""


class Chat(Struct, frozen=True):
    form: Form
    request: ModelRequest
    """As read from the loosened body."""
    turns: list[list[Json]]
    same_call: bytes
    """Equal for the same API, model and settings, in any form."""
    same_conversation: bytes
    """Equal in any API."""


class Meaning(Struct, frozen=True):
    exact: bytes
    alike: bytes
    """Equal for requests that differ only in what does not matter, or is to be ignored."""
    view: dict[str, Json]
    """What `alike` is a digest of."""
    route: Route | None
    chat: Chat | None


class Interpreter:
    def __init__(self, router: Router, ignored: Sequence[str | re.Pattern[str]]) -> None:
        self.router = router
        self.ignored = tuple(ignored)
        self._fields = [item.split(".") for item in ignored if isinstance(item, str)]
        self._patterns = [item for item in ignored if isinstance(item, re.Pattern)]
        self._ignores_model = "model" in ignored
        self._providers = {endpoint.provider for endpoint in router.endpoints}

    def meaning_of(self, incoming: Incoming, provider: str | None = None) -> Meaning:
        """`provider` is the one that a recorded request went to, if that is known."""
        incoming = without_keys(incoming)
        route = self._route(incoming)
        query = parse_qsl(incoming.raw_query.decode("latin-1"), keep_blank_values=True)
        query = sorted(pair for pair in query if pair[0] not in _OURS_IN_A_QUERY)
        # Providers share paths such as /v1/models, and there is no body to tell them apart.
        owner = (
            (provider or provider_asked(route, incoming)) if route and not incoming.raw else None
        )
        body, loose_body = _bodies(incoming)
        exact = _digest([incoming.method, incoming.path, query, owner, body])

        for field in self._fields:
            loose_body = without_field(loose_body, field)
        loose_body = Loosener(self._patterns).loosen(loose_body)
        if incoming.raw:
            query = [pair for pair in query if pair[0] not in _VERSIONS_IN_A_QUERY]
        place = self._place(self.router.own_path(incoming.path) or incoming.path, route)
        chat = self._chat(route, place, loose_body, query) if route else None
        # /v1/threads/{id}/messages ends like a route of ours, but what precedes that is no prefix.
        is_prefixed = route and route.endpoint.action != "generate"
        if not chat and (not is_prefixed or _VERSION.search(incoming.path)):
            place = self._place(incoming.path, route)
        if isinstance(loose_body, dict) and (chat or not loose_body.get("stream")):
            loose_body = loose_body | {"stream": bool(chat and chat.request.stream)}
        view = {"method": incoming.method, "path": place, "query": query, "provider": owner}
        view["body"] = loose_body
        return Meaning(exact, _digest(view), view, route, chat)

    def _route(self, incoming: Incoming) -> Route | None:
        """A recorded path may have a prefix that ours does not."""
        routes = []
        for path in filter(None, (incoming.path, self.router.own_path(incoming.path))):
            with suppress(MockGPTError):
                routes.append(self.router.choose(replace(incoming, path=path)))
        # A resource is known by its path alone, since a recording may lack what tells whose it is.
        routes = [route for route in routes if route.endpoint.action != "resource"]
        return min(routes, key=lambda route: route.endpoint.spec.priority < 0, default=None)

    def _place(self, path: str, route: Route | None) -> str:
        """A path without any prefix, cloud project, or version 1."""
        if route and route.model and self._ignores_model:
            path = path.replace(f"/{route.model}", "/any", 1)
        if version := _VERSION.search(path):
            rest = _CLOUD_PROJECT.sub("", path[version.end() :])
            return rest if version[1] == "1" else f"/v{version[1]}{rest}"
        first, slash, rest = path[1:].partition("/")
        return slash + rest if slash and first in self._providers else path

    def _chat(
        self, route: Route, place: str, body: Json, query: list[tuple[str, str]]
    ) -> Chat | None:
        endpoint = route.endpoint
        if endpoint.action != "generate" or not endpoint.spec.api or not isinstance(body, dict):
            return None
        target = Target(endpoint.provider, endpoint.name, route.model, route.stream, False)
        try:
            request = endpoint.reader({"model": route.model or "any"} | body, target)
        except OverBudget:
            raise
        except MockGPTError:
            return None
        model = "" if self._ignores_model else request.model
        delivery = request.stream, request.include_usage, ("alt", "sse") in query
        form = Form(endpoint.name if route.model else place, endpoint.provider, model, delivery)
        own = without_the_models_turns(body)
        settings = {key: value for key, value in own.items() if key not in _ASKS_FOR_A_FORM}
        turns = turns_of(request.messages)
        same_call = _digest([endpoint.spec.api.text, model, settings, turns])
        return Chat(form, request, turns, same_call, _digest(conversation_of(request, turns)))

    def conversation_key(self, request: ModelRequest) -> bytes:
        """For a request whose messages were not read from a loosened body."""
        conversation = conversation_of(request, turns_of(request.messages))
        return _digest(Loosener(self._patterns).loosen(conversation, is_data=True))


def _bodies(incoming: Incoming) -> tuple[Json, Json]:
    """The body as data; and the same without its files' names, which are often temporary."""
    if boundary := _BOUNDARY.match(incoming.headers.get(b"content-type", b"")[:300]):
        fields, names = _multipart(incoming.raw, boundary[1])
        return [fields, names], fields
    if incoming.body is None and incoming.raw:
        content = hashlib.sha256(incoming.raw).hexdigest()
        return content, content
    return incoming.body, incoming.body


def _multipart(raw: bytes, boundary: bytes) -> tuple[Json, list[str]]:
    fields: dict[str, list[str]] = {}
    names = []
    for part in raw.split(b"--" + boundary, limits.FORM_FIELDS + 1)[1:-1]:
        head, _, content = part.removesuffix(b"\r\n").partition(b"\r\n\r\n")
        said = {key: text.decode("latin-1") for key, text in _DISPOSITION.findall(head[:2000])}
        if b"filename" in said:
            names.append(said[b"filename"])
            value = f"sha256:{hashlib.sha256(content).hexdigest()}"
        else:
            value = content.decode(errors="replace")
        fields.setdefault(said.get(b"name", ""), []).append(value)
    return masked_whole(fields)[0], sorted(names)


def _digest(value: Json) -> bytes:
    text = _sorted_json(value)
    spend("the search for its recording", len(text) // 1000)
    return hashlib.sha256(text).digest()[:16]
