"""Where a text generator's text can come from, other than the prompt."""

from .engine.web import LoadedPage, web
from .engine.web.addresses import is_public_address

__all__ = ["LoadedPage", "is_public_address", "web"]
