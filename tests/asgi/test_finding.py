"""The filters and the search of /_vidai/records."""

import asyncio

import pytest

from vidai_asgi import VidaiASGI

from ..support import CHAT, Caller, chat, post

RULES = [
    {"id": "twice", "prompt": "two faults", "reply": "Grüße aus Köln", "fault": "split_bytes"},
    {"prompt": "tool", "generator": {"tool_call": {"name": "find", "arguments": {"city": "Oslo"}}}},
    {"prompt": "raw", "generator": {"raw": {"body": "only in a frame"}}},
]


def found(mock, **query):
    response = mock.get("/_vidai/records", params=query)
    return [record["index"] for record in response.json()["records"]]


@pytest.fixture
def mock(client, state):
    made = client(control=True, state=state, record_bodies=True, rules=RULES, fallback="Fine")
    post(made, "openai", "two faults", headers={"x-vidai-fault": "truncate"})
    post(made, "anthropic", "tool", system='Say "no"\nto 海盗', headers={"x-tenant": "acme"})
    post(made, "openai", temperature=3)
    post(made, "openai", "raw", headers={"x-vidai-fault": "stall; seconds=0"})
    made.post(CHAT, content=b"{broken")
    return made


def test_a_call_with_two_faults_is_found_by_either_or_both(mock):
    names = ("truncate", "split_bytes", "truncate,split_bytes", "split")
    assert [found(mock, fault=name) for name in names] == [[1], [1], [1], []]


def test_any_fault(mock):
    assert found(mock, fault="any") == [1, 4]


def test_with_and_without_warnings(mock):
    assert (found(mock, warnings=True), found(mock, warnings=False)) == ([3], [1, 2, 4, 5])


def test_paging_backwards(mock):
    assert found(mock, newest=True, before=5, limit=2) == [3, 4]


def test_a_search_reads_all_that_a_record_says(mock):
    expected = {
        "TWO FAULTS": [1],
        "grüsse": [1],
        "twice": [1],
        '"no"\nto 海': [2],
        "oslo": [2],
        "acme": [2],
        "openai.range": [3],
        "only in a frame": [4],
        "{broken": [5],
        "nowhere": [],
    }
    assert {text: found(mock, search=text) for text in expected} == expected


def test_the_names_of_our_own_fields_are_no_match(mock):
    assert found(mock, search="tool_choice") == found(mock, search="kind") == []


def test_a_search_and_a_filter_go_together(mock):
    assert found(mock, search="openai", fault="any", status="completed") == [4]


def test_a_search_needs_no_bodies(client, state):
    mock = client(control=True, state=state)
    post(mock, "openai"), post(mock, "gemini")
    assert found(mock, search="2.5-PRO") == [2]


def test_a_search_has_a_longest_text(client):
    assert client(control=True).get(f"/_vidai/records?search={'a' * 1001}").status_code == 400


@pytest.mark.parametrize(
    ("query", "calls", "size"), [(b"search=zebra", 8, 400_000), (b"model=zebra", 800, 1)]
)
async def test_other_tasks_run_during_a_long_search(query, calls, size):
    app = VidaiASGI({"control": True, "record_bodies": True, "record_limit": calls})
    for _ in range(calls):
        await Caller(chat("a" * size, max_tokens=1))(app)
    search = Caller({}, "/_vidai/records", method="GET", query_string=query)
    task, turns = asyncio.create_task(search(app)), 0
    while not task.done():
        turns += 1
        await asyncio.sleep(0)
    assert search.status == 200 and turns >= 8
