"""Google's Interactions API."""

from collections.abc import Iterator

from ....core.budget import spend
from ....core.digging import dig, list_at, text_at, texts_at
from ....core.extras import Extras, HostedTool, settled
from ....core.jsontext import Json
from .gemini import SIZES

_KINDS = {
    "google_search": "web_search",
    "url_context": "web_fetch",
    "code_execution": "code_execution",
    "file_search": "file_search",
}
_IMAGE_FORMATS = {"image/png": "png", "image/jpeg": "jpeg"}
_AUDIO_FORMATS = {
    "audio/wav": "wav",
    "audio/mp3": "mp3",
    "audio/ogg_opus": "opus",
    "audio/mulaw": "mulaw",
}


def interaction_extras(body: Json, model: str) -> Extras:
    tools, formats = list(_hosted_tools(body)), _formats(body)
    # An image model needs no asking.
    if "image" in formats or ("-image" in model and not formats):
        ratio = text_at(formats, "image.aspect_ratio")
        size = SIZES.get(ratio or text_at(body, "generation_config.image_config.aspect_ratio"))
        format = _IMAGE_FORMATS.get(text_at(formats, "image.mime_type"))
        tools.append(HostedTool("image", "images", forced=True, size=size, format=format))
    audio = _AUDIO_FORMATS.get(text_at(formats, "audio.mime_type"), "pcm")
    return settled(Extras(tuple(tools), audio_format=audio if "audio" in formats else None))


def _hosted_tools(body: Json) -> Iterator[HostedTool]:
    for entry in list_at(body, "tools"):
        if (name := text_at(entry, "type")) in ("function", ""):
            continue
        spend("its tools", 10)
        if name == "mcp_server":
            yield HostedTool("mcp_call", text_at(entry, "name"), tools=tuple(_allowed(entry)))
        else:
            yield HostedTool(_KINDS.get(name, ""), name[:80])


def _allowed(server: Json) -> Iterator[str]:
    for group in list_at(server, "allowed_tools"):
        spend("its tools", 3)
        if dig(group, "mode") != "none":
            yield from texts_at(group, "tools")


def _formats(body: Json) -> dict[str, Json]:
    """By modality. The first revision only named them, in `response_modalities`."""
    given, named = dig(body, "response_format"), texts_at(body, "response_modalities")
    entries = given if isinstance(given, list) else [given] if given else []
    spend("its settings", len(entries) + len(named))
    return {name.lower(): None for name in named} | {text_at(one, "type"): one for one in entries}
