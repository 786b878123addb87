"""Google's cached contents: the start of a prompt, which later requests name."""

from msgspec import Raw, Struct, json
from msgspec.structs import replace

from ..core.credentials import masked
from ..core.errors import bad_request
from ..core.extras import Document
from ..core.jsontext import encode, parse_body
from ..core.request import ModelRequest, input_tokens
from ..engine.state.conversations import History
from ..providers.readers.proto_json import read
from ..providers.readers.resources import google
from ..providers.readers.target import Target
from .documents import with_files
from .kind import Kind
from .resource import Resource
from .shelf import Shelf, byte_pieces
from .visit import View, Visit

_USUAL_SECONDS = 3600
_EMPTY_PROMPT_TOKENS = input_tokens(ModelRequest(""))


class Cache(Resource, frozen=True, kw_only=True):
    """Its content is a `_Kept`."""

    kind = "cache"
    model: str
    tokens: int
    updated_at: float
    display_name: str = ""
    location: str = ""
    """On Vertex AI, the project and location that its name starts with."""


class _Kept(Struct):
    body: Raw
    """That of the request that made it."""
    documents: tuple[Document, ...]
    """What it has read of files, which may be deleted before it is."""


async def create(visit: Visit) -> View:
    body, budget = visit.incoming.body or {}, visit.given.budget
    sent = read(body, google.NewCache, "")
    expires_at = google.read_expiry(body, visit.now) or visit.now + _USUAL_SECONDS
    prompt = await with_files(visit, await budget.run(google.read_cached, body, _target(visit)))
    if not (prompt.messages or prompt.tools):
        raise bad_request("Cached content must have contents, a system instruction or tools.")
    tokens = await budget.run(input_tokens, prompt) - _EMPTY_PROMPT_TOKENS
    await visit.check({"stored": {"tokens": tokens}})
    kept = encode(_Kept(Raw(encode(masked(body))), prompt.extras.documents))
    cache = Cache(
        id=visit.new_id(),
        created_at=visit.now,
        expires_at=expires_at,
        content=await visit.shelf.write(byte_pieces(kept), expires_at),
        model=sent.model,
        tokens=tokens,
        updated_at=visit.now,
        display_name=sent.display_name or "",
        location=_location(visit),
    )
    await visit.shelf.add(cache)
    return View(cache)


async def update(visit: Visit) -> View:
    """The store fixes a lifetime when it is given something, so all is stored anew."""
    shelf, cache = visit.shelf, await visit.shelf.get(Cache, visit.id)
    if (expires_at := google.read_expiry(visit.incoming.body or {}, visit.now)) is None:
        raise bad_request("Only 'ttl' or 'expireTime' can be updated, and one must be set.")
    content = await shelf.write([piece async for piece in shelf.read(cache.content)], expires_at)
    renewed = replace(cache, content=content, expires_at=expires_at, updated_at=visit.now)
    await shelf.add(renewed)
    await shelf.discard(cache.content)
    return View(renewed)


async def list_own(visit: Visit) -> View:
    every, location = await visit.shelf.every(Cache), _location(visit)
    return await CACHES.page(visit, [cache for cache in every if cache.location == location])


async def find(shelf: Shelf, name: str) -> Cache | None:
    return await shelf.find(Cache, name.rpartition("cachedContents/")[2])


async def with_cache(visit: Visit, request: ModelRequest) -> ModelRequest:
    if (cache := await find(visit.shelf, request.extras.cache)) is None:
        return request
    if (own := cache.model.rpartition("/")[2]) != request.model:
        raise bad_request(
            f"Model used by GenerateContent request (models/{request.model:.200}) and "
            f"CachedContent (models/{own:.200}) has to be the same."
        )
    raw = await visit.shelf.whole(cache.content)
    start = await visit.given.budget.run(_read_kept, raw, visit)
    if start.tools and not request.tools:
        choice = {"tool_choice": start.tool_choice, "allowed_tools": start.allowed_tools}
        request = replace(request, tools=start.tools, **choice)
    extras = replace(
        request.extras,
        hosted_tools=start.extras.hosted_tools + request.extras.hosted_tools,
        documents=start.extras.documents,
        cached_tokens=cache.tokens,
    )
    joined = replace(request, messages=start.messages + request.messages, extras=extras)
    visit.call.note_history(History(size=len(raw)), joined)
    return joined


def _read_kept(raw: bytes, visit: Visit) -> ModelRequest:
    kept = json.decode(raw, type=_Kept)
    start = google.read_cached(parse_body(bytes(kept.body)), _target(visit))
    extras = replace(start.extras.within(visit.context.spec.parts), documents=kept.documents)
    return replace(start, extras=extras)


def _target(visit: Visit) -> Target:
    endpoint = visit.given.route.endpoint
    return Target(endpoint.provider, endpoint.name)


def _location(visit: Visit) -> str:
    params = visit.context.params
    if "project" not in params:
        return ""
    return f"projects/{params['project']}/locations/{params['location']}/"


CACHES = Kind(Cache, {"create": create, "update": update, "list": list_own})
