"""A Markdown document with one of each thing that a front end has to render."""

from collections.abc import Iterable, Sequence
from itertools import count, cycle

from .prose import Prose, capitalised
from .snippets import SNIPPETS


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def fenced(language: str, code: str) -> str:
    return f"```{language}\n{code}\n```"


def document(prose: Prose, words: int) -> str:
    """The first section has every kind of block, and is short. More follow while there is room."""
    blocks = [f"# {prose.title()}", *_section(prose, 1)]
    left = words - sum(map(prose.size, blocks))
    for number in count(2):
        section = _section(prose, number, prose.join(prose.sentences(4)[1:]))
        if (size := sum(map(prose.size, section))) > left:
            break
        blocks += section
        left -= size
    return "\n\n".join(filter(None, [*blocks, prose.join(prose.of_size(left))]))


def _section(prose: Prose, number: int, *paragraphs: str) -> list[str]:
    def phrase() -> str:
        return capitalised(prose.noun_phrase())

    styles = cycle(("**{}**", "*{}*", "`{}`"))
    return [
        f"## {phrase()}",
        *paragraphs,
        "\n".join(f"- {next(styles).format(phrase())}" for _ in range(3)),
        f"> [{phrase()}](https://example.com/{number})",
        "\n".join(f"{n}. {phrase()}" for n in (1, 2)),
        table([phrase(), "#"], [[phrase(), str(number + n)] for n in range(2)]),
        fenced("python", SNIPPETS["python"].replace("NAME", f"step_{number}")),
    ]
