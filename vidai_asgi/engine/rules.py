"""Rules: their conditions, the order in which they are tried, and why none matched."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import merge, nsmallest
from itertools import count
from operator import attrgetter
from typing import Any

from msgspec import UNSET, Struct, structs

from ..core import limits
from ..core.errors import MockGPTError, bad_config, within
from ..core.incoming import Incoming
from ..core.options import Name, Positive, check, check_fields
from ..core.raw import HEADER_NAME
from ..core.request import CHAT, ModelRequest
from .context import Generator, prepare
from .faults import parse_fault

Pattern = re.Pattern[str]

_NEAREST = 3
_NO_CHECK = ("generator", "fault", "id", "prompt", "times")
_UNNAMED = re.compile(r"rule-[0-9]+")


class Rule(Struct, frozen=True, kw_only=True):
    """What to do for requests that meet every condition given. Patterns are searched for."""

    generator: Generator = UNSET
    fault: Any = None
    """Without a generator, the reply is left to the rules after this one."""
    id: Name | None = None
    prompt: str | Pattern | None = None
    model: str | Pattern | None = None
    provider: Name | None = None
    system: str | Pattern | None = None
    """Text that the system prompt contains."""
    tool: str | Pattern | None = None
    """The name of a tool that the request offers."""
    tool_result: bool | str | Pattern | None = None
    """Text in the tool result that the model must answer, or just whether there is one."""
    turn: Positive | None = None
    when: Callable[[ModelRequest], bool] | None = None
    times: Positive | None = None
    endpoint: Name | None = None
    """What the request is for, a spec's name or a path. Without it, a reply is for chat."""
    header: Mapping[str, Any] | None = None
    """For each name: the value, a pattern, or just whether it is sent."""

    def __post_init__(self) -> None:
        check_fields(self, skip=("generator", "fault", "header"))
        if self.header is not None:
            structs.force_setattr(self, "header", _checked_headers(self.header))
        if self.generator is UNSET and self.fault is None:
            raise bad_config("a rule needs a `generator` (in a file, or a `reply`) or a `fault`")
        if inspect.iscoroutinefunction(self.when):
            raise bad_config("`when`: must be a plain function, not an async one")
        if self.generator is not UNSET:
            with within("`generator`"):
                structs.force_setattr(self, "generator", prepare(self.generator))
        if self.fault is not None:
            with within("`fault`"):
                structs.force_setattr(self, "fault", parse_fault(self.fault))


def _checked_headers(given: Any) -> dict[str, bool | str | Pattern]:
    if not (given and isinstance(given, Mapping)):
        raise bad_config("`header`: expected names with their values, as in `{x-tenant: acme}`")
    for name in given:
        if not (isinstance(name, str) and HEADER_NAME.fullmatch(name)):
            raise bad_config(f"`header`: {name!r:.80} is not a header's name")
    return {
        name.lower(): check(f"header.{name}", wanted, str | bool | Pattern)
        for name, wanted in given.items()
    }


NO_HEADERS = Incoming("", "", {}, {})
"""For a call that did not come over HTTP."""


def is_for(rule: Rule, request: ModelRequest) -> bool:
    """Whether its reply may be used there. Outside chat, it has to say so."""
    return request.task == CHAT or rule.endpoint is not None or rule.provider == request.endpoint


def unmet(rule: Rule, request: ModelRequest, prompt: str, sent: Incoming) -> Iterator[str]:
    """The names of the rule's conditions that the request fails, cheapest first, but `when`."""
    if rule.endpoint and not _is_at(rule.endpoint, request, sent.path):
        yield "endpoint"
    if rule.header and any(_unmet_headers(rule.header, sent)):
        yield "header"
    if rule.model is not None and not _equals(rule.model, request.model):
        yield "model"
    if rule.provider is not None and rule.provider not in (request.provider, request.endpoint):
        yield "provider"
    if rule.prompt is not None and not _equals(rule.prompt, prompt):
        yield "prompt"
    if rule.turn is not None and rule.turn != request.turn:
        yield "turn"
    if rule.tool is not None and not _offers(request, rule.tool):
        yield "tool"
    if rule.system is not None and not _contains(rule.system, request.system):
        yield "system"
    if rule.tool_result is not None and not _contains(rule.tool_result, request.tool_result):
        yield "tool_result"


def _is_at(endpoint: str, request: ModelRequest, path: str) -> bool:
    unprefixed = path.removeprefix(f"/{request.provider}")
    return endpoint in (request.task, request.endpoint, path, unprefixed)


def _unmet_headers(header: Mapping[str, Any], sent: Incoming) -> Iterator[str]:
    for name, wanted in header.items():
        value = sent.headers.get(name.encode())
        if isinstance(wanted, bool) or value is None:
            is_met = wanted is (value is not None)
        else:
            is_met = _equals(wanted, value.decode(errors="replace"))
        if not is_met:
            yield name


def _offers(request: ModelRequest, wanted: str | Pattern) -> bool:
    """A provider's own tool goes by the kind of part that it makes, and meets no pattern."""
    if any(_equals(wanted, tool.name) for tool in request.tools):
        return True
    return any(wanted == tool.kind for tool in request.extras.hosted_tools)


def applies(rule: Rule, request: ModelRequest, prompt: str, sent: Incoming) -> bool:
    for _ in unmet(rule, request, prompt, sent):
        return False
    if rule.when is None:
        return True
    verdict: object = rule.when(request)
    if inspect.iscoroutine(verdict):
        verdict.close()
        raise bad_config(f"rule {rule.id!r}: `when` must be a plain function, not an async one")
    return bool(verdict)


def _equals(wanted: str | Pattern, text: str) -> bool:
    return wanted == text if isinstance(wanted, str) else wanted.search(text) is not None


def _contains(wanted: bool | str | Pattern, text: str | None) -> bool:
    if isinstance(wanted, bool) or text is None:
        return wanted == (text is not None)
    return wanted in text if isinstance(wanted, str) else wanted.search(text) is not None


class Candidate(Struct, frozen=True):
    rule: Rule
    position: int
    needs_checking: bool
    """Whether it has any condition but an exact prompt, by which it is looked up."""


def _has_more_to_check(rule: Rule) -> bool:
    conditions = (getattr(rule, key) for key in Rule.__struct_fields__ if key not in _NO_CHECK)
    return isinstance(rule.prompt, re.Pattern) or any(value is not None for value in conditions)


class RuleSet:
    """Ordered rules, each with an id. Exact prompts are looked up, so many cost the same as one."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self.rules = tuple(
            rule if rule.id else structs.replace(rule, id=f"rule-{position}")
            for position, rule in enumerate(rules, 1)
        )
        if len(self.rules) > limits.RULES:
            raise bad_config(f"`rules`: more than {limits.RULES:,} rules")
        self.may_leave_chat = any(
            rule.generator is not UNSET and (rule.endpoint or rule.provider) for rule in self.rules
        )
        self.ids: dict[str, int] = {}
        self._by_prompt: dict[str, list[Candidate]] = {}
        self._others: list[Candidate] = []
        self._retired: set[str] = set()
        for at, rule in enumerate(self.rules):
            if (first := self.ids.setdefault(str(rule.id), at)) != at:
                problem = f"duplicate id {rule.id!r}, which rule {first + 1} has; change one"
                raise bad_config(f"rule {at + 1}: `id`: {problem}")
            candidate = Candidate(rule, at, _has_more_to_check(rule))
            if isinstance(rule.prompt, str):
                self._by_prompt.setdefault(rule.prompt, []).append(candidate)
            else:
                self._others.append(candidate)

    def succeeded_by(self, rules: Sequence[Rule]) -> "RuleSet":
        """Hits go by id, so an unnamed rule keeps its own if it moves, and a new one has none."""
        earlier = {
            _content(rule): rule.id for rule in self.rules if _UNNAMED.fullmatch(str(rule.id))
        }
        used = self._retired | self.ids.keys() | {rule.id for rule in rules}
        fresh = (name for n in count(1) if (name := f"rule-{n}") not in used)
        named = {rule.id for at, rule in enumerate(rules, 1) if rule.id != f"rule-{at}"}

        def renamed(rule: Rule) -> Rule:
            former = earlier.pop(_content(rule), None)
            return structs.replace(
                rule, id=former if former and former not in named else next(fresh)
            )

        successor = RuleSet(rule if rule.id in named else renamed(rule) for rule in rules)
        successor._retired = self._retired | self.ids.keys()
        return successor

    def candidates(self, prompt: str) -> Iterable[Candidate]:
        """In order: the rules for exactly this prompt, and those that are not for one prompt."""
        exact = self._by_prompt.get(prompt)
        if exact and self._others:
            return merge(exact, self._others, key=attrgetter("position"))
        return exact or self._others


def _content(rule: Rule) -> str:
    written = getattr(rule.generator, "data", rule.generator)
    return repr(structs.astuple(structs.replace(rule, id=None, generator=written)))


NO_RULES = RuleSet()


def explain_miss(
    rules: Sequence[Rule], spent: Sequence[Rule], request: ModelRequest, prompt: str, sent: Incoming
) -> MockGPTError:
    """Name the rules that came nearest, and the conditions that each one failed."""
    words, spent_ids = set(prompt[:1000].lower().split()), {rule.id for rule in spent}

    def failures(rule: Rule) -> list[str]:
        own = "times" if rule.id in spent_ids else "when"
        return list(unmet(rule, request, prompt, sent)) or [own]

    def distance(rule: Rule) -> tuple[int, bool, int]:
        failed = failures(rule)
        shared = words.intersection(_shown(rule.prompt).strip("'/").lower().split())
        return len(failed), "prompt" in failed, -len(shared)

    replying = [r for r in rules if r.generator is not UNSET or r.id in spent_ids]
    nearest = nsmallest(_NEAREST, replying, key=distance)
    reasons = [
        f"{rule.id} ({'; '.join(why_unmet(rule, name, request) for name in failures(rule))})"
        for rule in nearest
    ]
    return MockGPTError(
        "MOCK_RULE_NOT_FOUND",
        "No rule matches this request, and there is no fallback. "
        + (f"Nearest rules: {', '.join(reasons)}." if reasons else "No rule has a reply."),
        details={"nearest": [{"rule": rule.id, "failed": failures(rule)} for rule in nearest]},
    )


def why_unmet(rule: Rule, condition: str, request: ModelRequest) -> str:
    """Quotes the rule but not the conversation, as this text goes into records."""
    if condition == "times":
        return f"times: all {rule.times} used"
    if condition == "when":
        return "when: returned false"
    if condition == "header":  # a value may be a key
        return f"header: wants another value of {' or '.join(rule.header or ())}"
    if condition == "endpoint":
        return f"endpoint: wants {_shown(rule.endpoint)}, got {_shown(request.task)}"
    reason = f"{condition}: wants {_shown(getattr(rule, condition))}"
    if condition in ("model", "provider", "turn"):
        reason += f", got {_shown(getattr(request, condition))}"
    return reason


def _shown(value: object) -> str:
    return f"/{value.pattern:.80}/" if isinstance(value, re.Pattern) else f"{value!r:.80}"
