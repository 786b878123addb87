"""Code in the language that is asked for: in a fence, or bare. SQL is bare unless told otherwise."""

import keyword
import re

from ... import language
from ..reading.page import Ask
from ..reading.prompt import Prompt
from ..writer import Writer
from ..writing import sql
from ..writing.markdown import fenced
from ..writing.snippets import ALIASES, SNIPPETS

_SQL = ("sql", "sqlite", "postgresql", "postgres", "mysql")
_AMBIGUOUS = ("go", "c", "swift", "rust", "ruby", "react", "shell", "java")
_NAMES = "|".join(map(re.escape, sorted([*SNIPPETS, *ALIASES, *_SQL], key=len, reverse=True)))
_LANGUAGE = re.compile(rf"(?i)(?<![a-z.'-])(?:{_NAMES})(?![a-z+#'-])")
_WRITING = re.compile(
    r"(?i)\b(?:write|generate|create|implement|give|show|return|output|produce|provide|convert"
    r"|translate|respond|reply|answer|only|need|want|make|build|put|wrap|format|turn)\b|写|生成|输出|实现|返回"
)
_CODE = re.compile(
    r"(?i)\b(?:code|function|script|program|class|snippet|query|statement|command|one-liner|component"
    r"|page|file|config\w*|block|method|implement|diagram|rule|test)s?\b|```|代码|函数|脚本|程序|语句|查询"
)
_TALKS_ABOUT_IT = re.compile(
    r"(?i)\b(?:about|explain|explanation of|why|tips|ideas|reasons|advice|history|overview|poem|essay"
    r"|books|summary|learn\w*|versus|vs|difference|question.{0,20}result)\b"
)
_BARE = re.compile(
    r"(?i)\b(?:no|without|not use|n['’]t use|not include|not wrap|n['’]t wrap)\b[^.\n]{0,30}"
    r"(?:markdown|fence|backtick|code block)|\braw code"
)
_FENCE = re.compile(r"(?i)```|\bcode ?block|\bfence|代码块")
_NAMED = re.compile(
    r"\b(?:called|named|def) [`'\"]?(\w{1,40})|\bfunction [`'\"](\w{1,40})|\b(\w{1,40})\("
)


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    ask = next(filter(_asks_for_code, prompt.asks(_LANGUAGE)), None)
    if ask is None:
        return sql.query(prompt) if prompt.user.open_label.startswith("sql") else None
    name = ALIASES.get(ask.match[0].lower(), ask.match[0].lower())
    is_bare = _BARE.search(prompt.instructions)
    if name in _SQL:
        return (
            fenced("sql", sql.query(prompt))
            if prompt.ask(_FENCE) and not is_bare
            else sql.query(prompt)
        )
    code = SNIPPETS[name].replace("NAME", _identifier(prompt))
    return code if is_bare else fenced(name, code)


def _asks_for_code(ask: Ask) -> bool:
    if (
        ask.is_conditional
        or not _WRITING.search(ask.sentence)
        or _TALKS_ABOUT_IT.search(ask.before)
    ):
        return False
    name, is_its_language = (
        ask.match[0],
        re.search(r"(?i)(?:\b(?:in|using|to|into|as|only|valid|the) |```|用 ?)$", ask.before),
    )
    if (
        name.lower() in _AMBIGUOUS
        and not (name[0].isupper() and ask.before)
        and not _CODE.match(ask.after[1:])
        and not ask.before.endswith("`")
    ):
        return False
    is_a_format = name.lower() in (*_SQL, "yaml", "xml", "toml", "html", "dockerfile", "cypher")
    is_about_it = re.match(
        r"(?i) (?:expert|developer|assistant|tutor|interview|tips|job|injection)", ask.after
    )
    return not is_about_it and bool(
        _CODE.search(ask.sentence)
        or (is_a_format and (is_its_language or not ask.after.strip(" .") or "only" in ask.after))
    )


def _identifier(prompt: Prompt) -> str:
    named = _NAMED.search(prompt.user.text[:4000])
    words = [
        w
        for w in language.words(prompt.topic)
        if w.isascii() and w.isalpha() and not _LANGUAGE.match(w) and not _CODE.match(w)
    ]
    name = next(filter(None, named.groups())) if named else "_".join([*words, "example"])
    return (
        name
        if name.isidentifier() and name.isascii() and not keyword.iskeyword(name)
        else "example"
    )
