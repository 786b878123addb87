"""Explicit replies, errors and network failures, for a rule's `generator`."""

from .core.output import http_error, reject, text, tool_calls

__all__ = ["http_error", "reject", "text", "tool_calls"]
