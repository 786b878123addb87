"""The request itself has a schema, or turns JSON mode on."""

from ....core.jsontext import dumps
from ..writer import Writer
from . import json_action, json_value


def reply(writer: Writer) -> str | None:
    schema = writer.prompt.request.output_schema
    if schema is None:
        return None
    if schema:
        value = writer.value(schema, clues=writer.clues_for(schema))
        is_bare = isinstance(value, str) and schema.get("contentMediaType") == "text/plain"
        return value if is_bare else dumps(value)
    step = json_action.next_step(writer)
    value = step[1] if step else json_value.asked_for(writer)
    return dumps(value if isinstance(value, dict) else {"items": value})
