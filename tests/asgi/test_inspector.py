"""The inspector in a browser, under a prefix and with a token."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from vidai_asgi import MockServer, VidaiASGI, VidaiMiddleware

from ..support import chat, need

MARKUP = '<img src=x onerror="document.title=1">'
CONFIG = {
    "control_token": "t",
    "record_bodies": True,
    "strict": True,
    "rules": [{"id": "echo", "regex": "img", "reply": MARKUP}],
}
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    need(chromium := shutil.which("chromium"), "chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """The inspector of a new mock, with its `prefix` and the URLs that it has `asked` for."""
    mounted = VidaiMiddleware(None, "/llm", CONFIG)

    class Mounted(VidaiASGI):
        async def __call__(self, scope, receive, send):
            await mounted(scope, receive, send)

    with MockServer(Mounted(), port=0) as server, browser.new_page() as page:
        page.prefix, page.asked = f"{server.url}/llm/", []
        page.on("request", lambda request: page.asked.append(request.url))
        page.goto(f"{page.prefix}_vidai")
        yield page


def send(page, prompt, answer):
    page.fill("#token", "t")
    page.fill("#prompt", prompt)
    page.click("text=Send >> nth=-1")
    expect(page.locator("#answer")).to_contain_text(answer)


def test_it_asks_for_the_token(page):
    expect(page.locator("#problem")).to_contain_text("control token")


def test_it_lists_calls_and_explains_the_newest_miss(page):
    send(page, MARKUP, MARKUP)
    send(page, "other", "No rule matches")
    expect(page.locator("#calls tr")).to_have_count(2)
    expect(page.locator("#rules td").last).to_have_text("1")
    page.click("#calls tr >> nth=0")
    expect(page.locator("#why")).to_contain_text("echo (prompt: wants /img/)")
    page.click("#calls tr >> nth=1")
    expect(page.locator("#request")).to_contain_text("<img src=x")


def test_it_shows_a_calls_warnings(page):
    page.request.post(f"{page.prefix}v1/chat/completions", data=chat("img", temperature=3))
    page.fill("#token", "t")
    page.click("#calls tr >> nth=0")
    expect(page.locator("#why")).to_contain_text("openai.range: Invalid 'temperature'")


def test_it_shows_a_request_and_its_frames_as_text(page):
    send(page, MARKUP, MARKUP)
    page.click("#calls tr >> nth=0")
    expect(page.locator("#request")).to_contain_text("<img src=x")
    expect(page.locator("#frames tr").last).to_contain_text("[DONE]")
    assert page.locator("img").count() == 0


def test_it_asks_for_nothing_outside_its_prefix(page):
    send(page, MARKUP, MARKUP)
    page.click("#calls tr >> nth=0")
    expect(page.locator("#frames tr").last).to_contain_text("[DONE]")
    assert len(page.asked) > 1 and all(url.startswith(page.prefix) for url in page.asked)
