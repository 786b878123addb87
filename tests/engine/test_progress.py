"""With Redis, any process can see how far an open call has come."""

import asyncio
import time

import pytest

from vidai_asgi import CallRecord, VidaiASGI
from vidai_asgi.engine.state import progress
from vidai_asgi.engine.state.kept import KeptRecord
from vidai_asgi.engine.state.redis import RedisStore

from ..support import Caller, chat, eventually


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.01)


def pending(index=1):
    return KeptRecord(CallRecord("id", index, "m", "openai", 0))


async def test_another_replica_sees_an_open_streams_frames_and_its_request(redis_server):
    rules = [{"id": "r", "reply": "one two three", "fault": "stall; after=2"}]
    config = {"state": redis_server.url, "record_bodies": True, "rules": rules}
    caller, other = Caller(chat(stream=True)), VidaiASGI(config).mock
    task = asyncio.create_task(caller(VidaiASGI(config)))
    seen = await asyncio.to_thread(eventually, lambda: [r for r in other.records if r.timeline])
    caller.leave()
    await task
    assert (seen[0].status, seen[0].rule_id, seen[0].request.prompt) == ("pending", "r", "hi")
    assert "two" in seen[0].timeline[-1].frames[-1]


async def test_news_that_comes_late_does_not_reopen_a_call(redis_server):
    store, kept = RedisStore(redis_server.url), pending()
    await store.add_record("", kept, 10)
    kept.record.status, kept.record.metadata = "completed", {"status": "pending"}
    store.update_record("", kept).result()
    kept.record.status = "pending"
    store._send_progress("", kept)
    assert [record.status for record in await store.records("")] == ["completed"]


def test_many_open_calls_take_turns(monkeypatch):
    monkeypatch.setattr(progress, "_WRITES_PER_TICK", 2)
    records, written = [pending(index) for index in range(5)], []

    def write(_, kept):
        written.append(kept.record.index)
        kept.record.frame_count += 1  # so it always has news

    table = progress.OpenRecords(write)
    for kept in records:
        table.add("", kept)
        kept.record.frame_count += 1
    eventually(lambda: set(written) == set(range(5)))
    for kept in records:
        table.remove(kept)
    assert max(map(written.count, range(5))) <= min(map(written.count, range(5))) + 3


def test_one_tick_writes_only_its_share(monkeypatch):
    monkeypatch.setattr(progress, "_WRITES_PER_TICK", 2)
    monkeypatch.setattr(progress.OpenRecords, "_run", lambda _: None)
    records, written = [pending(index) for index in range(5)], []
    table = progress.OpenRecords(lambda _, kept: written.append(kept))
    for kept in records:
        table.add("", kept)
        kept.record.frame_count = 1
    table._write_some(records)
    assert written == records[:2]


def test_a_call_with_no_news_is_written_once():
    kept, written = pending(), []
    table = progress.OpenRecords(lambda _, one: written.append(one))
    table.add("", kept)
    kept.record.frame_count = 1
    eventually(lambda: written)
    time.sleep(0.05)
    table.remove(kept)
    assert written == [kept]


def test_the_thread_ends_with_the_last_call():
    table, kept = progress.OpenRecords(print), pending()
    table.add("", kept)
    thread = table._thread
    table.remove(kept)
    thread.join(10)
    assert not thread.is_alive()
