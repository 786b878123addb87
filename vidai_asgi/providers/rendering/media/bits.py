"""Bits as text of ones and zeros, which Python joins and repeats faster than it shifts numbers."""


def bits(value: int, width: int) -> str:
    """The highest bit comes first."""
    return f"{value:0{width}b}" if width else ""


def to_bytes(text: str, padding: str = "0") -> bytes:
    """`padding` fills what is left of the last byte."""
    text += padding * (-len(text) % 8)
    return int(text, 2).to_bytes(len(text) // 8)
