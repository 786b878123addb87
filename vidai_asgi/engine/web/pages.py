"""The readable text of a page, or the real reason why it has none."""

import builtins
import re
from email.message import Message
from urllib.parse import urlsplit

from msgspec import Struct

from ...core.errors import MockGPTError

_NOISE = "script, style, noscript, template, svg, nav, aside, footer, title, iframe, [hidden]"
_BLOCKS = "p, div, li, dt, dd, tr, br, h1, h2, h3, h4, h5, h6, pre, blockquote, figcaption, "
_BLOCKS += "section, article, header"
_CHALLENGE = re.compile(
    r"(?i)just a moment|attention required|verify (that )?you are (a )?human|are you a robot"
    r"|checking your browser|安全验证|人机验证"
)
_LOGIN = re.compile(r"(?i)(^|[/.])(log-?in|sign-?in|sso|passport)([/.]|$)")
_SHORT_PAGE = 1000


class LoadedPage(Struct, frozen=True):
    bytes: builtins.bytes
    url: str
    """Where it came from, after any redirects."""
    content_type: str
    status: int = 200


def failed(reason: str, message: str, **facts: object) -> MockGPTError:
    return MockGPTError("MOCK_SOURCE", message, details={"reason": reason, **facts})


def too_large(max_bytes: int) -> MockGPTError:
    return failed("too_large", f"The page is larger than max_bytes ({max_bytes:,}).")


def text_of(page: LoadedPage, asked_for: str) -> str:
    if not 200 <= page.status < 300:
        raise failed("http", f"The page gave HTTP status {page.status}.", status=page.status)
    if _is_login(page.url) and not _is_login(asked_for):
        raise failed("login", "The page redirects to a login.")
    header = Message()
    header["content-type"] = page.content_type
    kind, charset = header.get_content_type(), header.get_content_charset()
    if kind in ("text/html", "application/xhtml+xml"):
        text = _from_html(page.bytes, charset)
    elif kind in ("text/plain", "text/markdown"):
        try:
            text = page.bytes.decode(charset or "utf-8-sig", errors="replace").strip()
        except LookupError:
            raise failed("encoding", f"The page's charset, {charset!r:.40}, is unknown.") from None
    else:
        raise failed("content_type", f"The page is {kind:.80}, and not HTML or plain text.")
    if not text:
        raise failed("empty", "The page has no readable text.")
    return text


def _is_login(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN.search(parts.netloc + parts.path))


def _from_html(data: bytes, charset: str | None) -> str:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(data, "html.parser", from_encoding=charset)
    title = soup.title.get_text() if soup.title else ""
    for tag in soup.select(_NOISE):
        tag.extract()
    for tag in soup.select(_BLOCKS):
        tag.insert(0, "\0")
        tag.append("\0")
    for tag in soup.select("td, th"):
        tag.append(" ")
    articles = soup.find_all("article")
    main = soup.find("main") or (articles[0] if len(articles) == 1 else soup)
    text = "\n".join(filter(None, (" ".join(line.split()) for line in main.get_text().split("\0"))))
    if len(text) < _SHORT_PAGE and _CHALLENGE.search(f"{title} {text[:200]}"):
        raise failed("verification", "The site answered with a verification page.")
    return text
