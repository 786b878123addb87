"""Each provider's official SDK, over a socket: a stream, a tool loop and an error."""

import base64
import io
import json

import anthropic
import av
import botocore.exceptions
import cohere
import groq
import httpx2
import ollama
import openai
import pytest
from google import genai
from google.oauth2.credentials import Credentials
from mistralai.client import Mistral
from mistralai.client.errors import MistralError
from PIL import Image

from vidai_asgi import MockServer, Rule, responses

from ..sdks import SCHEMA, bedrock_client, gemini_client

ASK = "What is the weather in Paris?"
HELLO = "Hello there, friend."
FUNCTION = {"name": "get_weather", "description": "The weather in a city", "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": FUNCTION}]
ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc"
CALLS = [{"name": "a", "arguments": {"x": "海 🌊"}}, {"name": "b", "arguments": {"y": [1]}}]


def user(text):
    return [{"role": "user", "content": text}]


@pytest.fixture(scope="module")
def url():
    rules = [
        Rule(prompt="hi", generator=HELLO),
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


def test_the_chat_helper_puts_a_stream_together(url):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="k")
    with client.chat.completions.stream(model="m", messages=user("all")) as stream:
        check_chat(stream.get_final_completion())


def test_the_responses_helper_puts_a_stream_together(url):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="k")
    with client.responses.stream(model="m", input="all") as stream:
        check_response(stream.get_final_response())


def test_the_messages_helper_puts_a_stream_together(url):
    client = anthropic.Anthropic(base_url=url, api_key="k")
    with client.messages.stream(model="m", max_tokens=9, messages=user("all")) as stream:
        check_message(stream.get_final_message())


async def test_the_async_chat_helper_puts_a_stream_together(url):
    async with (
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="k") as client,
        client.chat.completions.stream(model="m", messages=user("all")) as stream,
    ):
        check_chat(await stream.get_final_completion())


async def test_the_async_responses_helper_puts_a_stream_together(url):
    async with (
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="k") as client,
        client.responses.stream(model="m", input="all") as stream,
    ):
        check_response(await stream.get_final_response())


async def test_the_async_messages_helper_puts_a_stream_together(url):
    async with (
        anthropic.AsyncAnthropic(base_url=url, api_key="k") as client,
        client.messages.stream(model="m", max_tokens=9, messages=user("all")) as stream,
    ):
        check_message(await stream.get_final_message())


async def test_the_async_gemini_client_streams(url):
    client = gemini_client(url)
    chunks = await client.aio.models.generate_content_stream(model="m", contents="hi")
    assert "".join([chunk.text async for chunk in chunks]) == HELLO


def like_openai(path):
    return lambda url: openai.OpenAI(base_url=url + path, api_key="k", max_retries=0)


CHAT_CLIENTS = {
    "openai": like_openai("/v1"),
    "openrouter": like_openai("/api/v1"),
    "gemini": like_openai("/v1beta/openai"),
    "compatible": like_openai("/some/vendor"),
    "azure": lambda url: openai.AzureOpenAI(
        azure_endpoint=url, api_key="k", api_version="1", max_retries=0
    ),
    "groq": lambda url: groq.Groq(base_url=url, api_key="k", max_retries=0),
}


@pytest.fixture(scope="module")
def openai_client(url):
    return CHAT_CLIENTS["openai"](url)


@pytest.fixture(scope="module", params=CHAT_CLIENTS)
def completions(request, url):
    return CHAT_CLIENTS[request.param](url).chat.completions


def test_chat_completions_stream(completions):
    chunks = completions.create(model="m", messages=user("hi"), stream=True)
    assert "".join(c.delta.content or "" for k in chunks for c in k.choices) == HELLO


def test_chat_completions_finish_a_tool_loop(completions):
    message = completions.create(model="m", messages=user(ASK), tools=TOOLS).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "sunny"}
    final = completions.create(model="m", messages=[*user(ASK), message, result], tools=TOOLS)
    assert "sunny" in final.choices[0].message.content


def test_chat_completions_raise_a_rate_limit(completions):
    with pytest.raises((openai.RateLimitError, groq.RateLimitError)):
        completions.create(model="m", messages=user("fail"))


@pytest.fixture(scope="module")
def azure(url):
    return openai.AzureOpenAI(azure_endpoint=url, api_key="k", api_version="2025-04-01-preview")


def test_azure_retrieves_a_response(azure):
    made = azure.responses.create(model="d", input="hi")
    assert azure.responses.retrieve(made.id).output_text == HELLO


def test_azure_embeds(azure):
    assert len(azure.embeddings.create(model="d", input="a").data[0].embedding) == 1536


def test_legacy_completions_stream(openai_client):
    chunks = openai_client.completions.create(model="m", prompt="hi", stream=True)
    assert "".join(c.choices[0].text for c in chunks) == HELLO


def test_legacy_completions_obey_a_token_limit(openai_client):
    completion = openai_client.completions.create(model="m", prompt=ASK, max_tokens=2)
    assert completion.choices[0].finish_reason == "length"


CLAUDE_CLIENTS = {
    "anthropic": lambda url: anthropic.Anthropic(base_url=url, api_key="k", max_retries=0),
    "bedrock": lambda url: anthropic.AnthropicBedrock(
        base_url=url, aws_access_key="k", aws_secret_key="s", aws_region="r", max_retries=0
    ),
    "vertex": lambda url: anthropic.AnthropicVertex(
        base_url=f"{url}/v1", access_token="k", region="r", project_id="p", max_retries=0
    ),
}
CLAUDE = {"model": "m", "max_tokens": 999}
CLAUDE_TOOLS = [{"name": "get_weather", "input_schema": SCHEMA}]


@pytest.fixture(scope="module", params=CLAUDE_CLIENTS)
def messages(request, url):
    return CLAUDE_CLIENTS[request.param](url).messages


def test_messages_stream(messages):
    with messages.stream(messages=user("all"), **CLAUDE) as stream:
        check_message(stream.get_final_message())


def test_messages_finish_a_tool_loop(messages):
    first = messages.create(messages=user(ASK), tools=CLAUDE_TOOLS, **CLAUDE)
    result = {"type": "tool_result", "tool_use_id": first.content[-1].id, "content": "sunny"}
    history = [*user(ASK), {"role": "assistant", "content": first.content}, *user([result])]
    final = messages.create(messages=history, tools=CLAUDE_TOOLS, **CLAUDE)
    assert "sunny" in final.content[0].text


def test_messages_raise_a_rate_limit(messages):
    with pytest.raises(anthropic.RateLimitError):
        messages.create(messages=user("fail"), tools=CLAUDE_TOOLS, **CLAUDE)


@pytest.fixture(scope="module", params=[None, "v1", "v1beta1"])
def google(request, url):
    """A client of Gemini, or of that version of Vertex."""
    if request.param is None:
        return gemini_client(url)
    http = {"base_url": url, "api_version": request.param}
    where = {"project": "p", "location": "l", "credentials": Credentials("k")}
    return genai.Client(vertexai=True, http_options=http, **where)


def test_google_streams(google):
    chunks = google.models.generate_content_stream(model="m", contents="hi")
    assert "".join(chunk.text for chunk in chunks) == HELLO


def test_google_finishes_a_tool_loop(google):
    def get_weather(city: str) -> str:
        """The weather in a city."""
        return "sunny"

    final = google.models.generate_content(model="m", contents=ASK, config={"tools": [get_weather]})
    assert "sunny" in final.text


def test_google_counts_the_tokens_that_a_call_uses(google):
    used = google.models.generate_content(model="m", contents=ASK).usage_metadata.prompt_token_count
    assert google.models.count_tokens(model="m", contents=ASK).total_tokens == used > 0


def test_google_embeds(google):
    vectors = google.models.embed_content(model="text-embedding-004", contents=["a", "b"])
    assert [len(vector.values) for vector in vectors.embeddings] == [768, 768]


def test_google_raises_a_rate_limit(google):
    with pytest.raises(genai.errors.ClientError, match="RESOURCE_EXHAUSTED"):
        google.models.generate_content(model="m", contents="fail")


BEDROCK_MODELS = pytest.mark.parametrize("model", ["us.amazon.nova-pro-v1:0", ARN])
TOOL_CONFIG = {"tools": [{"toolSpec": {"name": "get_weather", "inputSchema": {"json": SCHEMA}}}]}


@pytest.fixture(scope="module")
def bedrock(url):
    return bedrock_client(url)


@BEDROCK_MODELS
def test_converse_streams(bedrock, model):
    events = bedrock.converse_stream(modelId=model, messages=user([{"text": "hi"}]))["stream"]
    deltas = (event["contentBlockDelta"] for event in events if "contentBlockDelta" in event)
    assert "".join(delta["delta"]["text"] for delta in deltas) == HELLO


@BEDROCK_MODELS
def test_converse_counts_the_tokens_that_a_call_uses(bedrock, model):
    asked = {"messages": user([{"text": ASK}]), "toolConfig": TOOL_CONFIG}
    counted = bedrock.count_tokens(modelId=model, input={"converse": asked})
    used = bedrock.converse(modelId=model, **asked)["usage"]
    assert counted["inputTokens"] == used["inputTokens"] > 0


@BEDROCK_MODELS
def test_converse_finishes_a_tool_loop(bedrock, model):
    history = user([{"text": ASK}])
    first = bedrock.converse(modelId=model, messages=history, toolConfig=TOOL_CONFIG)
    use = (message := first["output"]["message"])["content"][-1]["toolUse"]
    result = {"toolResult": {"toolUseId": use["toolUseId"], "content": [{"text": "sunny"}]}}
    final = bedrock.converse(
        modelId=model, messages=[*history, message, *user([result])], toolConfig=TOOL_CONFIG
    )
    assert "sunny" in final["output"]["message"]["content"][0]["text"]


@BEDROCK_MODELS
def test_converse_raises_a_rate_limit(bedrock, model):
    with pytest.raises(botocore.exceptions.ClientError, match="ThrottlingException"):
        bedrock.converse(modelId=model, messages=user([{"text": "fail"}]))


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


MISTRAL = {"model": "mistral-small-latest"}


@pytest.fixture(scope="module")
def mistral(url):
    return Mistral(api_key="k", server_url=url)


def test_mistral_streams(mistral):
    events = mistral.chat.stream(messages=user("hi"), **MISTRAL)
    assert "".join(e.data.choices[0].delta.content for e in events) == HELLO


def test_mistral_streams_its_calls_in_the_last_frame(mistral):
    *_, last = mistral.chat.stream(messages=user("all"), **MISTRAL)
    assert [call.function.name for call in last.data.choices[0].delta.tool_calls] == ["a", "b"]


def test_mistral_finishes_a_tool_loop(mistral):
    message = mistral.chat.complete(messages=user(ASK), tools=TOOLS, **MISTRAL).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "sunny"}
    final = mistral.chat.complete(messages=[*user(ASK), message, result], tools=TOOLS, **MISTRAL)
    assert "sunny" in final.choices[0].message.content


def test_mistral_embeds(mistral):
    vectors = mistral.embeddings.create(model="mistral-embed", inputs=["a"])
    assert len(vectors.data[0].embedding) == 1024


def test_mistral_lists_its_models(mistral):
    assert mistral.models.list().data[0].id.startswith("mistral")


def test_mistral_reads_the_pages_asked_for(mistral):
    document = {"type": "document_url", "document_url": "data:application/pdf;base64,"}
    pages = mistral.ocr.process(model="mistral-ocr-latest", document=document, pages=[0, 2]).pages
    assert [page.index for page in pages] == [0, 2]


def test_mistral_raises_a_rate_limit(mistral):
    with pytest.raises(MistralError, match="429"):
        mistral.chat.complete(messages=user("fail"), **MISTRAL)


@pytest.fixture(scope="module")
def cohere_v2(url):
    return cohere.ClientV2("k", base_url=url)


def test_cohere_v2_streams(cohere_v2):
    events = cohere_v2.chat_stream(model="m", messages=user("hi"))
    texts = (e.delta.message.content.text for e in events if e.type == "content-delta")
    assert "".join(texts) == HELLO


def test_cohere_v2_streams_a_plan_and_calls(cohere_v2):
    kinds = {event.type for event in cohere_v2.chat_stream(model="m", messages=user("all"))}
    assert {"tool-plan-delta", "tool-call-start", "tool-call-delta", "tool-call-end"} < kinds


def test_cohere_v2_finishes_a_tool_loop(cohere_v2):
    message = cohere_v2.chat(model="m", messages=user(ASK), tools=TOOLS).message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "sunny"}
    final = cohere_v2.chat(model="m", messages=[*user(ASK), message, result], tools=TOOLS)
    assert "sunny" in final.message.content[0].text


def test_cohere_v2_embeds_in_each_type(cohere_v2):
    kinds = ["float", "int8", "ubinary"]
    vectors = cohere_v2.embed(
        model="embed-english-v3.0", texts=["a"], input_type="search_query", embedding_types=kinds
    ).embeddings
    lengths = [len(found[0]) for found in (vectors.float_, vectors.int8, vectors.ubinary)]
    assert lengths == [1024, 1024, 128]


def test_cohere_v2_reranks(cohere_v2):
    documents = ["a car", "apples are red"]
    ranked = cohere_v2.rerank(model="m", query="red apples", documents=documents, top_n=1)
    assert [result.index for result in ranked.results] == [1]


def test_cohere_v2_lists_its_models(cohere_v2):
    assert cohere_v2.models.list().models[0].name.startswith("command")


def test_cohere_v2_raises_a_rate_limit(cohere_v2):
    with pytest.raises(cohere.TooManyRequestsError):
        cohere_v2.chat(model="m", messages=user("fail"), request_options={"max_retries": 0})


@pytest.fixture(scope="module")
def cohere_v1(url):
    return cohere.Client("k", base_url=url)


def test_cohere_v1_streams(cohere_v1):
    *events, last = cohere_v1.chat_stream(message="hi")
    assert "".join(e.text for e in events[1:]) == last.response.text == HELLO


def test_cohere_v1_finishes_a_tool_loop(cohere_v1):
    tools = [
        {
            "name": "get_weather",
            "description": "weather",
            "parameter_definitions": {"city": {"type": "str", "required": True}},
        }
    ]
    first = cohere_v1.chat(message=ASK, tools=tools)
    results = [{"call": first.tool_calls[0], "outputs": [{"weather": "sunny"}]}]
    final = cohere_v1.chat(
        message="", chat_history=first.chat_history, tools=tools, tool_results=results
    )
    assert "sunny" in final.text


def test_cohere_v1_embeds(cohere_v1):
    assert len(cohere_v1.embed(texts=["a"], model="embed-english-v3.0").embeddings[0]) == 1024


def test_cohere_v1_tokenizes(cohere_v1):
    assert cohere_v1.tokenize(text="a b", model="m", offline=False).token_strings == ["a", " b"]


@pytest.fixture(scope="module")
def ollama_client(url):
    return ollama.Client(url)


def test_ollama_streams_a_chat(ollama_client):
    chunks = ollama_client.chat("m", user("hi"), stream=True)
    assert "".join(c.message.content for c in chunks) == HELLO


def test_ollama_streams_a_generation(ollama_client):
    assert "".join(c.response for c in ollama_client.generate("m", "hi", stream=True)) == HELLO


def test_ollama_thinks_and_finishes_a_tool_loop(ollama_client):
    message = ollama_client.chat("m", user(ASK), tools=TOOLS, think=True).message
    assert message.thinking and message.tool_calls[0].function.arguments == {"city": "Paris"}
    result = {"role": "tool", "tool_name": "get_weather", "content": "sunny"}
    final = ollama_client.chat("m", [*user(ASK), message, result], tools=TOOLS)
    assert "sunny" in final.message.content


def test_ollamas_two_routes_give_the_same_vector(ollama_client):
    vector = ollama_client.embed("nomic-embed-text", "a").embeddings[0]
    assert vector and vector == ollama_client.embeddings("nomic-embed-text", "a").embedding


def test_ollama_lists_its_models(ollama_client):
    assert ollama_client.list().models[0].model


def test_ollama_shows_a_models_capabilities(ollama_client):
    assert "tools" in ollama_client.show("m").capabilities


def test_ollama_raises_a_rate_limit(ollama_client):
    with pytest.raises(ollama.ResponseError, match="429"):
        ollama_client.chat("m", user("fail"))


def test_openai_lists_its_models(openai_client):
    assert openai_client.models.list().data[0].id.startswith("gpt")


def test_openai_retrieves_any_model(openai_client):
    assert openai_client.models.retrieve("ft:any").id == "ft:any"


def test_anthropic_lists_its_models(url):
    assert next(iter(anthropic.Anthropic(base_url=url, api_key="k").models.list())).type == "model"


def test_gemini_lists_its_models(url):
    client = gemini_client(url)
    assert next(iter(client.models.list())).name.startswith("models/gemini")


def test_groq_lists_its_models(url):
    assert groq.Groq(base_url=url, api_key="k").models.list().data[0].id.startswith("llama")


@pytest.mark.parametrize("form", ["png", "jpeg", "webp"])
def test_an_image_decodes(openai_client, form):
    made = openai_client.images.generate(
        model="gpt-image-1", prompt="a", n=2, size="1536x1024", output_format=form
    )
    image = Image.open(io.BytesIO(base64.b64decode(made.data[1].b64_json)))
    assert (image.format.lower(), image.convert("RGB").size) == (form, (1536, 1024))


def test_an_image_has_variations(openai_client):
    assert openai_client.images.create_variation(image=("a.png", b"x"), size="256x256").data


def test_an_edited_image_is_served_at_its_url(openai_client):
    edited = openai_client.images.edit(
        image=("a.png", b"x"), prompt="a", size="256x256", response_format="url"
    )
    image = Image.open(io.BytesIO(httpx2.get(edited.data[0].url).content))
    assert image.convert("RGB").size == (256, 256)


@pytest.mark.parametrize("form", ["mp3", "opus", "aac", "flac", "wav"])
def test_speech_decodes(openai_client, form):
    sound = openai_client.audio.speech.create(
        model="tts-1", voice="alloy", input="Hello", response_format=form
    )
    frames = av.open(io.BytesIO(sound.content)).decode(audio=0)
    assert sum(frame.samples / frame.sample_rate for frame in frames) == pytest.approx(1, abs=0.2)


def test_a_video_is_queued_and_then_completed(openai_client):
    video = openai_client.videos.create(prompt="a")
    assert (video.status, openai_client.videos.retrieve(video.id).status) == ("queued", "completed")


def test_a_video_decodes(openai_client):
    video = openai_client.videos.create(prompt="a")
    content = openai_client.videos.download_content(video.id).content
    assert next(av.open(io.BytesIO(content)).decode(video=0)).width == 720


def test_videos_can_be_deleted_and_listed(openai_client):
    videos = openai_client.videos
    kept, deleted = (videos.create(prompt="a").id for _ in range(2))
    assert videos.delete(deleted).deleted and videos.list().data[0].id == kept


HEARD = {"model": "whisper-1", "file": ("海.wav", b"x" * 3_000_000)}


def test_a_transcription_has_text(openai_client):
    assert openai_client.audio.transcriptions.create(**HEARD).text


def test_a_verbose_transcription_has_segments(openai_client):
    transcriptions = openai_client.audio.transcriptions
    assert transcriptions.create(response_format="verbose_json", **HEARD).segments


def test_a_translation_can_be_subtitles(openai_client):
    subtitles = openai_client.audio.translations.create(response_format="srt", **HEARD)
    assert subtitles.startswith("1\n00:00")


def test_moderation_flags_nothing(openai_client):
    results = openai_client.moderations.create(input=["a", "b"]).results
    assert [result.flagged for result in results] == [False, False]
