"""Makes a rule, as data, that gives a call's request what it got: its reply and its fault."""

from msgspec import to_builtins

from ....core.errors import bad_config
from ....core.hosted import HostedPart
from ....core.jsontext import Json, parse_or
from ....core.kinds import ReplyPart
from ....core.parts import Citation, ComputerCall, PatchCall, ShellCall, Text, ToolCall
from ....core.request import CHAT, ModelRequest
from ....engine.engine import Engine
from ....engine.faults import FAULTS
from ....engine.matching import selected_prompt
from ....engine.records import CallRecord
from ....engine.user_code import failure_of
from ....providers.routing.endpoint import Endpoint
from .frames import read_frames

_PLACEHOLDER = "Write the reply here."
_RESULT_CHARS = 200
_BEFORE_RULES = ("MOCK_ROUTE", "MOCK_METHOD", "MOCK_REQUEST")


def rule_like(record: CallRecord, endpoint: Endpoint | None, engine: Engine) -> dict[str, Json]:
    request = record.request
    if request is None:
        raise bad_config("A rule needs the call's prompt, and this call's request was not kept.")
    if record.error_code in _BEFORE_RULES:
        raise bad_config("This request is refused before any rule is tried; correct it first.")
    if request.batch and len(request.messages) > 1:
        raise bad_config("Each prompt of this call finds its own rule; add those in the form.")
    effect = _reply(record, endpoint) | _fault(record) or _without_a_reply(record, request)
    return _conditions(request, engine) | effect


def _conditions(request: ModelRequest, engine: Engine) -> dict[str, Json]:
    try:
        prompt = selected_prompt(engine, request) if engine.select_prompt else request.prompt
    except Exception as error:
        raise failure_of("`select_prompt`", error) from None
    conditions: dict[str, Json] = {"prompt": prompt} if prompt or request.task == CHAT else {}
    if request.model not in ("", request.endpoint):  # the spec's name stands in for no model
        conditions["model"] = request.model
    if request.task != CHAT:
        conditions["endpoint"] = request.task
    # Without this one, an agent would get the same tool call for ever.
    if (result := request.tool_result) is not None:
        is_telling = result not in ("", "yes", "no")
        conditions["tool_result"] = result[:_RESULT_CHARS] if is_telling else True
    elif request.tools:
        conditions["tool_result"] = False
    return conditions


def _reply(record: CallRecord, endpoint: Endpoint | None) -> dict[str, Json]:
    if record.reply is None:
        return {}
    items = list(map(_item, record.reply))
    if reason := _early_end(record, endpoint):
        return {"generator": {"parts": {"items": items, "finish_reason": reason}}}
    if all(isinstance(item, str) for item in items):
        return {"reply": "".join(items)}
    return {"generator": {"parts": items}}


def _early_end(record: CallRecord, endpoint: Endpoint | None) -> str | None:
    if "content_filter" in record.faults:
        return "content_filter"
    transcript = read_frames(record, endpoint).transcript
    if endpoint is None or transcript is None or record.faults:
        return None
    words, said = endpoint.spec.finish_reasons, transcript.finish_reasons.get(0)
    return next((end for end in ("length", "content_filter") if words.get(end, end) == said), None)


def _fault(record: CallRecord) -> dict[str, Json]:
    """A rule has room for one. A filter's cut is in the reply already."""
    for name, data in zip(record.faults, record.fault_data, strict=False):
        if name in FAULTS and not (name == "content_filter" and record.reply is not None):
            return {"fault": data}
    return {}


def _without_a_reply(record: CallRecord, request: ModelRequest) -> dict[str, Json]:
    status = record.http_status or 0
    if record.error_code == "MOCK_HTTP" and status >= 400:
        return {"generator": {"http_error": {"status": status, "body": record.error}}}
    if request.task != CHAT:
        raise bad_config(f"A result for {request.task} cannot be pinned; add its rule in the form.")
    return {"reply": _PLACEHOLDER}


def _item(part: ReplyPart) -> Json:
    """As `responses.parts` takes it. A call gets a new id each time."""
    match part:
        case Text() if part.citations:
            citations = [_citation(one, part.text) for one in part.citations]
            return {"text": {"content": part.text, "citations": citations}}
        case Text():
            return part.text
        case PatchCall(arguments={"type": operation, **rest}):
            return {"patch": {"operation": operation, **rest}}
        case ShellCall() | ComputerCall():
            return {part.kind: part.arguments}
        case ToolCall():
            arguments = parse_or(part.text, part.arguments)
            return {"tool_call": {"name": part.name, "arguments": arguments}}
        case HostedPart():
            fields = to_builtins(part).items()
            return {part.kind: {key: value for key, value in fields if key != "kind"}}
    return {part.kind: part.text}


def _citation(citation: Citation, text: str) -> Json:
    fields = to_builtins(citation)
    start, end = fields.pop("start"), fields.pop("end")
    return fields | ({"text": text[start:end]} if text[start:end] else {})
