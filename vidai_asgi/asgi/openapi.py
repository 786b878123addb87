"""The OpenAPI description of the control API, made from its own table of routes."""

from collections.abc import Callable, Mapping
from typing import Any

from ..config.schema import inlined, rule_definitions
from ..core.jsontext import Json
from ..core.version import __version__
from ..engine.records import CallRecord

_AT = "#/components/schemas/"
_RULES = {"type": "array", "items": {"$ref": f"{_AT}Rule"}}
_RECORDS = {
    "type": "object",
    "properties": {
        "records": {"type": "array", "items": {"$ref": f"{_AT}CallRecord"}},
        "next": {"type": ["integer", "null"]},
    },
}
_SCOPE = {
    "name": "X-Vidai-Scope",
    "in": "header",
    "description": "Each scope has its own run-time rules, counts and records.",
    "schema": {"type": "string"},
}


def description(
    routes: Mapping[str, Mapping[str, Callable[..., Any]]], query: type, prefix: str
) -> Json:
    schemas = rule_definitions(_AT) | {"CallRecord": inlined(CallRecord)}
    schemas["Rule"]["properties"] |= {
        "hits": {"type": "integer", "readOnly": True},
        "source": {"enum": ["runtime", "config"], "readOnly": True},
        "python": {"type": "array", "items": {"type": "string"}, "readOnly": True},
    }
    schemas["Rule"]["anyOf"].append({"required": ["python"]})
    return {
        "openapi": "3.1.0",
        "info": {"title": "vidai-asgi control API", "version": __version__},
        "servers": [{"url": prefix or "/"}],
        "security": [{"token": []}, {}],
        "paths": {
            path: {
                method.lower(): _operation(path, method, h, query) for method, h in handlers.items()
            }
            for path, handlers in routes.items()
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(path: str, method: str, handler: Callable[..., Any], query: type) -> Json:
    parameters: list[Json] = [_SCOPE]
    result: Json = _RULES if path.endswith("/rules") else {"type": "object"}
    if "{id}" in path:
        parameters.append(
            {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
        )
    if path.endswith("/records"):
        result, keys = _RECORDS, inlined(query)["properties"]
        parameters += [{"name": key, "in": "query", "schema": keys[key]} for key in keys]
    operation = {
        "operationId": handler.__name__,
        "summary": handler.__doc__,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done", "content": {"application/json": {"schema": result}}},
            "default": {"description": "Refused; `error.message` says why"},
        },
    }
    if result is _RULES and method != "GET":
        operation["requestBody"] = {
            "required": True,
            "content": {"application/json": {"schema": _RULES}},
        }
    return operation
