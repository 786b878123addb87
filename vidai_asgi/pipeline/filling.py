"""A model that may not stop goes on with filler, until it meets the token limit."""

from msgspec.structs import replace

from ..core import limits
from ..core.output import ModelOutput
from ..core.parts import Reasoning, Text
from ..core.request import ModelRequest
from ..core.tokens import count_tokens, filler, first_tokens


def filled(output: ModelOutput, request: ModelRequest) -> ModelOutput:
    """Only prose is filled. Filler would break JSON or a tool call, and undo a scripted ending."""
    is_prose = all(isinstance(part, Text | Reasoning) for part in output.parts)
    ends_as_usual = output.finish_reason in (None, "stop", "length")
    if not (is_prose and ends_as_usual) or request.output_schema is not None:
        return output
    least, limit = request.extras.min_tokens, request.max_tokens
    written = sum(count_tokens(part.text) for part in output.parts)
    if written >= least and (limit is None or written < limit):
        return output
    wanted = least if limit is None or limit > limits.FILLED_TOKENS else limit
    text = " ".join(filter(None, [output.content, filler(wanted)]))
    thoughts = [part for part in output.parts if isinstance(part, Reasoning)]
    parts: list[Reasoning | Text] = [*thoughts, Text(text)]
    kept, left = [], wanted
    for part in parts:
        if start := first_tokens(part.text, left):
            kept.append(replace(part, text=start))
            left -= count_tokens(start)
    finish = "length" if wanted == limit else None
    return replace(output, parts=tuple(kept), finish_reason=finish, stop_sequence=None)
