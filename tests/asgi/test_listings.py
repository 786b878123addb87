"""Long lists come whole, in pieces, and cost Redis only what was asked for."""

import asyncio
import json

import pytest
import redis

from vidai_asgi import VidaiASGI

from ..support import Caller, chat, post


async def listing(app, path, query=""):
    return await Caller({}, path, method="GET", query_string=query.encode())(app)


def parsed(caller):
    return json.loads(b"".join(data for _, data in caller.writes))


async def test_large_records_are_written_in_pieces_while_other_tasks_run(state):
    app = VidaiASGI({"state": state, "control": True, "record_bodies": True, "fallback": "ok"})
    prompts = [letter * 400_000 for letter in "abcd"]
    for prompt in prompts:
        await Caller(chat(prompt))(app)
    task, turns = asyncio.create_task(listing(app, "/_vidai/records")), 0
    while not task.done():
        turns += 1
        await asyncio.sleep(0)
    records = parsed(task.result())["records"]
    assert [record["request"]["messages"][0]["content"] for record in records] == prompts
    assert len(task.result().writes) >= 4 and turns >= 4


async def test_a_page_may_span_several_fetches(state):
    app = VidaiASGI({"state": state, "control": True, "record_limit": 1000, "fallback": "ok"})
    for number in range(210):
        await app.mock.generate(chat(model=f"m{number % 100}"))

    async def page(query):
        found = parsed(await listing(app, "/_vidai/records", query))
        return [record["index"] for record in found["records"]], found["next"]

    assert await page("limit=205") == (list(range(1, 206)), 205)
    assert await page("newest=true&limit=205") == (list(range(6, 211)), None)
    assert await page("newest=true&after=208") == ([209, 210], None)
    assert await page("model=m0&limit=2") == ([1, 101], 101)
    assert await page("model=m0&limit=3") == ([1, 101, 201], None)


@pytest.mark.parametrize(
    ("query", "most"), [("newest=true&brief=true", 30_000), ("after=4&limit=1", 200_000)]
)
def test_redis_sends_only_the_bodies_that_are_asked_for(client, redis_server, query, most):
    mock = client(state=redis_server.url, control=True, record_bodies=True)
    for _ in range(10):
        post(mock, "openai", "a" * 50_000)
    with redis.Redis.from_url(redis_server.url) as direct:
        before = direct.info("stats")["total_net_output_bytes"]
        assert mock.get(f"/_vidai/records?{query}").json()["records"]
        assert direct.info("stats")["total_net_output_bytes"] - before < most


async def test_a_long_list_of_rules_is_whole():
    rules = [{"id": f"r{number}", "reply": "a" * 1000} for number in range(2001)]
    caller = await listing(VidaiASGI({"control": True, "rules": rules}), "/_vidai/rules")
    assert [rule["id"] for rule in parsed(caller)] == [rule["id"] for rule in rules]
    assert len(caller.writes) > 1
