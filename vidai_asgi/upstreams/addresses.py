"""Which upstream a request may go to, and the URL and headers that it has there."""

import logging
import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct

from ..core.clients import KEY
from ..core.errors import bad_config, bad_request, unknown
from ..core.incoming import KEY_HEADERS, Incoming
from ..core.outcome import Headers
from ..providers.real import RealProvider, real_providers
from ..providers.routing.router import Route, Router

logger = logging.getLogger("vidai_asgi")

_NOT_PASSED_ON = re.compile(
    # These describe the connection to us, or could steer a gateway on the way.
    rb"host|connection|keep-alive|upgrade|http2-settings|te|trailer|transfer-encoding|expect"
    rb"|content-length|accept-encoding|proxy-.*|forwarded|x-forwarded-.*|x-real-ip"
    rb"|x-(original|rewrite)-ur[il]|x-host"
    # These are for the mock, or for the site that mounts it.
    rb"|x-vidai-.*|x-mock-status|cookie|origin|referer|sec-.*"
)
_SIGNATURE_HEADERS = (b"authorization", b"x-amz-security-token", b"x-amz-date")
_BEDROCK_KEY_STARTS = (b"ABSK", b"bedrock-api-key-")
_ASKED_BY_BROWSERS = re.compile(r"/(favicon\.ico|robots\.txt|\.well-known/.*)?")
_STEPS_UP = re.compile(r"(^|[/\\])\.\.?([/\\;]|$)")
_VERSION = re.compile(r"/v\d+\w*(?=/|$)")
_SAFE_IN_A_PATH = "/%:@!$&'()*+,;="


class Upstream(Struct, frozen=True):
    provider: str
    url: str
    key: bytes | None = None
    """A developer's real key, which is sent in place of the fixture's."""

    def __repr__(self) -> str:
        return f"Upstream({self.provider}, {self.url})"

    def may_have(self, incoming: Incoming) -> bool:
        """Whether to pass on a path that has no spec, whose provider is only a guess."""
        if _ASKED_BY_BROWSERS.fullmatch(incoming.path):
            return False
        # Another provider's kind of key shows that the guess is wrong.
        own = real_providers().get(self.provider, RealProvider()).key_header
        others = (name for name in KEY_HEADERS if name.decode() not in (own, "authorization"))
        if any(name in incoming.headers for name in others):
            return False
        return own == "x-goog-api-key" or "key" not in incoming.query

    def url_for(self, incoming: Incoming, route: Route) -> str:
        base = urlsplit(self.url)
        path = _as_sent(incoming).removeprefix(f"/{self.provider}/").removeprefix("/")
        path = f"/{path}"
        if _STEPS_UP.search(unquote(unquote(path))):
            raise bad_request("A path with `.` or `..` in it is not passed on.")
        if not base.path and route.served:  # clients may leave out a start such as /v1
            named = route.endpoint.spec.paths
            path = next((whole for whole in named if whole.endswith(path)), path)
        elif _VERSION.search(base.path) and (version := _VERSION.search(path)):
            path = path[version.end() :]
        query = self._query(incoming.raw_query)
        return f"{self.url}{path}?{query}" if query else f"{self.url}{path}"

    def _query(self, query: bytes) -> str:
        pairs = [pair for pair in query.split(b"&") if not pair.startswith(b"chaos_status=")]
        if self.key:
            pairs = [b"key=" + self.key if p == b"key=" + KEY.encode() else p for p in pairs]
        return quote(b"&".join(pairs), safe=_SAFE_IN_A_PATH + "?[]")

    def headers_for(self, incoming: Incoming) -> Headers:
        headers = {n: v for n, v in incoming.headers.items() if not _NOT_PASSED_ON.fullmatch(n)}
        if headers.get(b"authorization", b"").startswith(b"AWS4-"):
            # boto3 sends a bearer token only over https, but a session token anywhere.
            token = headers.get(b"x-amz-security-token", b"")
            headers = {n: v for n, v in headers.items() if n not in _SIGNATURE_HEADERS}
            bearer = token if token.startswith(_BEDROCK_KEY_STARTS) else self.key
            if bearer:
                headers[b"authorization"] = b"Bearer " + bearer
            else:
                _warn_of_signatures()
        for name in KEY_HEADERS if self.key else ():
            scheme, space, key = headers.get(name, b"").rpartition(b" ")
            if self.key and key == KEY.encode():
                headers[name] = scheme + space + self.key
        return [*headers.items(), (b"accept-encoding", b"identity")]


@cache
def _warn_of_signatures() -> None:
    logger.warning(
        "An AWS signature holds only for the host that it was made for, so it is not passed on. "
        "Give the client a Bedrock API key: as its bearer token, or in boto3 as aws_session_token."
    )


def _as_sent(incoming: Incoming) -> str:
    """The path within the mount, with the client's own escapes, such as those in Bedrock's ARNs."""
    sent = (incoming.raw_path or b"").partition(b"?")[0]
    for at in (found.start() for found in re.finditer(b"/", sent[:2048])):
        if unquote(sent[at:]).rstrip("/") == incoming.path:
            return quote(sent[at:], safe=_SAFE_IN_A_PATH)
    return quote(incoming.path, safe=_SAFE_IN_A_PATH.replace("%", ""))


def upstreams_of(given: Mapping[str, str | None], router: Router) -> dict[str, Upstream]:
    known = {endpoint.provider for endpoint in router.endpoints}
    upstreams = {}
    for name, url in given.items():
        if name not in known:
            raise bad_config(f"`upstreams`: {unknown('provider', name, known)}")
        if not (url := url or real_providers().get(name, RealProvider()).url):
            raise bad_config(f"`upstreams.{name}`: it has no usual address; give its URL")
        upstreams[name] = Upstream(name, url.rstrip("/"))
    return upstreams
