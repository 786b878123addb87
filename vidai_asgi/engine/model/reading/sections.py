"""Splits a message into its instructions and the material that they are about."""

import re
from typing import Literal

from msgspec import Struct

from .orders import FORMAT_CUE, PLACEHOLDER, is_about_the_reply, is_placeholder, is_question

Kind = Literal["instruction", "question", "context", "subject", "result"]
"""A subject is what is to be judged or worked on. A result is a tool's, given as text."""

_WORDS: dict[Kind, str] = {
    "instruction": "instruction rule format example guideline constraint requirement tool output"
    " note option choice label category categorie criteria role system step thought action"
    " important budget 要求 格式 示例 选项",
    "question": "question q query task request input prompt user human goal 问题 任务 问 输入",
    "context": "context document doc passage source reference fact knowledge excerpt article chunk"
    " snippet background evidence premise result truth 上下文 背景 资料 文档 参考资料 已知信息 文章",
    "subject": "text sentence review message statement claim information ticket email comment"
    " tweet response answer post draft content summary hypothesis submission transcript data"
    " feedback essay 文本 评论 句子 内容 回答 答案",
    "result": "observation",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_LABEL_WORD = re.compile(r"[^\W\d_]+")

MARKER = re.compile(r"([\[<=#*@%~-][\[<=#*@%~ -]{0,9})(\w[\w ’'-]{0,60}?)([\]>=#*@%~ :-]{0,10})")
"""A whole line that is a name among signs: `## Answer`, `[[ ## answer ## ]]`, `<Tools>`."""
LABELLED = re.compile(r"[*# ]{0,6}([^\W\d_][\w’'-]{0,30}(?: [\w’'-]{1,20}){0,3})\**[:：]\** *")
_TAG = re.compile(r"<([\w-]{1,40})(?: [^<>\n]{0,300})?>")
_CLOSING_TAG = re.compile(r"</([\w-]{1,40})>")
_FENCE = re.compile(r'(```|"""|---|===|###|~~~)[-=#~]*\w{0,20}')
_LABEL_WITHIN_A_LINE = re.compile(
    r"(?<=[.?!\"']) (?=(?:Context|Question|Query|Text|Review|Claim|Statement|Answer|Input): )"
    r"|(?<=[。？！])(?=(?:问题|文本|评论|资料|背景)：)"
)
_ANNOUNCEMENT = re.compile(
    r"(?i)\b(?:here (?:is|are)|here's|following|this|these|the|below)\b.{0,60}?"
    r"(?<!your )(?<!example )\b(\w+)(?<!questions)(?: below)?:$"
)
_BRINGS_IN_A_SHAPE = re.compile(
    r"(?i)\b(?:keys|fields|json|one(?: of.*)?|categories|labels|options|columns|header)\W*$"
)
SENTENCE_BREAK = re.compile(
    r"(?:(?<=[.?!])|(?<=[.?!][\"'”]))(?<!e\.g\.)(?<!i\.e\.)(?<!\.\.) +(?=\S)|(?<=[。？！])|\n"
)


class Section(Struct):
    kind: Kind
    label: str = ""
    heading: str = ""
    lines: list[str] = []
    closer: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def as_written(self) -> str:
        written = self.heading + "\n".join(self.lines) + self.closer
        return written if self.lines else written.rstrip()


def kind_of(label: str) -> Kind | None:
    """By its last word, so `User Query` is a question. But any reference is context."""
    bare = re.sub(r" to \w+$| [a-z]$", "", label.lower())
    words = [word.removesuffix("s") for word in _LABEL_WORD.findall(bare)]
    if words[:1] in (["tool"], ["action"]):
        return "result" if words[-1] in ("result", "response", "output") else "instruction"
    if words[:1] == ["example"] or "end" in words[:2]:
        return "instruction"
    if not {"reference", "context", "expected"}.isdisjoint(words):
        return "context"
    return _KINDS.get(words[-1]) if words else None


def marker_name(line: str) -> str | None:
    """The name, if the line is a marker and not a gap such as `<your answer>`."""
    if not (marker := MARKER.fullmatch(line)) or not (marker[3].strip() or "#" in marker[1]):
        return None
    return None if marker[1] in ("<", "[") and not marker[2][0].isupper() else marker[2]


def split_sections(text: str, unknown: Kind) -> list[Section]:
    """`unknown` is the kind of what stands in a tag, or under a marker, that we do not know."""
    if "\n" not in text and ":" not in text and "：" not in text and "<" not in text:
        return [Section("instruction", lines=[text])]
    sections = _Splitter(_LABEL_WITHIN_A_LINE.sub("\n", text), unknown).split()
    for section in sections:
        if section.kind != "instruction" and _is_gap(section.text):
            section.kind = "instruction"
    return [section for section in sections if section.lines or section.heading]


def _is_gap(text: str) -> bool:
    first = text.partition("\n")[0]
    return is_placeholder(first) and "'" not in first[:3] and not _TAG.fullmatch(first)


def _introduced_by(line: str) -> Kind | None:
    """What a line such as `The context is below.` says will follow."""
    if not re.search(r"(?i)[:：]$|\b(?:below|following|delimited)\b", line) or FORMAT_CUE.search(
        line
    ):
        return None
    kinds = [_KINDS.get(word.removesuffix("s")) for word in _LABEL_WORD.findall(line.lower())]
    last = next(filter(None, reversed(kinds)), None)
    return None if last == "instruction" else "context" if "context" in kinds else last


def _last_question(lines: list[str]) -> int | None:
    """Which line near the end asks a question, unless a label marks one."""
    for at in reversed(range(max(0, len(lines) - 12), len(lines))):
        if (label := LABELLED.match(lines[at])) and kind_of(label[1]) == "question":
            return None
        if "?" in lines[at] or "？" in lines[at]:
            return at
    return None


class _Splitter:
    def __init__(self, text: str, unknown: Kind) -> None:
        self._lines, self._unknown = text.rstrip().split("\n"), unknown
        self._at = 0
        self._last_line_with = {
            closer: at
            for at, line in enumerate(self._lines)
            for closer in (line.strip()[:3], *_CLOSING_TAG.findall(line))
        }
        self._sections = [Section("instruction")]
        self._previous = ""
        """The last line that was not blank."""
        self._in_template = False
        self._question_at = _last_question(self._lines)

    def split(self) -> list[Section]:
        while self._at < len(self._lines):
            line = self._lines[self._at]
            if not (bare := line.strip()):
                self._end_paragraph()
            elif self._in_template:
                self._sections[-1].lines.append(line)
            elif not (self._element(bare) or self._fenced(bare) or self._heading(bare)):
                if self._at == len(self._lines) - 1 and bare.endswith((":", "：")):
                    self._start("instruction", "open")  # for the model to go on from
                self._add(line)
            self._previous = bare or self._previous
            self._at += 1
        return self._sections

    def _start(self, kind: Kind, label: str = "", heading: str = "") -> None:
        self._sections.append(Section(kind, label.lower(), heading))

    def _end_paragraph(self) -> None:
        current = self._sections[-1]
        if current.lines:
            current.lines.append("")
            is_labelled = current.kind == "instruction" and current.heading.rstrip().endswith(":")
            if current.kind == "question" or is_labelled or self._in_template:
                self._in_template = False
                self._start("instruction")

    def _element(self, line: str) -> bool:
        """What stands between two tags, unless they are only named, or are to be filled in."""
        if not (tag := _TAG.search(line)) or self._last_line_with.get(tag[1], -1) < self._at:
            return False
        before, rest, closer = line[: tag.start()], line[tag.end() :], f"</{tag[1]}>"
        ahead = [rest, *self._lines[self._at + 1 : self._at + 6]]
        content = _TAG.sub("", "\n".join(text[:300] for text in ahead)).lstrip()
        is_gap = content.startswith("</") or (PLACEHOLDER.match(content) and content[0] != "[")
        is_in_a_sentence = before and not (
            closer in rest and re.search(r"\w[:.?!]? $|[：。]$", before)
        )
        if is_gap or is_in_a_sentence or line[0] in "[{" or FORMAT_CUE.search(before[-80:]):
            return False
        self._add(before)
        self._start(kind_of(tag[1]) or self._unknown, tag[1], tag[0])
        self._take_until(closer, rest)
        return True

    def _fenced(self, line: str) -> bool:
        """What stands between two fences or rules, if the line before says what it is."""
        fence, current = _FENCE.fullmatch(line), self._sections[-1]
        if not fence or self._last_line_with[fence[1]] <= self._at:
            return False
        if current.kind == "instruction" and (kind := _introduced_by(self._previous[-200:])):
            self._start(kind)
        elif current.kind == "instruction" or current.lines:
            return False
        self._sections[-1].heading += line
        self._take_until(fence[1], "")
        return True

    def _take_until(self, closer: str, line: str) -> None:
        section = self._sections[-1]
        while closer not in line and self._at + 1 < len(self._lines):
            section.lines.append(line)
            self._at += 1
            line = self._lines[self._at]
        inside, section.closer, after = line.partition(closer)
        section.lines.append(inside)
        self._start("instruction")
        self._add(after.lstrip("-=#~ "))

    def _heading(self, line: str) -> bool:
        in_context = self._sections[-1].kind == "context"
        if name := marker_name(line):
            kind = kind_of(name)
            if kind is None and in_context and line.startswith("#"):
                return False  # a heading within the document
            self._start(
                kind or (self._unknown if line[0] == "[" else "instruction"), name, f"{line}\n"
            )
            return True
        if (label := LABELLED.match(line)) and (kind := kind_of(label[1])):
            is_sentence = " " in label[1] and is_about_the_reply(label[1]) and kind != "instruction"
            is_metadata = in_context and label[1].islower() and kind != "question"
            if not (is_sentence or is_metadata):
                self._start(kind, label[1], label[0] if line[label.end() :] else f"{line}\n")
                if rest := line[label.end() :]:
                    self._add(rest)
                else:
                    self._note_what_follows(line)
                return True
        return False

    def _add(self, line: str) -> None:
        """Material with no end of its own runs until the next order about the reply."""
        if not line:
            return
        current = self._sections[-1]
        if current.kind != "instruction":
            sentences = SENTENCE_BREAK.split(line)
            first = 0 if current.lines else 1
            orders = (
                n for n in range(first, len(sentences)) if self._is_not_material(sentences[n])
            )
            if (end := next(orders, None)) is None:
                current.lines.append(line)
                return
            current.lines += [" ".join(sentences[:end])] if end else []
            line = " ".join(sentences[end:])
            self._start("instruction")
        self._sections[-1].lines.append(line)
        self._note_what_follows(line)

    def _is_not_material(self, sentence: str) -> bool:
        may_ask = self._at == self._question_at and self._sections[-1].kind == "context"
        return is_about_the_reply(sentence) or (may_ask and is_question(sentence))

    def _note_what_follows(self, line: str) -> None:
        """A line that ends in a colon may bring in a template, or material."""
        end = line.rstrip()[-120:]
        if not end.endswith((":", "：")) or self._in_template:
            return
        announced = _ANNOUNCEMENT.search(end)
        if announced and (kind := kind_of(announced[1])) not in (None, "instruction"):
            if self._sections[-1].kind == "instruction" and not re.search(
                r"(?i)\b(?:format|template)", end
            ):
                self._start(kind)
                return
        if FORMAT_CUE.search(end) or _BRINGS_IN_A_SHAPE.search(end):
            self._in_template = True
            self._start("instruction", "template")
