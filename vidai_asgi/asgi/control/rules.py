"""The control API's routes for rules."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from ...core import limits
from ...core.budget import Budget, may_pause
from ...core.documents import yaml_text
from ...core.errors import bad_config
from ...core.incoming import Incoming
from ...core.jsontext import Json, encode, parse_body
from ...engine.engine import Engine
from ...engine.rule_data import parse_rules, rule_data
from ...engine.rules import Rule
from ...engine.state import spend_on_rules
from ..runtime import Runtime
from .handlers import Pieces

PATH = "/_vidai/rules"

_READ_ONLY = ("hits", "source")
_RULES_AT_ONCE = 1000


async def list_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Pieces:
    """List the rules in the order in which they are tried, with their hits."""
    return Pieces(_listing(runtime.engine, scope))


async def _listing(engine: Engine, scope: str) -> AsyncIterator[bytes]:
    counts, added = await engine.counts(scope), await engine.store.rules(scope)
    yield b"["
    comma = b""
    for source, rules in (("runtime", added.rules), ("config", engine.rules.rules)):
        for start in range(0, len(rules), _RULES_AT_ONCE):
            yield comma + b",".join(
                encode(rule_data(rule) | {"hits": counts[str(rule.id)], "source": source})
                for rule in rules[start : start + _RULES_AT_ONCE]
            )
            comma = b","
            await asyncio.sleep(0)
    yield b"]"


async def export_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Pieces:
    """All rules as a config file, in the order in which they are tried."""
    added = await runtime.engine.store.rules(scope)
    return Pieces(_file([*added.rules, *runtime.engine.rules.rules]), b"application/yaml")


async def _file(rules: Sequence[Rule]) -> AsyncIterator[bytes]:
    yield b"rules:\n"
    for start in range(0, len(rules), _RULES_AT_ONCE):
        yield await Budget().run_in_thread(_items, rules[start : start + _RULES_AT_ONCE])


def _items(rules: Sequence[Rule]) -> bytes:
    items = []
    for data in map(rule_data, rules):
        may_pause("its rules")
        if "python" in data:
            items.append(f"# The rule {data['id']!a} is left out, since it has Python in it.\n")
        else:
            items.append(yaml_text([_in_reading_order(data)]))
    return "".join(items).encode()


def _in_reading_order(data: dict[str, Json]) -> dict[str, Json]:
    """The id, then the conditions, then what happens."""
    places = {"id": -1, "reply": 1, "generator": 1, "fault": 2}
    return dict(sorted(data.items(), key=lambda item: places.get(item[0], 0)))


async def add_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Add rules, after those added earlier and before the configured ones."""
    return await _add(runtime, incoming, scope, replace=False)


async def replace_rules(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Replace the rules that were added at run time."""
    return await _add(runtime, incoming, scope, replace=True)


async def _add(runtime: Runtime, incoming: Incoming, scope: str, replace: bool) -> Json:
    budget = Budget(runtime.budget_scale)
    posted = await budget.run(_posted, runtime, incoming)
    added = await runtime.engine.add_rules(posted, scope, replace=replace)
    return await budget.run(lambda: [rule_data(rule) for rule in added])


def _posted(runtime: Runtime, incoming: Incoming) -> Sequence[Rule]:
    """A list that was fetched can be sent back: what only the listing adds is dropped."""
    items = parse_body(incoming.raw)
    if not isinstance(items, list):
        raise bad_config(
            'expected a JSON list of rules, such as [{"prompt": "hi", "reply": "Hello"}]'
        )
    own = [
        {key: value for key, value in item.items() if key not in _READ_ONLY}
        if isinstance(item, dict)
        else item
        for item in items
        if not (isinstance(item, dict) and item.get("source") == "config")
    ]
    spend_on_rules(len(own))
    rules = parse_rules(own[: limits.RUNTIME_RULES + 1], trusted=False)  # one too many is refused
    runtime.check_rules(rules)
    return rules


async def delete_rule(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Delete a rule that was added at run time."""
    await runtime.engine.remove_rule(rule_id := incoming.path.removeprefix(f"{PATH}/"), scope)
    return {"deleted": rule_id}
