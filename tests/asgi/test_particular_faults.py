"""The faults that only some providers have, mostly as their own SDKs see them."""

import json

import groq
import httpx2
import openai
import pytest
from botocore.exceptions import EventStreamError

from vidai_asgi import faults, responses
from vidai_asgi.testing import Transport

from ..sdks import SDKS
from ..support import APIS, chat, deltas, payloads, post

TEXT = 'He said "finish_reason":"stop"'
CALLS = responses.tool_calls([{"name": "a", "arguments": {}}, {"name": "b", "arguments": {}}])
COMPATIBLE = {"openai", "openai_compatible"}
NOT_SSE = {"bedrock", "bedrock_converse", "cohere", "ollama", "ollama_generate"}
GOOGLE = {"gemini", "vertex"}
CLAUDE_AND_BEDROCK = {"anthropic", "bedrock", "bedrock_converse"}
HAVE_IT = {
    "error_in_200": {"openrouter"},
    "prompt_filtered": {"azure", "gemini_interactions", *GOOGLE},
    "tool_use_failed": {"groq"},
    "no_finish_reason": COMPATIBLE,
    "empty_data": COMPATIBLE,
    "same_tool_index": COMPATIBLE,
    "late_choice": {"azure"},
    "crlf": set(APIS) - NOT_SSE,
    "stream_error; kind=server_error": set(APIS),
    "stream_error; kind=overloaded": {
        "openai_responses",
        "openrouter",
        "gemini_interactions",
        *GOOGLE,
        *CLAUDE_AND_BEDROCK,
    },
    "stream_error; kind=rate_limit": {
        "openai_responses",
        "openrouter",
        "gemini_interactions",
        *CLAUDE_AND_BEDROCK,
    },
    "stream_error; kind=quota_exhausted": {"openai_responses", "gemini_interactions"},
}


@pytest.fixture
def ask(client):
    def with_fault(api, fault, stream=True, reply=TEXT):
        return post(client(fallback=reply), api, stream=stream, headers={"x-vidai-fault": fault})

    return with_fault


def sdk(kind, client, fault, path="", **options):
    http = httpx2.Client(transport=Transport(client(rules=[{"fault": fault}]).llm))
    return kind(base_url=f"http://localhost{path}", api_key="k", http_client=http, **options)


def test_all_has_the_common_faults_and_these():
    particular = (fault.split(";")[0] for fault in HAVE_IT)
    assert set(faults.ALL) == {*faults.__all__, *particular, "close"}  # which is for sockets


@pytest.mark.parametrize("fault", HAVE_IT)
def test_any_other_provider_has_no_form_for_it(client, fault):
    mock = client(fallback=TEXT)
    sent = {api: post(mock, api, stream=True, headers={"x-vidai-fault": fault}) for api in APIS}
    errors = {api: response.headers.get("x-vidai-error") for api, response in sent.items()}
    assert errors == {api: None if api in HAVE_IT[fault] else "MOCK_FAULT" for api in APIS}


@pytest.mark.parametrize("fault", ["no_finish_reason", "empty_data", "crlf", "late_choice"])
def test_a_quirk_of_streams_leaves_a_whole_reply_alone(client, fault):
    mock = client(fallback=TEXT, seed=1, clock=lambda: 0)
    whole = post(mock, "openai", headers={"x-vidai-fault": fault}).content
    assert whole == post(client(fallback=TEXT, seed=1, clock=lambda: 0), "openai").content


def test_an_error_in_a_200(ask):
    response = ask("openrouter", "error_in_200", stream=False)
    error = {"message": "Provider returned error", "code": 502}
    assert (response.status_code, response.json()) == (200, {"error": error})


def test_an_error_in_a_200_is_a_streams_only_chunk(ask):
    [chunk] = payloads(ask("openrouter", "error_in_200"))
    assert (chunk["choices"], chunk["error"]["code"]) == ([], 502)


def test_an_error_in_a_200_is_recorded_as_one(client):
    post(mock := client(rules=[{"fault": faults.error_in_200()}]), "openrouter")
    [record] = mock.llm.mock.records
    assert (record.http_status, record.status, record.retryable) == (200, "error", True)


def test_azures_filtered_prompt(client):
    azure = sdk(openai.AzureOpenAI, client, "prompt_filtered", "/openai", api_version="1")
    with pytest.raises(openai.BadRequestError) as refusal:
        azure.chat.completions.create(**chat(stream=True))
    results = refusal.value.body["innererror"]["content_filter_result"]
    assert refusal.value.code == "content_filter" and results["violence"]["filtered"]


def test_azures_filtered_prompt_on_responses(client):
    azure = sdk(openai.AzureOpenAI, client, "prompt_filtered", "/openai", api_version="1")
    with pytest.raises(openai.BadRequestError) as refusal:
        azure.responses.create(model="d", input="Hi")
    assert refusal.value.body["content_filters"][0]["source_type"] == "prompt"


@pytest.mark.parametrize("action", ["generateContent", "streamGenerateContent"])
def test_geminis_blocked_prompt(client, action):
    mock, body = client(rules=[{"fault": "prompt_filtered"}]), APIS["gemini"][0]("Hi", False)[1]
    response = mock.post(f"/v1beta/models/m:{action}", json=body)
    [blocked] = response.json() if "stream" in action else [response.json()]
    assert response.status_code == 200 and "candidates" not in blocked
    assert blocked["promptFeedback"] == {"blockReason": "PROHIBITED_CONTENT"}


@pytest.mark.parametrize(
    ("stream", "raised"), [(False, groq.BadRequestError), (True, groq.APIError)]
)
def test_groqs_failed_call(serve, stream, raised):
    url = serve(rules=[{"fault": "tool_use_failed"}]).url
    with groq.Groq(base_url=url, api_key="k") as sdk, pytest.raises(groq.APIError) as failure:
        list(sdk.chat.completions.create(**chat(stream=stream)))
    error = failure.value.body.get("error", failure.value.body)
    assert type(failure.value) is raised
    assert error["code"] == "tool_use_failed" and error["failed_generation"]


def test_no_finish_reason(ask):
    response = ask("openai", "no_finish_reason", reply=responses.text(TEXT, chunk_size=99))
    assert deltas("openai", response) == [TEXT] and response.text.endswith("data: [DONE]\n\n")
    assert {chunk["choices"][0]["finish_reason"] for chunk in payloads(response)} == {None}


def test_empty_data(ask):
    events = ask("openai", "empty_data; after=2").text.split("\n\n")
    assert [at for at, event in enumerate(events) if event == "data:"] == [3]


@pytest.mark.parametrize("api", ["openai", "anthropic", "gemini"])
def test_crlf(ask, api):
    response = ask(api, "crlf")
    assert response.text.count("\n") == response.text.count("\r") == response.text.count("\r\n")
    assert "".join(deltas(api, response)) == TEXT


def test_a_late_choice(ask):
    *_, finish, late = (chunk["choices"] for chunk in payloads(ask("azure", "late_choice")))
    assert finish[0]["finish_reason"] == "stop" and "delta" not in late[0]


def test_the_same_tool_index(ask):
    chunks = payloads(ask("openai", "same_tool_index", reply=CALLS))
    calls = [call for c in chunks for call in c["choices"][0]["delta"].get("tool_calls", [])]
    assert {call["index"] for call in calls} == {0}
    assert len({call["id"] for call in calls if "id" in call}) == 2


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("rate_limit", "throttlingException"),
        ("overloaded", "serviceUnavailableException"),
        ("server_error", "internalServerException"),
        ("context_length", "validationException"),
    ],
)
def test_bedrocks_errors_in_mid_stream(serve, kind, name):
    bedrock = SDKS["Bedrock"](serve(rules=[{"fault": faults.stream_error(kind=kind)}]).url)
    with pytest.raises(EventStreamError) as failure:
        bedrock.ask(stream=True)
    assert bedrock.said.text and failure.value.response["Error"]["Code"] == name


@pytest.mark.parametrize(
    ("api", "kind", "key", "word"),
    [
        ("anthropic", "rate_limit", "type", "rate_limit_error"),
        ("anthropic", "server_error", "type", "api_error"),
        ("openai_responses", "context_length", "code", "context_length_exceeded"),
        ("openai_responses", "rate_limit", "code", "rate_limit_exceeded"),
        ("openrouter", "rate_limit", "code", 429),
        ("gemini", "server_error", "status", "INTERNAL"),
    ],
)
def test_a_stream_ends_in_the_chosen_error(ask, api, kind, key, word):
    chunks = payloads(ask(api, f"stream_error; kind={kind}"))
    assert [chunk["error"][key] for chunk in chunks if chunk.get("error")] == [word]


def test_claudes_chosen_error_is_in_anthropics_words_on_vertex(client):
    mock = client(rules=[{"fault": "stream_error; kind=rate_limit"}])
    path = "/v1/projects/p/locations/l/publishers/anthropic/models/claude:streamRawPredict"
    *_, last = payloads(mock.post(path, json=chat(max_tokens=99)))
    assert last["error"]["type"] == "rate_limit_error"


def test_unstreamed_the_chosen_error_is_an_http_one(ask):
    assert ask("openai", "stream_error; kind=rate_limit", stream=False).status_code == 429


def test_the_kind_survives_the_control_api(client):
    mock, fault = client(control=True), {"stream_error": {"after": 2, "kind": "overloaded"}}
    mock.post("/_vidai/rules", content=json.dumps([{"fault": fault}]))
    assert mock.get("/_vidai/rules").json()[0]["fault"] == fault
