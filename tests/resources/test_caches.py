"""Cached contents on Gemini and Vertex AI."""

import io
from datetime import UTC, datetime

import pytest
from google.genai import errors

from vidai_asgi.core import limits

from .conftest import START, Mock

FLASH = "gemini-2.5-flash"
BOOK = "The sky is blue. " * 1000


def cache(sdk, **config):
    return sdk.caches.create(model=FLASH, config={"contents": [BOOK]} | config)


def ask(sdk, name, question="Hi", model=FLASH):
    config = {"cached_content": name, "automatic_function_calling": {"disable": True}}
    return sdk.models.generate_content(model=model, contents=question, config=config)


@pytest.mark.parametrize(
    ("provider", "start"),
    [("gemini", "cachedContents/"), ("vertex", "projects/p/locations/l/cachedContents/")],
)
def test_a_cache_from_creation_to_deletion(anywhere, provider, start):
    sdk = getattr(anywhere(validate="full"), provider)
    made = cache(sdk, display_name="Book", system_instruction="Be brief.")
    tokens = made.usage_metadata.total_token_count
    assert made.name.startswith(start) and made.model.endswith(f"models/{FLASH}") and tokens > 4000
    assert sdk.caches.get(name=made.name) == made == sdk.caches.list()[0]
    for _ in range(2):
        usage = ask(sdk, made.name).usage_metadata
        assert (usage.cached_content_token_count, usage.prompt_token_count) == (tokens, tokens + 8)
    sdk.caches.delete(name=made.name)
    with pytest.raises(errors.ClientError, match="404 NOT_FOUND"):
        sdk.caches.get(name=made.name)
    with pytest.raises(errors.ClientError, match="403 PERMISSION_DENIED"):
        ask(sdk, made.name)


def test_a_stream_reports_it_too():
    sdk = Mock().gemini
    config = {"cached_content": (made := cache(sdk)).name}
    *_, last = sdk.models.generate_content_stream(model=FLASH, contents="Hi", config=config)
    assert last.usage_metadata.cached_content_token_count == made.usage_metadata.total_token_count


def test_rules_see_its_system_instruction():
    sdk = Mock(rules=[{"system": "pirate", "reply": "Arr"}]).gemini
    assert (
        ask(sdk, cache(sdk, contents=None, system_instruction="You are a pirate.").name).text
        == "Arr"
    )


def test_its_tools_are_called():
    sdk, tools = Mock().gemini, [{"function_declarations": [{"name": "weather"}]}]
    made = cache(sdk, tools=tools, tool_config={"function_calling_config": {"mode": "ANY"}})
    assert ask(sdk, made.name).function_calls[0].name == "weather"


def test_a_file_in_it_is_counted_and_quoted_even_once_it_is_deleted():
    sdk, data = Mock().gemini, io.BytesIO(f"{BOOK}The code word is plum.".encode())
    made = cache(sdk, contents=[sdk.files.upload(file=data, config={"mime_type": "text/plain"})])
    sdk.files.delete(name=sdk.files.list()[0].name)
    reply = ask(sdk, made.name, "What is the code word?")
    assert (
        reply.usage_metadata.cached_content_token_count
        == made.usage_metadata.total_token_count
        > 4000
    )
    assert reply.text == "The code word is plum."


@pytest.mark.parametrize(
    "later", [{"ttl": "7200s"}, {"expire_time": datetime.fromtimestamp(START + 7200, UTC)}]
)
def test_it_expires_unless_it_is_renewed(anywhere, later):
    sdk = (mock := anywhere()).gemini
    first, second = cache(sdk), cache(sdk, ttl="60.5s")
    assert [one.expire_time.timestamp() - START for one in (first, second)] == [3600, 60.5]
    assert sdk.caches.update(name=second.name, config=later).expire_time.timestamp() == START + 7200
    mock.now += 3600
    assert [one.name for one in sdk.caches.list()] == [second.name]
    assert ask(sdk, second.name).usage_metadata.cached_content_token_count


@pytest.mark.parametrize(
    "fields",
    [
        {"ttl": "an hour"},
        {"ttl": "0s"},
        {"ttl": "999999999999s"},
        {"expireTime": "2020-01-01T00:00:00Z"},
        {"ttl": "5s", "expire_time": "2030-01-01T00:00:00Z"},
        {"model": None},
        {"contents": None},
    ],
)
def test_a_bad_cache_is_refused(fields):
    body = {"model": f"models/{FLASH}", "contents": [{"parts": [{"text": BOOK}]}]} | fields
    assert Mock().http.post("/v1beta/cachedContents", json=body).status_code == 400


def test_renewing_it_takes_no_more_room(monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_PIECES", 2)
    name = cache(sdk := Mock().gemini).name
    assert [sdk.caches.update(name=name, config={"ttl": "60s"}).name for _ in range(3)] == [
        name
    ] * 3


def test_only_its_expiry_can_be_changed():
    name = cache((mock := Mock()).gemini).name
    assert mock.http.patch(f"/v1beta/{name}", json={"displayName": "a"}).status_code == 400


def test_it_serves_only_its_own_model():
    sdk = Mock().gemini
    with pytest.raises(errors.ClientError, match="has to be the same"):
        ask(sdk, cache(sdk).name, model="gemini-2.5-pro")


def test_its_model_must_be_listed():
    assert cache(Mock(models=[FLASH]).vertex).name
    with pytest.raises(errors.ClientError, match="404"):
        cache(Mock(models=["gpt-5"]).gemini)


def test_each_project_lists_its_own():
    cache((mock := Mock()).vertex)
    paths = "/v1/projects/other/locations/l/cachedContents", "/v1beta/cachedContents"
    assert [mock.http.get(path).json() for path in paths] == [{}, {}]


def test_older_litellm_finds_its_cache_under_the_model():
    http, path = Mock().http, f"/v1beta/models/{FLASH}:cachedContents"
    body = {
        "model": f"models/{FLASH}",
        "displayName": "key",
        "contents": [{"parts": [{"text": BOOK}]}],
    }
    made = http.post(path, json=body).json()
    assert http.get(path).json() == {"cachedContents": [made]}
