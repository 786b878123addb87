"""The fast path: render a delta's template once, and splice in what varies from frame to frame."""

import os
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import TypeVar

from jinja2 import nodes

from .rewriting import CALLED, filter_name

T = TypeVar("T")

VARYING = ("chunk", "chunk_index", "sequence", "padding", "running_output", "running_total")

# Random, so that nothing in a request can pass for a placeholder.
_MARK = f"@{os.urandom(12).hex()}"
PLACEHOLDERS = {name: f"{_MARK}{number}" for number, name in enumerate(VARYING)}
_SLOTS = {ord(str(number)): name for number, name in enumerate(VARYING)}

_PLAIN_BLOCKS = (nodes.Template, nodes.If, nodes.For, nodes.Scope, nodes.With)
_UNSTEADY: tuple[type[nodes.Node], ...] = (nodes.Import, nodes.FromImport, nodes.Extends)


def can_splice(tree: nodes.Template) -> bool:
    """Whether everything that varies is only ever printed: never tested, and never computed on."""
    if any(tree.find_all(_UNSTEADY)) or any(
        f.name == "random" for f in tree.find_all(nodes.Filter)
    ):
        return False
    printed = set(map(id, _printed(tree)))
    return not any(
        name.name.startswith(CALLED) or (name.name in VARYING and id(name) not in printed)
        for name in tree.find_all(nodes.Name)
    )


def _printed(block: nodes.Node) -> Iterator[nodes.Node]:
    for child in block.iter_child_nodes():
        if isinstance(child, _PLAIN_BLOCKS):
            yield from _printed(child)
        elif isinstance(child, nodes.Output):
            for node in child.nodes:
                bare, filters = _unwrapped(node)
                if isinstance(bare, nodes.Name) and filters in (
                    (["tojson"], ["json_encode"], ["in_json"])
                    if bare.name == "chunk"
                    else ([], ["in_json"])
                ):
                    yield bare


def _unwrapped(node: nodes.Node) -> tuple[nodes.Node, list[str]]:
    """What a chain of filters without arguments is applied to, and those that change text."""
    filters = []
    while isinstance(node, nodes.Filter) and node.node and not (node.args or node.kwargs):
        filters.append(filter_name(node))
        node = node.node
    return node, [name for name in filters if name not in ("safe", "print")]


def spliced(
    sample: bytes, column: Callable[[str, T], Iterator[bytes]], of: T, count: int
) -> Iterator[bytes]:
    """`count` frames like `sample`, with the next value of a column for each placeholder."""
    fixed, *rest = sample.split(_MARK.encode())
    columns: list[Iterator[bytes]] = []
    for piece in rest:
        name, after = _SLOTS[piece[0]], piece[1:]
        if name == "chunk" and fixed.endswith(b'"') and after.startswith(b'"'):
            name, fixed, after = "quoted_chunk", fixed[:-1], after[1:]
        columns += repeat(fixed, count), column(name, of)
        fixed = after
    # Fixed text comes first and runs out first, so that no column is drawn on once too often.
    return map(b"".join, zip(*columns, repeat(fixed, count), strict=False))
