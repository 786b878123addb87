"""What the pipeline has worked out from a config, so that a call skips the stages that it lacks."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Protocol

from ..config import Config
from ..core.models import Models
from ..core.outcome import Answer, Outcome, Raw
from ..core.request import ModelRequest
from ..engine.engine import Engine
from ..engine.quota import Meter
from ..engine.rules import Rule
from ..engine.state.collection import StoredResponse
from ..engine.state.scope import AS_CONFIGURED, ScopeSettings
from ..providers.catalog import built_in_router, load_router
from ..providers.rendering.context import RenderContext
from ..providers.routing.router import Router
from .call import Call, open_calls
from .capacity import Replica
from .checks import Checks, check_skipped_ids
from .conditions import Conditions, ConditionsTable
from .fixed import FixedReplies
from .inputs import CallInput
from .preparing import Style
from .rule_mistakes import check_rules

if TYPE_CHECKING:
    from .sources import Sources

logger = logging.getLogger("vidai_asgi")


class Resources(Protocol):
    """Files, batches and the like. A batch calls the pipeline, so they are a layer above it."""

    async def operate(
        self, service: "Service", call: Call, given: CallInput, context: RenderContext
    ) -> Raw:
        """Do what a request to a resource's spec asks."""

    async def with_what_it_names(
        self, service: "Service", call: Call, given: CallInput, context: RenderContext
    ) -> ModelRequest:
        """The request with its conversation, cached content, files and searches filled in."""

    async def has(self, call: Call, given: CallInput, kind: str, name: str) -> bool: ...

    async def start_in_the_background(
        self,
        service: "Service",
        call: Call,
        given: CallInput,
        context: RenderContext,
        answer: Answer,
        style: Style,
    ) -> tuple[Outcome, RenderContext, Style]:
        """Store a response whole, and say what is to be sent now in its place."""

    async def poll_in_the_background(
        self,
        service: "Service",
        call: Call,
        given: CallInput,
        context: RenderContext,
        stored: StoredResponse,
    ) -> StoredResponse | Raw:
        """Such a response as it stands by now; or its stream, if that is asked for."""


class Service:
    def __init__(
        self, config: Config, engine: Engine, resources: Resources, earlier: "Service | None" = None
    ) -> None:
        """It takes over what an `earlier` one has read, as far as that has not changed."""
        self.config = config
        self.engine = engine
        self.resources = resources
        self.router = _router(config)
        self.sources: Sources | None = None
        if config.cassettes or config.upstreams or config.record_to:
            self.open_sources(earlier.sources if earlier else None)
        self.checks = Checks(config, resources.has) if config.validate else None
        if config.skip_checks:
            check_skipped_ids(config.skip_checks, self.router.endpoints)
        self.models = Models(config.models) if config.models else None
        self.fixed_replies = FixedReplies()
        self.realistic = config.mode == "realistic"
        self.debug = config.mode == "debug"
        self.conditions = ConditionsTable(config)
        self.replica: Replica = earlier.replica if earlier else Replica()
        self.keys = {key.encode() for key in config.api_keys}
        limited = config.rpm or config.tpm
        self.meter = Meter(engine.store, engine.clock, config.rpm, config.tpm) if limited else None

    def open_sources(self, earlier: "Sources | None" = None) -> "Sources":
        from .sources import Sources

        self.sources = Sources(self.config, self.router, earlier)
        return self.sources

    def conditions_of(self, call: Call) -> Conditions:
        if call.settings is AS_CONFIGURED and not self.config.profiles:
            return self.conditions.usual
        return self.conditions.of(call.record.model, call.scope, call.settings)

    def follow(self, scope: str, settings: ScopeSettings) -> None:
        """If a scope's capacity has changed, bring its open calls under the new one."""
        followed = self.replica.settings_of(scope)
        if followed != settings and (followed or settings.capacity):
            calls = [call for call in open_calls(self.engine) if call.scope == scope]
            self._bring_under(scope, settings, calls)

    def follow_the_config(self) -> None:
        """After a reload, for the open calls of every scope."""
        by_scope = defaultdict[str, list[Call]](list)
        for call in open_calls(self.engine):
            by_scope[call.scope].append(call)
        for scope, calls in by_scope.items():
            latest = max(calls, key=attrgetter("began"))
            settings = self.replica.settings_of(scope) or latest.settings
            self._bring_under(scope, settings, calls)

    def _bring_under(self, scope: str, settings: ScopeSettings, calls: list[Call]) -> None:
        for call in calls:
            if call.uses_the_model and not call.place:  # it began with no capacity at all
                conditions = self.conditions.of(call.record.model, scope, settings)
                if conditions.capacity:
                    call.place = self.replica.enter(call, conditions, has_begun=True)
                if not call.is_open:  # it has just ended, on another thread's loop
                    call.leave_the_model()
        self.replica.follow(scope, settings, self.conditions)

    def check_rules(self, rules: Sequence[Rule], file: str = "") -> list[str]:
        return check_rules(rules, self.router, file)


def _router(config: Config) -> Router:
    classic = config.wire == "classic"
    if not (config.config_dir or config.isolated or config.endpoints):
        return built_in_router(classic)
    for endpoint in config.endpoints:
        if endpoint.format != "echo":
            logger.warning(
                "%s: the format %r does nothing in VidaiMock, and is ignored",
                endpoint.path,
                endpoint.format,
            )
    return load_router(
        config.config_dir,
        classic=classic,
        tera=config.template_syntax == "tera",
        isolated=config.isolated,
        echoes={e.path: e.content_type for e in config.endpoints if e.format == "echo"},
        listed_paths=[e.path for e in config.endpoints],
    )
