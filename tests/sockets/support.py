"""A socket's client that calls the app directly, and the events that the tests share."""

import asyncio
import base64
import json
import math
import struct
from contextlib import asynccontextmanager
from functools import cache

from vidai_asgi import VidaiASGI

REALTIME = "/v1/realtime?model=gpt-realtime"
RESPONSES = "/v1/responses"
LIVE = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent"
WEATHER = {
    "name": "get_weather",
    "description": "Look up the weather for a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    },
}
WORDS = "one two three four five six seven eight nine ten"


class Closed(Exception):
    def __init__(self, code, reason=""):
        super().__init__(code, reason)
        self.code, self.reason = code, reason


class Refused(Exception):
    def __init__(self, status, headers, body):
        super().__init__(status, body)
        self.status, self.headers, self.body = status, dict(headers), body


class Socket:
    """With `room`, the app's `send` waits once that many messages are unread."""

    def __init__(self, app, url, headers=(), room=0, **scope):
        path, _, query = url.partition("?")
        given = {"host": "localhost", **dict(headers)}
        self.app, self.mock = app, getattr(app, "mock", None)
        self.scope = {
            "type": "websocket",
            "scheme": "ws",
            "path": path,
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in given.items()],
            "extensions": {"websocket.http.response": {}},
            "state": {"vidai_asgi.drop": self._drop},
            **scope,
        }
        self.inbound, self.outbound = asyncio.Queue(), asyncio.Queue(room)

    def _drop(self):
        if not self.outbound.full():
            self.outbound.put_nowait({"type": "websocket.close", "code": 1006})
        self.leave()

    async def _send(self, message):
        await self.outbound.put(message)
        if message["type"] == "websocket.close":
            self.leave()

    async def __aenter__(self):
        self.inbound.put_nowait({"type": "websocket.connect"})
        self.task = asyncio.create_task(self.app(self.scope, self.inbound.get, self._send))
        self.answer = await self._next()
        if self.answer["type"] != "websocket.accept":
            await self.task
            if self.answer["type"] == "websocket.close":
                raise Closed(self.answer["code"])
            body = (await self._next())["body"]
            raise Refused(self.answer["status"], self.answer["headers"], body)
        return self

    async def __aexit__(self, *_):
        self.leave()
        await asyncio.wait_for(self.task, 30)

    def leave(self):
        self.inbound.put_nowait({"type": "websocket.disconnect", "code": 1000})

    def send(self, *events):
        for event in events:
            text = event if isinstance(event, str | bytes) else json.dumps(event)
            key = "text" if isinstance(text, str) else "bytes"
            self.inbound.put_nowait({"type": "websocket.receive", key: text})

    async def _next(self, seconds=30):
        async with asyncio.timeout(seconds):
            return await self.outbound.get()

    async def text(self, seconds=30):
        message = await self._next(seconds)
        if message["type"] == "websocket.close":
            raise Closed(message["code"], message.get("reason", ""))
        return message.get("text") or message["bytes"]

    async def next(self, seconds=30):
        return json.loads(await self.text(seconds))

    async def until(self, *kinds):
        """Every event up to the first of one of those kinds."""
        events = [await self.next()]
        while kind_of(events[-1]) not in kinds:
            events.append(await self.next())
        return events

    async def ask(self, *events, until="response.done"):
        self.send(*events)
        return await self.until(until)

    async def error(self, *events):
        return (await self.ask(*events, until="error"))[-1]["error"]

    async def closing(self, seconds=30):
        """The events before the close, and the close."""
        events = []
        try:
            while True:
                events.append(await self.next(seconds))
        except Closed as closed:
            return events, closed


def kind_of(event):
    """An event's `type`; or for Google, the name of what it holds."""
    if "type" in event:
        return event["type"]
    if (content := event.get("serverContent")) is None:
        return next(iter(event))
    if "modelTurn" not in content:
        return next(iter(content))
    [part] = content["modelTurn"]["parts"]
    return "thought" if part.get("thought") else next(iter(part))


def kinds(events):
    return [kind_of(event) for event in events]


def of_kind(kind, events):
    return [event for event in events if kind_of(event) == kind]


def joined(kind, events):
    return "".join(event["delta"] for event in of_kind(kind, events))


@cache
def tone(ms, rate=24_000, peak=8000):
    cycle = [round(peak * math.sin(2 * math.pi * at / 40)) for at in range(40)]
    return (struct.pack("<40h", *cycle) * (ms * rate // 40_000 + 1))[: ms * rate // 500]


def silence(ms, rate=24_000):
    return bytes(ms * rate // 500)


def encoded(sound):
    return base64.b64encode(sound).decode()


# OpenAI's Realtime

RESPOND = {"type": "response.create"}
COMMIT = {"type": "input_audio_buffer.commit"}
CANCEL = {"type": "response.cancel"}
TEXT = {"output_modalities": ["text"]}
BY_HAND = {"audio": {"input": {"turn_detection": None}}}


def update(**session):
    return {"type": "session.update", "session": {"type": "realtime", **session}}


def create(item, **more):
    return {"type": "conversation.item.create", "item": item, **more}


def message(text, **more):
    content = [{"type": "input_text", "text": text}]
    return {"type": "message", "role": "user", "content": content, **more}


def say(text):
    return create(message(text)), RESPOND


def append(sound):
    return {"type": "input_audio_buffer.append", "audio": encoded(sound)}


def about(action, item_id, **more):
    return {"type": f"conversation.item.{action}", "item_id": item_id, **more}


@asynccontextmanager
async def realtime(session=None, headers=(), url=REALTIME, **config):
    """An open session with those settings, on a new app."""
    app = VidaiASGI({"record_bodies": True, **config})
    async with Socket(app, url, headers) as socket:
        socket.created = await socket.next()
        if session is not None:
            await socket.ask(update(**session), until="session.updated")
        yield socket


# Responses


def respond(text="hi", **fields):
    return {"type": "response.create", "model": "gpt-4o", "input": text, **fields}


def responses(headers=(), **config):
    return Socket(VidaiASGI({"record_bodies": True, **config}), RESPONSES, headers)


# Google's Live


def setup(modality="TEXT", model="gemini-live", **more):
    config = {"responseModalities": [modality]}
    return {"setup": {"model": f"models/{model}", "generationConfig": config, **more}}


def turn(text, complete=True):
    turns = [{"role": "user", "parts": [{"text": text}]}]
    return {"clientContent": {"turns": turns, "turnComplete": complete}}


def stream(**members):
    return {"realtimeInput": members}


def speech(sound, rate=16_000):
    return stream(audio={"mimeType": f"audio/pcm;rate={rate}", "data": encoded(sound)})


def words_in(events):
    parts = (event["serverContent"]["modelTurn"]["parts"][0] for event in of_kind("text", events))
    return "".join(part["text"] for part in parts)


@asynccontextmanager
async def live(first=None, headers=(), app=None, **config):
    async with Socket(app or VidaiASGI({"record_bodies": True, **config}), LIVE, headers) as socket:
        await socket.ask(first or setup(), until="setupComplete")
        yield socket


def prompts(socket):
    """The roles and texts that the model was last given."""
    messages = socket.mock.records[-1].request.messages
    return [(one.role, one.content) for one in messages if one.role != "system"]
