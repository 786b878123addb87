import asyncio
import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vidai_asgi import MockGPT, MockGPTError, Rule, generators, sources
from vidai_asgi.engine.web import download

from ..support import chat
from .test_mock import answer

HTML = "<title>T</title><nav>Menu</nav><main><p>The <b>sea</b> is wide.</p><script>x</script>海很大。</main>"
PAGES = {
    "/": (200, {"content-type": "text/html; charset=gbk"}, HTML.encode("gbk")),
    "/hop": (302, {"location": "/", "set-cookie": "a=b"}, b""),
    "/loop": (302, {"location": "/loop"}, b""),
    "/inward": (302, {"location": "http://private.test/"}, b""),
    "/members": (302, {"location": "/login"}, b""),
    "/login": (200, {"content-type": "text/html"}, b"<p>Password</p>"),
    "/challenge": (200, {"content-type": "text/html"}, b"<title>Just a moment</title><p>Wait</p>"),
    "/denied": (403, {}, b""),
    "/image": (200, {"content-type": "image/png"}, b"x"),
    "/bomb": (
        200,
        {"content-type": "text/plain", "content-encoding": "gzip"},
        gzip.compress(b"x" * 2_097_153),
    ),
}


def text(source):
    return generators.reply(source=source, template="{text}")


def reason(prompt="hi", **options):
    with pytest.raises(MockGPTError) as caught:
        answer(text(sources.web(**options)), prompt)
    assert caught.value.code == "MOCK_SOURCE"
    return caught.value.details["reason"]


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Whatever the guard does, these tests connect to nothing else."""
    get = download._get

    async def guarded(url, address, *rest):
        assert address == "127.0.0.1", f"the guard let {address} through"
        return await get(url, address, *rest)

    monkeypatch.setattr(download, "_get", guarded)


@pytest.fixture
def site(monkeypatch):
    """A loopback server that passes for the public host site.test."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            status, headers, body = PAGES[self.path]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def options(path):
        addresses = {"site.test": ["127.0.0.1"], "private.test": ["10.0.0.1"]}
        return {"url": f"http://site.test:{server.server_port}{path}", "resolver": addresses.get}

    monkeypatch.setattr(download, "is_public_address", "127.0.0.1".__eq__)
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.delenv("no_proxy")
    options.seen = seen
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield options
        server.shutdown()


def test_a_page_is_fetched_from_the_address_that_was_checked(site):
    source = sources.web(headers={"Accept-Language": "zh"}, **site("/hop"))
    assert answer(text(source)) == "The sea is wide.\n海很大。"
    last = site.seen[-1]
    assert last["host"].startswith("site.test:") and last["accept-language"] == "zh"
    assert "cookie" not in last and "authorization" not in last


FAILURES = {
    "/loop": "redirects",
    "/members": "login",
    "/challenge": "verification",
    "/denied": "http",
    "/image": "content_type",
    "/bomb": "too_large",
}


@pytest.mark.parametrize(("path", "why"), FAILURES.items())
def test_a_failure_keeps_its_cause(site, path, why):
    assert reason(**site(path)) == why
    assert len(site.seen) == {"/loop": 4, "/members": 2}.get(path, 1)


@pytest.mark.parametrize("path", FAILURES)
def test_a_failure_gives_the_fallback(site, path):
    source = sources.web(fallback="无法取得网页正文。", **site(path))
    mock = MockGPT([Rule(generator=generators.summary(source=source))])
    assert mock.generate_sync(chat()) == "无法取得网页正文。"
    assert mock.records[0].metadata["source_fallback"] is True


def test_each_hop_is_checked(site):
    assert reason(fallback="unused", **site("/inward")) == "address"


PRIVATE = [
    *("127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
    *("192.0.2.1", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1", "fc00::1"),
    *("::ffff:8.8.8.8", "64:ff9b::a00:1", "2002:a00:1::", "2001:db8::1", "ff02::1", "name", ""),
]


@pytest.mark.parametrize("address", PRIVATE)
def test_a_refused_address_never_becomes_the_fallback(address):
    assert not sources.is_public_address(address)
    assert (
        reason(url="http://site.test/", resolver=lambda _: ["8.8.8.8", address], fallback="x")
        == "address"
    )


def test_public_addresses():
    assert sources.is_public_address("8.8.8.8") and sources.is_public_address("2606:4700::1111")


def load(url, max_bytes):
    return sources.LoadedPage(f"{url} {max_bytes}".encode(), url, "text/plain")


def test_a_loader_gets_the_prompts_url_and_the_byte_limit():
    assert answer(text(sources.web(load=load)), "看 http://a.test/x。") == "http://a.test/x 2097152"


def test_a_function_gives_the_url_and_the_text_is_clipped():
    source = sources.web(lambda c: f"http://{c.prompt}", load=load, max_chars=9)
    assert answer(text(source)) == "http://hi"


@pytest.mark.parametrize(
    ("prompt", "why"),
    [
        ("none", "invalid_url"),
        ("http://a.test http://b.test", "invalid_url"),
        ("http://me:secret@a.test", "credentials"),
    ],
)
def test_a_prompt_needs_one_plain_url_even_with_a_fallback(prompt, why):
    assert reason(prompt, load=load, fallback="x") == why


@pytest.mark.parametrize(
    "options", [{"url": "file:///x"}, {"headers": {"cookie": "a"}}, {"profile": "x"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(MockGPTError, match=next(iter(options)).rstrip("s")):
        sources.web(**options)


def test_the_timeout_covers_the_whole_load():
    assert (
        reason(url="http://a.test", load=lambda *_: asyncio.Event().wait(), timeout_ms=10)
        == "timeout"
    )


@pytest.mark.parametrize(
    "prompt", ["请总结%s这个网站", "%s：谢谢", "【%s】", "[%s](%s)", "**%s**", "(see %s)."]
)
def test_the_url_is_found_among_words(prompt):
    source = sources.web(load=lambda url, _: sources.LoadedPage(url.encode(), url, "text/plain"))
    assert answer(text(source), prompt.replace("%s", "https://a.test")) == "https://a.test"


def test_loose_html():
    page = b"<head><title>T</title><body><article>One.</article><article><dt>Tide<dd>High</article>"
    source = sources.web(
        "http://a.test", load=lambda url, _: sources.LoadedPage(page, url, "text/html")
    )
    assert answer(text(source)) == "One.\nTide\nHigh"
