"""The request itself has a schema, or turns JSON mode on."""

from ....core.jsontext import dumps
from ..writer import Writer
from . import json_action, json_value


def reply(writer: Writer) -> str | None:
    schema = writer.prompt.request.output_schema
    if schema is None:
        return None
    if not schema:
        action = json_action.next_step(writer)
        value = json_value.asked_for(writer) if action is None else action[1]
        return dumps(value if isinstance(value, dict) else {"items": value})
    value = writer.value(schema, clues=writer.clues_for(schema))
    is_bare = isinstance(value, str) and schema.get("contentMediaType") == "text/plain"
    return value if is_bare else dumps(value)
