"""What holds for every kind: paging, scopes, replicas, limits, URLs and the shapes' evidence."""

import io
import json
import re

import openai
import pytest
import redis
from starlette.applications import Starlette
from starlette.routing import Mount

from vidai_asgi import VidaiASGI, VidaiMiddleware
from vidai_asgi.cassettes.files import read_cassette
from vidai_asgi.core import limits
from vidai_asgi.providers.catalog import built_in_router

from ..support import ROOT, chat, modules_after, run_command
from .conftest import START, Mock

ANTHROPIC = {"anthropic-version": "2023-06-01"}


def to_gemini(mock, data=b"a"):
    return mock.gemini.files.upload(file=io.BytesIO(data), config={"mime_type": "text/plain"})


def anthropic_batch(mock):
    requests = [{"custom_id": "a", "params": chat(max_tokens=9)}]
    return mock.anthropic.messages.batches.create(requests=requests)


LISTS = {
    "files": (lambda m: m.upload("a").id, lambda m: m.openai.files),
    "stores": (lambda m: m.openai.vector_stores.create().id, lambda m: m.openai.vector_stores),
    "videos": (lambda m: m.openai.videos.create(prompt="a").id, lambda m: m.openai.videos),
    "anthropic": (
        lambda m: m.anthropic.files.upload(file=("a", b"a")).id,
        lambda m: m.anthropic.files,
    ),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_has_the_newest_first_and_can_be_emptied_as_it_is_paged(anywhere, kind):
    (make, resource), mock = LISTS[kind], anywhere()
    made, resource = [make(mock) for _ in range(5)], resource(mock)
    assert [one.id for one in resource.list(limit=2)] == made[::-1]
    assert [resource.delete(one.id).id for one in resource.list(limit=2)] == made[::-1]
    assert list(resource.list()) == []


def test_openai_pages_in_either_order_and_direction():
    stores = Mock().openai.vector_stores
    a, b, c, d = (stores.create().id for _ in range(4))
    assert [one.id for one in stores.list(order="asc", after=a, limit=2).data] == [b, c]
    assert [one.id for one in stores.list(before=b).data] == [d, c]


def test_anthropic_pages_its_batches_by_id():
    mock = Mock()
    a, b, c = (anthropic_batch(mock).id for _ in range(3))
    assert [one.id for one in mock.anthropic.messages.batches.list(limit=1)] == [c, b, a]
    assert [one.id for one in mock.anthropic.messages.batches.list(before_id=a, limit=1)] == [b, c]


def test_gemini_pages_by_token():
    mock = Mock()
    names = [to_gemini(mock).name for _ in range(3)]
    assert [one.name for one in mock.gemini.files.list(config={"page_size": 2})] == names[::-1]


@pytest.mark.parametrize("query", ["limit=0", "limit=x", "limit=101", "order=up", "after=vs_nope"])
def test_a_bad_page_is_refused(query):
    error = Mock().http.get(f"/v1/vector_stores?{query}").json()["error"]
    assert (error["code"], error["param"]) == (None, query.partition("=")[0])


def test_a_long_list_is_read_in_several_steps(anywhere, monkeypatch):
    monkeypatch.setattr("vidai_asgi.resources.shelf._LISTED_AT_ONCE", 2)
    stores = anywhere().openai.vector_stores
    made = [stores.create().id for _ in range(5)]
    assert [one.id for one in stores.list(order="asc").data] == made


def operations():
    for endpoint in built_in_router().endpoints:
        if resource := endpoint.spec.resource:
            match = endpoint.spec.match
            headers = dict.fromkeys(match.headers, "x") if match else {}
            yield endpoint.methods[0], endpoint.spec.paths[0], headers, resource


def test_an_unknown_id_gets_the_providers_404_from_every_operation():
    mock, bodies = Mock(), {"update": {"metadata": {}}}
    asked = [one for one in operations() if re.search("{id}|{parent}", one[1])]
    for method, pattern, headers, resource in asked:
        path, body = re.sub("{.*?}", "nope", pattern), bodies.get(resource.operation)
        response = mock.http.request(method, path, headers=headers, json=body)
        assert (response.status_code, response.headers["x-vidai-error"]) == (404, "MOCK_REQUEST"), (
            path
        )
        assert "model" not in response.text
    assert len(asked) > 40


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'"a"', b"null", b'{"metadata": 5, "file": 5, "ttl": 5}']
)
def test_no_operation_fails_on_a_bad_body(body):
    mock = Mock()
    ids = {
        "vector_stores": mock.openai.vector_stores.create().id,
        "conversations": mock.openai.conversations.create().id,
    }
    for method, pattern, headers, _ in operations():
        path = re.sub("{.*?}", ids.get(pattern.split("/")[2], "x"), pattern)
        if method in ("POST", "PATCH"):
            assert (
                mock.http.request(method, path, headers=headers, content=body).status_code < 500
            ), path


def test_a_video_is_kept_and_takes_its_time():
    videos = (mock := Mock(job_duration_ms=10_000)).openai.videos
    name = videos.create(prompt="A cat", seconds="8", size="1280x720").id
    mock.now += 5
    video = videos.retrieve(name)
    assert (video.status, video.progress, video.prompt, video.seconds) == (
        "in_progress",
        50,
        "A cat",
        "8",
    )
    with pytest.raises(openai.NotFoundError, match="not ready"):
        videos.download_content(name)
    mock.now += 5
    assert (
        videos.retrieve(name).completed_at == START + 10 and videos.download_content(name).content
    )


def test_the_first_releases_spec_for_videos_still_works(folder):
    spec = "name: openai_videos\nextends: _openai\npaths: ['/v1/videos/{id}']\nmethods: [GET]\nids: {id: v}\nresponse_template: openai/video.json.j2"
    mock = Mock(config_dir=folder({"providers/openai_videos.yaml": spec}))
    assert mock.openai.videos.retrieve("video_1").status == "completed"


def test_a_users_spec_can_serve_a_resource_elsewhere(folder):
    spec = "name: mine\nextends: openai_files\npaths: [/acme/v1/files]\nids: {id: 'doc_{hex:4}'}"
    mock = Mock(config_dir=folder({"providers/mine.yaml": spec}), base="/acme")
    assert mock.openai.files.retrieve(mock.upload("a").id).id.startswith("doc_")


# Whose it is


def test_azure_searches_a_store_within_a_conversation_in_the_background(anywhere):
    azure = anywhere(validate="full").azure
    store, conversation = azure.vector_stores.create().id, azure.conversations.create().id
    notes = "notes.txt", b"Parking is free. The wifi password is tangerine."
    azure.vector_stores.files.upload_and_poll(vector_store_id=store, file=notes)
    made = azure.responses.create(
        model="gpt-4o",
        input="What is the wifi password?",
        tools=[{"type": "file_search", "vector_store_ids": [store]}],
        conversation=conversation,
        background=True,
    )
    done = azure.responses.retrieve(made.id)
    assert (made.status, done.output_text) == ("queued", "The wifi password is tangerine.")
    assert azure.conversations.items.list(conversation).data[0].id == done.output[-1].id


def test_azure_keeps_a_video():
    videos = Mock().azure.videos
    assert videos.retrieve(videos.create(prompt="A cat").id).prompt == "A cat"


def test_providers_do_not_see_each_others_files():
    name = (mock := Mock()).upload("a").id
    assert mock.http.get(f"/v1/files/{name}", headers=ANTHROPIC).status_code == 404


def test_another_providers_sdk_is_not_given_openais_shapes():
    response = Mock().http.get("/v1/files", headers={"user-agent": "mistral-client-python/1"})
    assert (response.status_code, response.headers["x-vidai-error"]) == (404, "MOCK_ROUTE")


def everything(mock):
    """One of each kind, and the paths that fetch them."""
    file, store = mock.upload("a"), mock.openai.vector_stores.create()
    mock.openai.vector_stores.files.create(store.id, file_id=file.id)
    cache = mock.gemini.caches.create(model="m", config={"contents": "a"})
    return [
        f"/v1/files/{file.id}/content",
        f"/v1/batches/{mock.submit(['a']).id}",
        f"/v1/messages/batches/{anthropic_batch(mock).id}/results",
        f"/v1/vector_stores/{store.id}/files/{file.id}/content",
        f"/v1/conversations/{mock.openai.conversations.create().id}",
        f"/v1/responses/{mock.openai.responses.create(model='m', input='a', background=True).id}",
        f"/v1/videos/{mock.openai.videos.create(prompt='a').id}",
        f"/v1beta/{to_gemini(mock).name}",
        f"/v1beta/{cache.name}",
    ]


def statuses(mock, paths):
    return {mock.http.get(path).status_code for path in paths}


def test_all_of_it_belongs_to_a_scope_and_goes_with_its_reset(anywhere):
    mine = anywhere(headers={"X-Vidai-Scope": "mine"}, control=True)
    paths, other = everything(mine), Mock(mine.app)
    other.http.post("/_vidai/reset")
    assert (statuses(mine, paths), statuses(other, paths)) == ({200}, {404})
    mine.http.post("/_vidai/reset")
    assert statuses(mine, paths) == {404}


def test_replicas_share_all_of_it(redis_server):
    assert statuses(Mock(state=redis_server.url), everything(Mock(state=redis_server.url))) == {200}


def test_redis_keeps_files_for_longer_than_an_idle_scope_and_holds_no_key(redis_server):
    everything(
        Mock(state=redis_server.url, headers={"Authorization": "Bearer sk-hidden-1234567890"})
    )
    with redis.Redis(port=redis_server.port) as direct:
        lasting = "vidai:v1:resources", "vidai:v1:file-pieces", "vidai:v1:lasting-kinds"
        assert min(map(direct.ttl, lasting)) > 365 * 86_400
        assert b"sk-hidden" not in b"".join(direct.hvals(lasting[0]))


def test_with_a_seed_ids_repeat():
    assert everything(Mock(seed=1)) == everything(Mock(seed=1)) != everything(Mock(seed=2))


# Limits


@pytest.mark.parametrize(
    ("limit", "most"), [("CONTENT_BYTES", 25), ("CONTENT_PIECES", 2), ("RESOURCES", 2)]
)
def test_past_a_limit_an_upload_is_refused_and_no_file_is_lost(anywhere, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    mock = anywhere()
    first, second = (mock.upload(letter * 10).id for letter in "ab")
    with pytest.raises(openai.BadRequestError, match="Delete some"):
        mock.upload("c" * 10)
    assert mock.openai.files.content(first).text == "a" * 10
    mock.openai.files.delete(second)
    assert mock.upload("c" * 10).bytes == 10


def test_an_upload_that_is_refused_takes_no_room(monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_BYTES", 2 * limits.MIB)
    mock = Mock()
    with pytest.raises(openai.BadRequestError):
        mock.upload(bytes(2 * limits.MIB + 1))
    assert mock.upload(bytes(2 * limits.MIB)).id


def test_content_whose_resource_is_refused_takes_no_room(monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_PIECES", 1)
    mock = Mock()
    with monkeypatch.context() as full, pytest.raises(openai.BadRequestError):
        full.setattr(limits, "RESOURCES", 0)
        mock.upload("a")
    assert mock.upload("a").bytes == 1


def test_what_is_deleted_gives_all_of_its_room_back(redis_server):
    mock = Mock(state=redis_server.url)
    paths = everything(mock)
    assert statuses(mock, paths) == {200}
    mock.now += 60 * 86_400
    for resource in (mock.openai.vector_stores, mock.openai.files):
        for one in resource.list():
            resource.delete(one.id)
    statuses(mock, paths)
    with redis.Redis(port=redis_server.port) as direct:
        assert direct.hgetall("vidai:v1:file-pieces") == {b"bytes": b"0"}


def test_a_mock_that_serves_only_chat_loads_none_of_it():
    code = "import asyncio; from tests.support import Caller, chat; asyncio.run(Caller(chat())(vidai_asgi.VidaiASGI()))"
    assert [
        name for name in modules_after(code) if "vidai_asgi" in name and ".resources." in name
    ] == []


# URLs that are handed out


def in_starlette(app):
    return Starlette(routes=[Mount("/my llm", app)])


def in_middleware(app):
    return VidaiMiddleware(Starlette(), "/my llm", app.config)


@pytest.mark.parametrize("host", [in_starlette, in_middleware])
def test_urls_are_right_under_a_mount(host):
    mock = Mock(host(VidaiASGI()), "/my%20llm")
    assert to_gemini(mock).uri.startswith("http://localhost/my%20llm/v1beta/files/")
    assert len(list(mock.anthropic.messages.batches.results(anthropic_batch(mock).id))) == 1


def test_urls_keep_a_providers_prefix():
    mock = Mock(base="/anthropic")
    batch = mock.anthropic.messages.batches.retrieve(anthropic_batch(mock).id)
    assert batch.results_url == f"{mock.url}/v1/messages/batches/{batch.id}/results"


def test_a_providers_own_urls_lead_back_here_when_it_is_recorded_and_replayed(serve, tmp_path):
    def use(mock):
        results = mock.anthropic.messages.batches.results(anthropic_batch(mock).id)
        return [one.result.message.id for one in results], to_gemini(mock).name

    upstreams = dict.fromkeys(["anthropic", "gemini"], f"{serve().url}")
    recording = Mock(upstreams=upstreams, record_to=tmp_path)
    recorded, replaying = (
        use(recording),
        Mock(in_middleware(VidaiASGI({"cassettes": tmp_path})), "/my%20llm"),
    )
    assert all(record.upstream for record in recording.records)
    assert use(replaying) == recorded


def test_no_url_is_built_from_an_unchecked_header():
    http, start = Mock().http, {"x-goog-upload-command": "start"}
    forwarded = dict.fromkeys(
        ["x-forwarded-host", "x-forwarded-prefix", "forwarded"], "other.example"
    )
    url = http.post("/upload/v1beta/files", headers=start | forwarded).headers["x-goog-upload-url"]
    assert url.startswith("http://localhost/upload/v1beta/files?upload_id=")
    assert (
        http.post("/upload/v1beta/files", headers=start | {"host": "other.example"}).status_code
        == 403
    )


# Evidence


def keys_of(value):
    return (
        {key: keys_of(inner) for key, inner in value.items()}
        if isinstance(value, dict)
        else type(value)
    )


def test_each_recorded_exchange_gets_the_recorded_keys_and_types(shared):
    """Our ids take the place of the recorded ones."""
    mock, ours, seen = Mock(), {}, 0
    pattern = re.compile(r"/(files|vector_stores|conversations|cachedContents)\b")
    paths = [
        path
        for path in sorted(shared.glob("cassettes/[pr][ae]*/*.yaml"))
        if pattern.search(path.read_text())
    ]
    for exchange in (one for path in paths for one in read_cassette(path)):
        if not pattern.search(url := re.sub("https://[^/]+", "", exchange.url)):
            continue
        body, headers = (
            exchange.request_body,
            dict(ANTHROPIC) if "anthropic" in exchange.url else {},
        )
        for recorded, own in ours.items():
            url, body = url.replace(recorded, own), body.replace(recorded.encode(), own.encode())
        if body.startswith(b"--"):
            body = re.sub(b"\r?\n", b"\r\n", body)
            headers["content-type"] = f"multipart/form-data; boundary={body[2:34].decode()}"
        real = json.loads(exchange.body or "{}") or {}
        got = mock.http.request(exchange.method, url, content=body, headers=headers).json()
        assert keys_of(got) == keys_of(real), url
        assert got.get("status") == real.get("status")
        ours |= {
            real[key]: got[key] for key in ("id", "name") if key in real and len(real[key]) > 25
        }
        seen += 1
    assert seen >= 18


@pytest.mark.usefixtures("unmeasured")
def test_the_example_answers_from_its_uploads(serve, monkeypatch):
    import runpy

    monkeypatch.setenv("OPENAI_BASE_URL", f"{serve(validate='full').url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    example = runpy.run_path(ROOT / "examples/ask_my_files/ask.py")
    with example["Library"](sorted((ROOT / "examples/ask_my_files/handbook").iterdir())) as library:
        answer, sources = library.ask("How many days of holiday do I get?")
    assert ("28 days" in answer, sources) == (True, ["holidays.md"])


def test_the_command_takes_a_duration():
    assert "job_duration_ms" in run_command("--job-duration", "-1").stderr
