"""Gemini and Vertex AI. Each event of a stream has the shape of a whole response."""

from itertools import zip_longest

from msgspec.structs import replace

from ...core.digging import count_at, dig, list_at, text_at, texts_at
from ...core.hosted import CodeExecution, FileSearch, Image, Page, Passage, WebFetch, WebSearch
from ...core.jsontext import Json
from ...core.parts import Citation
from ...core.scripting import file_id_of
from .marks import Marks, media
from .transcript import Transcript

_READ = (
    "text",
    "thought",
    "thoughtSignature",
    "functionCall",
    "executableCode",
    "codeExecutionResult",
    "inlineData",
)


def read(event: dict[str, Json], reply: Transcript) -> None:
    reply.id = reply.id or text_at(event, "responseId")
    for candidate in list_at(event, "candidates"):
        choice = count_at(candidate, "index")
        for part in list_at(candidate, "content.parts"):
            _read_part(part, reply, choice)
        for fetched in reversed(list_at(candidate, "urlContextMetadata.urlMetadata")):
            failed = not text_at(fetched, "urlRetrievalStatus").endswith("SUCCESS")
            page = WebFetch(
                text_at(fetched, "retrievedUrl"), error="unavailable" if failed else None
            )
            reply.add(page, choice, first=True)
        if grounding := dig(candidate, "groundingMetadata"):
            _read_grounding(grounding, reply, choice)
        _read_logprobs(dig(candidate, "logprobsResult"), reply.marks(choice))
        reply.leave_out_any(candidate, "citationMetadata")
        if reason := text_at(candidate, "finishReason"):
            reply.finish_reasons[choice] = reason
    if reason := text_at(event, "promptFeedback.blockReason"):
        reply.finish_reasons[0] = reason
    if read := count_at(usage := event.get("usageMetadata"), "promptTokenCount"):
        thought = count_at(usage, "thoughtsTokenCount")
        written = count_at(usage, "candidatesTokenCount") + thought
        cached, results = (
            count_at(usage, "cachedContentTokenCount"),
            count_at(usage, "toolUsePromptTokenCount"),
        )
        reply.count(read + results, written, cached, reasoning=thought, tool_input=results)
    if error := event.get("error"):
        reply.fail(error)


def _read_part(part: Json, reply: Transcript, choice: int) -> None:
    if not isinstance(part, dict):
        return
    reply.say("reasoning" if part.get("thought") else "text", text_at(part, "text"), choice)
    if call := part.get("functionCall"):
        reply.call(text_at(call, "name"), text_at(call, "id"), dig(call, "args"), choice=choice)
    if code := part.get("executableCode"):
        reply.add(CodeExecution(text_at(code, "code")), choice)
    last, result = reply.last(choice), part.get("codeExecutionResult")
    if result and isinstance(last.made, CodeExecution):
        failed = dig(result, "outcome") != "OUTCOME_OK"
        last.made = replace(last.made, output=text_at(result, "output"), exit_code=int(failed))
    if blob := part.get("inlineData"):
        kind, data = text_at(blob, "mimeType"), media(text_at(blob, "data"))
        if kind.startswith("image/"):
            reply.add(Image(data=data), choice)
        elif kind.startswith("audio/"):
            reply.speak("", data, choice)
        else:
            reply.leave_out("inlineData")
    reply.leave_out_any(part, *(name for name in part if name not in _READ))


def _read_grounding(grounding: Json, reply: Transcript, choice: int) -> None:
    """The chunks are what all of its searches found, so the first search gets them."""
    chunks = list_at(grounding, "groundingChunks")
    sources = [_source(chunk) for chunk in chunks]
    pages = tuple(Page(one.url, one.title) for one in sources if one and one.url)
    _title_fetched_pages(pages, reply, choice)
    for number, query in reversed(list(enumerate(texts_at(grounding, "webSearchQueries")))):
        reply.add(WebSearch(query, () if number else pages), choice, first=True)
    if found := [Passage(s.title, s.quote, s.file_id) for s in sources if s and s.file_id]:
        reply.add(FileSearch("", tuple(found)), choice, first=True)
    if None in sources:
        reply.leave_out("groundingChunks")
    for support in list_at(grounding, "groundingSupports"):
        start, words = count_at(support, "segment.startIndex"), text_at(support, "segment.text")
        for index in list_at(support, "groundingChunkIndices"):
            if index in range(len(sources)) and (source := sources[int(index)]):
                reply.marks(choice).cite(replace(source, start=start), words=words)


def _title_fetched_pages(pages: tuple[Page, ...], reply: Transcript, choice: int) -> None:
    """Gemini lists a fetched page by its URL alone. Its title is among the grounding's pages."""
    titles = {page.url: page.title for page in pages}
    for part in reply.parts(choice):
        if isinstance(part.made, WebFetch) and part.made.url in titles:
            part.made = replace(part.made, title=titles[part.made.url])


def _source(chunk: Json) -> Citation | None:
    if url := text_at(chunk, "web.uri"):
        return Citation(0, 0, url, title=text_at(chunk, "web.title"))
    if not (context := dig(chunk, "retrievedContext")):
        return None
    title = text_at(context, "title")
    return Citation(0, 0, "", None, file_id_of(title), title, text_at(context, "text"))


def _read_logprobs(result: Json, marks: Marks) -> None:
    for chosen, top in zip_longest(
        list_at(result, "chosenCandidates"), list_at(result, "topCandidates")
    ):
        others = [
            (dig(one, "token"), dig(one, "logProbability")) for one in list_at(top, "candidates")
        ]
        marks.weigh(text_at(chosen, "token"), dig(chosen, "logProbability"), others)
