"""`ignore_eos` and `min_tokens`, with which load tools hold a model server to a length."""

from msgspec import Struct
from msgspec.structs import replace

from ...core import limits
from ...core.errors import bad_request
from ...core.options import Count
from ...core.reading import shaped
from ...core.request import ModelRequest

LENGTH_KEYS = frozenset({"ignore_eos", "min_tokens", "nvext"})


class _Nvext(Struct):
    ignore_eos: bool | None = None


class _Length(Struct):
    ignore_eos: bool | None = None
    min_tokens: Count | None = None
    nvext: _Nvext | None = None
    """Where NVIDIA's servers take it."""


def with_least_length(request: ModelRequest) -> ModelRequest:
    sent, limit = shaped(request.body, _Length), request.max_tokens
    least, key = sent.min_tokens or 0, "min_tokens"
    if limit is not None and least > limit:
        problem = f"min_tokens must be less than or equal to max_tokens={limit}, got {least}."
        raise bad_request(problem, key)
    if sent.ignore_eos or (sent.nvext and sent.nvext.ignore_eos):
        least = limit = max(least, limits.USUAL_FILLED_TOKENS) if limit is None else limit
        key = "ignore_eos"
    if least > limits.FILLED_TOKENS:
        raise bad_request(f"With {key}, ask for at most {limits.FILLED_TOKENS:,} tokens.", key)
    if not least:
        return request
    return replace(request, max_tokens=limit, extras=replace(request.extras, min_tokens=least))
