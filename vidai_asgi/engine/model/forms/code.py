"""Code in the language that is asked for. It is fenced and SQL is bare, unless told otherwise."""

import keyword
import re

from ....core.jsontext import Json
from ..cues import Cue, any_word, pattern, tokens, word_cue
from ..reading.page import Ask
from ..reading.prompt import SHORT_CHARS, Prompt
from ..reading.shapes import shape_asked_for
from ..writer import Writer
from ..writing import sql
from ..writing.markdown import fenced
from ..writing.snippets import ALIASES, SNIPPETS

_SQL = ("sql", "sqlite", "postgresql", "postgres", "mysql")
_FORMATS = (*_SQL, "yaml", "xml", "toml", "html", "dockerfile", "cypher")
"""To ask for one of these is to ask for code, even without a word such as `script`."""
_EVERYDAY_WORDS = ("go", "c", "swift", "rust", "ruby", "react", "shell", "java")
_NAMES = sorted([*SNIPPETS, *ALIASES, *_SQL], key=len, reverse=True)

_LANGUAGE = Cue(
    " ".join(tokens(" ".join(_NAMES))),
    rf"(?i)(?<![a-z.'-])(?:{'|'.join(map(re.escape, _NAMES))})(?![a-z+#'-])",
)
_FENCE = Cue(
    "` block codeblock snippet fence fenced 块", r"(?i)```|code ?(?:block|snippet)|\bfence|代码块"
)
_A_QUERY = Cue("query", r"(?i)\b(?:write|create|generate|return|output) (?:\w+ ){1,3}query\b")
_MENDING = word_cue("fix, refactor, correct, rewrite, optimise, optimize")
_OF_A_DATABASE = any_word(f"create table, {', '.join(_SQL)}")
_WRITING = any_word(
    """write, generate, create, implement, give, show, return, output, produce, provide, convert,
    translate, respond, reply, answer, only, need, want, make, build, put, wrap, format, turn,
    complete, finish, 写, 生成, 输出, 实现, 返回"""
)
_CODE = any_word(
    r"""code, functions?, scripts?, program, class, snippet, query, statement, command, one-liner,
    component, page, file, config\w*, block, method, implement, diagram, rule, tests?, unit,
    代码, 函数, 脚本, 程序, 语句, 查询"""
)
_TALKS_ABOUT_IT = any_word(
    r"""about, explain, explanation of, why, tips, ideas, reasons, advice, history, overview, poem,
    essay, books, summary, learn\w*, versus, vs, difference"""
)
_FOR_A_PURPOSE = pattern(r" (?:code|script|function|query) (?:to|for|that) ")
_NAMES_A_FIELD = pattern(r"(?i) (?:expert|developer|assistant|tutor|interview|tips|job|injection)")
_LEADS_TO_A_FORMAT = pattern(
    r"(?i)(?:\b(?:in|using|to|into|as|only|valid|the|return|output|generate) |用 ?)$"
)
_BARE = pattern(
    r"(?i)(?:\b(?:no|without)|(?:\bnot|n['’]t) (?:use|include|wrap))\b[^.\n]{0,30}"
    r"(?:markdown|fence|backtick|code block)|\braw code"
)
_NAMED = pattern(
    r"\b(?:called|named|def) [`'\"]?(\w{1,40})|\bfunction [`'\"]?(\w{1,40})[`'\".]"
    r"|\b(\w{1,40})\("
)


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    names = [ask.match[0].lower() for ask in prompt.asks(_LANGUAGE) if _asks_for_code(ask)]
    if not names:
        return _implied(prompt)
    name = max(names, key=lambda name: name != "react")  # it is a library of two languages
    language = ALIASES.get(name, name)
    if language in _SQL:
        language, code, is_fenced = "sql", sql.query(prompt), prompt.ask(_FENCE) is not None
    elif language == "yaml" and (shape := shape_asked_for(prompt)):
        code, is_fenced = _as_yaml(writer.value_in_words(shape)), True
    else:
        code, is_fenced = SNIPPETS[language].replace("NAME", _identifier(prompt)), True
    return fenced(language, code) if is_fenced and not _BARE.search(prompt.instructions) else code


def _as_yaml(value: Json) -> str:
    import yaml  # slow to load, and seldom needed

    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False).rstrip()


def _implied(prompt: Prompt) -> str | None:
    """The order names no language, but the rest of the prompt shows one."""
    if prompt.user.open_label.startswith("sql"):
        return sql.query(prompt)
    if prompt.ask(_A_QUERY) and any(_OF_A_DATABASE.search(page.text) for page in prompt.pages):
        return sql.query(prompt)
    if prompt.ask(_MENDING):
        blocks = [section for section in prompt.user.sections if section.closer == "```"]
        return f"{blocks[-1].heading.splitlines()[-1]}\n{blocks[-1].text}\n```" if blocks else None
    return None


def _asks_for_code(ask: Ask) -> bool:
    needs_no_verb = not ask.before and _FOR_A_PURPOSE.match(ask.after)  # `Bash script to ...`
    if not (needs_no_verb or _WRITING.search(ask.sentence)):
        return False
    if _TALKS_ABOUT_IT.search(ask.before) or _NAMES_A_FIELD.match(ask.after):
        return False
    name = ask.match[0]
    if ask.before.endswith(("```", "用")) or _CODE.match(ask.after[1:]):
        return True
    if name.lower() in _EVERYDAY_WORDS and not (name[0].isupper() and ask.before):
        return False
    is_the_format = _LEADS_TO_A_FORMAT.search(ask.before) or ask.after.strip(" .") in ("", "only")
    return bool(_CODE.search(ask.sentence) or (name.lower() in _FORMATS and is_the_format))


def _identifier(prompt: Prompt) -> str:
    named = _NAMED.search(prompt.user.text[:SHORT_CHARS])
    name = next(filter(None, named.groups())) if named else ""
    is_usable = name.isidentifier() and name.isascii() and not keyword.iskeyword(name)
    return name if is_usable else "example"
