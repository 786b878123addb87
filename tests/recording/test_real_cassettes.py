"""Real traffic, as other projects recorded it: replayed as it is, and with streaming flipped."""

import gzip
import json
import re
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import unquote, urlsplit

import cohere
import ollama
import openai
import pytest
import yaml

from vidai_asgi import MockServer, VidaiASGI

from ..sdks import Anthropic, Bedrock, Chat, Gemini, Responses, Sdk, bedrock_client
from ..support import ROOT

FOLDER = ROOT.parent / "shared" / "cassettes"
NAMES = [path.relative_to(FOLDER).as_posix() for path in sorted(FOLDER.rglob("*.yaml"))]
NAMES = [name for name in NAMES if not name.startswith("sockets/")] or ["absent"]


@dataclass
class Recorded:
    method: str
    path: str
    query: str
    content_type: str
    sent: bytes
    status: int
    headers: dict
    body: bytes | dict | list
    """Data, if that is how it was saved."""

    @property
    def streams(self):
        return "stream" in self.path.rpartition("/")[2] or bool(json.loads(self.sent).get("stream"))


@cache
def recorded(name):
    """Read with nothing of the package."""
    found = []
    for item in yaml.load((FOLDER / name).read_text(), yaml.CSafeLoader)["interactions"]:
        request, response = item["request"], item["response"]
        url, headers = urlsplit(request["uri"]), lowered(response["headers"])
        sent = json.dumps(request["parsed_body"]) if "parsed_body" in request else request["body"]
        kind = lowered(request["headers"]).get("content-type", "application/json")
        if "parsed_body" in response:
            body = response["parsed_body"]
        elif (body := as_bytes(response["body"]["string"])).startswith(b"\x1f\x8b"):
            body = gzip.decompress(body)
        asked = request["method"].upper(), url.path, url.query, kind, as_bytes(sent)
        found.append(Recorded(*asked, response["status"]["code"], headers, body))
    return found


def lowered(headers):
    found = {
        name.lower(): value[0] if isinstance(value, list) else value
        for name, value in headers.items()
    }
    return {name: as_bytes(value).decode() for name, value in found.items()}


def as_bytes(value):
    return value.encode() if isinstance(value, str) else value or b""


@pytest.mark.parametrize("name", NAMES)
def test_each_exchange_replays_as_recorded(shared, client, name):
    mock = client(cassettes=FOLDER / name, strict=True)
    for one in recorded(name):
        url = f"{one.path}?{one.query}"
        got = mock.request(
            one.method, url, content=one.sent, headers={"content-type": one.content_type}
        )
        assert got.headers.get("x-vidai-cassette") == name.rpartition("/")[2], got.text
        assert got.status_code == one.status
        assert (got.content if isinstance(one.body, bytes) else got.json()) == one.body
        for header in one.headers.keys() & {"content-type", "x-request-id", "retry-after"}:
            assert got.headers[header] == one.headers[header]


def test_the_whole_folder_loads(shared, client):
    mock = client(cassettes=FOLDER, strict=True)
    for name in NAMES:
        one = recorded(name)[0]
        url = f"{one.path}?{one.query}"
        got = mock.request(
            one.method, url, content=one.sent, headers={"content-type": one.content_type}
        )
        assert "x-vidai-cassette" in got.headers, name


class StandIn(VidaiASGI):
    """Whatever an SDK asks, the mock is asked what was recorded. So the SDK reads that answer."""

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            await super().__call__(scope, receive, send)
            return
        while (await receive()).get("more_body"):
            pass
        messages = [{"type": "http.request", "body": self.asked.sent}]

        async def recorded_body():
            return messages.pop() if messages else await receive()

        place = {"path": unquote(self.asked.path), "raw_path": self.asked.path.encode()}
        place |= {"query_string": self.asked.query.encode(), "headers": [(b"host", b"localhost")]}
        await self.app(scope | place, recorded_body, send)


@pytest.fixture(scope="module")
def stand_in():
    with MockServer(app := StandIn(), port=0) as server:
        app.url = server.url
        yield app


class Mistral(Sdk):
    def run(self, said, prompt, stream, tools, system):
        from mistralai.client import Mistral

        chat = Mistral(api_key="k", server_url=self.url).chat
        asked = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
        if stream:
            messages = [event.data.choices[0].delta for event in chat.stream(**asked)]
        else:
            messages = [chat.complete(**asked).choices[0].message]
        for message in messages:
            blocks = message.content or ""
            said.deltas += (
                [blocks] if isinstance(blocks, str) else [getattr(b, "text", "") for b in blocks]
            )
            said.calls += [
                [c.function.name, c.function.arguments] for c in message.tool_calls or ()
            ]


class Cohere(Sdk):
    def run(self, said, prompt, stream, tools, system):
        client = cohere.Client("k", base_url=self.url, httpx_client=httpx_client())
        if stream:
            events = list(client.chat_stream(message=prompt))
            said.deltas = [event.text for event in events if event.event_type == "text-generation"]
            whole = events[-1].response
        else:
            said.deltas = [(whole := client.chat(message=prompt)).text]
        said.calls = [[call.name, call.parameters] for call in whole.tool_calls or ()]
        if said.calls:  # a stream has the plan that goes with calls only in its last event
            said.deltas = [whole.text]


class CohereV2(Sdk):
    def run(self, said, prompt, stream, tools, system):
        client = cohere.ClientV2("k", base_url=self.url, httpx_client=httpx_client())
        asked = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
        if not stream:
            message = client.chat(**asked).message
            said.deltas = [block.text for block in message.content or () if block.type == "text"]
            said.calls = [[c.function.name, c.function.arguments] for c in message.tool_calls or ()]
            return
        for event in client.chat_stream(**asked):
            if event.type == "content-delta":
                said.deltas.append(event.delta.message.content.text or "")
            elif event.type == "tool-call-start":
                said.calls.append([event.delta.message.tool_calls.function.name, ""])
            elif event.type == "tool-call-delta":
                said.calls[-1][1] += event.delta.message.tool_calls.function.arguments


@cache
def httpx_client():
    import httpx

    return httpx.Client(verify=False)


class Ollama(Sdk):
    def run(self, said, prompt, stream, tools, system):
        result = ollama.Client(self.url, verify=False).chat("m", stream=stream)
        for chunk in result if stream else [result]:
            said.deltas.append(chunk.message.content or "")
            said.calls += [
                [c.function.name, c.function.arguments] for c in chunk.message.tool_calls or ()
            ]


class Invoke(Sdk):
    """boto3 hands over each family's own JSON: Claude's, Nova's, Titan's, Llama's or Command's."""

    def run(self, said, prompt, stream, tools, system):
        client = bedrock_client(self.url)
        if not stream:
            body = json.load(client.invoke_model(modelId="m", body="{}")["body"])
            said.deltas = [result["outputText"] for result in body.get("results", ())]
            said.deltas += self.generated(body)
            for block in body.get("output", {}).get("message", body).get("content", ()):
                said.deltas.append(block.get("text", ""))
                if "name" in (use := block.get("toolUse", block)):
                    said.calls.append([use["name"], use["input"]])
            return
        for event in client.invoke_model_with_response_stream(modelId="m", body="{}")["body"]:
            data = json.loads(event["chunk"]["bytes"])
            start = data.get("contentBlockStart", {}).get("start", {})
            if "name" in (use := start.get("toolUse") or data.get("content_block", {})):
                said.calls.append([use["name"], ""])
            delta = data.get("contentBlockDelta", data).get("delta", {})
            said.deltas.append(delta.get("text") or data.get("outputText", ""))
            said.deltas += self.generated(data)
            if fragment := delta.get("partial_json") or delta.get("toolUse", {}).get("input"):
                said.calls[-1][1] += fragment

    @staticmethod
    def generated(data):
        return [data.get("generation", ""), *(one["text"] for one in data.get("generations", ()))]


READERS = {
    r"/chat/completions$": Chat,
    r"/responses$": Responses,
    r"/v1/messages$": Anthropic,
    r"(?i)generateContent$": Gemini,
    r"/converse(-stream)?$": Bedrock,
    r"(anthropic\.|nova-(\d-)?(lite|micro|pro)|titan-text|llama|command-text).*/invoke": Invoke,
    r"^/v1/chat$": Cohere,
    r"^/v2/chat$": CohereV2,
    r"^/api/chat$": Ollama,
}
OTHER_ACTION = {
    "generateContent": "streamGenerateContent",
    "converse": "converse-stream",
    "invoke": "invoke-with-response-stream",
}
OTHER_ACTION |= {streamed: whole for whole, streamed in OTHER_ACTION.items()}


def reader_of(one):
    reader = next((sdk for pattern, sdk in READERS.items() if re.search(pattern, one.path)), None)
    is_mistral = reader is Chat and re.match("m[a-z]+stral", json.loads(one.sent).get("model", ""))
    return Mistral if is_mistral else reader


def flipped(one):
    start, action = re.fullmatch(r"(.*[:/])(.*)", one.path).groups()
    if action in OTHER_ACTION:
        query = "alt=sse" if action == "generateContent" else ""
        return replace(one, path=start + OTHER_ACTION[action], query=query)
    body = {key: value for key, value in json.loads(one.sent).items() if key != "stream_options"}
    return replace(one, sent=json.dumps(body | {"stream": not one.streams}).encode())


def chats():
    for name in NAMES if FOLDER.is_dir() else ():
        for number, one in enumerate(recorded(name)):
            is_queued = isinstance(one.body, dict) and one.body.get("status") == "queued"
            if one.status == 200 and one.method == "POST" and reader_of(one) and not is_queued:
                yield pytest.param(name, number, id=f"{name}-{number}")


@pytest.mark.parametrize(("name", "number"), list(chats()) or [("absent", 0)])
@pytest.mark.usefixtures("unmeasured")
def test_streaming_can_be_flipped(shared, stand_in, lenient_sdks, name, number):
    one = recorded(name)[number]

    def heard(asked):
        stand_in.app, stand_in.asked = (
            VidaiASGI({"cassettes": FOLDER / name, "strict": True}),
            asked,
        )
        try:
            said = reader_of(one)(stand_in.url).ask(stream=asked.streams)
        except openai.APIError as error:  # a stream may end in an error
            assert b'"error":{' in one.body, error
            return error.body["message"]
        return said.text, said.parsed_calls

    # Gemini's SDK cannot read the JSON array that a stream is without `alt=sse`.
    as_recorded = replace(one, query="alt=sse") if "streamGenerate" in one.path else one
    assert heard(flipped(one)) == heard(as_recorded)
