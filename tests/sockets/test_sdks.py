"""The providers' SDKs and the agent libraries, over real sockets and with no rules."""

import openai
import pytest
from agents import Agent, OpenAIProvider, RunConfig, Runner, function_tool
from agents.realtime import RealtimeAgent, RealtimeRunner
from google import genai
from google.genai import errors, types

from vidai_asgi import MockServer

from .support import WEATHER, encoded, message, silence, tone


@pytest.fixture(scope="module")
def server():
    with MockServer({"validate": "full"}, port=0) as running:
        yield running


@pytest.fixture(scope="module")
def secure(certificate):
    with MockServer({"validate": "full"}, port=0, **certificate.files) as running:
        yield running


@pytest.fixture
def sdk(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="k")


def response_of(connection):
    events = []
    for event in connection:
        type(event).model_validate(event.to_dict())
        assert event.type != "error", event
        events.append(event)
        if event.type == "response.done":
            return event.response, [event.type for event in events]
    raise AssertionError("the socket closed")


def test_openai_holds_a_text_turn_and_a_tool_round(sdk):
    with sdk.realtime.connect(model="gpt-realtime") as connection:
        tools = [{"type": "function", **WEATHER}]
        connection.session.update(
            session={"type": "realtime", "output_modalities": ["text"], "tools": tools}
        )
        connection.conversation.item.create(item=message("Hello"))
        connection.response.create()
        assert response_of(connection)[0].output[0].content[0].text
        connection.conversation.item.create(item=message("What is the weather in Oslo?"))
        connection.response.create()
        [call] = response_of(connection)[0].output
        result = {"type": "function_call_output", "call_id": call.call_id, "output": "Sleet"}
        connection.conversation.item.create(item=result)
        connection.response.create()
        assert "Sleet" in response_of(connection)[0].output[0].content[0].text


def test_openai_holds_an_audio_turn_with_a_client_secret(sdk):
    hearing = {"input": {"transcription": {"model": "gpt-4o-transcribe"}}}
    secret = sdk.realtime.client_secrets.create(session={"type": "realtime", "audio": hearing})
    with sdk.with_options(api_key=secret.value).realtime.connect(
        model="gpt-realtime"
    ) as connection:
        connection.input_audio_buffer.append(audio=encoded(tone(500) + silence(500)))
        response, kinds = response_of(connection)
    assert response.output[0].content[0].transcript and "response.output_audio.delta" in kinds
    assert "conversation.item.input_audio_transcription.completed" in kinds


def test_azures_client_connects_over_tls(secure, certificate):
    sdk = openai.AzureOpenAI(azure_endpoint=secure.url, api_key="k", api_version="2025-08-28")
    options = {"ssl": certificate.trust}
    with sdk.realtime.connect(model="mine", websocket_connection_options=options) as connection:
        connection.response.create()
        assert response_of(connection)[0].status == "completed"


def test_openai_continues_responses_on_one_socket(sdk):
    def completed(**fields):
        connection.response.create(
            model="gpt-5", store=False, tools=[{"type": "function", **WEATHER}], **fields
        )
        return next(e.response for e in connection if e.type in ("response.completed", "error"))

    with sdk.responses.connect() as connection:
        first = completed(input="What is the weather in Oslo?")
        result = {
            "type": "function_call_output",
            "call_id": first.output[-1].call_id,
            "output": "Sleet",
        }
        assert "Sleet" in completed(input=[result], previous_response_id=first.id).output_text


@function_tool
def get_weather(city: str) -> str:
    """Look up the weather for a city."""
    return f"Sleet in {city}"


@pytest.mark.vidai(validate="full")
async def test_the_agents_sdks_realtime_runner_finishes_on_the_fixture(vidai):
    vidai.add({"endpoint": "transcription", "reply": "What is the weather in Oslo?"})
    runner, seen = RealtimeRunner(RealtimeAgent("Guide", tools=[get_weather])), []
    async with await runner.run() as session:
        await session.send_audio(tone(500) + silence(1000))
        async for event in session:
            seen.append(event.type)
            assert event.type != "error", event
            if event.type == "agent_end" and "audio" in seen:
                break
    assert {"tool_start", "tool_end", "audio_end"} <= set(seen)
    assert vidai.records[-1].request.tool_result == "Sleet in Oslo"


@pytest.mark.vidai(validate="full")
async def test_the_agents_sdk_runs_on_a_responses_socket(vidai):
    provider = OpenAIProvider(use_responses_websocket=True)
    agent, config = Agent("Guide", tools=[get_weather]), RunConfig(model_provider=provider)
    result = await Runner.run(agent, "What is the weather in Oslo?", run_config=config)
    await provider.aclose()
    assert "Sleet in Oslo" in result.final_output
    assert all("socket" in record.metadata for record in vidai.records)


def google(server, certificate, **more):
    options = {"base_url": server.url, "async_client_args": {"ssl": certificate.trust}}
    return genai.Client(api_key="k", http_options=options, **more).aio.live


@pytest.mark.parametrize("vertexai", [False, True])
async def test_google_holds_a_text_turn_and_a_tool_round(secure, certificate, vertexai):
    config = {"response_modalities": ["TEXT"], "tools": [{"function_declarations": [WEATHER]}]}
    live = google(secure, certificate, vertexai=vertexai)
    async with live.connect(model="gemini-live-2.5-flash", config=config) as session:
        await session.send_client_content(turns={"role": "user", "parts": [{"text": "Hello"}]})
        assert "".join([one.text or "" async for one in session.receive()])
        await session.send_realtime_input(text="What is the weather in Oslo?")
        said = ""
        async for one in session.receive():
            said += one.text or ""
            for call in one.tool_call.function_calls if one.tool_call else ():
                result = types.FunctionResponse(
                    id=call.id, name=call.name, response={"sky": "Sleet"}
                )
                await session.send_tool_response(function_responses=result)
    assert "Sleet" in said and one.usage_metadata.response_token_count


async def test_google_holds_an_audio_turn(secure, certificate):
    config = {"input_audio_transcription": {}, "output_audio_transcription": {}}
    live = google(secure, certificate)
    async with live.connect(model="gemini-2.5-flash-native-audio", config=config) as session:
        sound = tone(500, 16_000) + silence(500, 16_000)
        await session.send_realtime_input(
            audio={"data": sound, "mime_type": "audio/pcm;rate=16000"}
        )
        received = [one async for one in session.receive()]
    contents = [one.server_content for one in received]
    assert contents[0].input_transcription.text and any(c.output_transcription for c in contents)
    assert len(b"".join(one.data or b"" for one in received)) >= 48_000


async def test_googles_sdk_raises_a_close_as_its_own_error(certificate):
    async with (
        MockServer(
            {"rules": [{"fault": "quota_exhausted"}]}, port=0, **certificate.files
        ) as server,
        google(server, certificate).connect(model="gemini-live") as session,
    ):
        await session.send_realtime_input(text="Hello")
        with pytest.raises(errors.APIError, match=r"1011.*quota"):
            await anext(session.receive())
