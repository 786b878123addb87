"""Decides what one request gets. Every provider's requests take these steps, in this order."""

import asyncio
import logging
import math
from collections.abc import Sequence

from msgspec import Struct

from ..core import faults, limits
from ..core.errors import MockGPTError
from ..core.faults import Fault
from ..core.output import ModelOutput
from ..core.reply import Reply
from ..core.request import input_tokens
from ..core.tokens import count_tokens
from ..engine.call import Call
from ..providers import delivery, rendering, stored
from ..providers.delivery import Delivery
from ..providers.envelopes import error_response, gateway_page, scripted_error
from ..providers.replies import build_reply, no_form
from ..providers.scene import Scene
from ..providers.validation import check_conversation, check_required
from ..providers.variables import filler
from ..wire.outgoing import Outgoing
from ..wire.schedule import Playback
from .overrides import NO_OVERRIDES, Overrides, read_key
from .site import Site

logger = logging.getLogger("vidai_asgi")

_PLAIN = ModelOutput()
_LONG_WORK = 8
"""A request with more inputs than this is rendered in a thread."""


class Exchange(Struct):
    site: Site
    call: Call
    scene: Scene
    asked: Overrides
    delay: float = 0.0

    def _take_sizes(self) -> None:
        asked, scene = self.asked, self.scene
        if asked.usage:
            scene.usage_override = asked.usage
        if asked.output_tokens:
            wanted = (
                scene.request.max_tokens if asked.output_tokens == "max" else asked.output_tokens
            )
            scene.output_tokens = wanted and min(wanted, limits.HEADER_OUTPUT_TOKENS)

    async def answer(self, refusal: MockGPTError | None) -> Outgoing:
        """`refusal` is what is wrong with the request. A fault that was asked for comes first."""
        if self.asked is not NO_OVERRIDES or self.site.latency_ms:
            self._take_sizes()
            self._set_delay(None)
        try:
            outgoing = await self._decide(refusal)
            if isinstance(outgoing.body, Playback):
                outgoing.first = outgoing.body.take(0.0)
        except MockGPTError as error:
            outgoing = error_response(self.scene, error)
        except Exception as error:
            logger.exception("Failed to answer %s", self.scene.endpoint.name)
            outgoing = error_response(self.scene, MockGPTError("MOCK_INTERNAL", repr(error)))
        outgoing.delay += self.delay
        return outgoing

    async def _decide(self, refusal: MockGPTError | None) -> Outgoing:
        site, call, scene, asked = self.site, self.call, self.scene, self.asked
        endpoint = scene.endpoint
        if site.keys and read_key(scene.incoming) not in site.keys:
            raise faults.invalid_key().error
        scripted = not refusal and (asked.scenario or endpoint.spec.scenarios)
        if scripted and (files := endpoint.scenarios.choose(scene, asked.scenario)):
            return rendering.scenario(scene, files, self._delivery(_PLAIN).interval)
        if site.chaotic or asked is not NO_OVERRIDES:
            for fault in self._injected():
                call.add_fault(fault)
                if fault.stage == "request":
                    return self._struck(fault)
        if refusal:
            raise refusal
        await self._admit()
        generates = endpoint.action == "generate"
        await call.match(replies=generates and not scene.output_tokens)
        if call.faults and call.faults[-1].stage == "request":
            return self._struck(call.faults[-1])
        return await (self._generate() if generates else self._render())

    def _injected(self) -> list[Fault]:
        """Faults from headers, and from chances, which share one roll."""
        asked, chaos = self.asked, self.site.config.chaos
        found = [asked.fault] if asked.fault else []
        chances = [
            (faults.forced_status(500), _first(asked.drop_pct, chaos.drop_pct)),
            (faults.malformed_frame(), _first(asked.malformed_pct, chaos.malformed_pct)),
            (faults.disconnect(), _first(asked.disconnect_pct, chaos.disconnect_pct)),
            *self.site.chances,
        ]
        roll = self.call.roll()
        for fault, chance in chances:
            if 0 <= roll < chance and (
                fault.stage != "model" or self.scene.endpoint.action == "generate"
            ):
                found.append(fault)
            roll -= chance
        if asked.status and asked.status >= 400:
            found.append(faults.forced_status(asked.status))
        return sorted(found, key=lambda fault: fault.stage != "request")

    def _struck(self, fault: Fault) -> Outgoing:
        if fault.name == "gateway":
            return gateway_page(fault.status)
        if fault.status:
            return error_response(self.scene, fault.error)
        return _dropped(f"Simulated fault: {fault.name}", math.inf if fault.name == "hang" else 0.0)

    async def _admit(self) -> None:
        site, call, scene = self.site, self.call, self.scene
        if previous := scene.request.previous_id:
            earlier = await site.engine.store.get_response(call.scope, previous)
            if earlier is None:
                raise stored.not_stored("no_previous", previous)
            call.continue_from(earlier)
            scene.request = call.request
            scene.pop("request", None)
        check_required(scene.endpoint.spec, scene.request)
        if site.config.validate and scene.endpoint.action == "generate":
            check_conversation(scene.endpoint.spec, scene.request, site.config.context_window)
        if site.meter:
            key, tokens = read_key(scene.incoming), input_tokens(scene.request)
            scene.quota, refusal = await site.meter.admit(call.scope, key, tokens)
            if refusal:
                raise refusal

    async def _generate(self) -> Outgoing:
        site, call, scene = self.site, self.call, self.scene
        outputs: list[ModelOutput] = []
        for _ in range(scene.request.n):
            tokens = scene.output_tokens
            described = call.described(filler(tokens) if tokens else await call.generate())
            if described.kind == "reject":
                return _dropped(described.value)
            if described.kind == "http":
                return scripted_error(scene, described.value)
            outputs.append(described.value)
        reply = scene.reply = build_reply(scene, outputs, call.faults)
        call.record.usage = reply.usage
        if site.meter:
            key = read_key(scene.incoming)
            scene.quota = await site.meter.charge(
                call.scope, key, reply.usage.total - reply.usage.input
            )
        if outputs[0].delay_ms is not None or site.token_seconds:
            self._set_delay(outputs[0].delay_ms, reply)
        how, status = self._delivery(outputs[0]), self.asked.status or rendering.status(scene)
        if status >= 400:
            raise faults.forced_status(status).error
        if scene.request.stream and status not in (204, 304):
            outgoing = delivery.streamed(scene, reply, how, status)
        else:
            outgoing = delivery.whole(scene, delivery.render_body(scene), how, status)
        if scene.endpoint.spec.store and scene.request.keep != "nothing":
            kept = stored.to_store(scene, reply)
            await site.engine.store.put_response(call.scope, scene["id"], kept)
        return outgoing

    async def _render(self) -> Outgoing:
        """The reply is the template's, and not the engine's."""
        call, scene, action = self.call, self.scene, self.scene.endpoint.action
        if action in ("load", "delete"):
            key = scene.route.params.get("id", "")
            found = await self.site.engine.store.get_response(
                call.scope, key, delete=action == "delete"
            )
            if found is None or not found.body:
                raise stored.not_stored("not_stored", key)
            scene["stored"] = stored.stored_view(scene, found)
        for fault in call.faults:
            if fault.stage == "model" and not scene.request.stream:
                raise no_form(scene, fault.name, "its reply is not a model's")
        work = (scene, self._delivery(_PLAIN), call.faults, self.asked.status)
        if len(scene.request.messages) > _LONG_WORK:
            return await asyncio.to_thread(rendering.rendered, *work)
        return rendering.rendered(*work)

    def _set_delay(self, scripted_ms: float | None, reply: Reply | None = None) -> None:
        """An unstreamed reply also waits as long as its stream would have taken."""
        site, asked = self.site, self.asked
        if latency := _first(asked.latency_ms, scripted_ms, site.latency_ms):
            latency *= 1 + _first(asked.jitter, site.jitter) * self.call.jitter()
        self.delay = total = latency / 1000
        if reply and site.token_seconds:
            parts = (part for choice in reply.choices for part in choice.parts)
            total += sum(count_tokens(part.text) for part in parts) * site.token_seconds
            self.delay = self.delay if self.scene.request.stream else total
        self.scene.latency_ms = round(total * 1000) or 1

    def _delivery(self, output: ModelOutput) -> Delivery:
        site, usual = self.site, self.site.engine.stream
        size = output.chunk_size or usual.chunk_size
        interval = _first(
            self.asked.trickle_ms,
            output.interval_ms,
            site.config.chaos.trickle_ms or usual.interval_ms,
        )
        return Delivery(
            size,
            site.realistic or size is not None,
            interval / 1000,
            site.token_seconds,
            output.wire_chunk_size or usual.wire_chunk_size,
            output.interrupt_after,
            _on_the_wire(self.call.faults),
        )


def _on_the_wire(all_faults: Sequence[Fault]) -> Sequence[Fault]:
    return all_faults and [fault for fault in all_faults if fault.stage == "wire"]


def _first(*values: float | None) -> float:
    for value in values:
        if value is not None:
            return value
    return 0.0


def _dropped(message: str, delay: float = 0.0) -> Outgoing:
    return Outgoing(0, [], None, delay, "MOCK_NETWORK", message)
