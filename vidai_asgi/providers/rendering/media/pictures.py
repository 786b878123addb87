"""A placeholder picture, as PNG, JPEG or WebP, and a video of it."""

import re
from functools import lru_cache

from ....core import limits
from ....core.budget import spend
from ....core.errors import bad_request
from ....core.hosted import IMAGE_SIZE_PATTERN
from .jpeg import jpeg
from .mp4 import mp4
from .png import png
from .webp import webp

_WRITERS = {"png": png, "jpeg": jpeg, "webp": webp}


def image(size: object = None, format: object = None) -> bytes:
    """`size` is `WIDTHxHEIGHT` or `auto`."""
    if (format := str(format or "png")) not in _WRITERS:
        message = f"'output_format' must be one of: {', '.join(_WRITERS)}."
        raise bad_request(message, "output_format")
    return _picture(format, *_sides(size))


def video(size: object = None) -> bytes:
    """An MP4 that shows the picture for four seconds."""
    width, height = _sides(size or "720x1280")
    return mp4(_picture("jpeg", width, height), width, height)


def _sides(size: object) -> tuple[int, int]:
    found = re.match(IMAGE_SIZE_PATTERN, "1024x1024" if size in (None, "auto") else str(size))
    if not found or max(map(int, found.groups())) > limits.IMAGE_SIDE:
        raise bad_request(
            f"'size' must be like 1024x1024, up to {limits.IMAGE_SIDE} a side.", "size"
        )
    return int(found[1]), int(found[2])


def _picture(format: str, width: int, height: int) -> bytes:
    # A remembered picture costs the same, so that no request's fate depends on earlier ones.
    spend("the picture", 5 * height + width * height // 500)
    return _remembered(format, width, height)


@lru_cache(maxsize=limits.PICTURES)
def _remembered(format: str, width: int, height: int) -> bytes:
    return _WRITERS[format](width, height)
