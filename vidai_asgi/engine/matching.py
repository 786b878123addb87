"""Finds the rules that a request meets, and claims their hits."""

import asyncio
import re
from collections.abc import Sequence

from msgspec import UNSET, Struct

from ..core.budget import Budget
from ..core.errors import MockGPTError, bad_config
from ..core.incoming import Incoming
from ..core.request import CHAT, ModelRequest, detached
from .context import Generator
from .engine import FALLBACK, Engine
from .faults.model import ModelFault
from .faults.request import RequestFault
from .rules import Rule, RuleSet, applies, explain_miss, is_for, unmet
from .user_code import OWN_ERRORS, failure_of


class Match(Struct, frozen=True):
    """The first rule with a reply that applies, and before it at most one with only a fault."""

    request: ModelRequest
    hits: tuple[Rule, ...]
    generator: Generator = UNSET
    prompt: str = ""
    hit_number: int = 0
    """How many hits the generator's rule has had, this one included."""
    fallback: bool = False
    error: MockGPTError | None = None
    """Why there is no reply. Any hit before that still counts."""
    spent: Sequence[Rule] = ()
    """Without a reply, the rules that would have applied if their `times` were not used up."""

    @property
    def found(self) -> re.Match[str] | None:
        """What the replying rule's pattern found in the prompt."""
        pattern = None if self.fallback else self.hits[-1].prompt
        return pattern.search(self.prompt) if isinstance(pattern, re.Pattern) else None


async def find_match(
    engine: Engine,
    scope: str,
    added: RuleSet,
    request: ModelRequest,
    sent: Incoming,
    replies: bool,
    budget: Budget,
    named_only: bool = False,
) -> Match:
    """Without `replies`, the reply comes from elsewhere, and only fault rules are tried.

    With `named_only`, a rule counts only if its `endpoint` is the request's task.

    A fault that strikes in place of the reply ends the search, so it spends no later rule.
    The fallback is not tried: see `with_fallback`.
    """
    rule_sets = (added, engine.rules) if added.rules else (engine.rules,)
    hits: tuple[Rule, ...] = ()
    spent: list[Rule] = []
    shown, is_a_models = request, replies and request.task == CHAT
    try:
        if engine.select_prompt:
            prompt = selected_prompt(engine, await budget.run(detached, request))
        else:
            prompt = request.prompt
        for rules in rule_sets:
            for candidate in rules.candidates(prompt):
                rule = candidate.rule
                if named_only and rule.endpoint != request.task:
                    continue
                if rule.generator is UNSET:
                    if hits or (isinstance(rule.fault, ModelFault) and not is_a_models):
                        continue
                elif not (is_a_models or (replies and is_for(rule, request))):
                    continue
                if candidate.needs_checking:
                    if budget.is_long:  # each rule may search megabytes
                        await asyncio.sleep(0)
                    if (
                        rule.when
                        and shown is request
                        and not any(unmet(rule, request, prompt, sent))
                    ):
                        # A user's function may change what it is given.
                        shown = await budget.run(detached, request)
                    if not applies(rule, shown, prompt, sent):
                        continue
                number = await engine.store.claim(scope, str(rule.id), rule.times)
                if not number:
                    spent.append(rule)
                    continue
                hits += (rule,)
                if rule.generator is not UNSET or isinstance(rule.fault, RequestFault):
                    return Match(request, hits, rule.generator, prompt, number)
    except MockGPTError as error:
        return Match(request, hits, error=error)
    except OWN_ERRORS:
        raise
    except BaseException as error:
        return Match(request, hits, error=failure_of("A `when` or `select_prompt` function", error))
    return Match(request, hits, UNSET, prompt, spent=spent)


async def with_fallback(
    engine: Engine, scope: str, added: RuleSet, miss: Match, sent: Incoming, budget: Budget
) -> Match:
    """For a request that no rule replies to."""
    request, hits, prompt = miss.request, miss.hits, miss.prompt
    if engine.fallback is None:
        rules = [*added.rules, *engine.rules.rules]
        error = await budget.run(explain_miss, rules, miss.spent, request, prompt, sent)
        return Match(request, hits, error=error)
    number = await engine.store.claim(scope, FALLBACK, None)
    return Match(request, hits, engine.fallback, prompt, number, fallback=True)


def selected_prompt(engine: Engine, request: ModelRequest) -> str:
    assert engine.select_prompt is not None
    prompt: object = engine.select_prompt(request)
    if not isinstance(prompt, str):
        raise bad_config(f"`select_prompt`: must return a string, not {prompt!r:.80}")
    return prompt
