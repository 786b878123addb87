"""Failures, for a rule's `fault`. docs/faults.md shows what each SDK makes of them."""

from .core.faults import (bad_tool_json, content_filter, context_length, disconnect, empty_reply, gateway, hang, interleaved_tools, invalid_key, keepalive_comments, malformed_frame, model_not_found, network, overloaded, quota_exhausted, rate_limit, refusal, split_bytes, stall, stream_error, truncate, unknown_tool)

__all__ = ['bad_tool_json', 'content_filter', 'context_length', 'disconnect', 'empty_reply', 'gateway', 'hang', 'interleaved_tools', 'invalid_key', 'keepalive_comments', 'malformed_frame', 'model_not_found', 'network', 'overloaded', 'quota_exhausted', 'rate_limit', 'refusal', 'split_bytes', 'stall', 'stream_error', 'truncate', 'unknown_tool']
