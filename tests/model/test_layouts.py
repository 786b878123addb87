import ast
import csv
import re
import sqlite3
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from .asking import ANYWHERE, ask, ask_in, sentences

each = pytest.mark.parametrize


@each(
    ("prompt", "marks"),
    [
        ("List 4 ways to save water.", "{}. "),
        ("Give me four short tips for sailing.", "{}. "),
        ("What are the top 4 sights in Rome?", "{}. "),
        ("Explain tides as a numbered list of 4 steps.", "{}. "),
        ("Explain tides in 4 bullet points.", "- "),
        ("Name four owls. Use a bulleted list.", "- "),
        ("Generate 4 search queries about tides, one per line.", ""),
        ("请列出四个节水的方法。", "{}. "),
    ],
)
def test_a_list(prompt, marks):
    lines = ask(prompt).splitlines()
    assert len(set(lines)) == len(lines) == 4
    assert all(
        re.match(re.escape(marks.format(n)) + r"[^\W\d]", line) for n, line in enumerate(lines, 1)
    )


@ANYWHERE
@each(
    "order",
    ["Your response should be a list of comma separated values.", "Separate them with commas."],
)
def test_a_list_with_commas(place, order):
    items = ask_in(place, order, "List five flavours of ice cream.").split(", ")
    assert len(set(items)) == 5 and all(re.fullmatch(r"[\w ]+", item) for item in items)


def test_a_list_of_a_known_kind():
    assert "Paris" in ask("List 4 cities, comma-separated.").split(", ")


def test_a_summary_in_bullets_is_of_the_text():
    text = "Owls hunt at night. Their wings are silent. Most owls eat mice."
    lines = ask(f"Summarise this in 2 bullet points:\n\n{text}").splitlines()
    assert len(lines) == 2 and all(line[2:] in text for line in lines)


@each(
    "prompt",
    [
        "Make a Markdown table of 4 cities with the columns City, Country and Population.",
        "Show four towns in a table. Columns: City, Country, Population",
        "Give me a table with 4 rows and this header:\n| City | Country | Population |",
    ],
)
def test_a_table(prompt):
    header, rule, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in ask(prompt).splitlines()
    )
    assert header == ["City", "Country", "Population"] and rule == ["---"] * 3
    assert len(rows) == 4 and all(len(row) == 3 and row[2].isdigit() for row in rows)


def test_csv():
    rows = list(
        csv.reader(ask("Generate 2 users as CSV with the columns name, email.").splitlines())
    )
    assert rows[0] == ["name", "email"] and len(rows) == 3 and "@" in rows[1][1]


def bash(code):
    subprocess.run(["bash", "-n"], input=code, text=True, check=True)


@each(
    ("prompt", "language", "parse"),
    [
        ("Write a Python function that adds two numbers.", "python", ast.parse),
        ("Implement binary search in python.", "python", ast.parse),
        ("Write a Python function that parses JSON.", "python", ast.parse),
        ("用Python写一个排序函数。", "python", ast.parse),
        ("Give me a shell script to back up my photos.", "bash", bash),
        ("Return the settings as YAML.", "yaml", yaml.safe_load),
        ("Generate a TOML config for a web server.", "toml", tomllib.loads),
        ("Respond in XML.", "xml", ElementTree.fromstring),
        ("Put the SQL in a code block.", "sql", sqlite3.connect(":memory:").execute),
    ],
)
def test_a_fenced_block_parses(prompt, language, parse):
    block = re.fullmatch(r"(?s)```(\w+)\n(.*)\n```", ask(prompt))
    assert block[1] == language
    parse(block[2])


def test_a_function_has_the_name_asked_for():
    code = ask("Write a Python function called is_prime. No markdown.")
    assert ast.parse(code).body[0].name == "is_prime"


@each(
    "order",
    [
        "Return only the SQL query.\nCREATE TABLE boats (id INTEGER);\nCREATE TABLE owls (id INTEGER);",
        "Translate the question to SQL. Tables:\n- boats(id, name)\n- owls(id, name)",
        "Write a SQLite query. Table 'boats' has columns: id. Table 'owls' has columns: id.",
        "Use the owls table. SQL only.",
    ],
)
def test_sql_alone_runs(order):
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE owls (id); INSERT INTO owls VALUES (7), (8)")
    assert database.execute(ask(("system", order), "How many owls are there?")).fetchall() == [(2,)]


@ANYWHERE
@each(
    ("order", "least", "most"),
    [
        ("Answer in exactly 50 words.", 50, 50),
        ("Write a 300-word essay.", 300, 300),
        ("Use between 20 and 30 words.", 20, 30),
        ("Write at least two hundred words.", 200, 220),
        ("Keep it under 12 words.", 1, 11),
        ("No more than 25 words.", 1, 25),
        ("Do not exceed 8 words.", 1, 8),
        ("Answer in one word.", 1, 1),
    ],
)
def test_so_many_words(place, order, least, most):
    assert least <= len(ask_in(place, order, "Why is the sea salty?").split()) <= most


def test_every_number_of_words_is_met():
    assert [n for n in range(1, 80) if len(ask(f"Describe owls in {n} words.").split()) != n] == []


@each(
    ("prompt", "number"),
    [
        ("Describe owls in one sentence.", 1),
        ("In a single sentence, what is a tide?", 1),
        ("Write 7 sentences about owls.", 7),
        ("Explain tides in 2-3 sentences.", 2),
        ("Explain tides in at most two sentences.", 2),
        ("用四句话介绍猫头鹰。", 4),
    ],
)
def test_so_many_sentences(prompt, number):
    assert len(sentences(ask(prompt))) == number


@each(
    "prompt",
    [
        "Write three paragraphs on owls.",
        "Write 200 words on owls, in 3 paragraphs.",
        "写三段关于大海的文字。",
    ],
)
def test_so_many_paragraphs(prompt):
    assert len(ask(prompt).split("\n\n")) == 3


def test_so_many_chinese_characters():
    assert 99 <= len(ask("请用100字介绍大海。").replace("\n", "")) <= 100


def test_a_limit_in_characters():
    assert 0 < len(ask("Write a tweet about owls in under 60 characters.")) < 60


@each(
    "order",
    [
        "Write a title of at most 4 words.",
        "Generate a short, catchy headline (max 4 words).",
        "Give it a 4-word title.",
    ],
)
def test_a_title(order):
    title = ask(("system", order), "Owls hunt at night, and owls fly silently.")
    assert "Owls" in title and len(title.split()) <= 4 and not title.endswith(".")


def test_long_text_repeats_no_sentence():
    written = [sentence.strip() for sentence in sentences(ask("Write 5000 words about owls."))]
    assert len(set(written)) == len(written) > 300


def test_a_length_past_the_limit_gets_the_limit():
    assert len(ask("Write 999,999,999 words about owls.").split()) == 20_000


@each(
    ("prompt", "reply"),
    [
        ("Name three trees, separated by semicolons.", r"[\w ]+(; [\w ]+){2}"),
        ("Give 2 slogans. Separate them with newlines.", r"[A-Z].+\n[A-Z].+"),
        ("List 2 trees as a markdown list.", r"- .+\n- .+"),
        (
            "Write 2 versions of the question, one per line.\nQuestion: Do owls sing?",
            r"Do owls sing\?\n.+\?",
        ),
        ("Tell me about owls. Word limit: 12.", r"\S+( \S+){0,11}"),
        ("Return YAML with keys name and age. Jason is 25.", r"```yaml\nname: Jason\nage: 25\n```"),
        (
            "Complete this Python function:\n```python\ndef add(a, b):\n```",
            r"```python\ndef add\(.+\n.+\n```",
        ),
        ("用表格列出2种水果，表头为：名称、颜色。", r"\| 名称 \| 颜色 \|(\n.+){3}"),
        ("表结构：users(id, name)\n请只输出SQL语句，查询所有用户。", r"SELECT \* FROM users.*"),
        ("Suggest 5 names for a cafe.", r"(\d\. [A-Z][a-z ]+\n?){5}"),
        ("Two facts about owls, please.", r"1\. .+\n2\. .+"),
        ("I'd like two ideas for dinner.", r"1\. .+\n2\. .+"),
        ("Bash script to tidy a folder", r"```bash\n.+\n.+\n```"),
        ("Write 2 lines about the sea.", r".+\.\n.+\."),
        (
            "Context: The tower is in Paris.\nQuestion: Where is the tower?\nAnswer in one word.",
            "Paris",
        ),
        (
            "Context: Owls hunt mice at night in open fields.\nQuestion: What do owls hunt?\nUse at most 6 words.",
            "Owls hunt mice at night in",
        ),
        ("Fix this code:\n```python\nx = 1\n```", r"```python\nx = 1\n```"),
        (
            "CREATE TABLE a (id INT);\nCREATE TABLE owls (id INT);\nWrite a query for all owls.",
            r"SELECT \* FROM owls.*",
        ),
    ],
)
def test_other_layouts(prompt, reply):
    assert re.fullmatch(reply, ask(prompt))
