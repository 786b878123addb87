"""Puts figures into the manual."""

from pathlib import Path


def table(*rows: tuple[object, ...]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def write_section(page: Path, heading: str, text: str) -> None:
    """In place of all that stands under that heading of the second level."""
    before, line, rest = page.read_text().partition(f"## {heading}\n")
    _, next_heading, after = rest.partition("\n## ")
    page.write_text(f"{before}{line}\n{text}\n{next_heading}{after}")
