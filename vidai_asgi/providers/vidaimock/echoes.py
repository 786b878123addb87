"""VidaiMock's `[[endpoints]]`: paths that return the request's body, or that always stream."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from ..specs.fields import Origin, Spec, SpecText, StreamSpec


def echo_spec(base: Spec, path: str, content_type: str | None) -> Spec:
    return replace(
        base,
        name="echo",
        action="echo",
        paths=[path],
        methods=["*"],
        priority=1000,
        content_type=content_type or "application/json",
        stream=StreamSpec(),
    )


def streaming_on(paths: Collection[str], spec: Spec, origin: Origin) -> Spec:
    """Whichever spec serves an endpoint with `stream` in its path, the request streams."""
    patterns = [rf"\A{re.escape(path)}\Z" for path in paths if "stream" in path]
    if not patterns:
        return spec
    patterns[:0] = [spec.stream_path.text] if spec.stream_path else []
    return replace(spec, stream_path=SpecText("|".join(patterns), origin))
