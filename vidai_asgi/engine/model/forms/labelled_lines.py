"""A template of `Label: value` lines, or one line with gaps in it."""

import re

from ....core.jsontext import Json
from ..reading.orders import FORMAT_CUE, PLACEHOLDER, is_order
from ..reading.page import Ask
from ..reading.sections import LABELLED
from ..writer import Writer, as_text
from .fields import MOST_FIELDS, Fields

_GAP = re.compile(rf"\[\[[^\[\]\n]{{1,60}}\]\]|\$[A-Z_]{{2,30}}|{PLACEHOLDER.pattern}")
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])? +|")
_LABEL_BEFORE = re.compile(r"([^\W\d_][\w ]{0,40})\W{0,2}[:：=]\W{0,3}$")


def reply(writer: Writer) -> str | None:
    prompt = writer.prompt
    templates = (_template(ask) for ask in prompt.asks(FORMAT_CUE) if not ask.is_conditional)
    if not (lines := next(filter(None, templates), None)):
        return None
    labels = [_label(line).lower() for line in lines]
    given = {section.label for section in prompt.user.sections if section.kind == "question"}
    ends_with_it = prompt.user.text.rstrip().endswith("\n".join(lines))
    is_continued = prompt.user.open_label and prompt.user.open_label in labels and not ends_with_it
    if is_continued:
        lines = lines[labels.index(prompt.user.open_label) :]
    elif len(lines) > 1:
        lines = [line for line, label in zip(lines, labels, strict=True) if label not in given]
    fields = Fields(writer, {_label(line): "" for line in lines})
    seen: list[str] = []
    text = "\n".join(_filled(line, fields, seen) for line in lines)
    return re.sub(r"^.*?[:：]\** *", "", text, count=1) if is_continued else text


def _template(ask: Ask) -> list[str]:
    rest, _, below = ask.following.partition("\n")
    if inline := re.match(r"[^:：.]{0,40}?(?:[:：] ?| )([\"'`“])(.{3,300}?)(?:\1|”)", rest):
        return inline[2].split("\\n") if _label(inline[2]) or _has_literal(inline[2]) else []
    inline = re.match(r"[^:：.]{0,40}[:：] ?(\S.{2,300})", rest)
    if inline and not (_GAP.search(inline[1]) and _has_literal(inline[1])):
        return []
    if not inline and not re.fullmatch(r"[^.]{0,80}[:：.]?\s*", rest):
        return []
    lines = [inline[1].removesuffix(".")] if inline else []
    is_introduced = rest.rstrip().endswith((":", "："))
    for line in re.sub(r"\A\s*```\w*", "", below).strip("\n").splitlines()[:MOST_FIELDS]:
        if not line.strip() and lines[-1:] != [""]:
            lines.append("")
        elif _is_field(line, is_introduced and lines[-1:] != [""]):
            lines.append(line.strip())
        else:
            break
    return "\n".join(lines).strip().splitlines()


def _is_field(line: str, needs_no_gap: bool) -> bool:
    if not _label(line):
        return bool(_GAP.search(line)) and _has_literal(line) and not is_order(line)
    return needs_no_gap or _GAP.search(line) is not None


def _has_literal(line: str) -> bool:
    """A line of gaps alone, or of gaps among many words, is no template."""
    rest, gaps = _GAP.subn("", line)
    return gaps > 0 and len(rest.split()) <= 4 * gaps and (gaps > 1 or any(map(str.isalpha, rest)))


def _label(line: str) -> str:
    found = LABELLED.match(line, _start(line))
    return found[1] if found else ""


def _start(line: str) -> int:
    bullet = _BULLET.match(line)
    return bullet.end() if bullet else 0


def _filled(line: str, fields: Fields, seen: list[str]) -> str:
    def value(name: str, hint: str) -> str:
        seen.append(name)
        return _on_one_line(fields.value(name, hint, seen.count(name) - 1))

    def fill(gap: re.Match[str]) -> str:
        hint = gap[0].strip("{}<>[]$.…_")
        label = _LABEL_BEFORE.search(line[: gap.start()])
        comment = re.match(r" ?\(.*\)$", line[gap.end() :])
        text = value(
            label[1].strip() if label else hint or "answer", hint + (comment[0] if comment else "")
        )
        return f"[[{text}]]" if gap[0].startswith("[[") else text

    label = LABELLED.match(line, _start(line))
    if label and not _GAP.match(line, label.end()):
        return f"{line[: label.end()].rstrip()} {value(label[1], line[label.end() :])}"
    return re.sub(r" \([^()]*\)$", "", _GAP.sub(fill, line, 20))


def _on_one_line(value: Json) -> str:
    items = value if isinstance(value, list) else [value]
    return " ".join(", ".join(map(as_text, items)).split())
