"""What each built-in check refuses, and in which words."""

import importlib

import pytest
from mistralai.client import Mistral
from mistralai.client.errors import HTTPValidationError

from vidai_asgi import VidaiASGI
from vidai_asgi.providers.catalog import built_in_router

from .cases import AFTER_AN_UPLOAD, ALLOWED, OPEN, REASONING, REFUSED
from .requests import HI, chat, chat_tool, invoke, mistral, responses, strict, vertex_claude

CHECKS = [check for e in built_in_router().endpoints for check in e.checker.checks]
FULL = VidaiASGI({"validate": "full", "fallback": "ok"})


def texts_in(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return "\n".join(map(texts_in, inner))
    return str(value)


@pytest.mark.parametrize("check", REFUSED)
def test_a_check_refuses_in_the_providers_words(client, check):
    mock = client(FULL)
    for request, words in REFUSED[check]:
        response = request.send(mock)
        assert response.status_code >= 400, request
        assert words in texts_in(response.json())
        assert FULL.mock.records[-1].error.startswith(f"{check}: ")


def test_every_check_has_a_case():
    """Those of sockets have theirs in tests/sockets."""
    of_sockets = {
        c.id for e in built_in_router().endpoints if e.spec.socket for c in e.checker.checks
    }
    assert {check.id for check in CHECKS} - of_sockets == {*REFUSED, *AFTER_AN_UPLOAD}


@pytest.mark.parametrize("name", ALLOWED)
def test_a_near_miss_is_let_through(client, name):
    response = ALLOWED[name].send(client(FULL))
    assert response.status_code == 200, response.text


@pytest.mark.parametrize(
    ("request_", "status", "code", "param"),
    [
        (chat(model="gpt-5", max_tokens=9), 400, "unsupported_parameter", "max_tokens"),
        (strict(OPEN), 400, None, "response_format"),
        (
            chat(tools=[chat_tool("f", OPEN, strict=True)]),
            *(400, "invalid_function_parameters", "tools[0].function.parameters"),
        ),
        (responses(store=False, input=[HI, REASONING]), 404, None, "input"),
    ],
)
def test_openais_errors_have_their_status_code_and_param(client, request_, status, code, param):
    response = request_.send(client(FULL))
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["param"]) == (status, code, param)
    assert error["type"] == "invalid_request_error"


def test_mistral_tells_of_a_malformed_body_as_pydantic_does(client):
    response = mistral(messages=[{"content": "Hi"}]).send(client(FULL))
    problem = {"type": "missing", "loc": ["body", "messages", 0, "role"], "msg": "Field required"}
    assert (response.status_code, response.json()) == (422, {"detail": [problem]})


def test_mistrals_sdk_reads_that_as_its_validation_error(serve):
    sdk = Mistral(server_url=serve(FULL).url, api_key="k")
    with pytest.raises(HTTPValidationError) as refusal:
        sdk.chat.complete(model="mistral-large-latest", messages=[HI], temperature=1.9)
    assert refusal.value.data.detail[0].loc == ["body", "temperature"]


def test_by_default_mistrals_malformed_body_keeps_its_400(client):
    assert mistral(messages=...).send(client()).status_code == 400


def test_claudes_refusal_has_anthropics_envelope_on_vertex(client):
    body = vertex_claude(temperature=2).send(client(FULL)).json()
    assert (body["type"], body["error"]["type"]) == ("error", "invalid_request_error")


def test_claudes_refusal_is_a_validation_exception_on_bedrock(client):
    response = invoke(temperature=2).send(client(FULL))
    assert response.headers["x-amzn-errortype"] == "ValidationException"


@pytest.mark.parametrize(
    ("request_", "module", "shape"),
    [
        (chat(), "openai.types.chat.completion_create_params", "CompletionCreateParamsStreaming"),
        (responses(), "openai.types.responses.response_create_params", "ResponseCreateParamsBase"),
        (invoke(), "anthropic.types.beta.message_create_params", "MessageCreateParamsBase"),
        (mistral(), "mistralai.client.models", "ChatCompletionRequestTypedDict"),
    ],
)
def test_no_parameter_of_an_sdk_is_unknown(client, request_, module, shape):
    """If this fails, the provider has a new parameter: add it to the check's `keys`."""
    names = set(getattr(importlib.import_module(module), shape).__annotations__) - {"betas"}
    mock = client(fallback="ok")
    for name in names - set(request_.body):
        response = request_._replace(body=request_.body | {name: {}}).send(mock)
        warning = response.headers.get("x-vidai-warning", "")
        assert "unknown_parameter" not in warning, warning
