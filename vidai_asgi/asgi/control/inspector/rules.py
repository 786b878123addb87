"""The list of rules, and the form's changes to one of them.

An id goes in the query, since a browser would rewrite one such as `..` in a path.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct, json, structs

from ....core import limits
from ....core.budget import Budget, spend
from ....core.errors import MockGPTError, bad_config
from ....core.incoming import Incoming
from ....core.jsontext import Json, dumps, parse_body
from ....core.options import Count
from ....engine.rule_data import PATTERN_KEYS, parse_rule, rule_data
from ....engine.rules import Rule
from ....pipeline.keeping import clipped
from ...runtime import Runtime
from ..handlers import read_query
from .calls import CallQuery, find_call
from .imitating import rule_like

_SHOWN_CHARS = 100
_EFFECTS = ("reply", "generator", "fault", "python")
_POSITION_OF_ONE = "rule 1"
"""How a check of a list refers to its only rule."""


class _Page(Struct):
    start: Count = 0


class _Named(Struct):
    id: str
    places: Annotated[int, Meta(ge=-limits.RUNTIME_RULES, le=limits.RUNTIME_RULES)] = 0


async def rows(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    engine, start = runtime.engine, read_query(incoming, _Page).start
    added, hits = (await engine.store.rules(scope)).rules, await engine.counts(scope)
    rules = added + engine.rules.rules
    page = await Budget().run(_rows, rules[start : start + limits.LISTED_ROWS])
    for position, row in enumerate(page, start):
        row |= {"position": position, "hits": hits[row["id"]]}
    return {"rows": page, "added": len(added), "total": len(rules), "page_size": limits.LISTED_ROWS}


def _rows(rules: Sequence[Rule]) -> list[dict[str, Json]]:
    return [_row(rule_data(rule)) for rule in rules]


def _row(data: dict[str, Json]) -> dict[str, Json]:
    rule_id = data.pop("id")
    shown = [_shown(key, value) for key, value in data.items()]
    when = [pair for pair in shown if pair[0] not in _EFFECTS]
    return {"id": rule_id, "when": when, "then": [pair for pair in shown if pair[0] in _EFFECTS]}


def _shown(key: str, value: Json) -> tuple[str, str]:
    if key == "regex":
        key, text = "prompt", f"/{value}/"
    elif key in PATTERN_KEYS and isinstance(value, dict):
        text = f"/{value['regex']}/"
    elif key in ("generator", "fault") and isinstance(value, dict):
        [(name, options)] = value.items()
        text = f"{name} {_on_a_line(options)}"
    else:
        text = value if isinstance(value, str) else _on_a_line(value)
    return key, clipped(text, _SHOWN_CHARS)


def _on_a_line(value: Json) -> str:
    spend("its rules", len(text := dumps(value)) // 100)
    return json.format(text, indent=0)


async def show(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    rule_id, engine = read_query(incoming, _Named).id, runtime.engine
    for source, rules in (("runtime", await engine.store.rules(scope)), ("config", engine.rules)):
        if rule_id in rules.ids:
            return {"rule": rule_data(rules.rules[rules.ids[rule_id]]), "source": source}
    raise MockGPTError("MOCK_ROUTE", f"No rule has the id {rule_id!r:.80}; it may be deleted.")


async def add(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    rule, warnings = await Budget().run(_posted, runtime, incoming)
    [added] = await runtime.engine.add_rules([rule], scope)
    return {"id": added.id, "warnings": warnings}


async def edit(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    rule_id = read_query(incoming, _Named).id
    rule, warnings = await Budget().run(_posted, runtime, incoming)
    rule = structs.replace(rule, id=rule.id or rule_id)
    await runtime.engine.edit_rule(rule_id, rule, scope)
    return {"id": rule.id, "warnings": warnings}


async def add_from_call(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """It goes first, so that it is what answers that call from now on."""
    engine = runtime.engine
    kept = await find_call(engine.store, scope, read_query(incoming, CallQuery))
    rule, warnings = await Budget().run(lambda: _checked(runtime, rule_like(kept.whole(), engine)))
    [added] = await engine.add_rules([rule], scope, at=0)
    return {"id": added.id, "warnings": warnings}


def _posted(runtime: Runtime, incoming: Incoming) -> tuple[Rule, list[str]]:
    return _checked(runtime, parse_body(incoming.raw))


def _checked(runtime: Runtime, data: Json) -> tuple[Rule, list[str]]:
    rule = parse_rule(data, trusted=False)
    try:
        warnings = runtime.check_rules([rule])
    except MockGPTError as error:
        raise bad_config(error.message.removeprefix(f"{_POSITION_OF_ONE}: ")) from None
    return rule, [warning.replace(_POSITION_OF_ONE, "It", 1) for warning in warnings]


async def move(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    query = read_query(incoming, _Named)
    await runtime.engine.move_rule(query.id, query.places, scope)
    return {}


async def delete(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    await runtime.engine.remove_rule(read_query(incoming, _Named).id, scope)
    return {}
