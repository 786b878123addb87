import json
import re
from xml.etree import ElementTree

import pytest

from .asking import ANYWHERE, ask, ask_in

each = pytest.mark.parametrize


def elements(reply):
    return {child.tag: child.text.strip() for child in ElementTree.fromstring(f"<r>{reply}</r>")}


@ANYWHERE
@each(
    "order",
    [
        "Think in <thinking> tags, then put your answer in <answer> tags.",
        "Wrap your answer in <answer></answer>, after reasoning inside <thinking></thinking>.",
        "Use this format:\n<thinking>your reasoning</thinking>\n<answer>your answer</answer>",
        "Work it out in <thinking> tags, and finish inside <answer> tags.",
        "Respond using\n<thinking>steps</thinking>\n<answer>result</answer>",
        "Respond like this:\n\n<thinking>\n[reasoning]\n</thinking>\n<answer>\n...\n</answer>",
    ],
)
def test_tags(place, order):
    found = elements(
        ask_in(place, order, "Context: Owls hunt at night.\nQuestion: When do owls hunt?")
    )
    assert list(found) == ["thinking", "answer"] and found["answer"] == "Owls hunt at night."


def test_nested_tags_with_hints():
    skeleton = "<person><name>...</name><age>integer</age><mood>positive|negative</mood></person>"
    person = ElementTree.fromstring(
        ask(f"Jason is 25 and hates it.\nReply in this format:\n{skeleton}")
    )
    assert [child.text for child in person] == ["Jason", "25", "negative"]


@each(
    "order",
    [
        "Return XML with the tags name and age.",
        "Reply in XML. Its elements:\n```\n['name', 'age']\n```",
    ],
)
def test_xml_whose_tags_are_only_listed(order):
    root = ElementTree.fromstring(ask(("system", order), "Jason is 25."))
    assert {child.tag: child.text for child in root} == {"name": "Jason", "age": "25"}


def test_the_tags_of_the_input_are_not_filled():
    prompt = "Read the text in <doc> tags. Give your summary in <gist> tags.\n<doc>Owls hunt.</doc>"
    assert list(elements(ask(prompt))) == ["gist"]


def test_a_closed_answer_within_tags():
    assert (
        ask("Is the sea salty? Answer yes or no inside <verdict> tags.") == "<verdict>yes</verdict>"
    )


def test_json_within_tags():
    reply = ask("Jason is 25. Return JSON with keys name and age inside <result> tags.")
    assert json.loads(elements(reply)["result"]) == {"name": "Jason", "age": 25}


@ANYWHERE
@each(
    "order",
    [
        "Use this format:\nName: <name>\nAge: <number>",
        "Reply exactly as follows:\n\nName: [their name]\nAge: [their age]",
        "Fill in the template:\nName: ...\nAge: ...",
        "Format your answer like this:\nName: the person's name\nAge: their age in years",
        "Output format:\n```\nName: {name}\nAge: {age}\n```",
        "Your reply must look like:\nName: (who it is)\nAge: (a number)",
        "Reply with two lines labelled Name and Age.",
        "Answer in two lines:\nName:\nAge:",
    ],
)
def test_labelled_lines(place, order):
    assert ask_in(place, order, "Jason is 25 years old.") == "Name: Jason\nAge: 25"


@each(
    ("order", "reply"),
    [
        ("Respond in the format 'Score: <1-5>'.", r"Score: [12]"),
        ('Rate it from 1 to 10 using this format: "Rating: [[rating]]"', r"Rating: \[\[[1-3]\]\]"),
        (
            "Reply with:\nVERDICT: PASS or FAIL\nREASON: one sentence",
            r"VERDICT: (PASS|FAIL)\nREASON: \w.*",
        ),
        (
            "Format:\n- **Mood**: positive/negative\n- **Why**: <reason>",
            r"- \*\*Mood\*\*: negative\n- \*\*Why\*\*: \w.*",
        ),
        ("Answer in the form: <sentiment> | <confidence 0-1>", r"negative \| [01][.\d]*"),
    ],
)
def test_other_lines(order, reply):
    assert re.fullmatch(reply, ask(("system", order), "I hate this awful film."))


@each("marker", ["[[ ## {} ## ]]", "### {}", "=== {} ===", "[{}]"])
def test_markers_with_types(marker):
    text, stars, tags = (marker.format(name) for name in ("Text", "Stars", "Tags"))
    order = (
        f"Use this structure.\n\n{text}\n{{text}}\n\n{stars}\n{{int, 1-5}}\n\n{tags}\n{{list[str]}}"
    )
    lines = ask(("system", order), f"{text}\nI love owls.").splitlines()
    assert (lines[0], lines[3]) == (stars, tags)
    assert 4 <= int(lines[1]) <= 5 and "owls" in json.loads(lines[4])


@each(
    ("prompt", "reply"),
    [
        (
            "Text: I love it\nMood: positive\n\nText: It is bad\nMood: negative\n\nText: I hate it\nMood:",
            "negative",
        ),
        (
            "Input: oak tree\nOutput: plant\nInput: grey owl\nOutput: bird\nInput: barn owl\nOutput:",
            "bird",
        ),
        ("oak tree -> plant\ngrey owl -> bird\nbarn owl ->", "bird"),
        (
            "Review: Superb\nStars: 5\nReview: Awful\nStars: 1\nReview: I love it, great\nStars:",
            "5",
        ),
        (
            'Text: Ann is 3\nJSON: {"name": "Ann", "age": 3}\nText: Jason is 25\nJSON:',
            '{"name":"Jason","age":25}',
        ),
    ],
)
def test_examples_within_a_message(prompt, reply):
    assert ask(prompt) == reply


@each(
    ("first", "second", "reply"),
    [
        ("positive", "negative", "negative"),
        ('{"sentiment": "positive"}', '{"sentiment": "negative"}', '{"sentiment":"negative"}'),
        ("Sentiment: positive", "Sentiment: negative", "Sentiment: negative"),
    ],
)
def test_examples_as_earlier_turns(first, second, reply):
    assert (
        ask("I love it", ("assistant", first), "It is bad", ("assistant", second), "I hate it")
        == reply
    )


@each(
    ("prompt", "reply"),
    [
        ("Write a memo with these sections:\n## Aim\n## Cost", r"## Aim\n\w.+\n\n## Cost\n\w.+"),
        (
            "Write 2 flashcards on owls, formatted as:\nQ: <question>\nA: <answer>",
            r"(Q: .+\?\nA: .+\n*){2}",
        ),
        ("Write a memo with these sections: Aim, Summary.", r"## Aim\n\w.+\n\n## Summary\n\w.+"),
        ("Write a memo. Use the headings # Aim and # Cost.", r"# Aim\n\w.+\n\n# Cost\n\w.+"),
        ("Reply with <urgent>true</urgent> or <urgent>false</urgent>.", r"<urgent>true</urgent>"),
        (
            "请在<分析>标签中写出思考，再在<结论>标签中给出结论。",
            r"<分析>.+</分析>\n<结论>.+</结论>",
        ),
        ("Suggest 3 topics, each in its own <topic> tag.", r"(<topic>.+</topic>\n?){3}"),
        (
            "First line: NAME: who it is. Second line: AGE: a number.\nJason is 25.",
            r"NAME: Jason\nAGE: 25",
        ),
        ("Jason is 25. Output format: name|age", r"Jason\|25"),
        (
            "Text: Bo is in Oslo\nCity: Oslo\nText: Al is in Rome\nCity: Rome\nText: Li is in Cairo\nCity:",
            "Cairo",
        ),
    ],
)
def test_other_templates(prompt, reply):
    assert re.fullmatch(reply, ask(prompt))
