"""Makes a rule, as data, that gives a call's request the reply that it had."""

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

_PLACEHOLDER = "Write the reply here."
_RESULT_CHARS = 200


def rule_like(record: CallRecord, engine: Engine) -> dict[str, Json]:
    request = record.request
    if request is None:
        raise bad_config("A rule needs the call's prompt, and this call's request was not kept.")
    if record.error_code in ("MOCK_ROUTE", "MOCK_METHOD", "MOCK_REQUEST"):
        raise bad_config("This request is refused before any rule is tried; correct it first.")
    return _conditions(request, engine) | _effect(record, request)


def _conditions(request: ModelRequest, engine: Engine) -> dict[str, Json]:
    prompt = selected_prompt(engine, request) if engine.select_prompt else request.prompt
    conditions: dict[str, Json] = {"prompt": prompt} if prompt or request.task == CHAT else {}
    if request.model:
        conditions["model"] = request.model
    if request.task != CHAT:
        conditions["endpoint"] = request.task
    result = request.tool_result
    if request.tools or result is not None:  # or an agent would get the same call for ever
        is_telling = result and result not in ("yes", "no")
        conditions["tool_result"] = (
            result[:_RESULT_CHARS] if result and is_telling else result is not None
        )
    return conditions


def _effect(record: CallRecord, request: ModelRequest) -> dict[str, Json]:
    if record.reply is not None:
        items = list(map(_item, record.reply))
        is_plain = all(isinstance(item, str) for item in items)
        return {"reply": "".join(items)} if is_plain else {"generator": {"parts": items}}
    if named := [name for name in record.faults if name in FAULTS]:
        return {"fault": named[0]}
    status = record.http_status or 0
    if record.error_code == "MOCK_HTTP" and status >= 400:
        return {"generator": {"http_error": {"status": status, "body": record.error}}}
    if request.task == CHAT:
        return {"reply": _PLACEHOLDER}
    body = parse_or("".join(text for burst in record.timeline for text in burst.texts), None)
    if body is None or status >= 400:
        raise bad_config("This call's response was not kept as JSON; add a rule in the form.")
    return {"generator": {"raw": {"status": status, "body": body}}}


def _item(part: ReplyPart) -> Json:
    """As `responses.parts` takes it. A call gets a new id each time."""
    match part:
        case Text() if part.citations:
            citations = [_citation(one, part.text) for one in part.citations]
            return {"text": {"content": part.text, "citations": citations}}
        case Text():
            return part.text
        case PatchCall():
            given = dict(part.arguments)
            return {"patch": {"operation": given.pop("type"), **given}}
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
