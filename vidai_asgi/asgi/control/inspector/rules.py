"""The list of rules, each in a few words."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from msgspec import Struct

from ....core import limits
from ....core.budget import Budget
from ....core.incoming import Incoming
from ....core.jsontext import Json
from ....core.options import Count
from ....engine.rule_data import PATTERN_KEYS, rule_data
from ....engine.rules import Rule, RuleSet
from ....engine.state import spend_on_rules
from ....pipeline.keeping import clipped
from ....pipeline.rule_mistakes import hidden_rules
from ...runtime import Runtime
from ..handlers import read_query
from .wording import inline_text

_SHOWN_CHARS = 100
_EFFECTS = ("reply", "generator", "fault")

_hiders: WeakKeyDictionary[RuleSet, dict[str, str]] = WeakKeyDictionary()


class _Page(Struct):
    start: Count = 0


async def rows(runtime: Runtime, incoming: Incoming, scope: str) -> Json:
    engine, start = runtime.engine, read_query(incoming, _Page).start
    added, hits = await engine.store.rules(scope), await engine.counts(scope)
    rules, hider = added.rules + engine.rules.rules, await hiders(added)
    page = await Budget().run(_rows, rules[start : start + limits.LISTED_ROWS])
    for position, row in enumerate(page, start):
        row |= {"position": position, "hits": hits[row["id"]], "hidden_by": hider.get(row["id"])}
    sizes = {"added": len(added.rules), "total": len(rules), "page_size": limits.LISTED_ROWS}
    return {"rows": page, **sizes}


async def hiders(added: RuleSet) -> dict[str, str]:
    """By the id of each rule that can never apply, that of the one which takes its requests."""
    if added not in _hiders:
        _hiders[added] = await Budget().run(_find_hiders, added.rules)
    return _hiders[added]


def _find_hiders(rules: Sequence[Rule]) -> dict[str, str]:
    spend_on_rules(len(rules))
    return {str(rules[at - 1].id): str(rules[by - 1].id) for at, by in hidden_rules(rules)}


def _rows(rules: Sequence[Rule]) -> list[dict[str, Json]]:
    return [_row(rule_data(rule)) for rule in rules]


def _row(data: dict[str, Json]) -> dict[str, Json]:
    rule_id = data.pop("id")
    data |= dict.fromkeys(data.pop("python", ()), "(in Python)")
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
        text = f"{name} {inline_text(options)}"
    else:
        text = inline_text(value) or "(empty)"
    return key, clipped(text, _SHOWN_CHARS)
