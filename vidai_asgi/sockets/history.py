"""The limit on what a socket remembers of its conversation."""

from ..core import limits
from ..core.errors import MockGPTError


def require_room(items: int, size: int) -> None:
    if items > limits.SOCKET_ITEMS or size > limits.SOCKET_HISTORY_BYTES:
        most = f"{limits.SOCKET_ITEMS:,} items, of {limits.SOCKET_HISTORY_BYTES // limits.MIB} MiB"
        raise MockGPTError("MOCK_LIMIT", f"A socket's conversation may have {most} in all.", 400)


def share_of(text: str, share: float) -> str:
    """The words that have been heard, once that share of their sound has been."""
    if share >= 1:
        return text
    return text[: int(len(text) * share) + 1].rpartition(" ")[0]
