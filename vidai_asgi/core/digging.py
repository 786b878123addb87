"""Reads from JSON whose shape nobody has checked. What is missing or mistyped comes out empty."""

from .jsontext import Json


def dig(value: Json, path: str) -> Json:
    """The value at a dotted path, in which `0` is a list's first item."""
    for step in path.split("."):
        if step == "0":
            value = value[0] if isinstance(value, list) and value else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def list_at(value: Json, path: str) -> list[Json]:
    return found if isinstance(found := dig(value, path), list) else []


def object_at(value: Json, path: str) -> dict[str, Json]:
    return found if isinstance(found := dig(value, path), dict) else {}


def text_at(value: Json, path: str) -> str:
    return found if isinstance(found := dig(value, path), str) else ""


def count_at(value: Json, path: str) -> int:
    return max(0, int(found)) if isinstance(found := dig(value, path), int | float) else 0


def texts_at(value: Json, path: str) -> tuple[str, ...]:
    return tuple(item for item in list_at(value, path) if isinstance(item, str))
