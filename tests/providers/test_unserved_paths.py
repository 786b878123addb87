"""Paths that no spec serves, and ids that only look like them."""

import pytest

GOOGLE_KEY = {"x-goog-api-key": "k"}
ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc"
VERTEX = "/v1/projects/p/locations/l"


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE"])
@pytest.mark.parametrize(
    "path",
    [
        "/v1/responses/resp_1:cancel",
        "/v1beta/batches/b:pause",
        "/v1/videos/edits",
        "/v1/videos/extensions",
        "/v1/videos/characters",
        "/v1beta/models/gemini-2.5-pro:generateAnswer",
        "/v1beta/models/veo-3:predictLongRunning",
        "/v1/models/gemini-2.5-pro:generateAnswer",
        "/models/gemini-2.5-pro:generateAnswer",
        "/gemini/v1beta/models/gemini-2.5-pro:generateAnswer",
    ],
)
def test_an_action_is_not_read_as_an_id(client, method, path):
    response = client().request(method, path)
    assert (response.status_code, response.headers["x-vidai-error"]) == (404, "MOCK_ROUTE")


@pytest.mark.parametrize("path", ["/v1/responses/summarise", "/v1/models/veo-3:predictLongRunning"])
def test_a_post_to_any_other_word_is_not_served_either(client, path):
    assert client().post(path).status_code == 404


def test_an_action_of_googles_does_not_fall_to_openais_models(client):
    response = client().get("/v1/models/veo-3:predictLongRunning", headers=GOOGLE_KEY)
    assert response.json()["error"]["status"] == "NOT_FOUND"


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("GET", "/v1/responses/input_tokens", "POST"),
        ("GET", "/v1beta/models/gemini-2.5-pro:generateContent", "POST"),
        ("GET", "/v1/models/gemini-2.5-pro:countTokens", "POST"),
        ("POST", "/v1/responses/resp_1", "DELETE, GET"),
        ("POST", "/v1/models", "GET"),
    ],
)
def test_a_served_path_still_names_its_methods(client, method, path, allowed):
    response = client().request(method, path)
    assert (response.status_code, response.headers["allow"]) == (405, allowed)


@pytest.mark.parametrize("base", ["/v1", "", "/openai/v1", "/v1beta/openai"])
@pytest.mark.parametrize(
    "name",
    ["ft:gpt-4o:org::id", "ft:gpt-4o:org::abCdEf", "llama3:8b", "llama3:latest", "a/b:free", ARN],
)
def test_a_models_name_may_have_colons_and_slashes(client, base, name):
    assert client().get(f"{base}/models/{name}").json()["id"] == name


@pytest.mark.parametrize(
    ("path", "provider"),
    [
        ("/v1beta/tunedModels", "gemini"),
        ("/v1/models/gemini-2.5-pro:cachedContents", "gemini"),
        ("/gemini/upload/v1beta/corpora", "gemini"),
        (f"{VERTEX}/tuningJobs", "vertex"),
        (f"{VERTEX}/publishers/google/models/veo:predictLongRunning", "vertex"),
        ("/v1/messages/drafts", "anthropic"),
        ("/model/nova/invoke-with-bidirectional-stream", "bedrock"),
        ("/openai/deployments/d/extensions", "azure"),
        ("/openai/v1/fine_tunings", "groq"),
        ("/api/v1/credits", "openrouter"),
        ("/api/pull", "ollama"),
        ("/v2/classify", "cohere"),
        ("/v1/responses/resp_1/pause", "openai"),
        ("/v1/chat/completions/chatcmpl-1", "openai"),
        ("/v1/audio/voices", "openai"),
        ("/v1/fine_tuning/jobs", "openai"),
    ],
)
def test_an_unserved_path_is_refused_by_the_provider_that_it_looks_like(client, path, provider):
    mock = client()
    assert mock.post(path).status_code == 404
    assert mock.llm.mock.records[0].provider == provider


def test_that_provider_words_the_refusal(client):
    assert client().post("/v1beta/tunedModels").json()["error"]["status"] == "NOT_FOUND"
