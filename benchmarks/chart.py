"""Draws the throughput figures as SVG."""

_ROW, _LABELS, _BARS = 22, 170, 230


def bars(panels: dict[str, dict[str, float]]) -> str:
    """A panel for each kind of work, with a bar for each contender."""
    width, shapes = _LABELS + len(panels) * (_BARS + 70), []
    for column, (title, rates) in enumerate(panels.items()):
        left = _LABELS + column * (_BARS + 70)
        shapes.append(
            f'<text x="{left}" y="22" font-weight="600">{title}, requests a second</text>'
        )
        for row, (name, rate) in enumerate(rates.items()):
            top, length = 36 + row * _ROW, rate / max(rates.values()) * _BARS
            colour = "#2456c9" if "vidai" in name else "#c9ced8" if "floor" in name else "#d9822b"
            shapes.append(
                f'<rect x="{left}" y="{top}" width="{length:.0f}" height="15" fill="{colour}"/>'
            )
            shapes.append(f'<text x="{left + length + 5:.0f}" y="{top + 12}">{rate:,.0f}</text>')
            if not column:
                shapes.append(
                    f'<text x="{left - 8}" y="{top + 12}" text-anchor="end">{name}</text>'
                )
    height = 44 + _ROW * max(map(len, panels.values()))
    size = f'width="{width}" height="{height}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
