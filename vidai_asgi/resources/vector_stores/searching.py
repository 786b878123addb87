"""Searches vector stores, for their own endpoint and for the tool `file_search`."""

import operator
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from ...core import limits
from ...core.budget import Budget, spend
from ...core.extras import HostedTool
from ...core.hosted import Passage
from ...core.jsontext import Json
from ...core.reading import shaped
from ...core.request import ModelRequest
from ...providers.readers.resources.openai import Filter, Search
from ..visit import Visit
from .chunks import Chunk, best
from .stores import StoreFile, VectorStore, files_in, use

_USUAL_RESULTS = 10
_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


async def with_searches(visit: Visit, request: ModelRequest) -> ModelRequest:
    """Each `file_search` with what it would find, for the default model to use or not."""
    if request.tool_choice == "none" or not any(t.search for t in request.extras.hosted_tools):
        return request
    tools = [await _searched(visit, tool, request.prompt) for tool in request.extras.hosted_tools]
    return replace(request, extras=replace(request.extras, hosted_tools=tuple(tools)))


async def _searched(visit: Visit, tool: HostedTool, prompt: str) -> HostedTool:
    named = tool.search and tool.search.get("vector_store_ids")
    ids = dict.fromkeys(map(str, named[:100])) if isinstance(named, list) else {}
    stores = [store for name in ids if (store := await visit.shelf.find(VectorStore, name))]
    if not stores:
        return tool
    asked = replace(shaped(tool.search, Search, "tools"), query=prompt[-limits.SEARCH_CHARS :])
    return replace(tool, found=tuple(await search(visit, stores, asked)))


async def search(visit: Visit, stores: Sequence[VectorStore], asked: Search) -> list[Passage]:
    budget, files = Budget(visit.given.budget.scale), list[StoreFile]()
    for store in stores:
        await use(visit, store)
        files += await files_in(visit, store.id)
    files = await budget.run(_searchable, files, asked.filters)
    budget.afford("the files to search", size=sum(file.content.size for file in files))
    pieces = [(file, piece) for file in files async for piece in visit.shelf.read(file.content)]
    return await budget.run(_passages, pieces, asked)


def _searchable(files: list[StoreFile], filters: Filter | None) -> list[StoreFile]:
    ready = [file for file in files if file.status == "completed"]
    return [file for file in ready if filters is None or _passes(file.attributes, filters)]


def _passes(attributes: dict[str, Json], test: Filter) -> bool:
    spend("its filters", 1 + (len(test.value) // 20 if isinstance(test.value, list) else 0))
    if test.type in ("and", "or"):
        verdicts = (_passes(attributes, inner) for inner in test.filters or ())
        return all(verdicts) if test.type == "and" else any(verdicts)
    own: Json = attributes.get(test.key or "")
    values: list[Json] = test.value if isinstance(test.value, list) else [test.value]
    alike = [value for value in values if _type_of(value) is _type_of(own)]
    if test.type in _ORDERS:
        return any(_ORDERS[test.type](own, value) for value in alike)
    return (own in alike) == (test.type in ("eq", "in"))


def _type_of(value: Json) -> type:
    """A filter compares values of one type: 1 equals 1.0, but not True as it does in Python."""
    return float if type(value) is int else type(value)


def _passages(pieces: list[tuple[StoreFile, bytes]], asked: Search) -> list[Passage]:
    chunks, homes = list[Chunk](), list[StoreFile]()
    for file, piece in pieces:
        spend("the files to search", 10 + len(piece) // 500)
        chunks += (some := msgspec.json.decode(piece, type=list[Chunk]))
        homes += [file] * len(some)
    query = " ".join(asked.queries)[: 4 * limits.SEARCH_CHARS]
    ranked = best(query, chunks, asked.max_num_results or _USUAL_RESULTS)
    found = ((homes[at], chunks[at], score) for at, score in ranked if score >= asked.least_score)
    return [
        Passage(file.name, chunk.text, file.id, score, file.attributes, file.parent)
        for file, chunk, score in found
    ]
