"""Runs an endpoint's checks on a request, and tells of what they find."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import get_args

from ..config import Config
from ..core import limits
from ..core.errors import bad_config, unknown
from ..core.outcome import Answer
from ..core.request import ModelRequest
from ..engine.state.collection import own_ids
from ..providers.checks.findings import Finding, Sent
from ..providers.routing.endpoint import Endpoint
from ..providers.specs.fields import Claim, ResourceKind
from .call import Call
from .inputs import CallInput

logger = logging.getLogger("vidai_asgi")

_TOO_SHORT_TO_BE_SLOW = 2000
_ADVICE = "To make it an error, set `validate: full`; to allow it, add its id to `skip_checks`."
_RESOURCE_KINDS = get_args(ResourceKind)

HasResource = Callable[[Call, CallInput, str, str], Awaitable[bool]]
"""Whether the call's scope has one of that kind and name."""


class Checks:
    def __init__(self, config: Config, has_resource: HasResource) -> None:
        self._has_resource = has_resource
        self.refuse = config.validate == "full"
        """Whether a finding is the provider's error, and not a warning."""
        self._skipped = frozenset(config.skip_checks)
        self._logged: set[str] = set()

    async def run(self, call: Call, given: CallInput, request: ModelRequest) -> Sequence[Finding]:
        """One finding at most for each check."""
        checker, sent = given.route.endpoint.checker, Sent(given.incoming, request, given.refusal)
        if len(given.incoming.raw) < _TOO_SHORT_TO_BE_SLOW:
            found = checker.findings(sent, self._skipped)
        else:
            found = await given.budget.run(checker.findings, sent, self._skipped)
        if not found:
            return found
        by_check: dict[str, Finding] = {}
        for finding in found:
            if finding.check not in by_check and not await self._is_excused(call, given, finding):
                by_check[finding.check] = finding
        return list(by_check.values())[: limits.WARNINGS]

    async def _is_excused(self, call: Call, given: CallInput, finding: Finding) -> bool:
        if (claim := finding.spec.unless_ours) is None:
            return False
        if claim in _RESOURCE_KINDS:
            return await self._has_resource(call, given, claim, finding.subject)
        key = f"{claim}:{finding.subject}"
        return bool(await call.engine.store.get(call.scope, own_ids(), key))

    def tell(self, call: Call, findings: Sequence[Finding]) -> None:
        for finding in findings:
            call.note_finding(finding.check, None if self.refuse else finding.text)
            if not self.refuse:
                self.log(call.record.provider, finding)

    def of_an_event(self, endpoint: Endpoint, sent: Sent) -> list[Finding]:
        """For a socket's event, which is no call. It raises if that is to be refused."""
        found = endpoint.checker.findings(sent, self._skipped)[: limits.WARNINGS]
        if found and self.refuse:
            raise found[0].error()
        return found

    def log(self, provider: str, finding: Finding) -> None:
        if finding.check not in self._logged:
            self._logged.add(finding.check)
            text = ascii(finding.text)[1:-1]
            logger.warning("%s would refuse this request. %s (%s)", provider, text, _ADVICE)


def check_skipped_ids(skipped: Sequence[str], endpoints: Iterable[Endpoint]) -> None:
    """A misspelt id would leave its check on."""
    known = {check.id for endpoint in endpoints for check in endpoint.checker.checks}
    for check_id in skipped:
        if check_id not in known:
            raise bad_config(f"`skip_checks`: {unknown('check', check_id, known)}")


async def remember_own_ids(call: Call, given: CallInput, answer: Answer) -> None:
    """A client is not to blame for what it sends back just as we said it."""
    for claim, own_id in _claims(answer, given.request):
        if claim in given.route.endpoint.checker.claims:
            await remember_own_id(call, claim, own_id)


async def remember_own_id(call: Call, claim: Claim, own_id: str) -> None:
    await call.engine.store.put(call.scope, own_ids(), f"{claim}:{own_id:.200}", True)


def _claims(answer: Answer, request: ModelRequest) -> Iterator[tuple[Claim, str]]:
    for call in answer.options.tool_calls:
        if call.id:
            yield "scripted_call", call.id
    if called := {call.name for call in answer.options.tool_calls}:
        for name in sorted(called.difference(tool.name for tool in request.tools)):
            yield "scripted_name", name
    choice = answer.choices[0]
    thoughts = [part for part in choice.parts if part.kind == "reasoning"]
    if choice.tool_calls and request.reasoning != "off" and not thoughts:
        yield "call_without_reasoning", choice.tool_calls[0].call_id
    if thoughts and request.keep == "response":
        yield from (("stored_reasoning", thought.id) for thought in thoughts)
        if thoughts[-1] is choice.parts[-1]:
            yield "last_reasoning", thoughts[-1].id
