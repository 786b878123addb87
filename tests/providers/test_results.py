"""Rules on endpoints other than chat, and `responses.raw` on any."""

import base64
import io
import wave

import cohere
import httpx2
import pytest
from mistralai.client import Mistral
from PIL import Image

from vidai_asgi import MockGPTError, Rule, VidaiASGI, responses
from vidai_asgi.testing import Transport

from ..parts.scripts import openai_on
from ..support import CHAT, chat, payloads, post, said, until_cut

AUDIO = ("order.wav", b"RIFF")
WORDS = 'Cancel my "order" \\ now, 请'
TRANSCRIBE = "/v1/audio/transcriptions"


def sdk_with(*rules):
    return openai_on(VidaiASGI({"rules": list(rules)}))


def mistral_with(*rules):
    http = httpx2.Client(transport=Transport(VidaiASGI({"rules": list(rules)})))
    return Mistral("k", server_url="http://localhost", client=http)


@pytest.mark.parametrize("form", ["json", "verbose_json", "text", "srt", "vtt"])
def test_a_transcript_comes_in_each_format(form):
    sdk = sdk_with({"endpoint": "transcription", "reply": WORDS})
    heard = sdk.audio.transcriptions.create(model="whisper-1", file=AUDIO, response_format=form)
    assert WORDS in getattr(heard, "text", heard)


def test_a_transcript_is_matched_by_its_prompt_or_else_its_files_name():
    rules = [
        {"endpoint": "transcription", "regex": word, "reply": word} for word in ("order", "hint")
    ]
    create = sdk_with(*rules).audio.transcriptions.create
    assert create(model="m", file=AUDIO).text == "order"
    assert create(model="m", file=AUDIO, prompt="A hint").text == "hint"


def test_a_transcripts_words_have_times():
    sdk = sdk_with({"endpoint": "transcription", "reply": "One two"})
    asked = {"response_format": "verbose_json", "timestamp_granularities": ["word"]}
    words = sdk.audio.transcriptions.create(model="whisper-1", file=AUDIO, **asked).words
    assert [(one.word, one.start, one.end) for one in words] == [("One", 0, 1), ("two", 1, 2)]


def test_a_transcript_streams():
    sdk = sdk_with({"endpoint": "transcription", "reply": WORDS})
    *deltas, done = sdk.audio.transcriptions.create(
        model="gpt-4o-transcribe", file=AUDIO, stream=True
    )
    assert "".join(event.delta for event in deltas) == done.text == WORDS
    assert len(deltas) > 3


def test_whisper_ignores_a_request_to_stream(client):
    reply = client().post(
        TRANSCRIBE, data={"model": "whisper-1", "stream": "true"}, files={"file": AUDIO}
    )
    assert reply.json()["text"]


def test_mistrals_transcript_streams():
    sdk = mistral_with({"endpoint": "transcription", "reply": WORDS})
    file = {"file_name": "a.wav", "content": b"RIFF"}
    *deltas, done = sdk.audio.transcriptions.stream(model="voxtral-mini-latest", file=file)
    assert "".join(event.data.text for event in deltas) == done.data.text == WORDS


def test_a_rule_for_chat_does_not_reach_other_endpoints():
    sdk = sdk_with({"reply": "For chat"}, {"provider": "openai", "reply": "For chat"})
    assert "chat" not in sdk.audio.transcriptions.create(model="m", file=AUDIO).text


def test_a_rule_for_another_endpoint_does_not_reach_chat(client):
    mock = client(rules=[{"endpoint": "transcription", "reply": "Heard"}, {"reply": "Said"}])
    assert said(mock.post(CHAT, json=chat())) == "Said"


def test_a_rule_may_name_the_spec_as_its_provider():
    sdk = sdk_with({"provider": "openai_audio_transcriptions", "reply": "Heard"})
    assert sdk.audio.transcriptions.create(model="m", file=AUDIO).text == "Heard"


def test_a_fault_may_be_for_one_endpoint(client):
    mock = client(rules=[{"endpoint": "embedding", "fault": "rate_limit"}])
    assert mock.post("/v1/embeddings", json={"model": "m", "input": "a"}).status_code == 429
    assert mock.post(CHAT, json=chat()).status_code == 200


def test_a_function_scripts_a_result_from_the_requests_text():
    sdk = sdk_with(Rule(endpoint="embedding", generator=lambda call: [len(call.prompt), 1]))
    data = sdk.embeddings.create(model="m", input=["a", "abc"]).data
    assert [one.embedding for one in data] == [[1, 1], [3, 1]]


def test_a_function_whose_result_does_not_fit_says_what_would(client):
    mock = client(rules=[Rule(endpoint="embedding", generator=lambda call: "text")])
    reply = mock.post("/v1/embeddings", json={"model": "m", "input": "a"})
    assert reply.headers["x-vidai-error"] == "MOCK_GENERATION"
    assert "a list of numbers" in reply.text


def test_a_sequence_fails_and_then_gives_a_result(client):
    script = {"sequence": [{"http_error": 503}, {"reply": [0.5]}]}
    mock = client(rules=[{"endpoint": "embedding", "generator": script}])
    replies = [mock.post("/v1/embeddings", json={"model": "m", "input": "a"}) for _ in range(2)]
    assert (replies[0].status_code, replies[1].json()["data"][0]["embedding"]) == (503, [0.5])


FIGHT = {
    "endpoint": "moderation",
    "regex": "fight",
    "generator": {"moderation": {"flagged": ["violence"]}},
}


def test_each_input_of_a_moderation_finds_its_own_rule():
    calm, flagged = sdk_with(FIGHT).moderations.create(input=["Tea?", "A fight"]).results
    assert (calm.flagged, flagged.flagged) == (False, True)
    assert (flagged.categories.violence, flagged.categories.hate) == (True, False)
    assert flagged.category_scores.violence > 0.5 > calm.category_scores.violence


def test_a_score_does_not_flag_by_itself():
    rule = Rule(endpoint="moderation", generator=responses.moderation(scores={"hate": 0.4}))
    [result] = sdk_with(rule).moderations.create(input=[{"type": "text", "text": "a"}]).results
    assert (result.flagged, result.category_scores.hate) == (False, 0.4)


def test_mistral_has_its_own_name_for_a_category():
    reply = mistral_with(FIGHT).classifiers.moderate(
        model="mistral-moderation-latest", inputs=["fight"]
    )
    assert reply.results[0].categories["violence_and_threats"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/embeddings", {"model": "m", "input": ["b", "a"]}),
        ("/v2/embed", {"model": "m", "texts": ["b", "a"], "input_type": "search_query"}),
        ("/v1beta/models/m:embedContent", {"content": {"parts": [{"text": "a"}]}}),
        ("/model/amazon.titan-embed-text-v1/invoke", {"inputText": "a"}),
        ("/api/embed", {"model": "m", "input": "a"}),
    ],
)
def test_an_embedding_is_scripted_on_every_provider(client, path, body):
    mock = client(rules=[{"endpoint": "embedding", "prompt": "a", "reply": [0.25, -1]}])
    assert "".join(mock.post(path, json=body).text.split()).count("[0.25,-1.0]") == 1


def test_a_rerank_order_names_documents_by_index_or_text(serve):
    server = serve(rules=[{"endpoint": "rerank", "prompt": "cats", "reply": ["fish", 1]}])
    sdk = cohere.ClientV2("k", base_url=server.url)
    results = sdk.rerank(model="m", query="cats", documents=["cats", "dogs", "fish"]).results
    scores = [one.relevance_score for one in results]
    assert [one.index for one in results] == [2, 1, 0]
    assert scores == sorted(scores, reverse=True)


def test_an_order_that_names_an_absent_document_is_refused(client):
    mock = client(rules=[{"endpoint": "rerank", "generator": {"rerank": [5]}}])
    reply = mock.post("/v2/rerank", json={"query": "a", "documents": ["b"]})
    assert "has no document 5" in reply.text


def test_ocr_text_comes_page_by_page():
    sdk = mistral_with({"endpoint": "ocr", "regex": "invoice", "reply": ["One", "Two", "Three"]})
    document = {"type": "document_url", "document_url": "https://example.com/invoice.pdf"}
    pages = sdk.ocr.process(model="m", document=document, pages=[2, 7]).pages
    assert [(page.index, page.markdown) for page in pages] == [(2, "Three")]
    assert len(sdk.ocr.process(model="m", document=document).pages) == 3


@pytest.fixture
def png():
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), "png")
    return file.getvalue()


def test_an_image_is_the_rules_own_bytes(png):
    rule = Rule(
        endpoint="image", prompt="a fox", generator=responses.image(png, prompt="A red fox")
    )
    data = sdk_with(rule).images.generate(model="gpt-image-1", prompt="a fox", n=2).data
    assert [(base64.b64decode(one.b64_json), one.revised_prompt) for one in data] == [
        (png, "A red fox")
    ] * 2


def test_imagen_gives_the_rules_bytes_too(client, png):
    encoded = base64.b64encode(png).decode()
    mock = client(rules=[{"endpoint": "image", "prompt": "a fox", "generator": {"image": encoded}}])
    reply = mock.post("/v1beta/models/imagen-4:predict", json={"instances": [{"prompt": "a fox"}]})
    assert reply.json()["predictions"][0]["bytesBase64Encoded"] == encoded


@pytest.mark.parametrize("partial", [0, 2])
def test_an_image_streams(partial):
    images = sdk_with().images
    asked = {"model": "gpt-image-1", "prompt": "a fox"}
    *early, last = images.generate(**asked, stream=True, partial_images=partial)
    assert [event.partial_image_index for event in early] == list(range(partial))
    assert last.b64_json == images.generate(**asked).data[0].b64_json


def test_an_edit_streams_under_its_own_name(png):
    events = sdk_with().images.edit(
        model="gpt-image-1", prompt="a", image=png, stream=True, partial_images=1
    )
    assert [event.type for event in events] == ["image_edit.partial_image", "image_edit.completed"]


def test_speech_is_the_rules_own_bytes():
    sdk = sdk_with(Rule(endpoint="speech", prompt="Hello", generator=responses.speech(b"sound")))
    assert sdk.audio.speech.create(model="tts-1", voice="alloy", input="Hello").content == b"sound"


SPEECH = {
    "model": "gpt-4o-mini-tts",
    "voice": "alloy",
    "input": "word " * 12,
    "response_format": "wav",
}


def test_faster_speech_is_shorter():
    with wave.open(io.BytesIO(sdk_with().audio.speech.create(**SPEECH, speed=2).content)) as sound:
        assert sound.getnframes() / sound.getframerate() == 2


def test_speech_refuses_a_format_that_only_chat_has(client):
    reply = client().post("/v1/audio/speech", json=SPEECH | {"response_format": "pcm16"})
    assert (reply.status_code, reply.json()["error"]["param"]) == (400, "response_format")


def test_speech_streams_as_events(client):
    mock = client()
    *deltas, done = payloads(mock.post("/v1/audio/speech", json=SPEECH | {"stream_format": "sse"}))
    sound = b"".join(base64.b64decode(event["audio"]) for event in deltas)
    assert sound == mock.post("/v1/audio/speech", json=SPEECH).content
    assert (len(deltas) > 1, done["type"]) == (True, "speech.audio.done")


def test_mistrals_speech_streams():
    speech, asked = mistral_with().audio.speech, {"model": "voxtral-mini-tts", "input": "Hello"}
    *deltas, _ = speech.complete(**asked, stream=True)
    assert "".join(event.data.audio_data for event in deltas) == speech.complete(**asked).audio_data


def test_a_stream_of_speech_can_be_cut(client):
    body = SPEECH | {"stream_format": "sse"}
    sent = until_cut(client(), "/v1/audio/speech", body, {"x-vidai-fault": "disconnect"})
    assert b"speech.audio.delta" in sent and b"speech.audio.done" not in sent


@pytest.mark.parametrize(
    ("where", "method", "path"),
    [
        ({}, "POST", CHAT),
        ({"endpoint": "embedding"}, "POST", "/v1/embeddings"),
        ({"endpoint": "/v1/models"}, "GET", "/v1/models"),
        ({"provider": "openai_responses_get"}, "GET", "/v1/responses/resp_1"),
    ],
)
def test_a_raw_response_goes_out_as_it_is(client, where, method, path):
    raw = {"status": 418, "headers": {"Retry-After": 3}, "body": {"tea": True}}
    mock = client(rules=[{**where, "generator": {"raw": raw}}])
    reply = mock.request(method, path, json=chat(input="a"))
    assert (reply.status_code, reply.headers["retry-after"], reply.json()) == (
        418,
        "3",
        {"tea": True},
    )
    assert mock.llm.mock.records[0].retry_after == 3


def test_a_raw_stream_takes_faults_event_by_event(client):
    raw = responses.raw(
        headers={"content-type": "text/event-stream"}, body="data: 1\n\ndata: 2\n\ndata: 3\n\n"
    )
    mock = client(rules=[Rule(generator=raw)])
    assert payloads(post(mock, "openai", stream=True)) == [1, 2, 3]
    assert (
        until_cut(mock, CHAT, chat(stream=True), {"x-vidai-fault": "disconnect; after=1"})
        == b"data: 1\n\n"
    )


def test_a_raw_page_cannot_run_as_the_hosts(client):
    raw = responses.raw(502, {"content-type": "text/html"}, "<h1>Bad gateway</h1>")
    assert (
        post(client(rules=[Rule(generator=raw)]), "openai").headers["content-security-policy"]
        == "sandbox"
    )


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"headers": {"a": "b\r\nc: d"}}, "one line"),
        ({"headers": {"a b": "c"}}, "not a header's name"),
        ({"headers": {"Content-Length": 1}}, "the server sets"),
        ({"status": 204, "body": "a"}, "has none"),
        ({"status": 99}, "status"),
    ],
)
def test_a_raw_response_that_http_cannot_carry_fails_at_load(options, problem):
    with pytest.raises(MockGPTError, match=problem):
        responses.raw(**options)


def test_a_rule_added_over_http_cannot_set_the_hosts_cookies(client):
    rule = {"generator": {"raw": {"headers": {"Set-Cookie": "a=b"}}}}
    assert "cannot set `set-cookie`" in client(control=True).post("/_vidai/rules", json=[rule]).text


def test_a_path_also_names_its_route_under_a_providers_prefix(client):
    mock = client(rules=[{"endpoint": "/v1/embeddings", "reply": [1.0]}])
    reply = mock.post("/mistral/v1/embeddings", json={"model": "mistral-embed", "input": "a"})
    assert reply.json()["data"][0]["embedding"] == [1.0]
