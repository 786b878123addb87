"""Each provider's official SDK, over a socket: a stream, a tool loop and an error."""

import base64
import json

import anthropic
import botocore.exceptions
import cohere
import groq
import ollama
import openai
import pytest
from google import genai
from google.oauth2.credentials import Credentials
from mistralai.client import Mistral
from mistralai.client.errors import MistralError

from vidai_asgi import MockServer, Rule, responses

from ..sdks import SCHEMA, bedrock_client, gemini_client

ASK = "What is the weather in Paris?"
FUNCTION = {"name": "get_weather", "description": "The weather in a city", "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": FUNCTION}]
ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc"
CALLS = [{"name": "a", "arguments": {"x": "海 🌊"}}, {"name": "b", "arguments": {"y": [1]}}]


def user(text):
    return [{"role": "user", "content": text}]


@pytest.fixture(scope="module")
def url():
    rules = [
        Rule(prompt="hi", generator="Hello there, friend."),
        Rule(prompt="fail", fault="rate_limit"),
        Rule(
            prompt="all",
            generator=responses.tool_calls(CALLS, "Sure.", reasoning="Hm.", chunk_size=2),
        ),
    ]
    with MockServer({"rules": rules}, port=0) as server:
        yield server.url


def check_chat(completion):
    message = completion.choices[0].message
    calls = [(c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls]
    assert message.content == "Sure." and calls == [tuple(c.values()) for c in CALLS]


def check_response(response):
    assert [item.type for item in response.output] == [
        "reasoning",
        "message",
        *["function_call"] * 2,
    ]
    assert response.output_text == "Sure." and json.loads(response.output[2].arguments) == {
        "x": "海 🌊"
    }


def check_message(message):
    thinking, text, *calls = message.content
    assert (thinking.thinking, text.text) == ("Hm.", "Sure.") and thinking.signature
    assert [(c.name, c.input) for c in calls] == [tuple(c.values()) for c in CALLS]


def test_strict_helpers(url):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="k")
    with client.chat.completions.stream(model="m", messages=user("all")) as stream:
        check_chat(stream.get_final_completion())
    with client.responses.stream(model="m", input="all") as stream:
        check_response(stream.get_final_response())
    client = anthropic.Anthropic(base_url=url, api_key="k")
    with client.messages.stream(model="m", max_tokens=9, messages=user("all")) as stream:
        check_message(stream.get_final_message())


async def test_strict_helpers_async(url):
    async with openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="k") as client:
        async with client.chat.completions.stream(model="m", messages=user("all")) as stream:
            check_chat(await stream.get_final_completion())
        async with client.responses.stream(model="m", input="all") as stream:
            check_response(await stream.get_final_response())
    async with (
        anthropic.AsyncAnthropic(base_url=url, api_key="k") as client,
        client.messages.stream(model="m", max_tokens=9, messages=user("all")) as stream,
    ):
        check_message(await stream.get_final_message())
    client = gemini_client(url)
    chunks = await client.aio.models.generate_content_stream(model="m", contents="hi")
    assert "".join([chunk.text async for chunk in chunks]) == "Hello there, friend."


def like_openai(path):
    return lambda url: openai.OpenAI(base_url=url + path, api_key="k", max_retries=0)


@pytest.mark.parametrize(
    "connect",
    [
        like_openai("/v1"),
        like_openai("/api/v1"),
        like_openai("/v1beta/openai"),
        like_openai("/some/vendor"),
        lambda url: openai.AzureOpenAI(
            azure_endpoint=url, api_key="k", api_version="1", max_retries=0
        ),
        lambda url: groq.Groq(base_url=url, api_key="k", max_retries=0),
    ],
    ids=["openai", "openrouter", "gemini", "compatible", "azure", "groq"],
)
def test_chat_completions(url, connect):
    create = connect(url).chat.completions.create
    chunks = create(model="m", messages=user("hi"), stream=True)
    assert (
        "".join(c.delta.content or "" for k in chunks for c in k.choices) == "Hello there, friend."
    )
    message = create(model="m", messages=user(ASK), tools=TOOLS).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "sunny"}
    final = create(model="m", messages=[*user(ASK), message, result], tools=TOOLS)
    assert "sunny" in final.choices[0].message.content
    with pytest.raises((openai.RateLimitError, groq.RateLimitError)):
        create(model="m", messages=user("fail"))


def test_azure_responses_and_embeddings(url):
    client = openai.AzureOpenAI(azure_endpoint=url, api_key="k", api_version="2025-04-01-preview")
    made = client.responses.create(model="d", input="hi")
    assert client.responses.retrieve(made.id).output_text == "Hello there, friend."
    assert len(client.embeddings.create(model="d", input="a").data[0].embedding) == 1536


def test_legacy_completions(url):
    create = like_openai("/v1")(url).completions.create
    chunks = list(create(model="m", prompt="hi", stream=True))
    assert "".join(c.choices[0].text for c in chunks) == "Hello there, friend."
    assert create(model="m", prompt=ASK, max_tokens=2).choices[0].finish_reason == "length"


@pytest.mark.parametrize(
    "connect",
    [
        lambda url: anthropic.Anthropic(base_url=url, api_key="k", max_retries=0),
        lambda url: anthropic.AnthropicBedrock(
            base_url=url, aws_access_key="k", aws_secret_key="s", aws_region="r", max_retries=0
        ),
        lambda url: anthropic.AnthropicVertex(
            base_url=f"{url}/v1", access_token="k", region="r", project_id="p", max_retries=0
        ),
    ],
    ids=["anthropic", "bedrock", "vertex"],
)
def test_messages(url, connect):
    messages, usual = connect(url).messages, {"model": "m", "max_tokens": 999}
    with messages.stream(messages=user("all"), **usual) as stream:
        check_message(stream.get_final_message())
    usual["tools"] = [{"name": "get_weather", "input_schema": SCHEMA}]
    first = messages.create(messages=user(ASK), **usual)
    result = {"type": "tool_result", "tool_use_id": first.content[-1].id, "content": "sunny"}
    history = [*user(ASK), {"role": "assistant", "content": first.content}, *user([result])]
    assert "sunny" in messages.create(messages=history, **usual).content[0].text
    with pytest.raises(anthropic.RateLimitError):
        messages.create(messages=user("fail"), **usual)


@pytest.mark.parametrize("vertex", [None, "v1", "v1beta1"])
def test_google(url, vertex):
    def get_weather(city: str) -> str:
        """The weather in a city."""
        return "sunny"

    client = gemini_client(url)
    if vertex:
        http = {"base_url": url, "api_version": vertex}
        where = {"project": "p", "location": "l", "credentials": Credentials("k")}
        client = genai.Client(vertexai=True, http_options=http, **where)
    models = client.models
    chunks = models.generate_content_stream(model="m", contents="hi")
    assert "".join(chunk.text for chunk in chunks) == "Hello there, friend."
    assert (
        "sunny"
        in models.generate_content(model="m", contents=ASK, config={"tools": [get_weather]}).text
    )
    used = models.generate_content(model="m", contents=ASK).usage_metadata.prompt_token_count
    assert models.count_tokens(model="m", contents=ASK).total_tokens == used
    vectors = models.embed_content(model="text-embedding-004", contents=["a", "b"]).embeddings
    assert [len(vector.values) for vector in vectors] == [768, 768]
    with pytest.raises(genai.errors.ClientError, match="RESOURCE_EXHAUSTED"):
        models.generate_content(model="m", contents="fail")


@pytest.mark.parametrize("model", ["us.amazon.nova-pro-v1:0", ARN])
def test_bedrock_converse(url, model):
    client = bedrock_client(url)
    events = client.converse_stream(modelId=model, messages=user([{"text": "hi"}]))["stream"]
    texts = (
        event["contentBlockDelta"]["delta"]["text"]
        for event in events
        if "contentBlockDelta" in event
    )
    assert "".join(texts) == "Hello there, friend."
    config = {"tools": [{"toolSpec": {"name": "get_weather", "inputSchema": {"json": SCHEMA}}}]}
    history = user([{"text": ASK}])
    first = client.converse(modelId=model, messages=history, toolConfig=config)
    counted = client.count_tokens(
        modelId=model, input={"converse": {"messages": history, "toolConfig": config}}
    )
    assert counted["inputTokens"] == first["usage"]["inputTokens"]
    use = (message := first["output"]["message"])["content"][-1]["toolUse"]
    result = {"toolResult": {"toolUseId": use["toolUseId"], "content": [{"text": "sunny"}]}}
    final = client.converse(
        modelId=model, messages=[*history, message, *user([result])], toolConfig=config
    )
    assert "sunny" in final["output"]["message"]["content"][0]["text"]
    with pytest.raises(botocore.exceptions.ClientError, match="ThrottlingException"):
        client.converse(modelId=model, messages=user([{"text": "fail"}]))


@pytest.mark.parametrize(
    ("model", "body", "vector"),
    [
        ("amazon.titan-embed-text-v2:0", {"inputText": "a"}, lambda r: r["embedding"]),
        (ARN, {"inputText": "a", "dimensions": 1024}, lambda r: r["embedding"]),
        ("cohere.embed-english-v3", {"texts": ["a"]}, lambda r: r["embeddings"][0]),
        (
            "amazon.nova-2-multimodal-embeddings-v1:0",
            {"singleEmbeddingParams": {"embeddingDimension": 1024, "text": {"value": "a"}}},
            lambda r: r["embeddings"][0]["embedding"],
        ),
    ],
)
def test_bedrock_embeddings(url, model, body, vector):
    result = bedrock_client(url).invoke_model(modelId=model, body=json.dumps(body))
    assert len(vector(json.load(result["body"]))) == 1024


def test_bedrock_invoke_stream(url):
    body = json.dumps({"max_tokens": 9, "messages": user("hi")})
    events = bedrock_client(url).invoke_model_with_response_stream(modelId=ARN, body=body)["body"]
    *_, last = (json.loads(event["chunk"]["bytes"]) for event in events)
    assert last["amazon-bedrock-invocationMetrics"]["outputTokenCount"] == 5


def test_mistral(url):
    client, usual = Mistral(api_key="k", server_url=url), {"model": "mistral-small-latest"}
    events = client.chat.stream(messages=user("hi"), **usual)
    assert "".join(e.data.choices[0].delta.content for e in events) == "Hello there, friend."
    *_, last = client.chat.stream(messages=user("all"), **usual)
    assert [call.function.name for call in last.data.choices[0].delta.tool_calls] == ["a", "b"]
    message = client.chat.complete(messages=user(ASK), tools=TOOLS, **usual).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "sunny"}
    final = client.chat.complete(messages=[*user(ASK), message, result], tools=TOOLS, **usual)
    assert "sunny" in final.choices[0].message.content
    assert (
        len(client.embeddings.create(model="mistral-embed", inputs=["a"]).data[0].embedding) == 1024
    )
    assert client.models.list().data[0].id.startswith("mistral")
    document = {"type": "document_url", "document_url": "data:application/pdf;base64,"}
    pages = client.ocr.process(model="mistral-ocr-latest", document=document, pages=[0, 2]).pages
    assert [page.index for page in pages] == [0, 2]
    with pytest.raises(MistralError, match="429"):
        client.chat.complete(messages=user("fail"), **usual)


def test_cohere_v2(url):
    client = cohere.ClientV2("k", base_url=url)
    events = client.chat_stream(model="m", messages=user("hi"))
    assert (
        "".join(e.delta.message.content.text for e in events if e.type == "content-delta")
        == "Hello there, friend."
    )
    kinds = {event.type for event in client.chat_stream(model="m", messages=user("all"))}
    assert {"tool-plan-delta", "tool-call-start", "tool-call-delta", "tool-call-end"} < kinds
    message = client.chat(model="m", messages=user(ASK), tools=TOOLS).message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "sunny"}
    assert (
        "sunny"
        in client.chat(model="m", messages=[*user(ASK), message, result], tools=TOOLS)
        .message.content[0]
        .text
    )
    kinds = ["float", "int8", "ubinary"]
    vectors = client.embed(
        model="embed-english-v3.0", texts=["a"], input_type="search_query", embedding_types=kinds
    ).embeddings
    assert [len(found[0]) for found in (vectors.float_, vectors.int8, vectors.ubinary)] == [
        1024,
        1024,
        128,
    ]
    ranked = client.rerank(
        model="m", query="red apples", documents=["a car", "apples are red"], top_n=1
    )
    assert [result.index for result in ranked.results] == [1]
    assert client.models.list().models[0].name.startswith("command")
    with pytest.raises(cohere.TooManyRequestsError):
        client.chat(model="m", messages=user("fail"), request_options={"max_retries": 0})


def test_cohere_v1(url):
    client = cohere.Client("k", base_url=url)
    *events, last = client.chat_stream(message="hi")
    assert "".join(e.text for e in events[1:]) == last.response.text == "Hello there, friend."
    tools = [
        {
            "name": "get_weather",
            "description": "weather",
            "parameter_definitions": {"city": {"type": "str", "required": True}},
        }
    ]
    first = client.chat(message=ASK, tools=tools)
    results = [{"call": first.tool_calls[0], "outputs": [{"weather": "sunny"}]}]
    assert (
        "sunny"
        in client.chat(
            message="", chat_history=first.chat_history, tools=tools, tool_results=results
        ).text
    )
    assert len(client.embed(texts=["a"], model="embed-english-v3.0").embeddings[0]) == 1024
    assert client.tokenize(text="a b", model="m", offline=False).token_strings == ["a", " b"]


def test_ollama(url):
    client = ollama.Client(url)
    assert (
        "".join(c.message.content for c in client.chat("m", user("hi"), stream=True))
        == "Hello there, friend."
    )
    assert (
        "".join(c.response for c in client.generate("m", "hi", stream=True))
        == "Hello there, friend."
    )
    message = client.chat("m", user(ASK), tools=TOOLS, think=True).message
    assert message.thinking and message.tool_calls[0].function.arguments == {"city": "Paris"}
    result = {"role": "tool", "tool_name": "get_weather", "content": "sunny"}
    assert "sunny" in client.chat("m", [*user(ASK), message, result], tools=TOOLS).message.content
    assert (
        client.embed("nomic-embed-text", "a").embeddings[0]
        == client.embeddings("nomic-embed-text", "a").embedding
    )
    assert client.list().models[0].model and "tools" in client.show("m").capabilities
    with pytest.raises(ollama.ResponseError, match="429"):
        client.chat("m", user("fail"))


def test_model_lists_share_a_path(url):
    assert like_openai("/v1")(url).models.list().data[0].id.startswith("gpt")
    assert like_openai("/v1")(url).models.retrieve("ft:any").id == "ft:any"
    assert next(iter(anthropic.Anthropic(base_url=url, api_key="k").models.list())).type == "model"
    client = gemini_client(url)
    assert next(iter(client.models.list())).name.startswith("models/gemini")
    assert groq.Groq(base_url=url, api_key="k").models.list().data[0].id.startswith("llama")


def test_media_files_decode(url):
    import io

    import av
    import httpx2
    from PIL import Image

    client = like_openai("/v1")(url)
    for form in ("png", "jpeg", "webp"):
        made = client.images.generate(
            model="gpt-image-1", prompt="a", n=2, size="1536x1024", output_format=form
        )
        image = Image.open(io.BytesIO(base64.b64decode(made.data[1].b64_json)))
        assert (image.format.lower(), image.convert("RGB").size) == (form, (1536, 1024))
    assert client.images.create_variation(image=("a.png", b"x"), size="256x256").data
    edited = client.images.edit(
        image=("a.png", b"x"), prompt="a", size="256x256", response_format="url"
    )
    assert Image.open(io.BytesIO(httpx2.get(edited.data[0].url).content)).convert("RGB").size == (
        256,
        256,
    )
    for form in ("mp3", "opus", "aac", "flac", "wav"):
        sound = client.audio.speech.create(
            model="tts-1", voice="alloy", input="Hello", response_format=form
        )
        frames = list(av.open(io.BytesIO(sound.content)).decode(audio=0))
        assert sum(frame.samples / frame.sample_rate for frame in frames) == pytest.approx(
            1, abs=0.2
        )
    video = client.videos.create(prompt="a")
    assert (video.status, client.videos.retrieve(video.id).status) == ("queued", "completed")
    assert (
        next(
            av.open(io.BytesIO(client.videos.download_content(video.id).content)).decode(video=0)
        ).width
        == 720
    )
    assert client.videos.delete(video.id).deleted and client.videos.list().data


def test_transcription_and_moderation(url):
    client = like_openai("/v1")(url)
    heard = {"model": "whisper-1", "file": ("海.wav", b"x" * 3_000_000)}
    assert client.audio.transcriptions.create(**heard).text
    assert client.audio.translations.create(response_format="srt", **heard).startswith("1\n00:00")
    assert client.audio.transcriptions.create(response_format="verbose_json", **heard).segments
    results = client.moderations.create(input=["a", "b"]).results
    assert [result.flagged for result in results] == [False, False]
