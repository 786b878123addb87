"""The most costly requests that we can write within the limits, each aimed at one kind of work."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

CHAT = "/v1/chat/completions"
MB = 1_000_000


@dataclass(frozen=True)
class Request:
    body: Callable[[], Any]
    """JSON data, or bytes. Some are large, so each is made when its turn comes."""
    path: str = CHAT
    headers: dict[str, str] = field(default_factory=dict)
    at_once: int = 1
    inspected: bool = False
    """Whether the inspector then searches for its call, and opens it."""

    def data(self) -> bytes:
        body = self.body()
        if isinstance(body, bytes):
            return body
        return json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode()


RULES = [
    {"model": "summary", "generator": "summary"},
    {"model": "filtered", "when": lambda request: False, "reply": "never"},
    {"model": "long", "reply": "海" * MB},
    {"endpoint": "moderation", "regex": "w1", "generator": {"moderation": "violence"}},
    {"endpoint": "embedding", "model": "scripted", "reply": [0.5] * 3072},
]


def chat(prompt: str = "hi", model: str = "gpt-4o", **fields: Any) -> dict[str, Any]:
    return {"model": model, "messages": [{"role": "user", "content": prompt}], **fields}


def strict_tool(size: int) -> dict[str, Any]:
    properties = {f"p{n}": {"type": "string"} for n in range(size)}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": "f", "strict": True, "parameters": schema | {"additionalProperties": False}}
    return {"type": "function", "function": function}


def turns(count: int) -> list[dict[str, str]]:
    return [{"role": ("user", "assistant")[n % 2], "content": "a"} for n in range(count)]


def asking_for(schema: dict[str, Any], **fields: Any) -> dict[str, Any]:
    wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
    return chat(response_format=wanted, **fields)


def array(items: dict[str, Any], count: int) -> dict[str, Any]:
    return {"type": "array", "minItems": count, "items": items}


def having(properties: dict[str, Any], required: bool = True) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [*properties] * required}


def fields(count: int, schema: Callable[[int], Any], required: bool = True) -> dict[str, Any]:
    return having({f"f{n}": schema(n) for n in range(count)}, required)


def text(pattern: str, **more: Any) -> dict[str, Any]:
    return {"type": "string", "pattern": pattern, **more}


def tools(count: int, parameters: dict[str, Any]) -> dict[str, Any]:
    names = [f"job{n}" for n in range(count)]
    offered = [
        {"type": "function", "function": {"name": n, "parameters": parameters}} for n in names
    ]
    return chat(" ".join(names[:300]), tools=offered)


def messages(count: int, model: str = "gpt-4o", **more: Any) -> dict[str, Any]:
    return {"model": model, "messages": [{"role": "user", "content": "a"}] * count, **more}


def replayed_calls(count: int, arguments: str) -> dict[str, Any]:
    call = {"function": {"name": "f", "arguments": arguments}}
    return {"model": "m", "messages": [{"role": "assistant", "tool_calls": [call] * count}]}


def echoing(**settings: Any) -> dict[str, Any]:
    return {"model": "m", "input": "a", "stream": True, **settings}


def nested(depth: int, value: Any) -> Any:
    return nested(depth - 1, {"a": value}) if depth else value


def words(count: int, start: int = 0) -> str:
    return " ".join(f"w{n:x}" for n in range(start, start + count))


def embeddings(count: int, each: int, size: int, **more: Any) -> dict[str, Any]:
    texts = [words(each, n * each) for n in range(count)]
    return {"model": "m", "input": texts, "dimensions": size, **more}


PERSON = having({"name": {"type": "string"}, "age": {"type": "integer"}})
FILLER = {"x-vidai-output-tokens": "100000"}
EMBED, RESPONSES = "/v1/embeddings", "/v1/responses"
FORM = {"content-type": "multipart/form-data; boundary=bound"}
FILE_START = b'--bound\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'

WORST = {
    # Schemas
    "5,000 objects": Request(lambda: asking_for(array(PERSON, 5000))),
    "5,000 objects, n 128": Request(lambda: asking_for(array(PERSON, 5000), n=128)),
    "500 objects, 50 at once": Request(lambda: asking_for(array(PERSON, 500)), at_once=50),
    "50 tools of 2,000 items": Request(lambda: tools(50, having({"a": array(PERSON, 2000)}))),
    "40,000 tools": Request(lambda: tools(40_000, {})),
    "80,000 properties": Request(lambda: asking_for(fields(80_000, lambda _: {}, False))),
    "A 1 MB constant, 10,000 times": Request(
        lambda: asking_for(array({"const": ["a" * MB]}, 10_000))
    ),
    "A 10 MB property name": Request(lambda: asking_for(having({"aB" * 5 * MB: {}}))),
    "An enum of 500,000": Request(lambda: asking_for(array({"enum": [*range(500_000)]}, 9000))),
    "Choices that all fail": Request(
        lambda: asking_for({"allOf": [{"anyOf": [{}, {}]}] * 40, "not": {}})
    ),
    "Patterns that exceed maxLength": Request(
        lambda: asking_for(fields(200, lambda _: text("^[a-z]{900}$", maxLength=5), False))
    ),
    "Patterns that nothing matches": Request(
        lambda: asking_for(fields(200, lambda _: text("^(?!.)[a-z]{900}$"), False))
    ),
    "60 patterns of 99,000 letters": Request(
        lambda: asking_for(
            fields(60, lambda n: text(f"^[a-z]{{{99_000 + n}}}$", maxLength=1), False)
        )
    ),
    "Patterns that backtrack": Request(
        lambda: asking_for(array({"const": "a" * 16 + "!", "not": text("^(a|a)*$")}, 9000))
    ),
    "A pattern that never ends, 10 at once": Request(
        lambda: asking_for(text("^(a|a)*(?=b)c$", minLength=40)), at_once=10
    ),
    # Prompts
    "A prompt of 70,000 labels": Request(lambda: chat("a:\n" * 70_000)),
    "A prompt of 70,000 tags": Request(lambda: chat("<a>" * 70_000)),
    "A prompt of 200,000 Chinese characters": Request(lambda: chat("海水" * 100_000 + "？")),
    "A prompt of 10,000 orders": Request(lambda: chat("Reply in this format: " * 10_000)),
    "A context of 15,000 sentences, n 128": Request(
        lambda: chat("Context: " + "Owls hunt. " * 15_000 + "\nQuestion: Do owls hunt?", n=128)
    ),
    "20,000 words, n 128": Request(lambda: chat("Write 20000 words.", n=128)),
    # Replies
    "100,000 tokens, n 128": Request(lambda: chat(n=128), headers=FILLER),
    "100,000 tokens, n 28": Request(lambda: chat(n=28), headers=FILLER),
    "100,000 tokens by ignore_eos, n 28": Request(
        lambda: chat(n=28, ignore_eos=True, max_tokens=100_000)
    ),
    "1,000,000 tokens from a rule, streamed": Request(lambda: chat(model="long", stream=True)),
    "100,000 tokens, n 8, streamed": Request(lambda: chat(n=8, stream=True), headers=FILLER),
    "summary of 29,000 marks": Request(lambda: chat("!" * 29_000 + "a", "summary")),
    "summary of 30 MB, n 128": Request(lambda: chat("Tom ran. A b c! " * 2 * MB, "summary", n=128)),
    "500,000 stop sequences": Request(lambda: chat(stop=words(500_000).split(), n=128)),
    "An echo of 900,000 values, deeply indented": Request(
        lambda: {"model": "m", "input": "a", "metadata": nested(120, [0] * 900_000)}, RESPONSES
    ),
    "An echo of 10 MB, streamed": Request(lambda: echoing(instructions="a" * 10 * MB), RESPONSES),
    "An echo of 30 MB, streamed": Request(lambda: echoing(instructions="a" * 30 * MB), RESPONSES),
    "An echo of a 30 MB tool, streamed": Request(
        lambda: echoing(tools=[{"type": "function", "name": "f", "description": "a" * 30 * MB}]),
        RESPONSES,
    ),
    # Bodies
    "30 MB of {}": Request(lambda: b'{"a":[' + b"{}," * 10 * MB + b"{}]}"),
    "30 MB of {}, in calls' arguments": Request(
        lambda: replayed_calls(10_000, '{"a":[' + "[]," * 1000 + "[]]}")
    ),
    "230,000 of {}": Request(lambda: chat(extra=[{}] * 230_000)),
    "2,000,000 numbers": Request(lambda: chat(extra=[0.5] * 2 * MB)),
    "310,000 keys": Request(lambda: chat(extra=dict.fromkeys(words(310_000).split(), 0))),
    "205,000 keys with accents": Request(
        lambda: chat(extra={f"é{word}": f"é{word}" for word in words(205_000).split()})
    ),
    "490,000 strings with an emoji": Request(lambda: chat(extra=["a🙂"] * 490_000)),
    "420,000 integers of 31 digits": Request(lambda: chat(extra=[10**30] * 420_000)),
    "Integers of 4,000 digits": Request(lambda: b'{"a":[' + (b"9" * 4000 + b",") * 490 + b"0]}"),
    "100,000 messages": Request(lambda: messages(100_000)),
    "100,000 messages, for a `when`": Request(lambda: messages(100_000, "filtered")),
    "100,000 messages, stored": Request(
        lambda: {"model": "m", "input": messages(100_000)["messages"]}, RESPONSES
    ),
    "60,000 tool calls": Request(lambda: replayed_calls(60_000, '{"a":1}')),
    "A 30 MB prompt with an emoji": Request(lambda: chat("a" * 30 * MB + "🙂")),
    "A 30 MB prompt of quotes": Request(lambda: chat('"' * 15 * MB)),
    "A 30 MB model name": Request(lambda: chat(model="a/" * 15 * MB)),
    "A 30 MB tool name": Request(
        lambda: chat(tools=[{"type": "function", "function": {"name": "aB" * 15 * MB}}])
    ),
    "A 30 MB file of near boundaries": Request(
        lambda: FILE_START + b"\r\n--boun" * 4 * MB + b"\r\n--bound--\r\n",
        "/v1/audio/transcriptions",
        FORM,
    ),
    "30,000 messages, in the inspector": Request(
        lambda: chat(messages=turns(29_999)), inspected=True
    ),
    "A deep list of 49,000 numbers, in the inspector": Request(
        lambda: chat(extra=json.loads("[" * 120 + "0," * 49_000 + "0" + "]" * 120)), inspected=True
    ),
    "Broken JSON that names 3,000 credentials, in the inspector": Request(
        lambda: b'{"auth":{"url":"' + b'url:token="\\' * 3000, inspected=True
    ),
    "A long stream from Bedrock, in the inspector": Request(
        lambda: {"max_tokens": 9999, "messages": turns(1)},
        "/model/anthropic.claude/invoke-with-response-stream",
        {"x-vidai-output-tokens": "2000"},
        inspected=True,
    ),
    "10,000 rules": Request(
        lambda: [{"regex": f"{words(50, n)}$", "reply": "a" * 400} for n in range(10_000)],
        "/_vidai/rules",
    ),
    "65,000 marks to tokenise, 10 at once": Request(
        lambda: {"model": "m", "text": "!" * 65_000}, "/v1/tokenize", at_once=10
    ),
    "A Llama prompt of a million turns": Request(
        lambda: {"prompt": "[INST]a[/INST]b" * MB}, "/model/meta.llama3/invoke"
    ),
    "A Llama prompt of 30 MB of near marks": Request(
        lambda: {"prompt": "[/INST]" + "<" * 30 * MB}, "/model/meta.llama3/invoke"
    ),
    # Checks
    "A strict schema of 40,000 properties": Request(
        lambda: chat(tools=[strict_tool(40_000)], tool_choice="none")
    ),
    "50,000 turns, and the last is blank": Request(
        lambda: chat(messages=[*turns(50_000), {"role": "user", "content": " "}], max_tokens=9),
        "/v1/messages",
    ),
    "30 MB of white space": Request(lambda: chat(" " * 30 * MB, max_tokens=9), "/v1/messages"),
    "A 30 MB prompt with no word JSON": Request(
        lambda: chat("é" * 15 * MB, response_format={"type": "json_object"})
    ),
    # Parts, media and caching
    "Log probabilities of a million tokens": Request(
        lambda: chat(model="long", logprobs=True, top_logprobs=20)
    ),
    "Log probabilities of 10,000 tokens, streamed": Request(
        lambda: chat("Write 10000 words", logprobs=True, top_logprobs=20, stream=True)
    ),
    "Gemini's log probabilities of 10,000 tokens": Request(
        lambda: {
            "contents": [{"parts": [{"text": "Write 10000 words"}]}],
            "generationConfig": {"responseLogprobs": True, "logprobs": 20},
        },
        "/v1beta/models/m:generateContent",
    ),
    "128 choices of audio": Request(
        lambda: chat("Write 700 words", n=128, modalities=["audio"], audio={"format": "wav"})
    ),
    "30,000 MCP servers": Request(
        lambda: {
            "model": "m",
            "input": [{"type": "mcp_list_tools", "server_label": "a"}] * 10_000,
            "tools": [{"type": "mcp", "server_label": f"s{n}"} for n in range(30_000)],
        },
        "/v1/responses",
    ),
    "30,000 searches for 20,000 tools": Request(
        lambda: {
            "model": "m",
            "input": "hi",
            "tools": [{"type": "tool_search"}] * 30_000
            + [{"type": "function", "name": "f", "defer_loading": True}] * 20_000,
        },
        "/v1/responses",
    ),
    "20,000 documents to cite": Request(
        lambda: chat("What is w7?", documents=[words(100, n) for n in range(20_000)]), "/v2/chat"
    ),
    "40,000 cached blocks": Request(
        lambda: chat(
            messages=[{"role": "user", "content": [{"type": "text", "text": "a" * 500}] * 40_000}],
            max_tokens=9,
            cache_control={"type": "ephemeral"},
        ),
        "/v1/messages",
    ),
    "Five minutes of speech, streamed": Request(
        lambda: {
            "model": "m",
            "input": "a" * 5000,
            "response_format": "wav",
            "stream_format": "sse",
        },
        "/v1/audio/speech",
    ),
    "Ten images of 4,096 a side": Request(
        lambda: {"model": "m", "prompt": "a", "n": 10, "size": "4096x4096"},
        "/v1/images/generations",
    ),
    "2,048 flagged inputs": Request(lambda: {"input": ["w1"] * 2048}, "/v1/moderations"),
    "1,000 scripted embeddings": Request(
        lambda: {"model": "scripted", "input": ["a"] * 1000}, EMBED
    ),
    "Compacting 100,000 turns": Request(
        lambda: {"model": "m", "input": turns(100_000)}, "/v1/responses/compact"
    ),
    # Vectors
    "2,048 embeddings of 3,072, 4 at once": Request(
        lambda: embeddings(2048, 10, 3072), EMBED, at_once=4
    ),
    "Embeddings of 8 MB of text": Request(lambda: embeddings(2048, 500, 2), EMBED),
    "Embeddings in six types": Request(
        lambda: embeddings(
            512, 1, 3072, embedding_types=["float", "base64", "int8", "uint8", "binary", "ubinary"]
        ),
        "/v2/embed",
    ),
    "Ranking 10,000 documents": Request(
        lambda: {"model": "m", "query": "w1", "documents": embeddings(10_000, 150, 1)["input"]},
        "/v2/rerank",
    ),
}
