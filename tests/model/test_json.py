import json
import re

import jsonschema
import pytest

from .asking import ANYWHERE, ask, ask_in

each = pytest.mark.parametrize
JASON = "Jason is 25 years old."
PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "age": {"type": "integer"}},
    "required": ["name", "age"],
}


@ANYWHERE
@each(
    "order",
    [
        'Reply in JSON like {"name": "Ann", "age": 3}',
        'Use this format:\n```json\n{\n  "name": "<full name>",\n  "age": <integer>\n}\n```',
        "Return a JSON object with the keys name and age.",
        'Output valid JSON with "name" and "age" fields.',
        "Respond only with JSON. Fields: name (string), age (number).",
        "Answer as JSON with these keys:\n- name: who it is\n- age: integer",
        "Give me JSON shaped as {name: string, age: number}",
        "Output JSON, e.g. {'name': '...', 'age': 0}",
        'JSON only: {{"name": "string", "age": "integer"}}',
        f"Your output must be JSON that meets this schema: {json.dumps(PERSON)}",
        "Do not output anything other than JSON containing `name` and `age`.",
        "请用JSON格式输出，包含name和age字段。",
    ],
)
def test_an_object(place, order):
    assert json.loads(ask_in(place, order, JASON)) == {"name": "Jason", "age": 25}


def test_hints_within_an_example():
    example = """{
      "mood": "positive" | "negative",
      "team": "sales|billing",
      "stars": 0,  // 1-5
      "done": true/false,
      "tags": ["...", ...],
      "more": {"share": 0.5}
    }"""
    value = json.loads(ask(("system", f"Reply in JSON:\n{example}"), "I hate this invoice."))
    assert (value["mood"], value["team"]) == ("negative", "billing") and 1 <= value["stars"] <= 5
    assert isinstance(value["done"], bool) and isinstance(value["tags"][0], str)
    assert list(value["more"]) == ["share"]


@each(
    "prompt",
    [
        "Return a JSON array of 4 strings.",
        "List four fruits as a JSON array.",
        "Generate 4 users as JSON, each with keys name and email.",
        'Give me a JSON list of exactly 4 objects like {"id": 1}',
        'Suggest 4 books. Reply in JSON: [{"title": "..."}]',
        "I need 4 fake customers. JSON array, fields name, age.",
        "用JSON数组列出4个城市。",
    ],
)
def test_an_array_of_so_many(prompt):
    value = json.loads(ask(prompt))
    assert isinstance(value, list) and len(set(map(str, value))) == len(value) == 4


def test_the_count_reaches_an_array_within_an_object():
    assert len(json.loads(ask('Give me 5 ideas as JSON: {"ideas": ["..."]}'))["ideas"]) == 5


def test_json_mode_gives_an_object_even_for_a_list():
    reply = ask("Return a JSON array of 4 strings.", response_format={"type": "json_object"})
    assert len(json.loads(reply)["items"]) == 4


def test_data_in_the_prompt_is_not_the_example():
    prompt = 'Here is the data: {"sku": 7}\nReturn JSON with the keys verdict and reason.'
    assert list(json.loads(ask(prompt))) == ["verdict", "reason"]


def test_json_with_no_shape_holds_the_answer():
    reply = ask("Context: Owls hunt at night.\nQuestion: When do owls hunt?\nRespond in JSON.")
    assert json.loads(reply) == {"answer": "Owls hunt at night."}


def test_a_fence_when_it_is_asked_for():
    reply = ask(f"Return JSON with keys name and age, in a code block. {JASON}")
    jsonschema.validate(json.loads(reply.removeprefix("```json\n").removesuffix("\n```")), PERSON)


def test_an_impossible_schema_in_words_is_not_refused():
    schema = {"properties": {"a": {"$ref": "#/nowhere"}}, "required": ["a"]}
    assert json.loads(ask(f"Reply in JSON with this schema: {json.dumps(schema)}")) == {}


@each(
    "start",
    [
        "{",
        '{"',
        '{"na',
        '{"name"',
        '{"name":',
        '{"name": "',
        '{"name": "Ja',
        '{"name": "Jason"',
        '{"name": "Jason",',
        '{\n  "age": 2',
    ],
)
def test_a_prefill_of_json_is_finished(start):
    rest = ask(f"Return JSON with keys name and age. {JASON}", ("assistant", start))
    jsonschema.validate(json.loads(start + rest), PERSON)


@each("start", ["{", "[", '[{"a": [', '{"a": {"b":', '["x",', '{"items": [{'])
def test_a_prefill_alone_asks_for_json(start):
    assert json.loads(start + ask("Tell me about owls.", ("assistant", start)))


@each(
    ("start", "ending"),
    [
        ("Here it is:\n```json\n{", "}\n```"),
        ("<answer>", "</answer>"),
        ("```python", "\n```"),
        ("<a>{", "}</a>"),
    ],
)
def test_what_a_prefill_opens_is_closed(start, ending):
    assert ask("Tell me about owls.", ("assistant", start)).endswith(ending)


def test_a_prefill_starts_a_template():
    rest = ask(
        "Think in <thinking> tags, then answer in <answer> tags.", ("assistant", "<thinking>")
    )
    assert "<thinking>" not in rest and "</thinking>" in rest and rest.endswith("</answer>")


def test_a_prefill_of_words_leads_to_the_answer():
    assert ask("Is the sea salty? Answer yes or no.", ("assistant", "My answer is")) == " yes"


@each(
    ("prompt", "start", "rest"),
    [
        ("Which is a fruit?\nA) car\nB) fruit salad\nGive the letter.", "It is (", r"B\)"),
        ("List 2 tips on sailing.", "Here they are:", r"\n1\. .+\n2\. .+"),
        ("Why is the sea salty?", "Good question. ", r"[A-Z].+"),
        ("Jason is 25. Give JSON with keys name and age.", "```json", r'\n\{"name":"Jason".+\n```'),
        ("Write a Python function called add.", "```python\n", r"def add\(.+\n.+\n```"),
    ],
)
def test_a_prefill_is_joined_to_the_form(prompt, start, rest):
    assert re.fullmatch(rest, ask(prompt, ("assistant", start)))


@each(
    "order",
    [
        "Return a JSON object with these fields:\n- name (string): who\n- pets (array of strings)",
        "Return a JSON object with:\n1. `name`: short string\n2. `pets`: list of strings",
        "Return JSON with these fields:\n\n| Key | Type |\n|---|---|\n| `name` | string |\n| pets | list |",
        "Parse this as JSON (name, pets).",
        "JSON: {name: string, pets: string[]}",
        'Return {"name": "...", "pets": [...]} and nothing else.',
        '```json\n{"name": string, "pets": [string]}\n```\nUse the above structure.',
        "Return JSON for this model:\nclass Owner(BaseModel):\n    name: str\n    pets: list[str]",
        'Reply in JSON with these keys:\n["name", "pets"]',
        'Use JSON.\nInput:\n{"text": "a"}\nOutput:\n{"name": "Bo", "pets": []}\nInput:\n{"text": "b"}',
        "Give name and pets as JSON.",
        "Hand back well-formed JSON with keys name and pets.",
        "Extract owners, cats and dogs. Reply in JSON with keys name and pets.",
        "JSON please, with fields name and pets.",
        "Extract the name and pets. Respond in JSON.",
        "I need JSON back: a string `name`, and a list `pets`.",
        "Reply in JSON:\ninterface Owner {\n  name: string;\n  pets: { kind: string }[];\n}",
        'Write nothing outside the JSON object. The object needs a "name" string and a "pets" array.',
        'Example output: {"name": "Bo", "pets": ["cat"]}',
        'Answer in this schema, between "```json" and "```":\n\n```json\n{\n"name": string\n"pets": list\n}\n```',
        "You are a careful assistant that reads one short text and is then expected\nto reply with JSON with keys name and pets.",
    ],
)
def test_other_ways_to_name_keys(order):
    value = json.loads(ask(("system", order), JASON).strip("`").removeprefix("json"))
    assert value.keys() == {"name", "pets"} and isinstance(value["pets"], list)


@each(
    ("order", "value"),
    [
        (
            "Classify as sales or billing. Return JSON with the key category.",
            {"category": "billing"},
        ),
        ("Give a score, 'yes' or 'no'. Return JSON with the key score.", {"score": "yes"}),
        ("Rate it from 1 to 10. Return JSON with the key score.", {"score": 8}),
    ],
)
def test_a_closed_answer_within_json(order, value):
    assert json.loads(ask(("system", order), "My invoice is here.")) == value


@each("order", ["Give JSON with keys a and b.", "Format: JSON. Keys: a, b"])
def test_a_key_that_is_also_an_article(order):
    assert json.loads(ask(order)).keys() == {"a", "b"}


def test_a_range_of_letters():
    assert json.loads(ask('Give JSON with keys "grade" (A-F) and "why".'))["grade"] in set("ABCDEF")


def test_json_lines():
    lines = ask("Output 3 rows of JSONL, each with keys name and age.").splitlines()
    assert [list(json.loads(line)) for line in lines] == [["name", "age"]] * 3


def test_a_python_literal():
    assert (
        ask(f"{JASON} Return a Python dict with keys name and age.")
        == "{'name': 'Jason', 'age': 25}"
    )


def test_an_order_is_not_taken_for_a_value():
    reply = json.loads(ask('Write a question about owls in this JSON format: {"question": "..."}'))
    assert "JSON" not in reply["question"] and "owls" in reply["question"]
