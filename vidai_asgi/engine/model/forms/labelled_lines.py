"""A template of `Label: value` lines, or one line with gaps in it."""

import re

from ....core.jsontext import Json
from ..cues import Cue, pattern
from ..reading import orders
from ..reading.headings import LABEL
from ..reading.labels import labels_at
from ..reading.page import Ask
from ..writer import Writer, as_text
from .fields import MOST_FIELDS, Fields, repeats

_GAP = pattern(rf"\[\[[^\[\]\n]{{1,60}}\]\]|\$[A-Z_]{{2,30}}|{orders.GAP.pattern}")
_LABELLED = pattern(rf" *+(?:(?:[-*•]|\d{{1,2}}[.)]) +)?{LABEL.pattern}")
_LABEL_BEFORE = pattern(r"([^\W\d_][\w ]{0,40})\W{0,2}[:：=]\W{0,3}$")
_COMMENT = pattern(r" \([^()]*\)$")

_NTH_LINE = Cue(
    "line", r"(?i)\b(?:first|second|third|last) line(?::| is| (?:must|should) be) (.*\w)"
)
_COLUMNS = pattern(r"\w+(?: ?[|;] ?\w+)+")

_ONLY_ITS_START = pattern(r"(?i)\b(?:start|begin|prefix) \w+ $")
_LABELS = Cue("labelled labeled", r"(?i)\blines labell?ed\b")

# What the rest of a line about the format may be
_A_QUOTED_TEMPLATE = pattern(r"[^:：.]{0,40}?(?:[:：] ?| )([\"'`“])(.{3,300}?)(?:\1|”)")
_A_BARE_TEMPLATE = pattern(r"(?:[^:：.<]{0,40}[:：] ?| (?=<|\w+ \|))(\S.{2,300})")
_AN_INTRODUCTION = pattern(r"[^.]{0,80}\.? *")


def reply(writer: Writer) -> str | None:
    prompt, user = writer.prompt, writer.prompt.user
    by_place = [ask.match[1] for ask in prompt.asks(_NTH_LINE) if _label(ask.match[1])]
    by_name = [f"{name}:" for ask in prompt.asks(_LABELS)[:1] for name in labels_at(ask.after)]
    templates = map(_template, prompt.asks(orders.FORMAT))
    if not (lines := next(filter(None, templates), by_place or by_name)):
        return None
    labels = [_label(line).lower() for line in lines]
    ends_with_the_template = user.text.rstrip().endswith("\n".join(lines))
    is_begun = user.open_label and user.open_label in labels and not ends_with_the_template
    if is_begun:
        lines = lines[labels.index(user.open_label) :]
    elif len(lines) > 1:
        given = {section.label for section in user.sections if section.kind == "question"}
        lines = [line for line, label in zip(lines, labels, strict=True) if label not in given]
    fields = Fields(writer, {_label(line): "" for line in lines})
    times = 1 if is_begun or len(set(labels)) < len(labels) else repeats(writer)
    blocks = ["\n".join(_filled(line, fields) for line in lines) for _ in range(times)]
    text = ("\n\n" if len(lines) > 1 else "\n").join(blocks)
    return _LABELLED.sub("", text, 1) if is_begun else text


def _template(ask: Ask) -> list[str]:
    """On the line that brings it in, or below."""
    rest, _, below = ask.following.partition("\n")
    if _ONLY_ITS_START.search(ask.before):
        return []
    if quoted := _A_QUOTED_TEMPLATE.match(rest):
        return quoted[2].split("\\n") if _label(quoted[2]) or _has_gaps(quoted[2]) else []
    if bare := _A_BARE_TEMPLATE.match(rest):
        line = bare[1].removesuffix(".")
        if _COLUMNS.fullmatch(line) and "form" in ask.sentence.lower():
            return [re.sub(r"\w+", r"<\g<0>>", line)]
        return [line, *_fields(below, False)] if _has_gaps(line) else []
    if _AN_INTRODUCTION.fullmatch(rest):
        return _fields(
            re.sub(r"\A\s*+(?:```\w*\s*+)?", "", below), rest.rstrip().endswith((":", "："))
        )
    return []


def _fields(text: str, is_introduced: bool) -> list[str]:
    """Where it is plainly a template, a label needs no gap. After a blank line it does again."""
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()[:MOST_FIELDS]):
        if _label(line):
            belongs = bool(_GAP.search(line)) or (is_introduced and lines[-1:] != [""])
        else:
            belongs = not line or (_has_gaps(line) and not orders.is_order(line))
        if not belongs:
            break
        lines.append(line)
    return "\n".join(lines).rstrip().splitlines()


def _has_gaps(line: str) -> bool:
    """One gap alone is no template, and nor are gaps among many words."""
    rest, gaps = _GAP.subn("", line)
    return gaps > 0 and len(rest.split()) <= 4 * gaps and (gaps > 1 or any(map(str.isalpha, rest)))


def _label(line: str) -> str:
    return found[1] if (found := _LABELLED.match(line)) else ""


def _filled(line: str, fields: Fields) -> str:
    def fill(gap: re.Match[str]) -> str:
        hint = gap[0].strip("{}<>[]$.…_")
        label = _LABEL_BEFORE.search(line[: gap.start()][-50:])
        comment = _COMMENT.match(line, gap.end())
        name = label[1].strip() if label else hint or "answer"
        text = _on_one_line(fields.value(name, hint + (comment[0] if comment else "")))
        return f"[[{text}]]" if gap[0].startswith("[[") else text

    label = _LABELLED.match(line)
    if label and not _GAP.match(line, label.end()):
        return f"{label[0].rstrip()} {_on_one_line(fields.value(label[1], line[label.end() :]))}"
    return _COMMENT.sub("", _GAP.sub(fill, line, 20))


def _on_one_line(value: Json) -> str:
    items = value if isinstance(value, list) else [value]
    return " ".join(", ".join(map(as_text, items)).split())
