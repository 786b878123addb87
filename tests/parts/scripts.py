"""A script for each kind of part, and a way to ask each SDK for it whole and streamed."""

import anthropic
import httpx2
import openai

from vidai_asgi import Rule, VidaiASGI, responses
from vidai_asgi.testing import Transport

from ..sdks import gemini_client

URL = "https://example.com/ferries"
TEXT = "Ça va. Ferries run hourly. Enjoy!"
CLAIM = "Ferries run hourly."
SEARCH = {
    "web_search": {
        "query": "ferries",
        "results": [{"url": URL, "title": "Ferries", "content": "Every hour."}],
    }
}
FILES = {"file_search": {"query": "ferries", "results": [{"filename": "a.txt", "content": "Yes"}]}}


def citing(**source):
    return {"text": {"content": TEXT, "citations": [{"text": CLAIM, **source}]}}


SCRIPTS = {
    "web_search": [SEARCH, citing(url=URL)],
    "failed_search": [{"web_search": {"query": "ferries", "error": "unavailable"}}, TEXT],
    "web_fetch": [{"web_fetch": {"url": URL, "title": "Ferries", "content": "Hourly"}}, TEXT],
    "code_execution": ["Wait.", {"code_execution": {"code": 'print("2")', "output": "2\n"}}, TEXT],
    "file_search": [FILES, citing(filename="a.txt")],
    "mcp_tools": [{"mcp_tools": {"tools": ["ask"], "server": "wiki"}}, TEXT],
    "mcp_call": [{"mcp_call": {"name": "ask", "arguments": {"q": 1}, "output": "Yes"}}, TEXT],
    "failed_mcp_call": [{"mcp_call": {"name": "ask", "error": "Down"}}, TEXT],
    "mcp_approval": [{"mcp_approval": {"name": "ask", "arguments": {"q": 1}}}],
    "tool_search": [{"tool_search": ["lookup"]}, TEXT],
    "compaction": [{"compaction": "So far, ferries."}, TEXT],
    "redacted_thinking": [{"redacted_thinking": None}, TEXT],
    "image": [TEXT, {"image": {"prompt": "A ferry", "size": "64x48"}}],
    "audio": [{"audio": "Hello there"}],
    "shell": [{"shell": ["ls", "pwd"]}],
    "patch": [{"patch": {"path": "a.py", "diff": "@@\n-a\n+b\n"}}],
    "computer": [{"computer": [{"type": "click", "button": "left", "x": 1, "y": 2}]}],
}
CARRIED = {
    "responses": [name for name in SCRIPTS if name != "audio"],
    "anthropic": [
        *("web_search", "failed_search", "web_fetch", "code_execution", "mcp_call"),
        *("failed_mcp_call", "tool_search", "compaction", "redacted_thinking"),
    ],
    "gemini": ["web_search", "web_fetch", "code_execution", "file_search", "image", "audio"],
    "chat": ["web_search", "audio"],
}
INCLUDE = [
    *("web_search_call.action.sources", "web_search_call.results"),
    *("code_interpreter_call.outputs", "file_search_call.results"),
]
"""Makes Responses show all that its tools found."""
USER = [{"role": "user", "content": "When do ferries run?"}]


def saying(*items, **options):
    return [Rule(generator=responses.parts(items, **options))]


def app_saying(*items, **config):
    """Its ids and times are the same after each `mock.reset()`."""
    rules = saying(*items) if items else []
    return VidaiASGI({"rules": rules, "seed": 1, "clock": lambda: 1e12, **config})


def _over(app):
    return {
        "api_key": "k",
        "http_client": httpx2.Client(transport=Transport(app)),
        "max_retries": 0,
    }


def openai_on(app, path="/v1"):
    return openai.OpenAI(base_url=f"http://localhost{path}", **_over(app))


def anthropic_on(app):
    return anthropic.Anthropic(base_url="http://localhost", **_over(app))


def gemini_on(app, **options):
    return gemini_client("http://localhost", Transport(app), **options)
