"""OpenAI's Realtime API."""

from .session import RealtimeSession

__all__ = ["RealtimeSession"]
