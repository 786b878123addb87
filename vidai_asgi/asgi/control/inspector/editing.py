"""The form's changes to one rule.

Its id goes in the query, since a browser would rewrite one such as `..` in a path.
"""

import zlib
from typing import Annotated

from msgspec import Meta, Struct, structs

from ....core import limits
from ....core.budget import Budget
from ....core.errors import MockGPTError, bad_config
from ....core.incoming import Incoming
from ....core.jsontext import Json, encode, parse_body
from ....engine.rule_data import parse_rule, rule_data
from ....engine.rules import Rule
from ...runtime import Runtime
from ..handlers import read_query
from .calls import CallQuery, endpoint_of, find_call
from .imitating import rule_like
from .rules import hiders
from .wording import indented

_POSITION_OF_ONE = "rule 1"
"""How a check of a list refers to its only rule."""


class _Query(Struct):
    id: str
    version: int | None = None
    """That of the rule as the form has it."""
    places: Annotated[int, Meta(ge=-limits.RUNTIME_RULES, le=limits.RUNTIME_RULES)] = 0


def _version(rule: Rule) -> int:
    return zlib.crc32(encode(rule_data(rule)))


async def show(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """Null, if the form has it as it is."""
    query, engine = read_query(incoming, _Query), runtime.engine
    for source, rules in (("runtime", await engine.store.rules(scope)), ("config", engine.rules)):
        if query.id in rules.ids:
            rule = rules.rules[rules.ids[query.id]]
            if _version(rule) == query.version:
                return None
            return {"source": source} | await Budget().run(_for_the_form, rule)
    raise MockGPTError("MOCK_ROUTE", "This rule is gone: it was deleted, or its scope was reset.")


def _for_the_form(rule: Rule) -> dict[str, Json]:
    """Values go as JSON text, since a browser would round their numbers and reorder their keys."""
    data = rule_data(rule)
    generator = data.get("generator")
    named = generator.items() if isinstance(generator, dict) else ()
    return {
        "version": _version(rule),
        "texts": {key: indented(value) for key, value in data.items()},
        "options": {name: indented(options) for name, options in named},
    }


async def add(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    rule, warnings = await Budget().run(_posted, runtime, incoming)
    [added] = await runtime.engine.add_rules([rule], scope)
    return await _saved(runtime, scope, added, warnings)


async def edit(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    query = read_query(incoming, _Query)
    rule, warnings = await Budget().run(_posted, runtime, incoming)
    rule = structs.replace(rule, id=rule.id or query.id)

    def edited(current: Rule) -> Rule:
        if query.version not in (None, _version(current)):
            raise MockGPTError("MOCK_ACTIVE", "Someone else has changed this rule meanwhile.", 409)
        return rule

    await runtime.engine.edit_rule(query.id, edited, scope)
    return await _saved(runtime, scope, rule, warnings)


async def add_from_call(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    """It goes first, so that it is what answers that call from now on."""
    engine = runtime.engine
    kept, _ = await find_call(engine.store, scope, read_query(incoming, CallQuery))
    endpoint = endpoint_of(kept.record, runtime.router)
    data = await Budget().run(lambda: rule_like(kept.whole(), endpoint, engine))
    rule, warnings = await Budget().run(_checked, runtime, data)
    if len(kept.record.faults) > 1:
        warnings.append(f"The call had the faults {kept.record.fault}, and a rule has only one.")
    [added] = await engine.add_rules([rule], scope, at=0)
    return await _saved(runtime, scope, added, warnings)


def _posted(runtime: Runtime, incoming: Incoming) -> tuple[Rule, list[str]]:
    return _checked(runtime, parse_body(incoming.raw))


def _checked(runtime: Runtime, data: Json) -> tuple[Rule, list[str]]:
    rule = parse_rule(data, trusted=False)
    try:
        warnings = runtime.check_rules([rule])
    except MockGPTError as error:
        raise bad_config(error.message.removeprefix(f"{_POSITION_OF_ONE}: ")) from None
    return rule, [warning.replace(_POSITION_OF_ONE, "It", 1) for warning in warnings]


async def _saved(runtime: Runtime, scope: str, rule: Rule, warnings: list[str]) -> Json:
    for hidden, hider in (await hiders(await runtime.engine.store.rules(scope))).items():
        if rule.id in (hidden, hider):
            warnings.append(f"{hidden} can never apply: {hider} answers all of its requests first.")
    shown = await Budget().run(_for_the_form, rule)
    return {"id": rule.id, "rule": shown, "warnings": warnings[: limits.WARNINGS]}


async def move(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    query = read_query(incoming, _Query)
    await runtime.engine.move_rule(query.id, query.places, scope)


async def delete(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    await runtime.engine.remove_rule(read_query(incoming, _Query).id, scope)
