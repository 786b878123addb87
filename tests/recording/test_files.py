"""Cassettes as they are really saved, and broken ones."""

import base64
import gzip
import json
import sys
import zlib

import brotli
import pytest
import yaml
import zstandard

from vidai_asgi import Config, MockGPTError, VidaiASGI
from vidai_asgi.core import limits

from ..support import CHAT, chat, modules_after, post, said
from .making import OPENAI, cassette, completion, exchange

TEXT = "Grüße, 世界 🌍"
ANSWER = json.dumps(completion(TEXT), ensure_ascii=False).encode()
CLEAN = cassette(exchange(answer=TEXT))


def encoded(name, body):
    headers = {"Content-Type": ["application/json"], "Content-Encoding": [name]}
    return cassette(exchange(headers=headers, body={"string": body}))


def with_request(**fields):
    one = exchange(answer=TEXT)
    return cassette(one | {"request": one["request"] | fields})


def with_response(**fields):
    return cassette(exchange() | {"response": fields})


def har(*others, **content):
    request = {"method": "POST", "url": OPENAI + CHAT, "postData": {"text": json.dumps(chat())}}
    headers = [{"name": "content-encoding", "value": "br"}, {"name": ":status", "value": "200"}]
    content = {"mimeType": "application/json", "text": ANSWER.decode()} | content
    response = {"status": 200, "headers": headers, "content": content}
    return json.dumps({"log": {"entries": [*others, {"request": request, "response": response}]}})


FAILED = {"request": {"method": "GET", "url": OPENAI}, "response": {"status": 0}}
SAVED_AS = {
    "text.yaml": CLEAN,
    "short.yml": CLEAN,
    "UPPER.YAML": CLEAN,
    "bom.yaml": "\ufeff" + CLEAN,
    "crlf.yaml": CLEAN.replace("\n", "\r\n"),
    "кассета.yaml": CLEAN,
    "plain.json": json.dumps(yaml.safe_load(CLEAN)),
    "binary.yaml": encoded("identity", ANSWER),
    "gzip.yaml": encoded("gzip", gzip.compress(ANSWER)),
    "deflate.yaml": encoded("deflate", zlib.compress(ANSWER)),
    "brotli.yaml": encoded("br", brotli.compress(ANSWER)),
    "zstd.yaml": encoded("zstd", zstandard.compress(ANSWER)),
    "decompressed.yaml": encoded("gzip", ANSWER.decode()),
    "parsed_request.yaml": with_request(body=None, parsed_body=chat()),
    "parsed_response.yaml": with_response(status={"code": 200}, parsed_body=completion(TEXT)),
    "old_httpx.yaml": with_response(status_code=200, content=ANSWER.decode(), headers={}),
    "aiohttp.yaml": with_request(body=chat(), method="post", headers={"Accept": "*/*"}),
    "python_2.yaml": CLEAN.replace("method: POST", "method: !!python/unicode POST"),
    "mixed.yaml": cassette(
        exchange(uri="https://oauth2.example.com/token", answer={"access_token": "x"}),
        exchange(answer=TEXT),
    ),
    "browser.har": har(FAILED),
    "base64.har": har(text=base64.b64encode(ANSWER).decode(), encoding="base64"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_answer(client, folder, name):
    mock = client(cassettes=folder({name: SAVED_AS[name]}), strict=True)
    assert said(mock.post(CHAT, json=chat())) == TEXT


def test_an_answer_is_never_a_template(replaying):
    text = "{{ model }} {% raw %} {# x #} ${HOME}"
    mock = replaying(exchange(answer=text))
    assert said(mock.post(CHAT, json=chat())) == text
    assert post(mock, "anthropic").json()["content"][0]["text"] == text


@pytest.mark.parametrize("text", ["", "\n", "# nothing yet\n", "interactions: []\nversion: 1\n"])
def test_an_empty_cassette_has_no_recording(client, folder, text):
    mock = client(cassettes=folder({"c.yaml": text}) / "c.yaml", strict=True)
    assert "No cassette has any recording" in mock.post(CHAT, json=chat()).text


def test_a_folder_is_searched_to_any_depth(client, folder):
    home = folder({"tapes/a/b/c.yaml": CLEAN, "tapes/README.md": "#", "tapes/.half.yaml": "{"})
    response = client(cassettes=home / "tapes").post(CHAT, json=chat())
    assert response.headers["x-vidai-cassette"] == "tapes/a/b/c.yaml"


def test_another_kind_of_file_in_a_folder_is_passed_over_aloud(client, folder, caplog):
    mock = client(cassettes=folder({"c.yaml": CLEAN, "index.json": '{"a": 1}'}))
    assert said(mock.post(CHAT, json=chat())) == TEXT
    assert "index.json: not a cassette" in caplog.text


def test_paths_in_a_config_file_are_relative_to_it(client, folder):
    home = folder({"mock/vidai.yaml": "cassettes: [tapes]", "mock/tapes/c.yaml": CLEAN})
    assert said(client(VidaiASGI(home / "mock/vidai.yaml")).post(CHAT, json=chat())) == TEXT


BROKEN = {
    "syntax": ("interactions:\n- request: {\n", r"c\.yaml:\d+: invalid YAML"),
    "conflict": (f"<<<<<<< HEAD\n{CLEAN}=======\n", r"c\.yaml:\d+: invalid YAML"),
    "misspelt": ("interaction: []", "did you mean 'interactions'"),
    "a config": ("rules: []", "not a cassette: expected VCR.py's `interactions`"),
    "no list": ("interactions: 3", "expected a list of exchanges"),
    "no response": (
        cassette(exchange(), {"request": exchange()["request"]}),
        r"c\.yaml:\d\d: exchange 2: expected `request` and `response`",
    ),
    "no uri": (CLEAN.replace("uri:", "url:"), r"c\.yaml:2: exchange 1: .*uri"),
    "no status": (with_response(body="x"), "`response.status`: is missing"),
    "bad status": (cassette(exchange(status=999)), r"exchange 1: .*status"),
    "bad gzip": (encoded("gzip", gzip.compress(ANSWER)[:40]), "not valid gzip"),
    "bad brotli": (encoded("br", brotli.compress(ANSWER)[:40]), "not valid br"),
    "bad zstd": (encoded("zstd", zstandard.compress(ANSWER)[:40]), "not valid zstd"),
    "unknown encoding": (encoded("lzma", b"\xff\x00"), "encoded as 'lzma'"),
    "newer": (cassette(exchange(vidai={"version": 2})), "this release reads 1; upgrade"),
    "bad gap": (cassette(exchange(vidai={"version": 1, "gaps_ms": [-1]})), "gaps_ms"),
    "bad method": (with_request(method="POST."), "exchange 1: `request.method`"),
    "bad url": (with_request(uri="http://[::1/v1"), "exchange 1: it holds something that HTTP"),
}


@pytest.mark.parametrize(("text", "told"), BROKEN.values(), ids=BROKEN)
def test_a_broken_cassette_is_refused_at_load(folder, text, told):
    with pytest.raises(MockGPTError, match=told):
        VidaiASGI({"cassettes": folder({"c.yaml": text}) / "c.yaml"})


def test_a_broken_har_is_refused_by_entry(folder):
    with pytest.raises(MockGPTError, match=r"c\.har: exchange 2: .*base64"):
        VidaiASGI({"cassettes": folder({"c.har": har(FAILED, encoding="base64")})})


def test_yaml_runs_nothing(folder, tmp_path):
    text = f"interactions: !!python/object/apply:os.mkdir ['{tmp_path}/made']"
    with pytest.raises(MockGPTError, match=r"c\.yaml:1: .*unknown tag"):
        VidaiASGI({"cassettes": folder({"c.yaml": text})})
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", brotli.compress),
        ("zstd", zstandard.compress),
    ],
)
def test_a_body_is_limited_once_decompressed(folder, monkeypatch, name, compress):
    monkeypatch.setattr(limits, "RECORDING_BYTES", limits.MIB)
    with pytest.raises(MockGPTError, match="exchange 1: a body has over 1 MiB"):
        VidaiASGI({"cassettes": folder({"c.yaml": encoded(name, compress(bytes(2 * limits.MIB)))})})


def test_a_file_is_limited(folder, monkeypatch):
    monkeypatch.setattr(limits, "CASSETTE_BYTES", limits.MIB)
    with pytest.raises(MockGPTError, match=r"c\.yaml: larger than 1 MiB"):
        VidaiASGI({"cassettes": folder({"c.yaml": CLEAN + "#" * limits.MIB})})


def test_all_files_together_are_limited(folder, monkeypatch):
    monkeypatch.setattr(limits, "RECORDINGS", 2)
    with pytest.raises(MockGPTError, match=r"c\.yaml: all cassettes together may have 2 exchanges"):
        VidaiASGI({"cassettes": folder({f"{name}.yaml": CLEAN for name in "abc"})})


def test_brotli_without_its_extra_names_the_command(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "brotli", None)
    with pytest.raises(MockGPTError, match=r"brotli\.yaml.*pip install .*\[cassettes\]"):
        VidaiASGI({"cassettes": folder({"brotli.yaml": SAVED_AS["brotli.yaml"]})})


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"cassettes": ["nowhere"]}, "`cassettes`: there is no file or folder"),
        ({"cassettes": [3]}, "`cassettes`: expected a path"),
        ({"record_to": __file__}, "`record_to`: .* is a file; name a folder"),
        ({"replay_speed": 0}, "replay_speed"),
        ({"replay_ignore": ["a b"]}, "write a field like metadata.user_id"),
        ({"replay_ignore": [{"regex": "("}]}, "replay_ignore"),
        ({"upstreams": {"opnai": "http://localhost"}}, "did you mean 'openai'"),
        ({"upstreams": {"openai": "localhost:8080"}}, "expected a URL like"),
        ({"upstreams": {"openai": "http://u:p@localhost"}}, "no user, key or query"),
        ({"upstreams": {"openai": "file:///etc"}}, "expected a URL like"),
        ({"upstreams": ["http://localhost"]}, "name the provider too"),
        ({"upstreams": ["azure"]}, "no usual address; give its URL"),
    ],
)
def test_bad_settings_name_the_key_and_the_fix(settings, told):
    with pytest.raises(MockGPTError, match=told):
        VidaiASGI(Config(**settings))


def test_an_app_without_cassettes_loads_nothing_for_them():
    loaded = modules_after("vidai_asgi.VidaiASGI()")
    assert "vidai_asgi.pipeline.service" in loaded
    assert {"vidai_asgi.cassettes", "vidai_asgi.upstreams", "httpx2"}.isdisjoint(loaded)
