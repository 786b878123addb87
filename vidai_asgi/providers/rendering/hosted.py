"""Fits the part that a provider's own tool made to the tool that the request offers."""

from typing import Any

from msgspec.structs import replace

from ...core.budget import spend
from ...core.extras import HostedTool
from ...core.hosted import (
    Audio,
    CodeExecution,
    Image,
    McpApproval,
    McpCall,
    McpTool,
    McpTools,
)
from ...core.jsontext import dumps
from ...core.kinds import ReplyPart
from ...core.request import ModelRequest
from ...core.tokens import count_tokens
from ..specs.fields import Spec

_TOKENS_PER_IMAGE = 1290
_AUDIO_TOKENS_PER_TOKEN = 6
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp"}


def as_asked(part: Any, request: ModelRequest, spec: Spec) -> tuple[ReplyPart, str]:
    """The part with its defaults filled in, and the name of the tool that was offered for it."""
    is_mcp = isinstance(part, McpApproval | McpTools)
    offered = request.extras.hosted(McpCall.kind if is_mcp else part.kind) or HostedTool(part.kind)
    if is_mcp:
        part = replace(part, server=part.server or offered.name or "server")
    if isinstance(part, McpTools):
        part = replace(
            part, tools=tuple(McpTool(t) if isinstance(t, str) else t for t in part.tools)
        )
    elif isinstance(part, CodeExecution) and offered.format == "bash" != part.language:
        part = replace(part, code=f"python3 <<'EOF'\n{part.code}\nEOF", language="bash")
    elif isinstance(part, Image):
        part = drawn(part, offered.size, offered.format)
    elif isinstance(part, Audio):
        part = voiced(part, request.extras.audio_format, spec)
    return part, offered.name


def drawn(part: Image, size: object, format: object) -> Image:
    """With its bytes. `size` and `format` are those that the request asks for."""
    from .media.pictures import image

    size = part.size or (size if size and size != "auto" else "1024x1024")
    own = next((name for start, name in _SIGNATURES.items() if part.data.startswith(start)), None)
    format = part.format or own or format or "png"
    data = part.data or image(size, format)
    spend("its images", len(data) // 200, 8 * len(data))
    return replace(part, data=data, size=size, format=format)


def voiced(part: Audio, format: object, spec: Spec) -> Audio:
    from .media.sound import socket_speech, speech

    speak = socket_speech if spec.socket else speech
    data = part.data or speak(part.transcript, format or "pcm")
    spend("its audio", len(data) // 200, 8 * len(data))
    return replace(part, data=data)


def streamed_text(part: ReplyPart, spec: Spec) -> str:
    """Code goes as it is, unless the provider gives every tool an object."""
    if isinstance(part, CodeExecution) and spec.tool_input == "object":
        return dumps(part.input)
    return part.text


def media_tokens(part: ReplyPart | None) -> int:
    if isinstance(part, Audio):
        return _AUDIO_TOKENS_PER_TOKEN * max(1, count_tokens(part.transcript))
    return _TOKENS_PER_IMAGE if isinstance(part, Image) else 0
