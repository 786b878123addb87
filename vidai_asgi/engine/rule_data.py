"""Rules as data: the form that files, the control API and Redis share."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import UNSET, structs

from ..core import output, results
from ..core.errors import bad_config, unknown, within
from ..core.jsontext import Json, snapshot
from ..core.options import check, check_keys, compile_regex
from ..core.raw import BEYOND_THE_MOCK, raw
from ..core.scripting import PART_OPTIONS, parts
from .context import Generator, Written
from .faults import fault_data
from .generators import GENERATORS
from .rules import Rule

RESPONSES: dict[str, Callable[..., Any]] = {
    builder.__name__: builder
    for builder in (
        *(output.text, output.tool_calls, parts, output.http_error, output.reject, raw),
        *(results.moderation, results.embedding, results.rerank, results.image, results.speech),
    )
}
BUILDERS = GENERATORS | RESPONSES
PATTERN_KEYS = ("prompt", "model", "system", "tool", "tool_result")
KEYS = {"regex", "reply", *Rule.__struct_fields__}
_MISPLACED = {"parts": "{parts: [...]}", "usage": "{text: {content: ..., usage: ...}}"}


def parse_rules(items: Any, *, trusted: bool = True) -> tuple[Rule, ...]:
    """Rules from a list of rules and mappings. Untrusted ones may not reach the network."""
    if isinstance(items, str | Mapping) or not isinstance(items, Sequence):
        raise bad_config("`rules`: expected a list of rules")
    rules = []
    for position, item in enumerate(items, 1):
        named = f" ({item['id']!s:.80})" if isinstance(item, Mapping) and "id" in item else ""
        with within(f"rule {position}{named}"):
            rules.append(item if isinstance(item, Rule) else parse_rule(item, trusted))
    return tuple(rules)


def parse_rule(item: Any, trusted: bool = True) -> Rule:
    if not isinstance(item, Mapping):
        raise bad_config("expected a mapping, such as `{prompt: hello, reply: Hi there}`")
    for key in _MISPLACED.keys() & item.keys():
        raise bad_config(f"unknown key {key!r}; write `generator: {_MISPLACED[key]}`")
    check_keys(item, KEYS)
    fields = dict(item)
    for one, other in (("prompt", "regex"), ("reply", "generator")):
        if one in fields and other in fields:
            raise bad_config(f"has both `{one}` and `{other}`; keep one")
    for key, value in item.items():
        if value is None:
            raise bad_config(f"`{key}`: is empty; give it a value (in quotes, if it is text)")
        if key == "tool_result" and value in ("yes", "no"):
            raise bad_config(f"`{key}`: write true or false; or, for that text, {{regex: {value}}}")
        if key in PATTERN_KEYS and isinstance(value, Mapping):
            fields[key] = _pattern(key, value)
        if key == "header" and isinstance(value, Mapping):
            fields[key] = {
                name: _pattern(f"header.{name}", wanted) if isinstance(wanted, Mapping) else wanted
                for name, wanted in value.items()
            }
    if "regex" in fields:
        fields["prompt"] = compile_regex("regex", check("regex", fields.pop("regex"), str))
    if "reply" in fields:
        with within("`reply`"):
            fields["generator"] = snapshot(fields.pop("reply"), "MOCK_CONFIG")
    elif "generator" in fields:
        with within("`generator`"):
            fields["generator"] = parse_generator(fields["generator"], trusted=trusted)
    return Rule(**fields)


def _pattern(key: str, given: Mapping[str, Any]) -> re.Pattern[str]:
    with within(f"`{key}`"):
        check_keys(given, ["regex"])
    return compile_regex(key, check(key, given.get("regex"), str))


def parse_generator(data: Any, *, trusted: bool = True) -> Generator:
    """`name`, `{name: {option: value}}`, or `{name: value}` for its first option."""
    if callable(data) or isinstance(data, output.ResponseDescription):
        return data
    if isinstance(data, str):
        name, options = data, None
    elif isinstance(data, Mapping) and len(data) == 1:
        [(name, options)] = data.items()
    else:
        raise bad_config(
            "expected one name with its options; for fixed data, use `reply`, and for a list of "
            "parts, `parts`"
        )
    if name not in BUILDERS and name in PART_OPTIONS:
        raise bad_config(f"{name!r} is a kind of part; write `{{parts: [{{{name}: ...}}]}}`")
    if name not in BUILDERS:
        raise bad_config(f"{unknown('generator', name, BUILDERS)} (for fixed data, use `reply`)")
    builder, options = BUILDERS[name], snapshot(options, "MOCK_CONFIG")
    parameters = inspect.signature(builder).parameters.values()
    if not isinstance(options, dict):
        options = {} if options is None else {next((p.name for p in parameters), name): options}
    with within(name):
        if name == "parts" and "items" not in options:
            raise bad_config("give a list, as in `[{web_search: ferries}, Some text]`, or `items`")
        if not any(p.kind is p.VAR_KEYWORD for p in parameters):
            check_keys(options, [p.name for p in parameters], "option")
        for p in parameters:
            if p.default is p.empty and p.kind is not p.VAR_KEYWORD and p.name not in options:
                raise bad_config(f"the option `{p.name}` is missing")
        return Written(snapshot(data, "MOCK_CONFIG"), builder(**_built(name, options, trusted)))


def parse_step(item: Any, *, trusted: bool = True) -> Generator:
    """A fallback or an item of a script: text, `{reply: data}` or `{generator: ...}`."""
    if not isinstance(item, Mapping):
        return item
    if list(item) == ["reply"]:
        return item["reply"]
    if list(item) == ["generator"]:
        return parse_generator(item["generator"], trusted=trusted)
    if len(item) == 1 and next(iter(item)) in BUILDERS:
        return parse_generator(item, trusted=trusted)
    raise bad_config("expected text, `{reply: data}` or `{generator: {name: options}}`")


def _built(name: str, options: dict[str, Any], trusted: bool) -> dict[str, Any]:
    """Build the options that are themselves generators or sources."""
    if name in ("sequence", "steps") and isinstance(options["items"], list):
        with within("`items`"):
            options["items"] = [parse_step(item, trusted=trusted) for item in options["items"]]
    if name == "raw" and not trusted and isinstance(headers := options.get("headers"), dict):
        for header in filter(BEYOND_THE_MOCK.fullmatch, map(str.lower, headers)):
            raise bad_config(f"a rule added over HTTP cannot set `{header}`; put it in a file")
    if isinstance(source := options.get("source"), dict):
        with within("`source`"):
            check_keys(source, ["web"])
            if not trusted:
                raise bad_config("a rule added over HTTP cannot fetch URLs; put it in a file")
            from .web import web

            options["source"] = web(**check("web", source.get("web") or {}, dict[str, Any]))
    return options


def rule_data(rule: Rule) -> dict[str, Json]:
    """The rule in its file form. What only Python can say is listed under `python`."""
    data: dict[str, Json] = {}
    for key, value in structs.asdict(rule).items():
        if value is UNSET or (value is None and key != "generator"):
            continue
        if key == "fault":
            data[key] = fault_data(value)
        elif isinstance(value, re.Pattern):
            data |= _pattern_data(value) if key == "prompt" else {key: _pattern_data(value)}
        elif key == "header":
            data[key] = {
                name: _pattern_data(wanted) if isinstance(wanted, re.Pattern) else wanted
                for name, wanted in value.items()
            }
        elif isinstance(value, Written):
            data[key] = value.data
        elif callable(value) or isinstance(value, output.ResponseDescription):
            data.setdefault("python", []).append(key)
        else:
            data["reply" if key == "generator" else key] = "null" if value is None else value
    return data


def _pattern_data(pattern: re.Pattern[str]) -> dict[str, Json]:
    flags = "".join(c for c in "aimsx" if pattern.flags & getattr(re, c.upper()))
    inline = flags and not pattern.pattern.startswith(f"(?{flags})")
    return {"regex": f"(?{flags}){pattern.pattern}" if inline else pattern.pattern}
