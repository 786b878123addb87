"""`Store`'s collections, in memory and in Redis."""

import asyncio

import pytest
from msgspec import Struct
from msgspec.structs import replace

from vidai_asgi.engine.state.collection import Collection, NoRoom
from vidai_asgi.engine.state.memory import MemoryStore
from vidai_asgi.engine.state.redis import RedisStore


class Note(Struct, frozen=True):
    text: str = ""
    edits: int = 0


NOTES = Collection("notes", Note, max_items=100, max_bytes=10_000)


@pytest.fixture(params=["memory", "redis"])
def store(request):
    if request.param == "memory":
        return MemoryStore()
    return RedisStore(request.getfixturevalue("redis_server").url)


async def fill(store, keys, kind=NOTES, scope="", **options):
    for key in keys:
        await store.put(scope, kind, key, Note(key), **options)


async def keys(store, kind=NOTES, scope="", **options):
    return "".join(key for key, _ in await store.items(scope, kind, **options))


def edited(note):
    return replace(note, edits=note.edits + 1)


@pytest.mark.parametrize("key", ["a", "", "bytes", "place a", "海 x"])
async def test_an_item_comes_back_whole(store, key):
    await store.put("", NOTES, key, Note("海\n"))
    assert await store.items("", NOTES) == [(key, Note("海\n"))]
    assert await store.get("", NOTES, key) == Note("海\n")


async def test_an_unknown_key_gives_none(store):
    found = (
        store.get("", NOTES, "x"),
        store.update("", NOTES, "x", edited),
        store.delete("", NOTES, "x"),
    )
    assert await asyncio.gather(*found) == [None] * 3


async def test_scopes_and_kinds_are_apart(store):
    other = replace(NOTES, name="other")
    await fill(store, "a", scope="one")
    await fill(store, "b", scope="one two")
    await fill(store, "c", other, "one")
    assert [await keys(store, scope="one"), await keys(store, other, "one"), await keys(store)] == [
        "a",
        "c",
        "",
    ]


async def test_items_are_listed_in_the_order_of_their_keys(store):
    await fill(store, "cab")
    await store.get("", NOTES, "c")
    await store.update("", NOTES, "a", edited)
    assert await keys(store) == "abc"


@pytest.mark.parametrize(("after", "page"), [("", "ab"), ("b", "cd"), ("d", "e"), ("bb", "cd")])
async def test_a_list_is_paged(store, after, page):
    await fill(store, "edcba")
    assert await keys(store, after=after, limit=2) == page


async def test_a_list_may_have_only_the_keys_with_a_prefix(store):
    await fill(store, ["a/1", "b/1", "a/2", "ab"])
    assert await keys(store, prefix="a/") == "a/1a/2"


async def test_bytes_come_back_as_they_were(store):
    kind, data = replace(NOTES, item_type=bytes, size=len), bytes(range(256))
    await store.put("", kind, "a", data)
    assert await store.get("", kind, "a") == data


@pytest.mark.parametrize("bound", [{"max_items": 2}, {"max_bytes": 50}])
async def test_a_full_lasting_collection_refuses_and_loses_nothing(store, bound):
    small = replace(NOTES, lasting=True, **bound)
    await fill(store, "aba", small)
    with pytest.raises(NoRoom):
        await fill(store, "c", small, "another")
    assert await keys(store, small) == "ab"


async def test_a_lasting_item_cannot_grow_past_the_bound(store):
    small = replace(NOTES, lasting=True, max_bytes=60)
    await fill(store, "ab", small)
    with pytest.raises(NoRoom):
        await store.update("", small, "b", lambda note: Note("b" * 30))
    assert await store.items("", small) == [("a", Note("a")), ("b", Note("b"))]


async def test_a_reset_makes_room_in_a_lasting_collection(store):
    small = replace(NOTES, lasting=True, max_items=1)
    await fill(store, "a", small, "one")
    await store.reset("one")
    await fill(store, "b", small)
    assert await keys(store, small) == "b"


async def test_a_deleted_item_is_returned_and_gone(store):
    await fill(store, "ab")
    assert (await store.delete("", NOTES, "a"), await keys(store)) == (Note("a"), "b")


async def test_no_update_is_lost(store):
    await fill(store, "a")
    await asyncio.gather(*(store.update("", NOTES, "a", edited) for _ in range(30)))
    assert await store.get("", NOTES, "a") == Note("a", 30)


async def test_an_item_expires_even_if_it_is_updated(store):
    await fill(store, "a", lifetime=0.3)
    await fill(store, "b", lifetime=600)
    await store.update("", NOTES, "a", edited)
    await asyncio.sleep(0.35)
    assert (await store.get("", NOTES, "a"), await keys(store)) == (None, "b")


async def test_putting_again_replaces_the_lifetime_too(store):
    await fill(store, "a", lifetime=0.01)
    await fill(store, "a")
    await asyncio.sleep(0.05)
    assert await keys(store) == "a"


@pytest.mark.parametrize("bound", [{"max_items": 2}, {"max_bytes": 50}])
async def test_past_a_bound_the_least_recently_used_goes(store, bound):
    small = replace(NOTES, **bound)
    await fill(store, "ab", small)
    await store.get("", small, "a")
    await fill(store, "c", small)
    assert await keys(store, small) == "ac"


async def test_an_update_counts_for_its_new_size(store):
    small = replace(NOTES, max_bytes=60)
    await fill(store, "ab", small)
    await store.update("", small, "b", lambda note: Note("b" * 30))
    assert await keys(store, small) == "b"


async def test_a_reset_clears_every_kind_in_its_scope_alone(store):
    await fill(store, "a", scope="one")
    await fill(store, "b", scope="two")
    await store.reset("one")
    assert [await keys(store, scope="one"), await keys(store, scope="two")] == ["", "b"]
