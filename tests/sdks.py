"""One way to ask each official SDK, so that a test can be run on all of them."""

import json
from dataclasses import dataclass, field

import anthropic
import boto3
import botocore.config
import httpx2
import openai
from google import genai
from google.genai import types

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


@dataclass
class Said:
    deltas: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    """Each a name, and its arguments as text or as data."""
    finish: str | None = None
    usage: tuple | None = None
    reasoning: str = ""
    refusal: str = ""

    @property
    def text(self):
        return "".join(self.deltas)

    @property
    def parsed_calls(self):
        """A streamed call with no arguments may have no text."""
        return [
            (name, json.loads(a or "{}") if isinstance(a, str) else a) for name, a in self.calls
        ]


class Sdk:
    """`ask` fills `said` as it goes, so that what arrived before an error can be seen."""

    def __init__(self, url, transport=None, timeout=10, retries=0):
        self.url, self.transport, self.timeout, self.retries = url, transport, timeout, retries

    def options(self):
        http = httpx2.Client(transport=self.transport, verify=False)
        return {
            "api_key": "k",
            "max_retries": self.retries,
            "timeout": self.timeout,
            "http_client": http,
        }

    def ask(self, prompt="hi", stream=False, tools=(), system=None):
        self.said = Said()
        self.run(self.said, prompt, stream, tools, system)
        return self.said


class Chat(Sdk):
    def run(self, said, prompt, stream, tools, system):
        client = openai.OpenAI(base_url=f"{self.url}/v1", **self.options())
        messages = [{"role": "system", "content": system}] * bool(system)
        asked = {"model": "m", "messages": [*messages, {"role": "user", "content": prompt}]}
        if tools:
            functions = ({"name": name, "parameters": SCHEMA} for name in tools)
            asked["tools"] = [{"type": "function", "function": f} for f in functions]
        if stream:
            asked |= {"stream": True, "stream_options": {"include_usage": True}}
        result = client.chat.completions.create(**asked)
        for chunk in result if stream else [result]:
            if chunk.usage:
                said.usage = chunk.usage.prompt_tokens, chunk.usage.completion_tokens
            for choice in chunk.choices:
                message = choice.delta if stream else choice.message
                said.deltas += filter(None, [message.content])
                said.refusal += message.refusal or ""
                said.finish = choice.finish_reason
                for call in message.tool_calls or ():
                    if call.id:
                        said.calls.append([call.function.name, ""])
                    said.calls[call.index if stream else -1][1] += call.function.arguments


class Responses(Sdk):
    def run(self, said, prompt, stream, tools, system):
        client = openai.OpenAI(base_url=f"{self.url}/v1", **self.options())
        offered = [{"type": "function", "name": name, "parameters": SCHEMA} for name in tools]
        response = client.responses.create(
            model="m", input=prompt, instructions=system, tools=offered, stream=stream
        )
        if stream:
            events, response = response, None
            for event in events:
                if event.type == "response.output_text.delta":
                    said.deltas.append(event.delta)
                elif event.type in ("response.completed", "response.incomplete"):
                    response = event.response
        if response:
            said.deltas = said.deltas or [response.output_text]
            said.finish = getattr(response.incomplete_details, "reason", response.status)
            said.usage = response.usage.input_tokens, response.usage.output_tokens
            for item in response.output:
                if item.type == "function_call":
                    said.calls.append([item.name, item.arguments])
                elif item.type == "reasoning":
                    said.reasoning += "".join(part.text for part in item.summary)
                elif item.type == "message":
                    said.refusal += getattr(item.content[0], "refusal", "")


class Anthropic(Sdk):
    def run(self, said, prompt, stream, tools, system):
        result = anthropic.Anthropic(base_url=self.url, **self.options()).messages.create(
            model="m",
            max_tokens=1000,
            messages=[{"role": "user", "content": prompt}],
            system=system or anthropic.omit,
            tools=[{"name": name, "input_schema": SCHEMA} for name in tools],
            stream=stream,
        )
        if not stream:
            said.finish = result.stop_reason
            said.usage = result.usage.input_tokens, result.usage.output_tokens
            said.calls = [[b.name, b.input] for b in result.content if b.type == "tool_use"]
            said.deltas = [b.text for b in result.content if b.type == "text"]
            said.reasoning = "".join(b.thinking for b in result.content if b.type == "thinking")
            return
        calls = {}
        for event in result:
            if event.type == "content_block_start" and event.content_block.type == "tool_use":
                said.calls.append(calls.setdefault(event.index, [event.content_block.name, ""]))
            elif event.type == "content_block_delta":
                said.deltas += filter(None, [getattr(event.delta, "text", "")])
                said.reasoning += getattr(event.delta, "thinking", "")
                if event.delta.type == "input_json_delta" and event.index in calls:
                    calls[event.index][1] += event.delta.partial_json
            elif event.type == "message_delta":
                said.finish = event.delta.stop_reason
                said.usage = event.usage.input_tokens, event.usage.output_tokens


def gemini_client(url, transport=None, timeout=10, **options):
    arguments = {"transport": transport} if transport else {}
    http = types.HttpOptions(
        base_url=url,
        timeout=int(timeout * 1000),
        client_args=arguments,
        async_client_args=arguments,
    )
    return genai.Client(api_key="k", http_options=http, **options)


class Gemini(Sdk):
    def run(self, said, prompt, stream, tools, system):
        client = gemini_client(self.url, self.transport, self.timeout)
        declared = [{"name": name, "parameters_json_schema": SCHEMA} for name in tools]
        config = {
            "system_instruction": system,
            "tools": [{"function_declarations": declared}] * bool(tools),
        }
        call = client.models.generate_content_stream if stream else client.models.generate_content
        result = call(model="m", contents=prompt, config=config)
        for chunk in result if stream else [result]:
            [candidate], usage = chunk.candidates, chunk.usage_metadata
            said.finish = candidate.finish_reason and candidate.finish_reason.value
            said.usage = usage.prompt_token_count, usage.candidates_token_count
            for part in candidate.content.parts or ():
                if part.function_call:
                    said.calls.append([part.function_call.name, part.function_call.args])
                elif part.thought:
                    said.reasoning += part.text
                elif part.text:
                    said.deltas.append(part.text)


_SESSION = boto3.Session(aws_access_key_id="k", aws_secret_access_key="s", region_name="us-east-1")


def bedrock_client(url, timeout=10, retries=0):
    config = botocore.config.Config(
        read_timeout=timeout, retries={"total_max_attempts": retries + 1}
    )
    return _SESSION.client("bedrock-runtime", endpoint_url=url, config=config)


class Bedrock(Sdk):
    def run(self, said, prompt, stream, tools, system):
        client = bedrock_client(self.url, self.timeout, self.retries)
        asked = {"modelId": "m", "messages": [{"role": "user", "content": [{"text": prompt}]}]}
        if system:
            asked["system"] = [{"text": system}]
        if tools:
            specs = ({"name": name, "inputSchema": {"json": SCHEMA}} for name in tools)
            asked["toolConfig"] = {"tools": [{"toolSpec": spec} for spec in specs]}
        if not stream:
            result = client.converse(**asked)
            said.finish = result["stopReason"]
            said.usage = result["usage"]["inputTokens"], result["usage"]["outputTokens"]
            for block in result["output"]["message"]["content"]:
                said.deltas += filter(None, [block.get("text")])
                said.reasoning += (
                    block.get("reasoningContent", {}).get("reasoningText", {}).get("text", "")
                )
                if use := block.get("toolUse"):
                    said.calls.append([use["name"], use["input"]])
            return
        calls = {}
        for event in client.converse_stream(**asked)["stream"]:
            [(name, data)] = event.items()
            if name == "contentBlockStart":
                calls[data["contentBlockIndex"]] = call = [data["start"]["toolUse"]["name"], ""]
                said.calls.append(call)
            elif name == "contentBlockDelta":
                said.deltas += filter(None, [data["delta"].get("text")])
                said.reasoning += data["delta"].get("reasoningContent", {}).get("text", "")
                if use := data["delta"].get("toolUse"):
                    calls[data["contentBlockIndex"]][1] += use["input"]
            elif name == "messageStop":
                said.finish = data["stopReason"]
            elif name == "metadata":
                said.usage = data["usage"]["inputTokens"], data["usage"]["outputTokens"]


SDKS = {
    "OpenAI chat": Chat,
    "Responses": Responses,
    "Anthropic": Anthropic,
    "Gemini": Gemini,
    "Bedrock": Bedrock,
}
