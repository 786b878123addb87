"""An app's cassettes and upstreams. They answer what no rule does, ahead of the fallback."""

import logging
from pathlib import Path

from ..cassettes.library import Library
from ..cassettes.meaning import Interpreter
from ..cassettes.recorders import FolderRecorder, Recorder
from ..config import Config
from ..core.entropy import random_bits
from ..providers.real import is_mistrals_only_by_model, provider_asked, provider_at
from ..providers.routing.router import Router
from ..upstreams.addresses import Upstream, upstreams_of
from .inputs import CallInput

logger = logging.getLogger("vidai_asgi")


class Sources:
    def __init__(self, config: Config, router: Router, earlier: "Sources | None") -> None:
        self.upstreams = upstreams_of(config.upstreams or {}, router)
        if self.upstreams:
            from ..upstreams.connection import warm_up

            warm_up()
        elif config.record_to:
            logger.warning("`record_to` records nothing without `upstreams`; it is only replayed.")
        interpreter = Interpreter(router, config.replay_ignore)
        self.library: Library = Library(interpreter, earlier.library if earlier else None)
        folder: Path | None = config.record_to
        self._folder = folder
        places = [*config.cassettes, folder] if folder else config.cassettes
        self.library.load(place for place in places if place != folder or place.exists())
        self.replays = bool(places)
        self.recorder: Recorder | None = FolderRecorder(folder, self.library) if folder else None
        self._lacking: set[str] = set()
        openai = self.upstreams.get("openai")
        self.mistral_models_go_to_openai = bool(
            openai and provider_at(openai.url) != "openai" and "mistral" not in self.upstreams
        )
        """Mistral's models are open, so a user's own server of OpenAI's API may run them."""
        self.advice = ""
        """What a miss tells its reader to do, where there are no upstreams."""
        self.via = b"1.1 vidai-%016x" % random_bits(64)
        """Marks the requests that are passed on, so that one which comes back is noticed."""

    def summary(self) -> list[str]:
        """For the command to print."""
        counts, lines = self.library.counts, []
        if self.replays:
            lines.append(
                f"Cassettes: {len(counts):,}. Exchanges in them: {sum(counts.values()):,}."
            )
        for name, upstream in self.upstreams.items():
            lines.append(f"Other requests for {name} go to {upstream.url}, with the client's key.")
        if self._folder and self.upstreams:
            lines.append(f"Their answers are saved in {self._folder}")
        return lines

    def provider_for(self, given: CallInput) -> str:
        route, incoming = given.route, given.incoming
        if self.mistral_models_go_to_openai and is_mistrals_only_by_model(route, incoming):
            return "openai"
        return provider_asked(route, incoming)

    def upstream_for(self, given: CallInput) -> Upstream | None:
        upstream = self.upstreams.get(self.provider_for(given))
        # Many providers have a resource's path, so that says little of whose key this is.
        is_sure = given.route.served and given.route.endpoint.action != "resource"
        if upstream and (is_sure or upstream.may_have(given.incoming)):
            return upstream
        return None

    def note_no_upstream(self, given: CallInput) -> None:
        """On a shared path, the provider may not be the one that its user expects."""
        if (provider := self.provider_for(given)) not in self._lacking:
            self._lacking.add(provider)
            logger.warning("`upstreams` has none for %s, so its requests stay here.", provider)

    def advice_for(self, given: CallInput) -> str:
        if self.upstreams and (provider := self.provider_for(given)) not in self.upstreams:
            return f"`upstreams` has none for {provider}."
        return self.advice
