import shutil
from contextlib import ExitStack

import httpx2
import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium
from vidai_asgi import MockServer, VidaiASGI, VidaiMiddleware

from ..support import need

QUICK_POLLS = """
const wait = setTimeout;
window.setTimeout = (work, ms, ...rest) => wait(work, ms < 2500 ? ms / 5 : ms, ...rest);
"""

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps a loop running in this thread, so it must not outlive its module."""
    need(shutil.which("chromium"), "chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def context(browser):
    context = browser.new_context(permissions=["clipboard-read"], timezone_id="UTC")
    context.add_init_script(QUICK_POLLS)
    return context


@pytest.fixture
def page(context):
    """A test fails if the page throws an error, or breaks its content policy."""
    with context.new_page() as page:
        errors = []
        page.on("pageerror", errors.append)
        page.on(
            "console", lambda said: "Content Security" in said.text and errors.append(said.text)
        )
        yield page
    assert errors == []


@pytest.fixture
def start():
    """`start(**settings)`: a client of a new mock, which is mounted at /llm on a real `server`."""
    with ExitStack() as stack:

        def start(**settings):
            usual = {"control": True, "record_bodies": True}
            mounted = VidaiMiddleware(None, "/llm", usual | settings)

            class Host(VidaiASGI):
                async def __call__(self, scope, receive, send):
                    await mounted(scope, receive, send)

            server = stack.enter_context(MockServer(Host(), port=0))
            http = stack.enter_context(httpx2.Client(base_url=f"{server.url}/llm"))
            http.server, http.mock = server, mounted.mock
            return http

        yield start
