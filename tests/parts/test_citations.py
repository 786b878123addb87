"""A citation's offsets point at its words, in each provider's own unit."""

import base64

import cohere
import pytest

from ..sdks import bedrock_client
from ..support import payloads, post
from .scripts import CLAIM, SCRIPTS, SEARCH, TEXT, URL, USER, anthropic_on, app_saying, citing

DOCUMENT = "Café opens at nine.  The ferry  leaves at noon. Dogs are welcome."
QUOTE = "The ferry  leaves at noon."
QUESTION = "When does the ferry leave?"
CITABLE = {"citations": {"enabled": True}}
PLAIN = {"type": "text", "media_type": "text/plain", "data": DOCUMENT}
BLOCKS = [{"type": "text", "text": text} for text in ("Café opens.", QUOTE, "Dogs are welcome.")]


def test_responses_counts_code_points(client):
    reply = post(client(app_saying(*SCRIPTS["web_search"])), "openai_responses").json()
    [content] = reply["output"][1]["content"]
    [cited] = content["annotations"]
    assert content["text"][cited["start_index"] : cited["end_index"]] == CLAIM
    assert (cited["url"], cited["title"]) == (URL, "Ferries")


def test_an_annotation_follows_the_delta_that_ends_its_words(client):
    events = payloads(
        post(client(app_saying(*SCRIPTS["web_search"])), "openai_responses", stream=True)
    )
    at = [event["type"] for event in events].index("response.output_text.annotation.added")
    assert "".join(event.get("delta", "") for event in events[:at]).endswith(CLAIM)


def test_a_file_citation_names_the_file_that_was_found(client):
    mock = client(app_saying(*SCRIPTS["file_search"]))
    search, message = post(mock, "openai_responses", include=["file_search_call.results"]).json()[
        "output"
    ]
    assert message["content"][0]["annotations"][0]["file_id"] == search["results"][0]["file_id"]


def test_chat_counts_from_the_start_of_all_its_text(client):
    message = post(client(app_saying("First. ", citing(url=URL))), "openai").json()["choices"][0][
        "message"
    ]
    cited = message["annotations"][0]["url_citation"]
    assert message["content"][cited["start_index"] : cited["end_index"]] == CLAIM


def test_gemini_counts_the_bytes_of_the_part(client):
    mock = client(app_saying({"reasoning": "Hm"}, SEARCH, "Él dice: ", citing(url=URL)))
    [candidate] = post(mock, "gemini").json()["candidates"]
    [support] = candidate["groundingMetadata"]["groundingSupports"]
    segment = support["segment"]
    text = candidate["content"]["parts"][segment["partIndex"]]["text"].encode()
    assert text[segment["startIndex"] : segment["endIndex"]].decode() == CLAIM
    chunks = candidate["groundingMetadata"]["groundingChunks"]
    assert chunks[support["groundingChunkIndices"][0]]["web"]["uri"] == URL


def test_geminis_search_entry_point_keeps_a_query_as_text(client):
    reply = post(client(app_saying({"web_search": "<script>"}, "x")), "gemini").json()
    entry = reply["candidates"][0]["groundingMetadata"]["searchEntryPoint"]["renderedContent"]
    assert "&lt;script&gt;" in entry


def test_anthropic_gives_cited_words_a_block_of_their_own(client):
    blocks = post(client(app_saying(*SCRIPTS["web_search"])), "anthropic").json()["content"][2:]
    assert [(block["text"], "citations" in block) for block in blocks] == [
        ("Ça va. ", False),
        (CLAIM, True),
        (" Enjoy!", False),
    ]


def cited_by_claude(app, *blocks):
    """The first citation, which has to be the same in a stream."""
    sdk = anthropic_on(app)
    content = [*blocks, {"type": "text", "text": QUESTION}]
    asked = {"model": "m", "max_tokens": 99, "messages": [{"role": "user", "content": content}]}
    whole = [c for block in sdk.messages.create(**asked).content for c in block.citations or ()]
    with sdk.messages.stream(**asked) as stream:
        blocks = stream.get_final_message().content
    assert [c for block in blocks for c in block.citations or ()] == whole
    return whole[0] if whole else None


def document(source, **more):
    return {"type": "document", "source": source, **CITABLE, **more}


APPS = [
    pytest.param(lambda name: app_saying(citing(document=name, quote=QUOTE)), id="scripted"),
    pytest.param(lambda name: app_saying(), id="default"),
]


@pytest.mark.parametrize("app", APPS)
def test_a_plain_document_is_cited_by_its_characters(app):
    other = document(PLAIN | {"data": "Bananas are yellow."})
    cited = cited_by_claude(app("Port"), other, document(PLAIN, title="Port"))
    assert DOCUMENT[cited.start_char_index : cited.end_char_index] == cited.cited_text == QUOTE
    assert (cited.document_index, cited.document_title) == (1, "Port")


@pytest.mark.parametrize("app", APPS)
def test_a_document_of_blocks_is_cited_by_its_blocks(app):
    cited = cited_by_claude(app(0), document({"type": "content", "content": BLOCKS}))
    assert (cited.start_block_index, cited.end_block_index, cited.cited_text) == (1, 2, QUOTE)


@pytest.mark.parametrize("app", APPS)
def test_a_pdf_is_cited_by_its_first_page(app):
    pdf = {"type": "base64", "media_type": "application/pdf", "data": "JVBERi0="}
    cited = cited_by_claude(app(0), document(pdf))
    assert (cited.start_page_number, cited.end_page_number) == (1, 2)


@pytest.mark.parametrize("app", APPS)
def test_search_results_are_counted_apart_from_documents(app):
    result = {"type": "search_result", "source": URL, "title": "T", "content": BLOCKS, **CITABLE}
    cited = cited_by_claude(app(URL), document(PLAIN | {"data": "Bananas."}), result)
    assert (cited.search_result_index, cited.source, cited.start_block_index) == (0, URL, 1)


def test_the_default_model_cites_nothing_unless_citations_are_on():
    assert cited_by_claude(app_saying(), {"type": "document", "source": PLAIN}) is None


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ({"document": 1}, "has no document 1"),
        ({"document": 0, "quote": "absent"}, "'absent' is not in"),
    ],
)
def test_a_citation_that_the_request_cannot_back_is_refused(client, source, why):
    messages = [{"role": "user", "content": [document(PLAIN)]}]
    reply = post(client(app_saying(citing(**source))), "anthropic", messages=messages)
    assert reply.status_code == 400
    assert why in reply.text


def test_a_script_cannot_cite_a_document_whose_citations_are_off(client):
    messages = [{"role": "user", "content": [{"type": "document", "source": PLAIN}]}]
    reply = post(client(app_saying(citing(document=0))), "anthropic", messages=messages)
    assert (reply.status_code, "turned citations on" in reply.text) == (400, True)


FETCH = {"type": "web_fetch_20250910", "name": "web_fetch"}


def test_a_fetched_page_is_not_cited_unless_citations_are_on(client):
    blocks = post(client(), "anthropic", f"Read {URL}", tools=[FETCH]).json()["content"]
    assert [block.get("citations") for block in blocks] == [None] * 3


@pytest.mark.parametrize("stream", [False, True])
def test_anthropic_cites_a_fetched_page_as_a_document(stream):
    fetched = {"web_fetch": {"url": URL, "content": DOCUMENT}}
    sdk = anthropic_on(app_saying(fetched, citing(url=URL, quote=QUOTE)))
    asked = {"model": "m", "max_tokens": 99, "messages": USER, "tools": [FETCH | CITABLE]}
    if stream:
        with sdk.messages.stream(**asked) as events:
            message = events.get_final_message()
    else:
        message = sdk.messages.create(**asked)
    [cited] = message.content[3].citations
    assert (cited.document_index, DOCUMENT[cited.start_char_index : cited.end_char_index]) == (
        0,
        QUOTE,
    )


@pytest.mark.parametrize("app", APPS)
@pytest.mark.parametrize("source", [{"text": DOCUMENT}, {"bytes": DOCUMENT.encode()}])
def test_converse_cites_a_document(serve, app, source):
    sdk = bedrock_client(serve(app(0)).url)
    content = [{"document": {"name": "port", "format": "txt", "source": source, **CITABLE}}]
    asked = {
        "modelId": "m",
        "messages": [{"role": "user", "content": [*content, {"text": QUESTION}]}],
    }
    blocks = sdk.converse(**asked)["output"]["message"]["content"]
    [cited] = next(b["citationsContent"]["citations"] for b in blocks if "citationsContent" in b)
    place = cited["location"]["documentChar"]
    assert DOCUMENT[place["start"] : place["end"]] == QUOTE
    deltas = [
        e["contentBlockDelta"]["delta"]
        for e in sdk.converse_stream(**asked)["stream"]
        if "contentBlockDelta" in e
    ]
    assert [delta["citation"] for delta in deltas if "citation" in delta] == [cited]


def test_converse_takes_cited_text_back(client):
    mock = client(app_saying(citing(url=URL), record_bodies=True, validate="full"))
    said, user = (
        post(mock, "bedrock_converse").json()["output"]["message"],
        {"role": "user", "content": [{"text": "a"}]},
    )
    assert post(mock, "bedrock_converse", messages=[user, said, user]).status_code == 200
    assert CLAIM in mock.llm.mock.records[-1].request.messages[1].content


@pytest.mark.parametrize("app", APPS)
def test_cohere_cites_a_document(serve, app):
    sdk = cohere.ClientV2("k", base_url=serve(app("port")).url)
    documents = ["Bananas.", {"id": "port", "data": {"title": "Port", "snippet": DOCUMENT}}]
    asked = {
        "model": "m",
        "messages": [{"role": "user", "content": QUESTION}],
        "documents": documents,
    }
    message = sdk.chat(**asked).message
    [cited] = message.citations
    assert message.content[0].text[cited.start : cited.end] == cited.text
    assert (cited.sources[0].id, cited.sources[0].document["title"]) == ("port", "Port")
    events = [event for event in sdk.chat_stream(**asked) if event.type == "citation-start"]
    assert [event.delta.message.citations for event in events] == [cited]


def test_cohere_v1_names_the_document(serve):
    sdk = cohere.Client("k", base_url=serve().url)
    asked = {"message": QUESTION, "documents": [{"text": "Bananas."}, {"text": DOCUMENT}]}
    [cited] = sdk.chat(**asked).citations
    assert cited.document_ids == ["doc_1"]
    [event] = [e for e in sdk.chat_stream(**asked) if e.event_type == "citation-generation"]
    assert event.citations == [cited]


def test_cohere_cites_nothing_when_told_not_to(client):
    body = {
        "model": "m",
        "messages": USER,
        "documents": [DOCUMENT],
        "citation_options": {"mode": "OFF"},
    }
    assert "citations" not in client().post("/v2/chat", json=body).json()["message"]


def test_a_documents_text_counts_as_input(client):
    data = base64.b64encode(b"word " * 4000).decode()
    content = [
        {"document": {"name": "a", "format": "txt", "source": {"bytes": data}}},
        {"text": TEXT},
    ]
    reply = post(client(), "bedrock_converse", messages=[{"role": "user", "content": content}])
    assert reply.json()["usage"]["inputTokens"] > 5000
