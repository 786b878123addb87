"""Words that must start a reply, hold its answer or cite its source, whatever its form."""

from ..cues import Cue, word_cue
from ..reading.labels import numbered_items
from ..writer import Writer
from . import choice, number

_QUOTED = r"[\"'`“]([^\"'`”\n{}<>]{1,60})[\"'`”]"
_REPLY = r"(?:(?:your|the|every|each) (?:reply|response|answer|message)s? )?"
_STARTS = Cue("start begin prefix", rf"(?i)\b(?:start|begin|prefix) {_REPLY}with:? {_QUOTED}")
_CITES = word_cue("cite, citation, citations")
_BOXED = Cue("boxed", r"\\?boxed\{")


def framed(writer: Writer, reply: str) -> str:
    prompt = writer.prompt
    if prompt.request.output_schema is not None or reply.startswith(("{", "[", "<", "`")):
        return reply
    if prompt.ask(_BOXED):
        figure = number.chosen(writer)
        answer = choice.chosen(writer) or (
            writer.random.randint(1, 9) if figure is None else figure
        )
        return f"{writer.prose.sentence()}\n\\boxed{{{answer}}}"
    if prompt.ask(_CITES) and reply == writer.judge.answer:
        sources = numbered_items(prompt.context)
        reply += next((f" [{mark}]" for mark, text in sources.items() if reply in text), "")
    start = prompt.ask(_STARTS)
    if start and not reply.startswith(start.match[1]):
        return f"{start.match[1].rstrip()} {reply}"
    return reply
