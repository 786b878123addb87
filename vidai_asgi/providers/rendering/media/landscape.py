"""The placeholder picture: a sun and two hills in a frame, drawn one row at a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ....core.budget import may_pause

PALETTE = [(71, 85, 105), (186, 224, 247), (253, 200, 70), (120, 184, 140), (62, 140, 100)]
"""The red, green and blue of each colour below."""
_FRAME, _SKY, _SUN, _FAR_HILL, _NEAR_HILL = (bytes([place]) for place in range(len(PALETTE)))


class Row(NamedTuple):
    pixels: bytes
    """Each is a place in the palette."""
    starts: list[int]
    """Where each run of one colour begins. Writers work by runs, as pixels are far too many."""


def rows(width: int, height: int) -> Iterator[Row]:
    """From the top. The scene is a square in the middle; sky and ground fill any other shape."""
    side = min(width, height)
    left, top = (width - side) // 2, (height - side) // 2
    frame = max(1, side // 32) if side >= 8 else 0

    def spans(y: int) -> list[tuple[bytes, int, int]]:
        """What covers the sky in this row, farthest first: a colour, its start and its end."""
        if not frame <= y < height - frame:
            return [(_FRAME, 0, width)]
        down = (y + 0.5 - top) / side  # 0 at the top of the square, and 1 at its bottom
        if down > 0.8:
            return [(_NEAR_HILL, 0, width)]
        shapes = [  # each has a colour, a middle, and how far it reaches to either side
            (_SUN, 0.72, math.sqrt(max(0, 0.1**2 - (down - 0.27) ** 2))),
            (_FAR_HILL, 0.68, down - 0.54),
            (_NEAR_HILL, 0.36, down - 0.42),
        ]
        return [
            (colour, left + round((middle - reach) * side), left + round((middle + reach) * side))
            for colour, middle, reach in shapes
            if reach > 0
        ]

    sides = [(_FRAME, 0, frame), (_FRAME, width - frame, width)]
    above, row = None, Row(b"", [])
    for y in range(height):
        if y % 32 == 0:
            may_pause("the picture")
        if (here := spans(y)) != above:
            above, row = here, _painted(width, here + sides)
        yield row


def _painted(width: int, spans: list[tuple[bytes, int, int]]) -> Row:
    pixels = bytearray(_SKY * width)
    edges = set()
    for colour, start, end in spans:
        start, end = start if start > 0 else 0, end if end < width else width
        pixels[start:end] = colour * (end - start)
        edges.add(start)
        edges.add(end)
    changes = [x for x in sorted(edges) if 0 < x < width and pixels[x] != pixels[x - 1]]
    return Row(bytes(pixels), [0, *changes])
