"""Faults that strike in place of the reply."""

import math
from http import HTTPStatus
from typing import ClassVar

from ...core.errors import ParticularError, ProviderError
from ...core.fault import Fault
from ...core.outcome import Drop, ErrorReport, Failure, Raw, is_transient
from ...core.output import HttpFault, ResponseDescription

_GATEWAY_PAGE = (
    "<html>\r\n<head><title>{0}</title></head>\r\n<body>\r\n<center><h1>{0}</h1></center>\r\n"
    "<hr><center>cloudflare</center>\r\n</body>\r\n</html>\r\n"
)


class RequestFault(Fault, frozen=True):
    def strike(self) -> Failure | Raw | Drop:
        """What the call comes to."""
        raise NotImplementedError

    def describe(self) -> ResponseDescription:
        """The same, as `MockGPT.generate` returns it."""
        outcome = self.strike()
        if isinstance(outcome, Drop):
            return ResponseDescription("reject", outcome.message)
        status = outcome.status if isinstance(outcome, Raw) else outcome.error.status
        return ResponseDescription("http", HttpFault(status))


class ErrorFault(RequestFault, frozen=True):
    """An error that providers have. A spec's `errors` table words it, under the fault's name."""

    status: ClassVar[int]
    message: ClassVar[str]

    def strike(self) -> Failure | Raw | Drop:
        return Failure(self.error())

    def error(self, retry_after: float | None = None) -> ProviderError:
        return ProviderError(
            self.name, self.message, self.status, code="MOCK_HTTP", retry_after=retry_after
        )


class RateLimit(ErrorFault, frozen=True):
    name = "rate_limit"
    status = 429
    message = "Rate limit exceeded. Please try again later."
    retry_after: float

    def strike(self) -> Failure | Raw | Drop:
        return Failure(self.error(self.retry_after))


class QuotaExhausted(ErrorFault, frozen=True):
    name = "quota_exhausted"
    status = 429
    message = "You have exceeded your quota. Please check your plan and billing."


class Overloaded(ErrorFault, frozen=True):
    name = "overloaded"
    status = 503
    message = "The service is overloaded. Please try again later."


class InvalidKey(ErrorFault, frozen=True):
    name = "invalid_key"
    status = 401
    message = "Invalid API key."


class ModelNotFound(ErrorFault, frozen=True):
    name = "model_not_found"
    status = 404
    message = "The model does not exist."


class ContextLength(ErrorFault, frozen=True):
    name = "context_length"
    status = 400
    message = "The prompt is longer than the model's context window."


class ParticularFault(ErrorFault, frozen=True):
    """An error that a provider has only if its spec's `errors` table has a row for it."""

    def error(self, retry_after: float | None = None) -> ProviderError:
        return ParticularError(self.name, self.message, self.status, code="MOCK_HTTP")


class ErrorIn200(ParticularFault, frozen=True):
    name = "error_in_200"
    status = 502
    message = "Provider returned error"


class PromptFiltered(ParticularFault, frozen=True):
    name = "prompt_filtered"
    status = 400
    message = "The prompt was filtered."


class ToolUseFailed(ParticularFault, frozen=True):
    name = "tool_use_failed"
    status = 400
    message = "Failed to call a function."


class ForcedStatus(RequestFault, frozen=True):
    """The provider's usual error for a status, from `X-Mock-Status` or `drop_pct`."""

    name = "status"
    status: int

    def strike(self) -> Failure | Raw | Drop:
        return Failure(status_error(self.status))


class Gateway(RequestFault, frozen=True):
    name = "gateway"
    status: int

    def strike(self) -> Failure | Raw | Drop:
        phrase = next((known.phrase for known in HTTPStatus if known == self.status), "Error")
        page = _GATEWAY_PAGE.format(f"{self.status} {phrase}").encode()
        report = ErrorReport("MOCK_HTTP", phrase, retryable=is_transient(self.status))
        return Raw(self.status, [(b"content-type", b"text/html")], page, report)


class Network(RequestFault, frozen=True):
    name = "network"

    def strike(self) -> Failure | Raw | Drop:
        return Drop("Simulated fault: network")


class Hang(RequestFault, frozen=True):
    name = "hang"

    @property
    def is_endless(self) -> bool:
        return True

    def strike(self) -> Failure | Raw | Drop:
        return Drop("Simulated fault: hang", math.inf)


def status_error(status: int, message: str | None = None) -> ProviderError:
    """The provider's usual error for an HTTP status; with a `message`, in those words."""
    return ProviderError(
        "status" if message is None else "scripted",
        f"Simulated error with status {status}." if message is None else message,
        status,
        code="MOCK_HTTP",
        retry_after=2 if status in (429, 503, 529) else None,
    )
