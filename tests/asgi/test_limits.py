"""Rows of docs/limits.md, at their edges. Limits of one feature are tested with that feature."""

import pytest

from vidai_asgi import MockGPT, MockGPTError, Rule, VidaiASGI

from ..support import chat, post

EMBED, IMAGES = "/v1/embeddings", "/v1/images/generations"


def embedding(texts, dimensions):
    return {"model": "m", "input": ["a"] * texts, "dimensions": dimensions}


@pytest.mark.parametrize(
    ("path", "body", "limit"),
    [
        ("/v1/chat/completions", lambda n: chat(n=n), 128),
        (IMAGES, lambda n: {"prompt": "a", "size": "8x8", "n": n}, 10),
        (IMAGES, lambda n: {"prompt": "a", "size": f"8x{n}"}, 4096),
        (EMBED, lambda n: embedding(n, 2), 2048),
        (EMBED, lambda n: embedding(1, n), 8192),
        ("/v1/moderations", lambda n: {"input": ["a"] * n}, 2048),
        ("/v1/ocr", lambda n: {"model": "m", "document": {}, "pages": [*range(n)]}, 1000),
        ("/v1/tokenize", lambda n: {"model": "m", "text": "a" * n}, 65_536),
    ],
)
def test_a_request_at_a_limit_passes_and_one_more_is_refused(client, path, body, limit):
    mock = client()
    assert [mock.post(path, json=body(n)).status_code for n in (limit, limit + 1)] == [200, 400]


def test_numbers_in_one_embeddings_request(client):
    response = client().post(EMBED, json=embedding(2048, 3073))
    assert response.status_code == 400 and "6,291,456" in response.text


def test_multipart_fields(client):
    def status(count):
        fields = {"model": "whisper-1"} | {f"f{n}": "a" for n in range(count - 2)}
        files = {"file": ("a.wav", b"x")}
        return client().post("/v1/audio/transcriptions", data=fields, files=files).status_code

    assert [status(1000), status(1001)] == [200, 400]


@pytest.mark.usefixtures("unmeasured")
def test_configured_rules():
    with pytest.raises(MockGPTError, match="more than 100,000 rules"):
        MockGPT([Rule(generator="a")] * 100_001)


def test_the_size_of_a_file(folder):
    path = folder({"big.yaml": b"#" * (32 * 2**20 + 1)}) / "big.yaml"
    with pytest.raises(MockGPTError, match=r"big\.yaml: larger than 32 MiB"):
        VidaiASGI(str(path))


def test_the_frames_in_one_record(client):
    mock = client(record_bodies=True, fallback="word " * 2000)
    post(mock, "openai", "many", stream=True)
    [record] = mock.llm.mock.records
    assert sum(len(write.frames) for write in record.timeline) == 1000


def test_a_record_keeps_a_small_request_and_not_a_large_one(client):
    mock = client(record_bodies=True, fallback="a")
    post(mock, "openai", "many", stream=True)
    post(mock, "openai", "a" * 2**20)
    small, large = mock.llm.mock.records
    assert small.request.prompt == "many" and large.request is None


def test_the_text_of_one_recorded_frame(client):
    mock = client(record_bodies=True, fallback="x" * 3000)
    post(mock, "openai", "a" * 2**20)
    assert len(mock.llm.mock.records[0].timeline[0].frames[0]) == 2000


@pytest.mark.usefixtures("unmeasured")
def test_rule_ids_in_metrics(client):
    mock = client(rules=[Rule(times=1, generator="a")] * 1002)
    for _ in range(1002):
        post(mock, "openai")
    hits = [line for line in mock.get("/metrics").text.splitlines() if 'rule="' in line]
    assert len(hits) == 1001 and any(line.endswith('rule="(other)"} 2.0') for line in hits)
