"""One request to an upstream. It has a connection of its own, so nothing outlives the call."""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache
from urllib.request import getproxies, proxy_bypass

from ..core import limits
from ..core.errors import MockGPTError, bad_request, missing_extra
from ..core.outcome import Headers

try:
    import httpx2
except ImportError:
    raise missing_extra("`upstreams`", "cassettes") from None


@cache
def warm_up() -> ssl.SSLContext:
    """Certificates and httpx2's own imports are slow, so this is first called at load."""
    context = httpx2.create_ssl_context()
    httpx2.AsyncHTTPTransport(verify=context)
    return context


class Connection:
    """A bare transport follows no redirect, keeps no cookie, and logs no URL."""

    status: int
    headers: Headers

    def __init__(self, provider: str, timeout: float) -> None:
        self._provider, self._timeout = provider, timeout
        self._transport: httpx2.AsyncHTTPTransport | None = None
        self._response: httpx2.Response | None = None
        self._pieces: AsyncIterator[bytes]

    async def send(self, method: str, url: str, headers: Headers, body: bytes) -> None:
        """Wait for the response's head."""
        connect = min(self._timeout, limits.CONNECT_SECONDS)
        extensions = {"timeout": httpx2.Timeout(self._timeout, connect=connect).as_dict()}
        with self._as_our_errors():
            request = httpx2.Request(
                method, url, headers=headers, content=body, extensions=extensions
            )
            proxy = _proxy_for(request.url)
            self._transport = httpx2.AsyncHTTPTransport(verify=warm_up(), proxy=proxy)
            self._response = await self._transport.handle_async_request(request)
        self._response.request = request
        self.status = self._response.status_code
        self.headers = [(name.lower(), value) for name, value in self._response.headers.raw]
        self._pieces = self._response.aiter_bytes()
        if not 200 <= self.status <= 599:
            raise self._failed(f"answered with the status {self.status}")

    async def read(self) -> bytes:
        """The next piece of the body, decompressed. At its end, nothing."""
        with self._as_our_errors():
            return await anext(self._pieces, b"")

    async def close(self) -> None:
        if self._response:
            await self._response.aclose()
        if self._transport:
            await self._transport.aclose()

    @contextmanager
    def _as_our_errors(self) -> Iterator[None]:
        """Their own words may quote the request, key and all, so only their kind is told."""
        try:
            yield
        except (httpx2.InvalidURL, httpx2.LocalProtocolError):
            raise bad_request("This request's path or headers cannot be passed on.") from None
        except httpx2.ConnectTimeout:
            raise self._failed("did not accept a connection in time", 504) from None
        except httpx2.TimeoutException:
            problem = f"was silent for upstream_timeout_ms ({self._timeout * 1000:g})"
            raise self._failed(problem, 504) from None
        except httpx2.ConnectError as error:
            raise self._failed(f"cannot be reached ({error})") from None
        except (httpx2.HTTPError, OSError) as error:
            raise self._failed(f"broke off ({type(error).__name__})") from None

    def _failed(self, problem: str, status: int = 502) -> MockGPTError:
        return MockGPTError("MOCK_UPSTREAM", f"The upstream of {self._provider} {problem}.", status)


def _proxy_for(url: httpx2.URL) -> str | None:
    """The machine's proxy only ever gets a tunnel, so it never sees a key."""
    proxy = getproxies().get("https") if url.scheme == "https" else None
    if not proxy or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
