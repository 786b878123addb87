"""InvokeModel and `:predict` carry a different body for each family of models."""

import base64
import io
import json

import anthropic
import httpx2
import pytest
from google import genai
from google.oauth2.credentials import Credentials
from PIL import Image

from vidai_asgi import Rule, VidaiASGI
from vidai_asgi.testing import Transport

from ..sdks import bedrock_client
from ..support import chat, dig, payloads

TITAN = "amazon.titan-text-express-v1"
ARN = "arn:aws:bedrock:us-east-1:123456789012:provisioned-model/abc123"
GOOGLE = "/v1/projects/p/locations/l/publishers/google/models"
JOKE = [Rule(prompt="A joke", generator='A "gummy" bear.')]


def invoke(mock, model, body, stream=False, **options):
    return mock.post(
        f"/model/{model}/invoke{'-with-response-stream' * stream}", json=body, **options
    )


@pytest.mark.parametrize(
    ("model", "fields"),
    [(TITAN, {}), ("amazon.titan-tg1-large", {}), (ARN, {"textGenerationConfig": {}})],
)
def test_titan_text_answers_with_text(client, model, fields):
    response = invoke(client(rules=JOKE), model, {"inputText": "A joke", **fields})
    result = {"tokenCount": 6, "outputText": 'A "gummy" bear.', "completionReason": "FINISH"}
    tokens = int(response.headers["x-amzn-bedrock-input-token-count"])
    assert response.json() == {"inputTextTokenCount": tokens, "results": [result]}


def test_titan_text_streams_to_boto(serve):
    sdk, body = bedrock_client(serve(rules=JOKE).url), json.dumps({"inputText": "A joke"})
    events = sdk.invoke_model_with_response_stream(modelId=TITAN, body=body)["body"]
    chunks = [json.loads(event["chunk"]["bytes"]) for event in events]
    assert "".join(chunk["outputText"] for chunk in chunks) == 'A "gummy" bear.'
    assert [chunk["completionReason"] for chunk in chunks] == [*[None] * 5, "FINISH"]
    assert chunks[-1]["amazon-bedrock-invocationMetrics"]["outputTokenCount"] == 6


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("config", "reason"),
    [({"maxTokenCount": 2}, "LENGTH"), ({"stopSequences": [" "]}, "STOP_CRITERIA_MET")],
)
def test_titan_text_obeys_its_limits(client, stream, config, reason):
    body = {"inputText": "hi", "textGenerationConfig": config}
    response = invoke(client(), TITAN, body, stream)
    last = payloads(response)[-1] if stream else response.json()["results"][0]
    assert last["completionReason"] == reason


def test_titan_text_streams_an_error(client):
    fault = {"x-vidai-fault": "stream_error"}
    response = invoke(client(), TITAN, {"inputText": "hi"}, stream=True, headers=fault)
    assert b"modelStreamErrorException" in response.content


@pytest.mark.parametrize(
    ("model", "fields", "kinds"),
    [
        ("cohere.embed-v4:0", {}, ["float"]),
        ("us.cohere.embed-v4:0", {"embedding_types": ["int8", "ubinary"]}, ["int8", "ubinary"]),
        (ARN, {"output_dimension": 256}, ["float"]),
        ("cohere.embed-english-v3", {"embedding_types": ["float"]}, ["float"]),
    ],
)
def test_coheres_embeddings_come_by_type(client, model, fields, kinds):
    body = {"texts": ["a", "b"], "input_type": "search_query", **fields}
    reply = invoke(client(), model, body).json()
    assert set(reply) == {"id", "texts", "embeddings", "response_type"}
    assert reply["response_type"] == "embeddings_by_type"
    assert {kind: len(rows) for kind, rows in reply["embeddings"].items()} == dict.fromkeys(
        kinds, 2
    )


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("model", "body"),
    [
        ("us.deepseek.r1-v1:0", {"prompt": "hi"}),
        ("amazon.nova-canvas-v1:0", {"taskType": "TEXT_IMAGE"}),
        ("amazon.nova-reel-v1:1", {"taskType": "TEXT_VIDEO"}),
        ("us.amazon.nova-2-sonic-v1:0", {"inferenceConfig": {}}),
        ("amazon.titan-image-generator-v2:0", {"taskType": "TEXT_IMAGE"}),
        ("cohere.command-r-v1:0", {"message": "hi", "stream": True}),
        ("twelvelabs.marengo-embed-2-7-v1:0", {"inputType": "text", "inputText": "a"}),
        ("ai21.jamba-1-5-mini-v1:0", chat(max_tokens=9)),
        ("arn:aws:bedrock:us-east-1::foundation-model/mistral.magistral-small", chat()),
    ],
)
def test_another_makers_model_is_refused_by_name(client, model, body, stream):
    response = invoke(client(), model, body, stream)
    assert response.status_code == 400
    assert response.headers["x-amzn-errortype"] == "ValidationException"
    assert f"no InvokeModel body for {model}" in response.json()["message"]


@pytest.mark.parametrize(
    ("model", "body"),
    [
        ("anthropic.claude-3-haiku-20240307-v1:0", {"inputText": "a"}),
        ("cohere.embed-english-v3", {"inputText": "a"}),
        ("amazon.nova-2-multimodal-embeddings-v1:0", {"texts": ["a"]}),
        ("us.anthropic.claude-sonnet-4-5", {"singleEmbeddingParams": {"text": {"value": "a"}}}),
        ("cohere.embed-v4:0", {"inputText": "a", "textGenerationConfig": {}}),
    ],
)
def test_a_model_refuses_another_models_request(client, model, body):
    response = invoke(client(), model, body)
    assert response.status_code == 400 and "Malformed input request" in response.json()["message"]


def test_an_embedding_model_does_not_stream_as_claude(client):
    response = invoke(client(), "cohere.embed-v4:0", chat(max_tokens=9), stream=True)
    assert response.status_code == 400


@pytest.mark.parametrize(("version", "by_type"), [("v1", False), ("v2:0", True)])
def test_only_titans_second_version_gives_embeddings_by_type(client, version, by_type):
    reply = invoke(client(), f"amazon.titan-embed-text-{version}", {"inputText": "a"}).json()
    assert reply["embedding"] and ("embeddingsByType" in reply) == by_type


def vertex_client():
    options = {"base_url": "http://localhost", "client_args": {"transport": Transport(VidaiASGI())}}
    return genai.Client(
        vertexai=True, project="p", location="l", credentials=Credentials("t"), http_options=options
    )


def picture(data):
    opened = Image.open(io.BytesIO(data))
    return opened.format, opened.size


@pytest.mark.filterwarnings("ignore:.*generate_images")
def test_imagen_gives_the_pictures_that_were_asked_for():
    config = {"number_of_images": 2, "aspect_ratio": "16:9", "output_mime_type": "image/jpeg"}
    with vertex_client() as sdk:
        reply = sdk.models.generate_images(model="imagen-4.0", prompt="A cat", config=config)
    assert [picture(image.image_bytes) for image in reply.images] == [("JPEG", (1408, 768))] * 2


@pytest.mark.parametrize("models", [GOOGLE, "/v1beta/models", "/models"])
def test_imagen_gives_four_squares_unasked(client, models):
    reply = client().post(f"{models}/imagen-3.0:predict", json={"instances": [{"prompt": "a"}]})
    files = [base64.b64decode(p["bytesBase64Encoded"]) for p in reply.json()["predictions"]]
    assert list(map(picture, files)) == [("PNG", (1024, 1024))] * 4


def test_imagen_names_its_files_in_a_bucket(client):
    parameters = {"sampleCount": 1.0, "storageUri": "gs://b/out/"}
    body = {"instances": [{"prompt": "a"}], "parameters": parameters}
    [made] = client().post(f"{GOOGLE}/imagen-3.0:predict", json=body).json()["predictions"]
    assert made["gcsUri"].startswith("gs://b/out/") and "bytesBase64Encoded" not in made


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"sampleCount": 0}, "sampleCount"),
        ({"sampleCount": 9}, "sampleCount"),
        ({"sampleCount": []}, "sampleCount"),
        ({"aspectRatio": "2:1"}, "aspectRatio"),
        ({"aspectRatio": {"a": 1}}, "aspectRatio"),
        ({"outputOptions": {"mimeType": "image/gif"}}, "mimeType"),
    ],
)
def test_imagen_names_a_bad_parameter(client, parameters, named):
    body = {"instances": [{"prompt": "a"}], "parameters": parameters}
    error = client().post(f"{GOOGLE}/imagen-3.0:predict", json=body).json()["error"]
    assert error["status"] == "INVALID_ARGUMENT" and named in error["message"]


@pytest.mark.parametrize(
    ("path", "instance"),
    [
        (f"{GOOGLE}/text-bison@002", {"content": "a"}),
        (f"{GOOGLE}/multimodalembedding@001", {"text": "a"}),
        (f"{GOOGLE}/lyria-002", {"prompt": "a"}),
        (f"{GOOGLE}/a-model-of-next-year", {"prompt": "a"}),
        ("/v1beta/models/gemini-2.5-pro", {"prompt": "a"}),
    ],
)
def test_another_models_prediction_is_refused(client, path, instance):
    error = client().post(f"{path}:predict", json={"instances": [instance]}).json()["error"]
    assert error["status"] == "INVALID_ARGUMENT" and path.rpartition("/")[2] in error["message"]


@pytest.mark.parametrize("model", ["text-embedding-005", "textembedding-gecko@003", "mine"])
def test_a_prediction_of_content_is_an_embedding(client, model):
    body = {"instances": [{"content": "a"}], "parameters": {"outputDimensionality": 4.0}}
    reply = client().post(f"{GOOGLE}/{model}:predict", json=body).json()
    assert len(dig(reply, "predictions.0.embeddings.values")) == 4


def test_anthropic_on_vertex_counts_tokens():
    app = VidaiASGI({"record_bodies": True})
    sdk = anthropic.AnthropicVertex(
        region="l",
        project_id="p",
        access_token="t",
        base_url="http://localhost/v1",
        http_client=httpx2.Client(transport=Transport(app)),
    )
    asked = chat(model="claude-sonnet-4-5")
    counted = sdk.messages.count_tokens(**asked).input_tokens
    assert counted == sdk.messages.create(max_tokens=9, **asked).usage.input_tokens
    assert app.mock.records[0].request.model == "claude-sonnet-4-5"
