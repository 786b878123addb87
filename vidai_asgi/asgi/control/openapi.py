"""The OpenAPI description of the control API, made from its own table of routes."""

from ...config.schema import inlined, rule_definitions
from ...core.jsontext import Json
from ...core.version import __version__
from ...engine.records import CallRecord
from ...engine.state.scope import ScopeSettings
from .handlers import Handler, Routes
from .records import RecordQuery
from .scopes import ListedScope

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
    "description": "Each scope has its own run-time rules, settings, counts and records.",
    "schema": {"type": "string"},
}


def description(routes: Routes, prefix: str) -> Json:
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
            path: {method.lower(): _operation(path, method, h) for method, h in handlers.items()}
            for path, handlers in routes.items()
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(path: str, method: str, handler: Handler) -> Json:
    parameters: list[Json] = [_SCOPE]
    content = _content(path)
    if "{id}" in path:
        parameters.append(
            {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
        )
    if path.endswith("/records"):
        keys = inlined(RecordQuery)["properties"]
        parameters += [{"name": key, "in": "query", "schema": keys[key]} for key in keys]
    operation: Json = {
        "operationId": handler.__name__,
        "summary": handler.__doc__,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done", "content": content},
            "default": {"description": "Refused; `error.message` says why"},
        },
    }
    if path.endswith(("/rules", "/settings")) and method != "GET":
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _content(path: str) -> Json:
    """What the path gives, and what it takes if it takes anything."""
    if path.endswith(".yaml"):
        return {"application/yaml": {"schema": {"type": "string"}}}
    schemas = {
        "rules": _RULES,
        "records": _RECORDS,
        "scopes": inlined(list[ListedScope]),
        "settings": inlined(ScopeSettings),
    }
    schema = schemas.get(path.removeprefix("/_vidai/"), {"type": "object"})
    return {"application/json": {"schema": schema}}
