"""Draws figures as SVG."""

_ROW, _LABELS, _BARS = 22, 170, 230
_PLOT_WIDTH, _PLOT_HEIGHT = 340, 180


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
    return _picture(width, 44 + _ROW * max(map(len, panels.values())), shapes)


def lines(panels: dict[str, dict[int, tuple[float, float]]]) -> str:
    """For each number of clients: a figure in theory, on a line, and as measured, as a dot."""
    shapes = []
    for column, (title, points) in enumerate(panels.items()):
        left, bottom = 40 + column * (_PLOT_WIDTH + 80), 50 + _PLOT_HEIGHT
        highest = max(map(max, points.values()))
        shapes.append(f'<text x="{left}" y="22" font-weight="600">{title}</text>')
        shapes.append(
            f'<path d="M{left} 40V{bottom}h{_PLOT_WIDTH + 10}" fill="none" stroke="#888"/>'
        )
        corners = []
        for clients, figures in points.items():
            x = round(left + clients / max(points) * _PLOT_WIDTH)
            in_theory, measured = (round(bottom - ms / highest * _PLOT_HEIGHT) for ms in figures)
            corners.append(f"{x},{in_theory}")
            shapes.append(f'<circle cx="{x}" cy="{measured}" r="4" fill="#2456c9"/>')
            shapes.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{clients}</text>')
            if clients == min(points) or clients >= max(points) / 4:
                label = f"{figures[1]:,.0f}"
                shapes.append(
                    f'<text x="{x + 3}" y="{measured - 9}" text-anchor="middle">{label}</text>'
                )
        shapes.append(f'<polyline points="{" ".join(corners)}" fill="none" stroke="#d9822b"/>')
        caption = "Clients at once. Dots: aiperf. Line: theory."
        shapes.append(f'<text x="{left}" y="{bottom + 36}">{caption}</text>')
    return _picture(len(panels) * (_PLOT_WIDTH + 80), _PLOT_HEIGHT + 100, shapes)


def _picture(width: int, height: int, shapes: list[str]) -> str:
    size = f'width="{width}" height="{height}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
