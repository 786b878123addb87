"""Google's generated REST clients write requests in any form that proto3's JSON allows."""

import json

import pytest

from ..support import dig, post, text_of

EACH_API = pytest.mark.parametrize("api", ["gemini", "vertex"])
STRING, NUMBER, INTEGER, BOOLEAN, ARRAY, OBJECT, NULL = range(1, 8)
TOOLS = [{"functionDeclarations": [{"name": "first"}, {"name": "second"}]}]


def structured(client, schema, api="gemini", key="responseSchema"):
    config = {"responseMimeType": "application/json", key: schema}
    return json.loads(text_of(api, post(client(), api, generationConfig=config)))


def parts(response):
    assert response.status_code == 200, response.text
    return dig(response.json(), "candidates.0.content.parts")


@EACH_API
@pytest.mark.parametrize(
    ("number", "kind"),
    [
        (STRING, str),
        (NUMBER, float | int),
        (INTEGER, int),
        (BOOLEAN, bool),
        (ARRAY, list),
        (OBJECT, dict),
        (NULL, type(None)),
    ],
)
def test_a_type_may_be_a_number(client, api, number, kind):
    schema = {"type": OBJECT, "properties": {"type": {"type": number}}, "required": ["type"]}
    assert isinstance(structured(client, schema, api)["type"], kind)


def test_a_type_of_zero_is_no_type(client):
    assert structured(client, {"type": 0, "anyOf": [{"type": STRING, "enum": ["a"]}]}) == "a"


@pytest.mark.parametrize("number", [99, -1, True, 1.5])
def test_a_type_that_is_no_member_is_refused(client, number):
    response = post(client(), "gemini", generationConfig={"responseSchema": {"type": number}})
    assert (response.status_code, response.json()["error"]["status"]) == (400, "INVALID_ARGUMENT")
    assert "type" in response.json()["error"]["message"]


def test_a_tools_parameters_may_have_numbered_types(client):
    schema = {"type": OBJECT, "properties": {"n": {"type": INTEGER, "enum": ["7"]}}}
    tools = [{"function_declarations": [{"name": "f", "parameters": schema | {"required": ["n"]}}]}]
    response = post(client(), "gemini", "Pick a number.", tools=tools)
    assert dig(parts(response), "0.functionCall.args") == {"n": 7}


def test_numbers_may_be_strings_and_names_in_snake_case(client):
    item = {"type": INTEGER, "minimum": "12", "maximum": "12"}
    schema = {"type": ARRAY, "min_items": "4", "max_items": "4", "items": item}
    assert structured(client, schema) == [12] * 4


@pytest.mark.parametrize("bound", ["NaN", "-Infinity", "low"])
def test_a_bound_that_is_no_finite_number_is_refused(client, bound):
    config = {"responseSchema": {"type": NUMBER, "minimum": bound}}
    response = post(client(), "gemini", generationConfig=config)
    assert response.status_code == 400 and "minimum" in response.text


def test_a_json_schemas_counts_may_be_doubles(client):
    schema = {"type": "array", "minItems": 2.0, "maxItems": 2.0, "items": {"enum": [7.0]}}
    assert repr(structured(client, schema, key="responseJsonSchema")) == "[7, 7]"


def test_fields_that_are_printed_with_their_defaults_are_unset(client):
    unset = {"format": "", "pattern": "", "ref": "", "enum": [], "anyOf": [], "defs": {}}
    unset |= dict.fromkeys(("maxItems", "maxLength", "maxProperties"), "0")
    unset |= {"minimum": 0.0, "maximum": 0.0, "properties": {}}
    names = unset | {"type": ARRAY, "minItems": "2", "items": unset | {"type": STRING}}
    schema = unset | {"type": OBJECT, "properties": {"names": names}, "required": ["names"]}
    found = structured(client, schema)["names"]
    assert len(found) >= 2 and all(found)


@pytest.mark.parametrize("key", ["_responseJsonSchema", "response_json_schema_ordered"])
def test_a_json_schema_has_other_names(client, key):
    assert structured(client, {"const": 5}, key=key) == 5


@EACH_API
@pytest.mark.parametrize(
    ("mode", "choice"), [(0, "auto"), (1, "auto"), (2, "required"), (3, "none"), (5, "auto")]
)
def test_a_calling_mode_may_be_a_number(client, api, mode, choice):
    mock = client(fallback={"generator": lambda context: context.request.tool_choice})
    config = {"functionCallingConfig": {"mode": mode}}
    assert text_of(api, post(mock, api, tools=TOOLS, toolConfig=config)) == choice


@pytest.mark.parametrize(
    ("level", "thinks"), [(0, False), ("THINKING_LEVEL_UNSPECIFIED", False), (3, True)]
)
def test_a_thinking_level_may_be_a_number(client, level, thinks):
    config = {"thinkingConfig": {"thinkingLevel": level}}
    usage = post(client(), "vertex", generationConfig=config).json()["usageMetadata"]
    assert ("thoughtsTokenCount" in usage) == thinks


@pytest.mark.parametrize(
    "size",
    [
        {"outputDimensionality": "8"},
        {"output_dimensionality": 8.0},
        {"embed_content_config": {"output_dimensionality": 8}},
    ],
)
def test_an_embeddings_size_may_take_any_form(client, size):
    body = {"content": {"parts": [{"text": "a"}]}, "taskType": 2, **size}
    reply = client().post("/v1beta/models/m:embedContent", json=body).json()
    assert len(reply["embedding"]["values"]) == 8
