"""Finds the rules that can never apply.

A rule that the first release would have loaded still loads, so its mistake is only a warning.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from typing import Any

from msgspec import UNSET, structs

from ..core import limits
from ..core.errors import MockGPTError, bad_config, unknown, within
from ..core.output import ResponseDescription
from ..core.request import CHAT, HANDSHAKE
from ..core.results import Result, Verdict, result_for
from ..engine.context import ByHistory, Generator, InTurn, Written
from ..engine.faults.model import ModelFault
from ..engine.faults.request import RequestFault
from ..engine.rules import Pattern, Rule
from ..providers.routing.endpoint import Endpoint
from ..providers.routing.router import Router

logger = logging.getLogger("vidai_asgi")

_NOT_CONDITIONS = ("generator", "fault", "id", "times")
_PATTERNS_TRIED, _CHARS_TRIED = 30, 500
"""Each exact prompt is searched for each earlier pattern, so these keep loading quick."""
_Conditions = frozenset[tuple[str, Any]]


def check_rules(rules: Sequence[Rule], router: Router, file: str = "") -> list[str]:
    """Gives back the warnings that it has logged."""
    providers = {name for e in router.endpoints for name in (e.provider, e.name)}
    warnings = []
    for position, rule in enumerate(rules, 1):
        with within(f"rule {position}"):
            if rule.provider is not None and rule.provider not in providers:
                raise bad_config(f"`provider`: {unknown('provider', rule.provider, providers)}")
            if rule.endpoint == HANDSHAKE:
                _named_by_endpoint(rule, router)
                _check_handshake(rule)
            elif rule.endpoint:
                _check_against(rule, _named_by_endpoint(rule, router))
            elif problem := _problem_without_endpoint(rule, router):
                warnings.append(f"rule {position} can never apply: {problem}")
    warnings += (
        f"rule {position} can never apply: rule {earlier} answers all of its requests; "
        "put it first, or give that one `times`"
        for position, earlier in islice(hidden_rules(rules), limits.WARNINGS)
    )
    del warnings[limits.WARNINGS :]
    for warning in warnings:
        logger.warning("%s", f"{file}: {warning}" if file else warning)
    return warnings


def _named_by_endpoint(rule: Rule, router: Router) -> list[Endpoint]:
    name = str(rule.endpoint)
    if name.startswith("/"):
        found, problem = router.serving(name), f"no spec serves the path {name!r}; add one for it"
    else:
        found = [e for e in router.endpoints if name in (e.task, e.name, *e.side_tasks)]
        tasks = {CHAT, *(e.spec.endpoint for e in router.endpoints if e.spec.endpoint)}
        problem = "" if found else unknown("endpoint", name, tasks)
    if not found:
        raise bad_config(f"`endpoint`: {problem}")
    if own := [e for e in found if rule.provider in (None, e.provider, e.name)]:
        return own
    providers = ", ".join(sorted({e.provider for e in found}))
    raise bad_config(f"`provider`: {rule.provider} has no {name}; use one of: {providers}")


def _check_handshake(rule: Rule) -> None:
    if rule.generator is not UNSET or not isinstance(rule.fault, RequestFault):
        advice = "give it no reply, and a `fault` that comes before one, such as rate_limit"
        raise bad_config(f"`endpoint`: a handshake can only be refused; {advice}")


def _problem_without_endpoint(rule: Rule, router: Router) -> str | None:
    for result in map(_value_of, _fixed_results(rule.generator)):
        if isinstance(result, Result) and not any(
            e.name == rule.provider and e.task != CHAT for e in router.endpoints
        ):
            raise bad_config(
                f"`generator`: this is no reply for chat; add `endpoint: {result.task}`"
            )
    if rule.provider is None or rule.generator is UNSET:
        return None
    own = [e for e in router.endpoints if rule.provider in (e.provider, e.name)]
    reached = [e for e in own if e.task == CHAT or e.name == rule.provider]
    if not reached:
        return f"{rule.provider} has no chat; add an `endpoint`"
    try:
        _check_against(rule, reached)
    except MockGPTError as error:
        return error.message
    return None


def _check_against(rule: Rule, endpoints: list[Endpoint]) -> None:
    """It is enough that it fits one of them."""
    errors = []
    tasks = (rule.endpoint if rule.endpoint in e.side_tasks else e.task for e in endpoints)
    for task in dict.fromkeys(map(str, tasks)):
        try:
            return _check_for(rule, task, endpoints)
        except MockGPTError as error:
            errors.append(error)
    raise errors[0]


def _check_for(rule: Rule, task: str, endpoints: list[Endpoint]) -> None:
    if task != CHAT and all(_has_no_conversation(endpoint) for endpoint in endpoints):
        needs = {"tool": rule.tool, "tool_result": rule.tool_result}
        needs |= {"turn": (rule.turn or 1) > 1, "system": task != "rerank" and rule.system}
        for key in filter(needs.get, needs):
            raise bad_config(f"`{key}`: a request for {task} has none; remove it")
    if task != CHAT and isinstance(rule.fault, ModelFault):
        raise bad_config(f"`fault`: {rule.fault.name} is only for a model's reply in chat")
    for generated in _fixed_results(rule.generator):
        with within("`generator`" if isinstance(generated, ResponseDescription) else "`reply`"):
            _check_result(generated, task, endpoints)


def _has_no_conversation(endpoint: Endpoint) -> bool:
    spec = endpoint.spec
    return spec.api is None or spec.endpoint is not None or spec.socket is not None


def _check_result(generated: Any, task: str, endpoints: list[Endpoint]) -> None:
    if isinstance(generated, ResponseDescription) and generated.kind not in ("model", "result"):
        return
    if task == CHAT:
        if isinstance(result := _value_of(generated), Result):
            raise bad_config(f"this is no reply for chat; use `endpoint: {result.task}`")
    elif isinstance(verdict := result_for(task, generated), Verdict):
        known = {name for e in endpoints for name in e.spec.variables.get("categories", ())}
        known.update(name for e in endpoints for name in e.spec.variables.get("same_as", ()))
        for category in verdict.scores:
            if category not in known:
                raise bad_config(unknown("category", category, known))


def _value_of(generated: Any) -> Any:
    return generated.value if isinstance(generated, ResponseDescription) else None


def _fixed_results(generator: Generator) -> Iterator[Any]:
    """Those that are known without a request."""
    if isinstance(generator, Written):
        yield from _fixed_results(generator.generator)
    elif isinstance(generator, InTurn | ByHistory):
        for step in generator.steps:
            yield from _fixed_results(step)
    elif generator is not UNSET and not callable(generator):
        yield generator


def hidden_rules(rules: Sequence[Rule]) -> Iterator[tuple[int, int]]:
    """Those whose every request is answered by an earlier rule, with some of its conditions.

    It gives the positions of the two, from 1.
    """
    answering: dict[_Conditions, int] = {}
    sizes: set[int] = set()
    patterns: list[Pattern] = []
    for position, rule in enumerate(rules, 1):
        conditions = _conditions(rule)
        # A rule that names no endpoint replies only in chat, and a fault strikes everywhere.
        needed = frozenset(one for one in conditions if one[0] in ("endpoint", "provider"))
        if rule.generator is UNSET and not needed:
            continue
        subsets = (frozenset(some) for size in sizes for some in combinations(conditions, size))
        wider = chain(subsets, _with_a_pattern(rule, needed, patterns))
        if earlier := [answering[some] for some in wider if some in answering and needed <= some]:
            if rule.generator is not UNSET or rule.endpoint:
                yield position, min(earlier)
        elif rule.generator is not UNSET and rule.times is None and rule.when is None:
            answering[conditions] = position
            sizes.add(len(conditions))
            if isinstance(rule.prompt, re.Pattern) and len(patterns) < _PATTERNS_TRIED:
                patterns.append(rule.prompt)


def _with_a_pattern(rule: Rule, needed: _Conditions, patterns: list[Pattern]) -> list[_Conditions]:
    """The conditions of a rule that asks only for a pattern which this one's exact prompt meets."""
    if not isinstance(rule.prompt, str) or len(rule.prompt) > _CHARS_TRIED:
        return []
    return [needed | {("prompt", one)} for one in patterns if one.search(rule.prompt)]


def _conditions(rule: Rule) -> _Conditions:
    given = {k: v for k, v in structs.asdict(rule).items() if v is not None and k != "when"}
    headers = given.pop("header", {})
    pairs = [(key, value) for key, value in given.items() if key not in _NOT_CONDITIONS]
    return frozenset([*pairs, *((f"header {name}", value) for name, value in headers.items())])
