"""Gemini and Vertex AI, which take each name in camel case or in snake case."""

from ....core.budget import spend
from ....core.extras import Extras, HostedTool, settled
from ....core.jsontext import Json
from ....core.reading import Object
from ..proto_json import listed
from .openai import top_logprobs

_KINDS = {
    "googlesearch": "web_search",
    "googlesearchretrieval": "web_search",
    "enterprisewebsearch": "web_search",
    "urlcontext": "web_fetch",
    "codeexecution": "code_execution",
    "filesearch": "file_search",
    "retrieval": "file_search",
}
_IMAGE, _AUDIO = ("IMAGE", "2"), ("AUDIO", "3")
"""A modality's name and its number."""
SIZES = {
    "1:1": "1024x1024",
    "2:3": "832x1248",
    "3:2": "1248x832",
    "3:4": "864x1184",
    "4:3": "1184x864",
    "4:5": "896x1152",
    "5:4": "1152x896",
    "9:16": "768x1344",
    "16:9": "1344x768",
    "21:9": "1536x672",
}


def generate_extras(tools: list[Object], generation_config: Json, model: str) -> Extras:
    spend("its tools", sum(map(len, tools)))
    hosted = [
        HostedTool(_KINDS.get(_plain(key), ""), key[:80])
        for tool in tools
        for key, value in tool.items()
        if value is not None and _plain(key) != "functiondeclarations"
    ]
    config = _by_plain_name(generation_config)
    modalities = {str(one).upper() for one in listed(config.get("responsemodalities"))}
    # An image model needs no asking.
    if modalities.intersection(_IMAGE) or ("-image" in model and not modalities):
        ratio = _by_plain_name(config.get("imageconfig")).get("aspectratio")
        hosted.append(HostedTool("image", "images", forced=True, size=SIZES.get(str(ratio))))
    return settled(
        Extras(
            tuple(hosted),
            (),
            top_logprobs(config, "logprobs") if config.get("responselogprobs") else None,
            "pcm" if modalities.intersection(_AUDIO) else None,
        )
    )


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _by_plain_name(holder: Json) -> dict[str, Json]:
    members = holder if isinstance(holder, dict) else {}
    spend("its settings", len(members))
    return {_plain(key): value for key, value in members.items()}
