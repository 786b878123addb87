"""The one exception that users catch, and its provider-worded form."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

PLACEHOLDER = re.compile(r"\{(\w+)\}")
"""In the wording of an error, a `{name}` that is filled in."""

STATUSES = {
    "MOCK_REQUEST": 400,
    "MOCK_FAULT": 400,
    "MOCK_HOST": 403,
    "MOCK_CORS": 403,
    "MOCK_ROUTE": 404,
    "MOCK_METHOD": 405,
    "MOCK_TIMEOUT": 408,
    "MOCK_BODY_LIMIT": 413,
    "MOCK_LIMIT": 429,
    "MOCK_UPSTREAM": 502,
    "MOCK_STATE": 503,
}


class MockGPTError(Exception):
    """Anything that the mock refuses or fails to do. `code` is one of the `MOCK_*` codes."""

    def __init__(
        self, code: str, message: str, status: int | None = None, details: Any = None
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.status = status or STATUSES.get(code, 500)
        self.details = details

    def __str__(self) -> str:
        return self.message


class ProviderError(MockGPTError):
    """An error that real providers have too. A spec's `errors` table words it, by `kind`.

    `facts` fill the `{placeholders}` of that wording; `message` serves where there is none.
    `words` are in the provider's terms already, and beat the table's.
    """

    def __init__(
        self,
        kind: str,
        message: str,
        status: int = 400,
        *,
        code: str = "MOCK_REQUEST",
        retry_after: float | None = None,
        words: Mapping[str, Any] | None = None,
        **facts: object,
    ) -> None:
        super().__init__(code, message, status)
        self.kind = kind
        self.retry_after = retry_after
        self.words = words or {}
        self.facts = facts


class ParticularError(ProviderError):
    """One that only some providers have."""


def bad_request(message: str, param: str | None = None) -> ProviderError:
    return ProviderError("invalid_request", message, param=param)


def missing_field(param: str) -> ProviderError:
    return ProviderError("missing_field", f"Missing required parameter: '{param}'.", param=param)


def no_form(endpoint: str, what: str, why: str) -> MockGPTError:
    """For a fault or a reply that a provider cannot express."""
    return MockGPTError("MOCK_FAULT", f"{endpoint} has no form for {what}: {why}.")


def bad_config(message: str) -> MockGPTError:
    return MockGPTError("MOCK_CONFIG", message)


def missing_extra(feature: str, extra: str) -> MockGPTError:
    return bad_config(
        f"{feature} needs the `{extra}` extra. "
        f"In a clone of vidai-asgi, run: pip install '.[{extra}]'"
    )


@contextmanager
def within(place: str) -> Iterator[None]:
    """Prefix configuration errors with where they arose: a file, then a rule, then a key."""
    try:
        yield
    except MockGPTError as error:
        if error.code != "MOCK_CONFIG":
            raise
        raise bad_config(f"{place}: {error.message}") from None


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A sentence that rejects a name and offers the nearest one, or all of them."""
    names = sorted(known)
    if nearest := get_close_matches(str(name)[:100], names, n=1):
        return f"unknown {what} {name!r:.100}; did you mean {nearest[0]!r}?"
    return f"unknown {what} {name!r:.100}; " + (
        f"use one of: {', '.join(names)}" if names else "remove it"
    )
