"""Faults that change what the model says."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from ...core import parts
from ...core.errors import no_form
from ...core.fault import Fault
from ...core.kinds import ReplyPart
from ...core.output import ModelOutput
from ...core.parts import Text, ToolCall
from ...core.request import ModelRequest
from ...core.tokens import count_tokens, first_tokens

_APOLOGY = "I'm sorry, but I can't help with that."
_UNKNOWN_TOOL = "tool_that_was_not_offered"


class Abilities(Struct, frozen=True):
    """What the provider that carries a reply can express."""

    finish_reasons: Mapping[str, str | None]
    text_arguments: bool
    """Whether a call's arguments go as text, which unlike an object can be broken."""


class ModelFault(Fault, frozen=True):
    def distort(self, output: ModelOutput, request: ModelRequest, can: Abilities) -> ModelOutput:
        """What the model says in place of `output`."""
        raise NotImplementedError

    def _ending(
        self, output: ModelOutput, request: ModelRequest, can: Abilities, *said: ReplyPart
    ) -> ModelOutput:
        """Only `said`, and then the provider's finish reason for this fault."""
        if can.finish_reasons.get(self.name) is None:
            raise no_form(request.endpoint, self.name, "its replies have no way to say so")
        return replace(output, parts=said, finish_reason=self.name, stop_sequence=None)


class Refusal(ModelFault, frozen=True):
    name = "refusal"

    def distort(self, output: ModelOutput, request: ModelRequest, can: Abilities) -> ModelOutput:
        return self._ending(output, request, can, parts.Refusal(_APOLOGY))


class ContentFilter(ModelFault, frozen=True):
    name = "content_filter"

    def distort(self, output: ModelOutput, request: ModelRequest, can: Abilities) -> ModelOutput:
        text = output.content or ""
        half = first_tokens(text, count_tokens(text) // 2)
        return self._ending(output, request, can, Text(half))


class EmptyReply(ModelFault, frozen=True):
    name = "empty_reply"

    def distort(self, output: ModelOutput, request: ModelRequest, can: Abilities) -> ModelOutput:
        return replace(output, parts=(), finish_reason="stop", stop_sequence=None)


class BadToolJson(ModelFault, frozen=True):
    name = "bad_tool_json"

    def distort(self, output: ModelOutput, request: ModelRequest, can: Abilities) -> ModelOutput:
        if can.text_arguments:
            call = _first_call(output, request)
            return _with_first_call(output, replace(call, arguments=call.text[:-1] + ',"'))
        if not can.finish_reasons.get(self.name):
            why = "it sends a call's arguments as an object, and not as text"
            raise no_form(request.endpoint, self.name, why)
        return self._ending(output, request, can)


class UnknownTool(ModelFault, frozen=True):
    name = "unknown_tool"

    def distort(self, output: ModelOutput, request: ModelRequest, can: Abilities) -> ModelOutput:
        offered = {tool.name for tool in request.tools}
        name = _UNKNOWN_TOOL
        while name in offered:
            name += "_"
        return _with_first_call(output, replace(_first_call(output, request), name=name))


def _first_call(output: ModelOutput, request: ModelRequest) -> ToolCall:
    """One is made up if the reply has none."""
    if output.tool_calls:
        return output.tool_calls[0]
    return ToolCall(request.tools[0].name if request.tools else "lookup", {})


def _with_first_call(output: ModelOutput, call: ToolCall) -> ModelOutput:
    """A reply that had no call says nothing but the new one, after any reasoning."""
    said = list(output.parts)
    if output.tool_calls:
        said[said.index(output.tool_calls[0])] = call
    else:
        said = [*(part for part in said if isinstance(part, parts.Reasoning)), call]
    return replace(output, parts=tuple(said), finish_reason="tool_calls")
