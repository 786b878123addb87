"""Structured output, judged by the jsonschema library."""

import datetime
import decimal
import enum
import ipaddress
import json
import time
import uuid
from typing import Annotated, Literal

import jsonschema
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pydantic import AnyUrl, BaseModel, Field

from ..support import post, said


def sample(mock, schema, prompt="hi"):
    wanted = {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}}
    return post(mock, "openai", prompt, response_format=wanted)


def check(mock, schema):
    value = json.loads(said(sample(mock, schema)))
    validator = jsonschema.Draft202012Validator
    validator(schema, format_checker=validator.FORMAT_CHECKER).validate(value)
    return value


def spanned(kind, low, high, values):
    return st.tuples(values, st.integers(0, 6)).map(
        lambda p: {"type": kind, low: p[0], high: p[0] + p[1]}
    )


FORMATS = [
    "date-time",
    "date",
    "time",
    "duration",
    "email",
    "uri",
    "uuid",
    "ipv4",
    "ipv6",
    "hostname",
]
PATTERNS = [
    r"^[A-Z]{3}-\d{4}$",
    r"^(cat|dog)s?$",
    r"^\w+@\w+\.com$",
    r"^[^a-z]{2,5}$",
    r"^(?!0)\d+$",
    "海+",
]
LEAVES = st.one_of(
    st.sampled_from(["string", "integer", "number", "boolean", "null", ["string", "null"]]).map(
        lambda t: {"type": t}
    ),
    spanned("integer", "minimum", "maximum", st.integers(-(10**9), 10**9)),
    spanned("string", "minLength", "maxLength", st.integers(0, 300)),
    st.integers(-999, 999).map(
        lambda n: {"type": "number", "exclusiveMinimum": n, "exclusiveMaximum": n + 0.01}
    ),
    st.tuples(st.sampled_from([3, 7, 0.5, 0.25]), st.integers(-99, 99)).map(
        lambda p: {"type": "number", "multipleOf": p[0], "minimum": p[1]}
    ),
    st.sampled_from(FORMATS).map(lambda name: {"type": "string", "format": name}),
    st.sampled_from(PATTERNS).map(lambda pattern: {"type": "string", "pattern": pattern}),
    st.lists(st.integers() | st.text(max_size=3), min_size=1, max_size=3).map(
        lambda values: {"enum": values}
    ),
    st.text(max_size=3).map(lambda value: {"const": value}),
    st.integers(1, 9).map(
        lambda n: {
            "type": "array",
            "uniqueItems": True,
            "minItems": n,
            "items": {"type": "integer", "minimum": 1, "maximum": 9},
        }
    ),
)
NAMES = st.sampled_from(["name", "email", "age", "price", "id", "url", "date", "城市", "x"])


def containers(inner):
    def closed(properties):
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    return st.one_of(
        st.dictionaries(NAMES, inner, max_size=4).map(closed),
        st.tuples(inner, spanned("array", "minItems", "maxItems", st.integers(0, 4))).map(
            lambda p: p[1] | {"items": p[0]}
        ),
        st.lists(inner, min_size=1, max_size=3).map(
            lambda items: {
                "type": "array",
                "prefixItems": items,
                "items": False,
                "minItems": len(items),
            }
        ),
        st.lists(inner, min_size=1, max_size=3).map(lambda options: {"anyOf": options}),
        st.lists(inner, min_size=1, max_size=3).map(
            lambda options: {
                "oneOf": [closed({"tag": {"const": n}, "v": o}) for n, o in enumerate(options)]
            }
        ),
        st.tuples(inner, inner).map(
            lambda p: {
                "allOf": [
                    {"type": "object", "properties": {k: s}, "required": [k]}
                    for k, s in zip("ab", p, strict=True)
                ]
            }
        ),
        inner.map(
            lambda values: {"type": "object", "additionalProperties": values, "minProperties": 2}
        ),
    )


@settings(max_examples=300, phases=[Phase.generate])
@given(containers(containers(containers(LEAVES) | LEAVES) | LEAVES) | LEAVES)
@pytest.mark.usefixtures("unmeasured")
def test_sampled_values_are_valid(client, schema):
    check(client(), schema)


def test_a_branch_with_a_format_does_not_excuse_text_that_fails_its_own_branch(client):
    branches = [{"type": "string", "pattern": "海+"}, {"type": "string", "format": "date"}]
    check(client(), {"type": "object", "properties": {"a": {"anyOf": branches}}, "required": ["a"]})


class Colour(enum.Enum):
    RED = "red"


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Person(BaseModel):
    name: str
    email: str
    age: int
    id: uuid.UUID
    born: datetime.date
    wait: datetime.timedelta
    site: AnyUrl
    address: ipaddress.IPv4Address
    price: Annotated[decimal.Decimal, Field(max_digits=5, decimal_places=2)]
    colour: Colour
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]
    place: tuple[float, str]
    tags: set[str]
    scores: dict[int, float]
    parent: "Person | None"
    children: list["Person"]


@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_a_pydantic_model_gets_plausible_values(client, mode):
    person = Person.model_validate(check(client(), Person.model_json_schema(mode=mode)))
    assert "@" in person.email and 0 < person.age < 120 and person.name[0].isupper()


@pytest.mark.parametrize(
    ("schema", "keyword"),
    [
        ({"type": "integer", "minimum": 5, "maximum": 4}, "m(in|ax)imum"),
        ({"type": "string", "pattern": "^a$", "minLength": 3}, "pattern|minLength"),
        ({"$ref": "#/nowhere"}, r"\$ref"),
        ({"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["a"]}, r"\$ref"),
        (
            {"type": "array", "minItems": 3, "uniqueItems": True, "items": {"type": "boolean"}},
            "uniqueItems",
        ),
        ({"type": "array", "minItems": 10**9}, "minItems"),
        ({"type": "string", "minLength": 10**10}, "minLength"),
        ({"type": "string", "pattern": "^((a{9999}){9999}){9999}$"}, "pattern"),
        (
            {
                "type": "array",
                "minItems": 999,
                "items": {
                    "type": "array",
                    "minItems": 999,
                    "items": {"type": "array", "minItems": 999},
                },
            },
            "minItems|large",
        ),
    ],
)
def test_an_impossible_or_enormous_schema_is_refused_quickly(client, schema, keyword):
    import re

    began = time.monotonic()
    response = sample(client(), schema)
    assert response.status_code == 400 and re.search(keyword, response.json()["error"]["message"])
    assert time.monotonic() - began < 10


@pytest.mark.parametrize(
    "patterns", [["[A-Z]", r"\d", "[!?]"], [".*yz$", "^ab.*"], [r"^(\p{Extended_Pictographic})+$"]]
)
def test_several_patterns_at_once(client, patterns):
    import regex

    schema = {"type": "string", "minLength": 8, "allOf": [{"pattern": p} for p in patterns]}
    for seed in range(5):
        text = json.loads(said(sample(client(seed=seed), schema)))
        assert len(text) >= 8 and all(regex.search(p, text) for p in patterns)


def test_bounds_in_a_description_are_followed(client):
    assert check(client(), {"type": "integer", "description": "minimum: 700; maximum: 700."}) == 700


def test_a_description_is_only_advice(client):
    assert check(client(), {"type": "integer", "maximum": 1, "description": "{minimum: 9}"}) <= 1


@pytest.mark.parametrize(
    "prompt",
    ["Answer in JSON with keys city and temp.", 'Reply in JSON like {"city": "a", "temp": 1.5}'],
)
def test_plain_json_mode_follows_the_prompt(client, prompt):
    reply = post(client(), "openai", prompt, response_format={"type": "json_object"})
    assert list(json.loads(said(reply))) == ["city", "temp"]
