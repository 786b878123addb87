"""Splits a message into its instructions and the material that they are about."""

from msgspec import Struct

from ....core.budget import may_pause
from ..cues import pattern
from . import headings
from .headings import LABEL, Kind, kind_of
from .orders import FORMAT, GAP, SENTENCE_BREAK, is_about_the_reply, is_gap, is_question

_COLONS = (":", "：")
_LINES_TO_THE_QUESTION = 12
_LINES_OF_ORDERS = 12
"""How many may stand between a context and its question."""

_TAG = pattern(r"<([\w-]{1,40})(?: [^<>\n]{0,300})?>")
_CLOSING_TAG = pattern(r"</([\w-]{1,40})>")
_FENCE = pattern(r'(```|"""|---|===|###|~~~|>>>)[-=#~]*+\w{0,20}')
_ENDS_A_CLAUSE = pattern(r"\w[:.?!]? $|[：。]$")
_ENDS_CONTEXT = pattern(
    r"(?i)[\W\d]{0,8}(?:instructions|rules|guidelines|(?:output |response )?format|tools"
    r"|answer|response|claim|question)\W{0,8}(?::|$)"
    r"|(?:always |you must )?(?:respond|reply|answer)\b|your (?:answer|response|reply|output)"
)
_ASKS_ABOUT_IT = pattern(r"(?i)^(?:true or false|yes or no|(?:is|does) (?:this|the above)\b)")
_LIMITS_THE_ANSWER = pattern(r"(?i)\?\W{1,3}(?:yes(?:/| or )no|true(?:/| or )false|one word)")
_LABEL_WITHIN_A_LINE = pattern(
    r" (?<=[.?!\"'] )(?=(?:Context|Question|Query|Text|Review|Claim|Statement|Answer|Input"
    r"|Message|Ticket|Email|Document|Sentence|Passage|Article|Tweet|Comment|Hypothesis): )"
    r"|(?<=[。？！])(?=(?:问题|文本|评论|资料|背景)：)"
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


def split_sections(text: str, unknown: Kind) -> list[Section]:
    """`unknown` is the kind of what stands in a tag, or under a marker, that we do not know."""
    if "\n" not in text and ":" not in text and "：" not in text and "<" not in text:
        return [Section("instruction", lines=[text])]
    sections = _Splitter(_LABEL_WITHIN_A_LINE.sub("\n", text), unknown).split()
    for section in sections:
        if section.kind != "instruction" and _is_to_be_filled(section):
            section.kind = "instruction"
    return [section for section in sections if section.lines or section.heading]


def _is_to_be_filled(section: Section) -> bool:
    first = section.text.partition("\n")[0]
    return is_gap(first) and {*"'\""}.isdisjoint(first[:3]) and not _TAG.fullmatch(first)


def _last_question(lines: list[str]) -> tuple[int, bool]:
    """Which line near the end asks the question, and whether a label marks it. -1 if none does."""
    at_the_end = range(len(lines))[-_LINES_TO_THE_QUESTION:][::-1]
    for at in at_the_end:
        label = LABEL.match(lines[at])
        if kind_of(label[1] if label else headings.marker_name(lines[at]) or "") == "question":
            return at, True
    return next((at for at in at_the_end if "?" in lines[at] or "？" in lines[at]), -1), False


class _Splitter:
    """Goes through the lines once. Each `_take_...` says whether the line was its to take."""

    def __init__(self, text: str, unknown: Kind) -> None:
        self._lines, self._unknown = text.rstrip().split("\n"), unknown
        self._at = 0
        self._last_line_with = {
            closer: at
            for at, line in enumerate(self._lines)
            for closer in (line.strip()[:3], *_CLOSING_TAG.findall(line))
        }
        self._question_at, self._is_question_labelled = _last_question(self._lines)
        self._sections = [Section("instruction")]
        self._previous = ""
        """The last line that was not blank."""

    @property
    def _current(self) -> Section:
        return self._sections[-1]

    def split(self) -> list[Section]:
        while self._at < len(self._lines):
            may_pause("reading its prompt")
            line = self._lines[self._at]
            if not (bare := line.strip()):
                self._end_paragraph()
            elif self._is_deep_in_context(bare):
                self._current.lines.append(line)
            elif self._current.label == "template":
                if self._current.lines or not self._take_fenced(bare):
                    self._current.lines.append(line)
            elif not (
                self._take_tagged(bare) or self._take_fenced(bare) or self._take_heading(bare)
            ):
                if self._at == len(self._lines) - 1 and bare.endswith(_COLONS):
                    self._start("instruction", "open")  # for the model to go on from
                self._add(line)
            self._previous = bare or self._previous
            self._at += 1
        return self._sections

    def _is_deep_in_context(self, line: str) -> bool:
        """Documents are full of orders, headings and code. The model's own come near the end."""
        if self._current.kind != "context" or not self._current.lines or _ENDS_CONTEXT.match(line):
            return False
        if not self._is_question_labelled:
            return min(len(self._current.lines), len(self._lines) - self._at) > _LINES_OF_ORDERS
        starts_a_paragraph = self._current.lines[-1] == ""
        return self._question_at - self._at > (_LINES_OF_ORDERS if starts_a_paragraph else 3)

    def _start(self, kind: Kind, label: str = "", heading: str = "") -> None:
        self._sections.append(Section(kind, label.lower(), heading))

    def _end_paragraph(self) -> None:
        current = self._current
        if current.lines:
            current.lines.append("")
            is_a_note = current.kind == "instruction" and current.heading.rstrip().endswith(":")
            if is_a_note or current.kind == "question" or current.label == "template":
                self._start("instruction")

    def _take_tagged(self, line: str) -> bool:
        """What stands between two tags, unless they are only named, or are to be filled in."""
        if not (tag := _TAG.search(line)) or self._last_line_with.get(tag[1], -1) < self._at:
            return False
        before, rest, closer = line[: tag.start()], line[tag.end() :], f"</{tag[1]}>"
        if before:
            is_inline = (
                closer in rest and line[0] not in "[{" and _ENDS_A_CLAUSE.search(before[-3:])
            )
            if not is_inline or FORMAT.pattern.search(before[-80:]):
                return False
        ahead = [rest, *self._lines[self._at + 1 : self._at + 6]]
        content = _TAG.sub("", "\n".join(text[:300] for text in ahead)).lstrip()
        if content.startswith("</") or (GAP.match(content) and content[0] != "["):
            return False
        self._add(before)
        self._start(kind_of(tag[1]) or self._unknown, tag[1], tag[0])
        self._add_until(closer, rest)
        return True

    def _take_fenced(self, line: str) -> bool:
        """What stands between two fences or rules, if the line before says what it is."""
        fence = _FENCE.fullmatch(line)
        if not fence or self._last_line_with[fence[1]] <= self._at:
            return False
        introduction = self._previous[-200:]
        if self._current.kind != "instruction" and not self._current.lines:
            pass  # the fence goes with the heading above it
        elif self._current.kind == "context":
            return False
        elif kind := headings.kind_within_fences(introduction):
            self._start(kind)
        elif fence[1] in ("```", '"""'):
            is_an_example = self._current.label == "template" or headings.introduces_an_example(
                introduction
            )
            self._start("instruction" if is_an_example else self._unknown, "block")
        else:
            return False
        self._current.heading += line
        block = self._current
        self._add_until(fence[1], "")
        if headings.points_back(" ".join(self._lines[self._at + 1 : self._at + 3])[:80]):
            block.kind = "instruction"
        return True

    def _add_until(self, closer: str, line: str) -> None:
        section = self._current
        while closer not in line and self._at + 1 < len(self._lines):
            section.lines.append(line)
            self._at += 1
            line = self._lines[self._at]
        inside, section.closer, after = line.partition(closer)
        section.lines.append(inside)
        self._start("instruction")
        self._add(after.lstrip("-=#~ "))

    def _take_heading(self, line: str) -> bool:
        in_context = self._current.kind == "context"
        if name := headings.marker_name(line):
            kind = kind_of(name)
            if kind is None and in_context and line.startswith("#"):
                return False  # a heading within the document
            usual = self._unknown if line.startswith("[") else "instruction"
            self._start(kind or usual, name, f"{line}\n")
            return True
        if not (label := LABEL.match(line)) or not (kind := kind_of(label[1])):
            return False
        is_an_order = " " in label[1] and kind != "instruction" and is_about_the_reply(label[1])
        is_metadata = in_context and label[1].islower() and kind != "question"
        if is_an_order or is_metadata:
            return False
        if rest := line[label.end() :]:
            self._start(kind, label[1], label[0])
            self._add(rest)
        else:
            self._start(kind, label[1], f"{line}\n")
            self._note_what_follows(line)
        return True

    def _add(self, line: str) -> None:
        """Material with no end of its own runs until the next order about the reply."""
        if line and self._current.kind != "instruction":
            sentences = SENTENCE_BREAK.split(line)
            end = 0 if self._current.lines else 1
            while end < len(sentences) and self._is_material(sentences[end]):
                end += 1
            if end == len(sentences):
                self._current.lines.append(line)
                return
            self._current.lines += [" ".join(sentences[:end])] if end else []
            line = " ".join(sentences[end:])
            self._start("instruction")
        if line:
            self._current.lines.append(line)
            self._note_what_follows(line)

    def _is_material(self, sentence: str) -> bool:
        may_pause("reading its prompt")
        if (
            self._at == self._question_at
            and not self._is_question_labelled
            and is_question(sentence)
        ):
            # A subject, such as a customer's message, may well end in a question of its own.
            kind, line = self._current.kind, self._lines[self._at]
            is_about_it = _ASKS_ABOUT_IT.search(sentence) or _LIMITS_THE_ANSWER.search(line[-200:])
            return kind != "context" and not (kind == "subject" and is_about_it)
        return not is_about_the_reply(sentence)

    def _note_what_follows(self, line: str) -> None:
        """A line that ends in a colon may bring in material, or a template."""
        if not (end := line.rstrip()[-120:]).endswith((*_COLONS, " as", " using", " like this")):
            return
        if self._current.kind == "instruction" and (kind := headings.kind_announced(end)):
            self._start(kind)
        elif headings.brings_in_a_template(end):
            self._start("instruction", "template")
