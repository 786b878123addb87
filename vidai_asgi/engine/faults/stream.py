"""An error of a chosen kind, in the middle of a stream."""

from typing import Literal

from ...core.errors import ProviderError
from ...wire.faults import StreamError
from ...wire.transmission import Transmission
from . import request

ErrorKind = Literal["server_error", "overloaded", "rate_limit", "quota_exhausted", "context_length"]


class ChosenStreamError(StreamError, frozen=True):
    kind: ErrorKind

    def error(self) -> ProviderError:
        """Each is worded as it would be in place of a reply."""
        errors = {
            "server_error": request.status_error(500),
            "overloaded": request.Overloaded().error(),
            "rate_limit": request.status_error(429),
            "quota_exhausted": request.QuotaExhausted().error(),
            "context_length": request.ContextLength().error(),
        }
        return errors[self.kind]

    def disturb(self, sending: Transmission) -> Transmission:
        sending.forms.require_error_kind(self.kind)
        return super().disturb(sending)
