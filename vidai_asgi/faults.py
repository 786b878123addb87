"""Failures, for a rule's `fault`. docs/faults.md shows what each SDK makes of them."""

from .engine.faults import (
    bad_tool_json,
    content_filter,
    context_length,
    disconnect,
    empty_reply,
    gateway,
    hang,
    interleaved_tools,
    invalid_key,
    keepalive_comments,
    malformed_frame,
    model_not_found,
    network,
    overloaded,
    quota_exhausted,
    rate_limit,
    refusal,
    split_bytes,
    stall,
    stream_error,
    truncate,
    unknown_tool,
)

# Only some providers have these. They stay out of `__all__`, whose faults suit every provider.
# isort: split
from .engine.faults import FAULTS as _FAULTS
from .engine.faults import close as close
from .engine.faults import crlf as crlf
from .engine.faults import empty_data as empty_data
from .engine.faults import error_in_200 as error_in_200
from .engine.faults import late_choice as late_choice
from .engine.faults import no_finish_reason as no_finish_reason
from .engine.faults import prompt_filtered as prompt_filtered
from .engine.faults import same_tool_index as same_tool_index
from .engine.faults import tool_use_failed as tool_use_failed

ALL = tuple(_FAULTS)
"""The name of every fault. Later releases may add to it."""

__all__ = [
    "bad_tool_json",
    "content_filter",
    "context_length",
    "disconnect",
    "empty_reply",
    "gateway",
    "hang",
    "interleaved_tools",
    "invalid_key",
    "keepalive_comments",
    "malformed_frame",
    "model_not_found",
    "network",
    "overloaded",
    "quota_exhausted",
    "rate_limit",
    "refusal",
    "split_bytes",
    "stall",
    "stream_error",
    "truncate",
    "unknown_tool",
]
