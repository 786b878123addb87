"""Google's Interactions API."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from ...core.budget import spend
from ...core.digging import count_at, dig, list_at, object_at, text_at, texts_at
from ...core.hosted import CodeExecution, FileSearch, Image, McpCall, WebFetch, WebSearch
from ...core.jsontext import Json, dumps
from ...core.kinds import ReplyPart
from ...core.parts import Citation
from ...core.scripting import file_id_of
from .marks import media
from .transcript import Transcript

_ENDINGS = {"completed": "", "requires_action": "", "incomplete": "length"}
_UNFINISHED = ("", "queued", "in_progress")
_STATUSES = {
    **dict.fromkeys(("invalid_request", "safety", "prohibited_content", "content_blocked"), 400),
    **dict.fromkeys(("too_many_requests", "rate_limit_exceeded", "quota_exceeded"), 429),
    **dict.fromkeys(("deadline_exceeded", "gateway_timeout"), 504),
    "not_found": 404,
    "service_unavailable": 503,
}
_TOOLS = ("google_search", "url_context", "code_execution", "file_search", "mcp_server_tool")
_HOSTED_CALLS = tuple(f"{tool}_call" for tool in _TOOLS)
_HOSTED_RESULTS = tuple(f"{tool}_result" for tool in _TOOLS)


class _OpenStep(Struct):
    """What a step's later events need of its earlier ones."""

    text: list[str] = []
    hosted: dict[str, Json] = {}
    """A step of one of Google's own tools. Its deltas fill it in, and it is read when it stops."""


def read(event: dict[str, Json], reply: Transcript) -> None:
    index = count_at(event, "index")
    match event.get("event_type"):
        case None:
            for place, step in enumerate(list_at(event, "steps")):
                _read_step(step, reply, place)
            for place, output in enumerate(list_at(event, "outputs")):  # the first revision's
                _read_step(output, reply, place)
            _read_interaction(event, reply)
        case "interaction.created" | "interaction.completed":
            _read_interaction(event.get("interaction"), reply)
        case "step.start":
            _start(object_at(event, "step"), reply, index)
        case "step.delta":
            _read_delta(object_at(event, "delta"), reply, index)
        case "step.stop":
            _stop(reply, index)
        case "error":
            _fail(event.get("error"), reply)


def _read_interaction(interaction: Json, reply: Transcript) -> None:
    reply.id = reply.id or text_at(interaction, "id")
    if (status := text_at(interaction, "status")) in _UNFINISHED:
        return
    reply.finish_reasons[0] = _ENDINGS.get(status, status)
    if usage := dig(interaction, "usage"):
        thought = count_at(usage, "total_thought_tokens")
        results = count_at(usage, "total_tool_use_tokens")
        reply.count(
            count_at(usage, "total_input_tokens") + results,
            count_at(usage, "total_output_tokens") + thought,
            cached=count_at(usage, "total_cached_tokens"),
            reasoning=thought,
            tool_input=results,
        )
    if status == "failed":
        _fail(dig(interaction, "errors.0"), reply)


def _start(step: dict[str, Json], reply: Transcript, index: int) -> None:
    if text_at(step, "type") in (*_HOSTED_CALLS, *_HOSTED_RESULTS):
        _open_steps(reply)[index].hosted = dict(step)
    else:
        _read_step(step, reply, index)


def _open_steps(reply: Transcript) -> defaultdict[int, _OpenStep]:
    steps: defaultdict[int, _OpenStep] = reply.readers_own or defaultdict(_OpenStep)
    reply.readers_own = steps
    return steps


def _stop(reply: Transcript, index: int) -> None:
    if (step := _open_steps(reply).pop(index, None)) and step.hosted:
        _read_step(step.hosted, reply, index)


def _read_step(step: Json, reply: Transcript, index: int) -> None:
    match text_at(step, "type"):
        case "model_output":
            for block in list_at(step, "content"):
                _open_steps(reply)[index].text.clear()
                _read_content(block, reply, index)
        case "thought":
            reply.open("reasoning")
            for block in list_at(step, "summary"):
                reply.say("reasoning", text_at(block, "text"))
        case "function_call":
            reply.call(text_at(step, "name"), text_at(step, "id"), dig(step, "arguments"), index)
        case kind if kind in _HOSTED_CALLS and text_at(step, "id"):
            reply.begin_hosted(kind, text_at(step, "id"), dig(step, "arguments"), index)
            if kind == "mcp_server_tool_call":
                call = reply.last()
                call.name, call.server = text_at(step, "name") or kind, text_at(step, "server_name")
        case kind if kind in _HOSTED_RESULTS:
            _read_result(step, reply)
        case _:
            _read_content(step, reply, index)


def _read_delta(delta: dict[str, Json], reply: Transcript, index: int) -> None:
    match text_at(delta, "type"):
        case "thought_summary":
            reply.say("reasoning", text_at(delta, "content.text"))
        case "arguments_delta":
            reply.add_arguments(text_at(delta, "arguments"), index)
        case "text_annotation_delta":
            _read_annotations(delta, reply, index)
        case "thought_signature":
            pass
        case kind if kind == (hosted := _open_steps(reply)[index].hosted).get("type"):
            hosted.update(delta)
        case _:
            _read_content(delta, reply, index)


def _read_content(block: Json, reply: Transcript, index: int) -> None:
    """An agent's text deltas have no type. Media that is only linked to is left out."""
    match text_at(block, "type") or "text":
        case "text":
            reply.say("text", text := text_at(block, "text"))
            _open_steps(reply)[index].text.append(text)
            _read_annotations(block, reply, index)
        case "image" if data := text_at(block, "data"):
            reply.add(Image(data=media(data)))
        case "audio" if data := text_at(block, "data"):
            reply.speak("", media(data))
        case other:
            reply.leave_out(other)


def _read_annotations(holder: Json, reply: Transcript, index: int) -> None:
    """They count the bytes of the step's text, which is the last that the model has said."""
    if not (annotations := list_at(holder, "annotations")):
        return
    text = "".join(_open_steps(reply)[index].text)
    spend("its citations", len(annotations) * (10 + len(text) // 500))
    data, before = text.encode(errors="replace"), reply.marks().length - len(text)
    for one in annotations:
        if (source := _source(one)) is None:
            reply.leave_out("annotations")
            continue
        start, end = (
            before + len(data[: count_at(one, key)].decode(errors="ignore"))
            for key in ("start_index", "end_index")
        )
        reply.marks().cite(replace(source, start=start, end=end))


def _source(annotation: Json) -> Citation | None:
    kind, name = text_at(annotation, "type"), text_at(annotation, "file_name")
    if kind == "url_citation" and (url := text_at(annotation, "url")):
        return Citation(0, 0, url, title=text_at(annotation, "title"))
    if kind != "file_citation":
        return None
    file_id = text_at(annotation, "document_uri") or file_id_of(name)
    return Citation(0, 0, file_id=file_id, title=name, quote=text_at(annotation, "source"))


def _read_result(step: Json, reply: Transcript) -> None:
    """One call may have several queries or pages, and each is a part."""
    call, given = reply.hosted(text_at(step, "call_id"))
    parts = _hosted_parts(step, given, call.name, call.server) if call.name else []
    if not parts:
        reply.leave_out(text_at(step, "type"))
        return
    call.made, *others = parts
    for part in others:
        reply.add(part)


def _hosted_parts(step: Json, given: Json, name: str, server: str) -> list[ReplyPart]:
    failed, output = bool(dig(step, "is_error")), _result_text(dig(step, "result"))
    match text_at(step, "type"):
        case "google_search_result":
            queries = texts_at(given, "queries")
            return [WebSearch(query, (), "unavailable" if failed else None) for query in queries]
        case "url_context_result":
            statuses = {text_at(one, "url"): dig(one, "status") for one in list_at(step, "result")}
            return [
                WebFetch(url, error=None if status == "success" else "url_not_accessible")
                for url, status in (statuses or dict.fromkeys(texts_at(given, "urls"))).items()
            ]
        case "code_execution_result":
            code = CodeExecution(text_at(given, "code"), output, exit_code=int(failed))
            return [replace(code, language="bash") if dig(given, "language") == "bash" else code]
        case "file_search_result":
            return [FileSearch("")]
        case "mcp_server_tool_result":
            return [McpCall(name, given if isinstance(given, dict) else {}, server, output)]
    return []


def _result_text(result: Json) -> str:
    """It is text, a list of content, or any other JSON."""
    if isinstance(result, list) and all(dig(block, "type") == "text" for block in result):
        return "\n".join(text_at(block, "text") for block in result)
    return result if isinstance(result, str) else "" if result is None else dumps(result)


def _fail(error: Json, reply: Transcript) -> None:
    """Its code is a word, where a transcript has a status."""
    status = _STATUSES.get(text_at(error, "code"), 500)
    reply.fail({"code": status, "message": text_at(error, "message")})
