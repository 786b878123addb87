"""`python -m benchmarks.picture`: takes the manual's picture of the inspector."""

from contextlib import suppress
from pathlib import Path

import httpx2

from vidai_asgi import MockServer

from .browser import chromium

PICTURE = Path(__file__).parents[1] / "docs" / "inspector.png"
TICKETS = "Summarise this week's tickets"
REPLY = {
    "reasoning": "It has shipped, so I will give the day that it arrives.",
    "content": "Order 4417 left Bergen this morning, and should reach you on Thursday.",
}
CONFIG = {
    "control": True,
    "record_bodies": True,
    "mode": "realistic",
    "seed": 1,
    "rules": [
        {"id": "greeting", "prompt": "Hello!", "reply": "Hi there. How can I help?"},
        {"id": "busy", "prompt": TICKETS, "times": 1, "fault": "rate_limit"},
        {"id": "story", "regex": "story", "fault": "disconnect; after=8"},
        {"id": "order", "tool_result": "shipped", "generator": {"text": REPLY}},
    ],
}


def user(content: object) -> dict[str, object]:
    return {"role": "user", "content": content}


LOOKUP = {"type": "tool_use", "id": "toolu_01", "name": "lookup_order", "input": {"id": 4417}}
FOUND = {"type": "tool_result", "tool_use_id": "toolu_01", "content": "shipped, due Thursday"}
AGENT = {
    "model": "claude-sonnet-4-5",
    "max_tokens": 1024,
    "stream": True,
    "system": "You are the support agent of a small bookshop. Be brief.",
    "tools": [{"name": "lookup_order", "input_schema": {"type": "object"}}],
    "messages": [
        user("Where is my order 4417?"),
        {"role": "assistant", "content": [LOOKUP]},
        user([FOUND]),
    ],
}
CALLS = [
    ("/v1/chat/completions", {"model": "gpt-4o", "messages": [user("Hello!")]}),
    (
        "/model/amazon.nova-pro-v1:0/converse",
        {"messages": [user([{"text": "Why is the sea salty?"}])]},
    ),
    ("/v1/v1/messages", AGENT),
    (
        "/v1beta/models/gemini-2.5-pro:generateContent",
        {"contents": [{"parts": [{"text": "Name three ports"}]}]},
    ),
    ("/v1/responses", {"model": "gpt-5", "input": "Tell me a story", "stream": True}),
    ("/v1/chat/completions", {"model": "gpt-5", "messages": [user(TICKETS)]}),
    ("/v1/chat/completions", {"model": "gpt-5", "messages": [user(TICKETS)], "max_tokens": 500}),
    ("/api/chat", {"model": "llama3.2", "messages": [user("Hello!")]}),
    ("/v1/messages", AGENT),
]


def main() -> None:
    with MockServer(CONFIG, port=0) as server, chromium() as browser:
        for path, body in CALLS:
            with suppress(httpx2.TransportError):  # the story is cut
                httpx2.post(server.url + path, json=body, timeout=30)
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        page.goto(server.url)
        page.click("#calls tr")
        page.wait_for_selector("#reply p")
        page.click("h1")
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
