"""Small requests for each API, which a case changes in one way."""

from typing import Any, NamedTuple

CLAUDE = "claude-sonnet-4-5"
HOSTED_CLAUDE = f"us.anthropic.{CLAUDE}-20250929-v1:0"
VERTEX = "/v1/projects/p/locations/l/publishers"
HI = {"role": "user", "content": "Hi"}
TEXT = {"type": "string"}
EPHEMERAL = {"type": "ephemeral"}
THINKING = {"type": "enabled", "budget_tokens": 1024}


class Request(NamedTuple):
    path: str
    body: dict[str, Any]
    headers: dict[str, str] | None = None

    def send(self, client):
        return client.post(self.path, json=self.body, headers=self.headers)


def _at(path, **usual):
    def request(**fields):
        body = {key: value for key, value in (usual | fields).items() if value is not ...}
        return Request(path, body)

    return request


def _with_the_model_at(path, usual_model, **usual):
    return lambda model=usual_model, **fields: _at(path.format(model), **usual)(**fields)


def said(role, *parts):
    return {"role": role, "parts": list(parts)}


def blocks(role, *content):
    return {"role": role, "content": list(content)}


chat = _at("/v1/chat/completions", model="gpt-4o", messages=[HI])
azure = _at("/openai/deployments/d/chat/completions?api-version=2024-10-21", messages=[HI])
groq = _at("/openai/v1/chat/completions", model="llama-3.3-70b-versatile", messages=[HI])
mistral = _at("/v1/chat/completions", model="mistral-large-latest", messages=[HI])
responses = _at("/v1/responses", model="gpt-4o", input="Hi")
embeddings = _at("/v1/embeddings", model="text-embedding-3-small", input="Hi")
speech = _at("/v1/audio/speech", model="tts-1", voice="alloy", input="Hi")
transcription = _at("/v1/audio/transcriptions", model="whisper-1", file={"size": 9})
image = _at("/v1/images/generations", model="gpt-image-1", prompt="A boat", size="1024x1024")
anthropic = _at("/v1/messages", model=CLAUDE, max_tokens=4096, messages=[HI])
cohere = _at("/v2/embed", model="embed-english-v3.0", input_type="search_query", texts=["a"])
_HOSTED = {"max_tokens": 4096, "messages": [HI]}
invoke = _at(f"/model/{HOSTED_CLAUDE}/invoke", anthropic_version="bedrock-2023-05-31", **_HOSTED)
vertex_claude = _at(
    f"{VERTEX}/anthropic/models/{CLAUDE}@20250929:rawPredict",
    anthropic_version="vertex-2023-10-16",
    **_HOSTED,
)
converse = _with_the_model_at(
    "/model/{}/converse", HOSTED_CLAUDE, messages=[blocks("user", {"text": "Hi"})]
)
_CONTENTS = {"contents": [said("user", {"text": "Hi"})]}
gemini = _with_the_model_at("/v1beta/models/{}:generateContent", "gemini-2.5-pro", **_CONTENTS)
vertex = _with_the_model_at(
    VERTEX + "/google/models/{}:generateContent", "gemini-2.5-pro", **_CONTENTS
)


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def function(name="f", parameters=None, **more):
    return {"name": name, "parameters": parameters or closed(a=TEXT), **more}


def chat_tool(*arguments, **more):
    return {"type": "function", "function": function(*arguments, **more)}


def responses_tool(*arguments, **more):
    return {"type": "function", **function(*arguments, **more)}


def claude_tool(name="f", schema=None, **more):
    return {"name": name, "input_schema": schema or closed(a=TEXT), **more}


def gemini_tools(*arguments):
    return [{"functionDeclarations": [function(*arguments)]}]


def tool_config(*names, schema=None, **more):
    inputs = {"json": schema or closed(a=TEXT)}
    return {"tools": [{"toolSpec": {"name": n, "inputSchema": inputs}} for n in names], **more}


def strict(schema):
    wanted = {"name": "x", "strict": True, "schema": schema}
    return chat(response_format={"type": "json_schema", "json_schema": wanted})


def chat_round(call_id="call_1", name="f", arguments="{}"):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    result = {"role": "tool", "tool_call_id": call_id, "content": "ok"}
    return [HI, {"role": "assistant", "tool_calls": [call]}, result]


def claude_round(call_id="toolu_1", before=(), after=(), arguments=None, **result):
    call = {"type": "tool_use", "id": call_id, "name": "f", "input": arguments or {}}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": "ok", **result}
    return [HI, blocks("assistant", call), blocks("user", *before, result, *after)]


def converse_round(call_id="t1", name="f", arguments=None):
    call = {"toolUseId": call_id, "name": name, "input": arguments or {}}
    result = {"toolUseId": call_id, "content": [{"text": "ok"}]}
    asked = blocks("user", {"text": "Hi"})
    return [asked, blocks("assistant", {"toolUse": call}), blocks("user", {"toolResult": result})]


def gemini_round(response=None, **beside_the_call):
    call = {"functionCall": {"name": "f", "args": {}}, **beside_the_call}
    result = {"functionResponse": {"name": "f", "response": response or {}}}
    return [said("user", {"text": "Hi"}), said("model", call), said("user", result)]
