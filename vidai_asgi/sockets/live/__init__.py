"""Google's Live API."""

from .session import LiveSession, closing_for

__all__ = ["LiveSession", "closing_for"]
