"""Finds the endpoint for a request: by method and path first, then by the spec's `match`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from msgspec import Struct, structs

from ...core import limits
from ...core.errors import MockGPTError
from ...core.incoming import Incoming
from ..specs.fields import Match, SpecText
from ..specs.paths import path_regex
from .endpoint import Endpoint
from .likeness import probably_meant, with_paths_like

_ENDS_IN_A_WORD = re.compile(r"[:/][a-zA-Z]+\Z")
_DEEPEST_PREFIX = 8


class Route(Struct, frozen=True):
    endpoint: Endpoint
    label: str
    """The spec's pattern, which unlike the path is one of a bounded set."""
    params: dict[str, str]
    model: str
    stream: bool
    condition: "Condition | None"
    served: bool = True
    """False if what stands in a parameter's place is an action, and not an id."""


class Router:
    def __init__(self, endpoints: Sequence[Endpoint]) -> None:
        self.endpoints = sorted(
            endpoints, key=lambda e: (-e.spec.priority, not e.origin.users, e.spec.match is None)
        )
        self.candidates = lru_cache(1024)(self._candidates)
        self.sockets = lru_cache(1024)(self._sockets)
        self.own_path = lru_cache(1024)(self._own_path)
        self.probably_meant = lru_cache(1024)(partial(probably_meant, self.endpoints))

    def _candidates(self, method: str, path: str) -> tuple[Route, ...]:
        return tuple(
            route
            for route in self._routes(path)
            if method in route.endpoint.methods or "*" in route.endpoint.methods
        )

    def _sockets(self, path: str) -> tuple[Route, ...]:
        return tuple(route for route in self._routes(path) if route.endpoint.spec.socket)

    def choose_socket(self, incoming: Incoming) -> Route | None:
        for route in self.sockets(incoming.path):
            if route.condition is None or route.condition.is_met(route, incoming):
                return route
        return None

    def _routes(self, path: str) -> Iterator[Route]:
        """Exact paths, then those under `/<provider>/`, then the catch-alls."""
        direct = list(filter(None, (_route(endpoint, path) for endpoint in self.endpoints)))
        yield from (route for route in direct if route.endpoint.spec.priority >= 0)
        provider, slash, rest = path[1:].partition("/")
        own = [endpoint for endpoint in self.endpoints if endpoint.provider == provider]
        for by_suffix in (False, True):
            prefixed = list(filter(None, (_route(e, slash + rest, by_suffix) for e in own)))
            yield from prefixed
            yield from (structs.replace(route, condition=None) for route in prefixed)
        yield from (route for route in direct if route.endpoint.spec.priority < 0)

    def serving(self, path: str) -> list[Endpoint]:
        """By any method."""
        return [route.endpoint for route in self._routes(path) if route.served]

    def choose(self, incoming: Incoming) -> Route:
        method, path = incoming.method, incoming.path
        for route in self.candidates(method, path):
            if route.condition is None or route.condition.is_met(route, incoming):
                if route.served and not self._is_for_another_provider(route, incoming):
                    return route
                break
        allowed = self._other_methods(method, path)
        if allowed and method not in allowed:
            raise wrong_method(incoming, allowed)
        raise MockGPTError("MOCK_ROUTE", f"Invalid URL ({method} {path:.200}).")

    def _is_for_another_provider(self, route: Route, incoming: Incoming) -> bool:
        """Whether another provider's SDK has asked for one of OpenAI's resources, as at /v1/files.

        It would not understand the answer. We know it by the signs that choose its list of models.
        """
        if route.endpoint.spec.resource is None or route.endpoint.provider != "openai":
            return False
        others = self.candidates("GET", "/v1/models")
        return any(other.condition.is_met(other, incoming) for other in others if other.condition)

    def _own_path(self, path: str) -> str | None:
        """The longest end of a path that a spec names, which leaves out any mount's prefix."""
        starts = [at for at, char in enumerate(path) if char == "/"][:_DEEPEST_PREFIX]
        named = [endpoint for endpoint in self.endpoints if endpoint.spec.priority >= 0]
        ends = (path[at:] for at in starts)
        return next((end for end in ends if any(_route(e, end) for e in named)), None)

    def _other_methods(self, method: str, path: str) -> list[str]:
        """A POST to a word, where other methods take an id, asks for an action that we lack."""
        routes = [route for route in self._routes(path) if route.served]
        if method == "POST" and _ENDS_IN_A_WORD.search(path):
            routes = [route for route in routes if not route.label.endswith("}")]
        return sorted({allowed for route in routes for allowed in route.endpoint.methods})

    def nearest(self, incoming: Incoming) -> Route:
        """The route in whose words to refuse a request that may have no route of its own."""
        return next(
            route
            for route in self._by_nearness(incoming)
            if route.condition is None or route.condition.is_met(route, incoming)
            if not self._is_for_another_provider(route, incoming)
        )

    def _by_nearness(self, incoming: Incoming) -> Iterator[Route]:
        """The path's own, then the provider whose SDK sent it, then those with paths like it."""
        path, model_lists = incoming.path, self.candidates("GET", "/v1/models")
        yield from self.candidates(incoming.method, path) or self.candidates("POST", path)
        yield from (route for route in model_lists if route.condition)
        yield from (route for route in self._routes(path) if route.served)
        for endpoint in with_paths_like(path, self.endpoints):
            yield Route(endpoint, "", {}, "", False, _condition(endpoint))
        yield from model_lists
        yield Route(self.endpoints[-1], "", {}, "", False, None)


def wrong_method(incoming: Incoming, allowed: list[str]) -> MockGPTError:
    message = f"{incoming.path:.200} takes {' or '.join(allowed)}, not {incoming.method:.20}."
    return MockGPTError("MOCK_METHOD", message, details={"allow": allowed})


def _route(endpoint: Endpoint, path: str, by_suffix: bool = False) -> Route | None:
    spec = endpoint.spec
    for label, params in _matches(endpoint, path, by_suffix):
        named = _search(spec.model_path, path)
        model = params.get("model") or (named[named.lastindex or 0] if named else "")
        streams = _search(spec.stream_path, path) is not None
        served = not (params and _search(spec.action_path, path))
        return Route(endpoint, label, params, model, streams, _condition(endpoint), served)
    return None


def _condition(endpoint: Endpoint) -> "Condition | None":
    return Condition(endpoint.spec.match) if endpoint.spec.match else None


def _search(pattern: SpecText | None, path: str) -> re.Match[str] | None:
    return re.search(pattern.text, path) if pattern else None


def _matches(
    endpoint: Endpoint, path: str, by_suffix: bool
) -> Iterator[tuple[str, dict[str, str]]]:
    for pattern in endpoint.spec.paths:
        fixed, brace, _ = pattern.partition("{")
        if not brace:
            if path == pattern or (by_suffix and path and pattern.endswith(path)):
                yield pattern, {}
        elif (
            path.startswith(fixed)
            and path.endswith(pattern.rpartition("}")[2])
            and (found := path_regex(pattern).fullmatch(path))
        ):
            yield pattern, found.groupdict()
    if (matcher := endpoint.spec.matcher) and (found := _search(matcher, path)):
        yield matcher.text, found.groupdict("")


class Condition:
    """A spec's `match`, compiled."""

    __slots__ = ("_fields", "_headers", "_model", "_query")

    def __init__(self, match: Match) -> None:
        self._model = re.compile(match.model.text) if match.model else None
        self._headers = [
            (name.lower().encode(), re.compile(pattern.text))
            for name, pattern in match.headers.items()
        ]
        self._query, self._fields = match.query, match.fields

    def is_met(self, route: Route, incoming: Incoming) -> bool:
        body = incoming.body if type(incoming.body) is dict else {}
        model = route.model or body.get("model")
        if self._model and type(model) is str and self._model.search(model, 0, limits.PATH_CHARS):
            return True
        for name, pattern in self._headers:
            value = incoming.headers.get(name)
            if value is not None and pattern.search(value.decode("latin-1")):
                return True
        if self._query and not incoming.query.keys().isdisjoint(self._query):
            return True
        return bool(self._fields and not body.keys().isdisjoint(self._fields))
