"""Vector stores, their files, and the tool `file_search`."""

import json

import openai
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from vidai_asgi.core import limits

from .conftest import START, Mock

SHELF = {
    "pets.txt": ("Dogs are welcome in the office on Fridays.", {"year": 2020, "public": True}),
    "travel.txt": ("Train tickets are refunded within ten days.", {"year": 2024, "team": "sales"}),
    "wifi.txt": (
        "Guests may use the wifi. Its password is tangerine.",
        {"year": 1.0, "team": "it"},
    ),
}
PADDING = "Staff are asked to keep the office tidy, and to be kind to guests. " * 300
SMALL_CHUNKS = {
    "type": "static",
    "static": {"max_chunk_size_tokens": 100, "chunk_overlap_tokens": 50},
}


def filled(mock, shelf=SHELF, **options):
    stores = mock.openai.vector_stores
    store = stores.create(name="Handbook", **options)
    for name, (text, attributes) in shelf.items():
        file = name, text.encode() if isinstance(text, str) else text
        stores.files.upload_and_poll(vector_store_id=store.id, file=file, attributes=attributes)
    return store.id


def found(mock, store, query="office", **options):
    return [one.filename for one in mock.openai.vector_stores.search(store, query=query, **options)]


def ask(mock, question, *stores, tool=None, **options):
    tools = [{"type": "file_search", "vector_store_ids": stores, **(tool or {})}]
    include = ["file_search_call.results"]
    return mock.openai.responses.create(
        model="gpt-4o", input=question, tools=tools, include=include, **options
    )


def cited(response):
    return [note.filename for note in response.output[-1].content[0].annotations]


def test_a_store_from_creation_to_deletion(anywhere):
    mock = anywhere(validate="full")
    stores, name = mock.openai.vector_stores, filled(mock, metadata={"a": "b"})
    store = stores.update(name, name="Renamed")
    assert (store.name, store.metadata, store.status) == ("Renamed", {"a": "b"}, "completed")
    assert (store.file_counts.completed, store.file_counts.total, store.usage_bytes) == (3, 3, 136)
    assert stores.list().data == [store] == [stores.retrieve(name)]
    best, *others = stores.search(name, query="When do I get a refund for my tickets?")
    assert (best.content[0].text, best.attributes) == SHELF["travel.txt"]
    assert 1 >= best.score > 0.3 > others[0].score >= 0
    assert stores.delete(name).deleted and len(mock.openai.files.list().data) == 3
    for gone in (stores.retrieve, stores.delete, stores.files.list):
        with pytest.raises(openai.NotFoundError, match="No vector store found"):
            gone(name)


@pytest.mark.parametrize(
    ("question", "name", "answer"),
    [
        ("What is the wifi password?", "wifi.txt", "tangerine"),
        ("Tell me when dogs are welcome", "pets.txt", "Fridays"),
    ],
)
def test_file_search_cites_the_file_that_holds_the_answer(anywhere, question, name, answer):
    mock = anywhere(validate="full")
    store = filled(
        mock, {name: (PADDING + text + " " + PADDING, {}) for name, (text, _) in SHELF.items()}
    )
    response = ask(mock, question, store)
    first, [note] = response.output[0].results[0], response.output[1].content[0].annotations
    assert answer in response.output_text and answer in first.text
    assert (note.filename, first.file_id, first.vector_store_id) == (name, note.file_id, store)
    assert mock.openai.files.retrieve(note.file_id).filename == name


def test_a_stream_cites_it_too():
    events = ask(mock := Mock(), "What is the wifi password?", filled(mock), stream=True)
    assert cited(list(events)[-1].response) == ["wifi.txt"]


def test_file_search_reads_other_scripts():
    shelf = {"a.txt": ("办公室周五可以带狗。", {}), "b.txt": ("无线网络的密码是橘子。", {})}
    response = ask(mock := Mock(), "无线网络的密码是什么？", filled(mock, shelf))
    assert (response.output_text, cited(response)) == ("无线网络的密码是橘子。", ["b.txt"])


def test_file_search_takes_several_stores_with_filters_and_a_limit():
    mock = Mock()
    stores = filled(mock), filled(mock, {"more.txt": ("The password is lime.", {"team": "it"})})
    tool = {"filters": {"type": "eq", "key": "team", "value": "it"}, "max_num_results": 2}
    results = ask(mock, "What is the password?", *stores, tool=tool).output[0].results
    assert {(one.filename, one.vector_store_id) for one in results} == set(
        zip(["wifi.txt", "more.txt"], stores, strict=True)
    )


def test_a_file_that_only_looks_like_an_answer_is_not_cited():
    shelf = {
        "hr.txt": ("New parents may take 16 weeks off.", {}),
        "faq.txt": ("Where are the servers located?\nIn Frankfurt.", {}),
    }
    response = ask(mock := Mock(), "Where are the servers located?", filled(mock, shelf))
    assert (response.output_text, cited(response)) == ("In Frankfurt.", ["faq.txt"])


def test_a_question_that_no_file_is_about_gets_no_citation():
    response = ask(mock := Mock(), "What is the capital of France?", filled(mock))
    assert len(response.output[0].results) == 3 and cited(response) == []


def test_an_order_to_summarise_is_answered_from_the_files():
    response = ask(mock := Mock(), "Summarise the documents", filled(mock))
    assert response.output_text == SHELF[cited(response)[0]][0].partition(" Its")[0]


def test_nothing_is_cited_if_another_tool_is_forced():
    store, tool_choice = filled(mock := Mock()), {"type": "web_search_preview"}
    tools = [tool_choice, {"type": "file_search", "vector_store_ids": [store]}]
    asked = {"input": "What is the wifi password?", "tools": tools, "tool_choice": tool_choice}
    assert "tangerine" not in mock.openai.responses.create(model="gpt-4o", **asked).output_text


def test_an_empty_store_finds_nothing_and_nothing_is_cited():
    response = ask(mock := Mock(), "What is the wifi password?", filled(mock, {}))
    assert (response.output[0].results, cited(response)) == ([], [])


def test_the_files_are_not_read_if_no_tool_may_be_used():
    response = ask(mock := Mock(), "What is the wifi password?", filled(mock), tool_choice="none")
    assert "tangerine" not in response.output_text


def test_a_rule_still_comes_first():
    mock = Mock(rules=[{"regex": "wifi", "reply": "Ask IT."}])
    assert ask(mock, "What is the wifi password?", filled(mock)).output_text == "Ask IT."


def comparing(kind, key, value):
    return {"type": kind, "key": key, "value": value}


@pytest.fixture(scope="module")
def handbook():
    return (mock := Mock()), filled(mock)


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        (comparing("eq", "team", "it"), "wifi"),
        (comparing("eq", "year", 1), "wifi"),
        (comparing("eq", "public", True), "pets"),
        (comparing("eq", "public", 1), ""),
        (comparing("ne", "team", "it"), "pets travel"),
        (comparing("gt", "year", 2020), "travel"),
        (comparing("gte", "year", 2020), "pets travel"),
        (comparing("lt", "year", 2020), "wifi"),
        (comparing("lte", "team", "it"), "wifi"),
        (comparing("lt", "team", 5), ""),
        (comparing("in", "team", ["it", "sales", 3]), "travel wifi"),
        (comparing("nin", "year", [2020, 2024]), "wifi"),
        (
            {
                "type": "and",
                "filters": [comparing("gt", "year", 5), comparing("eq", "team", "sales")],
            },
            "travel",
        ),
        (
            {
                "type": "or",
                "filters": [comparing("lt", "year", 5), comparing("eq", "public", True)],
            },
            "pets wifi",
        ),
    ],
)
def test_a_filter(handbook, filters, names):
    assert sorted(found(*handbook, filters=filters)) == [f"{name}.txt" for name in names.split()]


@pytest.mark.parametrize(
    "options",
    [
        {"filters": comparing("like", "a", "b")},
        {"filters": comparing("in", "a", "b")},
        {"filters": {"type": "eq"}},
        {"filters": {"type": "and"}},
        {"max_num_results": 51},
        {"query": ""},
    ],
)
def test_a_bad_search_is_refused(handbook, options):
    with pytest.raises(openai.BadRequestError, match=next(iter(options))):
        found(*handbook, **options)


def test_a_rare_word_counts_for_more_than_two_that_most_files_have():
    common = {f"{n}.txt": ("The office policy is short.", {}) for n in range(8)}
    store = filled(
        mock := Mock(), common | {"rare.txt": ("Parrots must stay in a cage all day.", {})}
    )
    assert found(mock, store, "office policy on parrots")[0] == "rare.txt"


def test_the_answer_comes_from_the_best_chunks_and_not_from_one_apt_sentence():
    shelf = {
        "a.txt": (
            "Refunds are simple. Orders ship by train. Delays are rare. Europe is covered.",
            {},
        ),
        "b.txt": ("Refunds of orders by train are not our topic.", {}),
    }
    response = ask(
        mock := Mock(), "Any delays for refunds of orders by train in Europe?", filled(mock, shelf)
    )
    assert cited(response) == ["a.txt"]


def test_a_search_has_a_limit_and_a_threshold(handbook):
    assert found(*handbook, ["dogs", "office"], max_num_results=1) == ["pets.txt"]
    assert found(*handbook, "wifi password", ranking_options={"score_threshold": 0.5}) == [
        "wifi.txt"
    ]


def test_chunks_have_the_size_and_overlap_that_were_asked_for():
    mock, text = Mock(), " ".join(f"w{number:06}" for number in range(500))
    store = mock.openai.vector_stores.create(
        file_ids=[mock.upload(text).id], chunking_strategy=SMALL_CHUNKS
    )
    results = mock.openai.vector_stores.search(store.id, query="a", max_num_results=50)
    chunks = [one.content[0].text for one in results]
    assert max(map(len, chunks)) <= 400 and 1.8 < sum(map(len, chunks)) / len(text) < 2.2


@hypothesis_settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from(["word ", "x" * 150, "海。", "\n", "A. ", "😀"]), min_size=20, max_size=200
    )
)
def test_a_files_chunks_hold_all_of_its_text(handbook, pieces):
    (mock, _), text = handbook, "".join(["a", *pieces])
    stores, file_id = mock.openai.vector_stores, mock.upload(text).id
    store = stores.create(file_ids=[file_id], chunking_strategy=SMALL_CHUNKS)
    assert [one.text for one in stores.files.content(file_id, vector_store_id=store.id)] == [text]


def test_an_overlap_of_over_half_is_refused():
    sizes = {"max_chunk_size_tokens": 100, "chunk_overlap_tokens": 51}
    with pytest.raises(openai.BadRequestError, match="half"):
        Mock().openai.vector_stores.create(chunking_strategy={"type": "static", "static": sizes})


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        ("wifi".encode("utf-16"), "unsupported_file", "UTF-8"),
        (b"\r\n", "invalid_file", "empty"),
        (b"a" * 101, "invalid_file", "at most"),
    ],
)
def test_a_file_that_cannot_be_read_fails_and_says_why(monkeypatch, data, code, words):
    monkeypatch.setattr(limits, "INDEXED_FILE_BYTES", 100)
    store = filled(mock := Mock(), {"a.txt": (data, {})})
    [file] = mock.openai.vector_stores.files.list(store, filter="failed")
    assert (file.last_error.code, words in file.last_error.message) == (code, True)
    assert mock.openai.vector_stores.files.list(store, filter="completed").data == []


def test_a_pdf_is_found_by_its_name_with_a_warning():
    store = filled(mock := Mock(), SHELF | {"Holiday rules.PDF": (b"%PDF-1.7", {})})
    assert "not read" in mock.records[-2].warnings[0]
    assert found(mock, store, "holiday")[0] == "Holiday rules.PDF"


def test_a_files_attributes_can_be_changed():
    store = filled(mock := Mock())
    files = mock.openai.vector_stores.files
    files.update(files.list(store).data[-1].id, vector_store_id=store, attributes={"a": 1})
    assert found(mock, store, filters=comparing("eq", "a", 1)) == ["pets.txt"]


def test_a_file_leaves_a_store_when_it_is_removed_or_deleted(anywhere):
    store = filled(mock := anywhere())
    wifi, travel, _ = mock.openai.vector_stores.files.list(store)
    assert mock.openai.vector_stores.files.delete(wifi.id, vector_store_id=store).deleted
    mock.openai.files.delete(travel.id)
    assert found(mock, store) == ["pets.txt"] and mock.openai.files.retrieve(wifi.id)


def test_a_file_leaves_a_store_when_it_expires():
    mock = Mock()
    file = mock.upload("a", expires_after={"anchor": "created_at", "seconds": 3600})
    store = mock.openai.vector_stores.create(file_ids=[file.id])
    mock.now += 3600
    assert mock.openai.vector_stores.retrieve(store.id).file_counts.total == 0


def test_no_store_is_made_if_one_of_its_files_is_unknown():
    stores = (mock := Mock()).openai.vector_stores
    with pytest.raises(openai.NotFoundError, match="file-nope"):
        stores.create(file_ids=[mock.upload("a").id, "file-nope"])
    assert stores.list().data == []


def test_no_store_is_left_if_its_files_do_not_fit(monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_PIECES", 3)
    stores = (mock := Mock()).openai.vector_stores
    with pytest.raises(openai.BadRequestError, match="MOCK_LIMIT"):
        stores.create(file_ids=[mock.upload("a").id, mock.upload("b").id])
    assert stores.list().data == [] and mock.upload("c")


def test_a_file_that_is_added_again_takes_no_more_room(monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_PIECES", 3)
    store, file = filled(mock := Mock(), {}), mock.upload("a")
    for _ in range(4):
        mock.openai.vector_stores.files.create(store, file_id=file.id)
    assert found(mock, store) == ["notes.txt"]


def test_a_batch_of_files_is_uploaded_and_polled(anywhere):
    store, files = filled(mock := anywhere()), [("a.txt", b"Apples"), ("b.txt", b"\0")]
    batches = mock.openai.vector_stores.file_batches
    batch = batches.upload_and_poll(store, files=files)
    counts = batch.file_counts
    assert (batch.status, counts.completed, counts.failed, counts.total) == ("completed", 1, 1, 2)
    assert len(batches.list_files(batch.id, vector_store_id=store).data) == 2
    with pytest.raises(openai.BadRequestError, match="Cannot cancel"):
        batches.cancel(batch.id, vector_store_id=store)


def test_a_cancelled_batch_of_files_is_not_searched():
    store = filled(mock := Mock(), {})
    batches = mock.openai.vector_stores.file_batches
    made = batches.create(
        store, files=[{"file_id": mock.upload("office").id, "attributes": {"a": 1}}]
    )
    batch = batches.cancel(made.id, vector_store_id=store)
    assert (made.status, batch.status, batch.file_counts.cancelled) == (
        "in_progress",
        "cancelled",
        1,
    )
    assert found(mock, store) == []


@pytest.mark.parametrize("body", [{}, {"file_ids": ["a"], "files": [{"file_id": "a"}]}])
def test_a_batch_of_files_names_them_in_one_way(handbook, body):
    mock, store = handbook
    assert mock.http.post(f"/v1/vector_stores/{store}/file_batches", json=body).status_code == 400


def test_with_a_duration_a_file_is_not_found_until_it_is_done():
    mock = Mock(job_duration_ms=5000)
    stores = mock.openai.vector_stores
    store = stores.create(file_ids=[mock.upload("office").id]).id
    assert (stores.retrieve(store).status, found(mock, store)) == ("in_progress", [])
    mock.now += 5
    assert (stores.retrieve(store).status, found(mock, store)) == ("completed", ["notes.txt"])


def test_a_store_expires_when_it_has_not_been_used():
    store = filled(mock := Mock(), expires_after={"anchor": "last_active_at", "days": 1})
    mock.now += 80_000
    found(mock, store)
    assert mock.openai.vector_stores.retrieve(store).expires_at == START + 80_000 + 86_400
    mock.now += 86_400
    assert mock.openai.vector_stores.retrieve(store).status == "expired"
    with pytest.raises(openai.BadRequestError, match="expired"):
        ask(mock, "Any dogs?", store)


def test_a_search_is_recorded_whole_on_redis(redis_server):
    mock = Mock(state=redis_server.url, record_bodies=True)
    ask(mock, "What is the wifi password?", filled(mock))
    assert (
        json.dumps(mock.records[-1].reply[0].results[0].attributes) == '{"year": 1.0, "team": "it"}'
    )
