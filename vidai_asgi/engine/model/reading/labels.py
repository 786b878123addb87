"""Lists of options in a prompt, and what the prompt says of each."""

import re
from collections.abc import Sequence

from ....core.budget import spend
from ..cues import pattern
from .orders import is_about_the_reply, is_gap, is_question

MOST_OPTIONS = 200

_QUOTED = (
    r"(?:\"[^\"\n]{1,60}\"|'[^'\n]{1,60}'|`[^`\n]{1,60}`"
    r"|[“‘「][^”’」\n]{1,60}[”’」]|\*\*[^*\n]{1,60}\*\*)"
)
_SEPARATOR = r"(?: ?[,;，、] ?(?:or |and )?| ?[|/] ?| or | and |或者?|还是|和)"
_NOTE = r" ?\([^()\n]{0,200}\)"
_QUOTED_LIST = pattern(rf"{_QUOTED}(?:(?:{_NOTE})?{_SEPARATOR}\s*{_QUOTED})+")
_LIST_END = pattern(
    r"[.?!](?:\s|$)|[\n)\]}>:：。？！）]|[中里]|之一| [-–—] "
    r"|,? (?:and (?:nothing|then|explain|give|return|reply|respond|output)|based|only|depending"
    r"|according|without|with|to|for|if|in|then|nothing|as|that|which|followed|from|on)\b|，[只并请不]"
)
_NO_LABEL = pattern(
    r"(?i)^(?:an? |the|these|this|your|one of|either|only|just|with|as|in|by|to|for|using)\b"
    r"|\b(?:i|you|we|he|she|(?-i:[Ii]t)|they|is|are|was|be|my|following)\b|[^\w &+#.'-]"
)
_BULLET = pattern(r" {0,8}(?:[-*•]|\d{1,3}[.)]) +(.{1,400})")
_ITEM = pattern(
    r"(?m)(?:^[ >*#-]{0,4}(?:[A-Za-z]{3,10}(?: ID:)? ?#?(?=\d|[A-Z]\b))?"
    r"|(?<=\s)(?=\(?[A-Z][).] |\([a-z]\) ))"
    r"[\[(（]?(\d{1,3}|[A-Za-z])(?:[\])）:：、]|\.(?!\w)|(?<=[ #]\d)$)[:.*]{0,3}\s*"
)
_CLAUSE_END = pattern(r"\n(?![^\n:]{0,20}[Dd]escription:)|[.;。；] ")


def labels_at(text: str, needs_or: bool = False) -> list[str]:
    """The options that `text` starts with: quoted, bare or as bullets. There are none, or several.

    With `needs_or`, bare words count only if they are plainly alternatives.
    """
    start = text.lstrip(" :：")
    if start.startswith(("\n", ".\n")):
        if not needs_or and (labels := _bulleted(start.lstrip("."))):
            return labels
        needs_or |= start.startswith(".")
    start = start.lstrip("[({<（ \n")
    if quoted := _QUOTED_LIST.match(start):
        bare = re.sub(rf"(?<=[\"'`]){_NOTE}", "", quoted[0])
        labels = [label.strip("\"'`“”‘’「」*") for label in re.findall(_QUOTED, bare)]
        is_within_data = start[quoted.end() :].startswith(":") and start[0] == '"'
        return [] if is_within_data or any(map(is_gap, labels)) else _several(labels)
    listed = _LIST_END.split(re.sub(_NOTE, "", start[:3000]), maxsplit=1)[0]
    if needs_or and not re.search(r" or |[|/或]|还是", listed):
        return []
    labels = [label.strip() for label in re.split(_SEPARATOR, listed) if label.strip()]
    return _several(labels) if all(map(_could_be_label, labels)) else []


def _bulleted(text: str) -> list[str]:
    labels = []
    for line in text.strip("\n").splitlines():
        if not (bullet := _BULLET.match(line) or re.fullmatch(r"([\w-]{1,40}(?:: .*)?)", line)):
            break
        labels.append(re.split(r"[:：(]| [-–—] ", bullet[1], maxsplit=1)[0].strip("\"'`*. "))
    return _several(labels) if all(map(_could_be_label, labels)) else []


def _could_be_label(text: str) -> bool:
    return 0 < len(text) <= 40 and len(text.split()) <= 3 and not _NO_LABEL.search(text)


def _several(labels: list[str]) -> list[str]:
    distinct = [label for label in dict.fromkeys(labels) if label not in ("etc", "...")]
    return distinct[:MOST_OPTIONS] if len(distinct) > 1 else []


def descriptions(labels: Sequence[str], text: str) -> dict[str, str]:
    """For each label, the clauses that are about it alone."""
    spend("the options in its prompt", len(labels) * (20 + len(text) // 200) + len(text) // 20)
    said: dict[str, list[str]] = {label.lower(): [] for label in labels}
    lowered = text.lower()
    present = sorted((label for label in said if label and label in lowered), key=len, reverse=True)
    for clause in _CLAUSE_END.split(lowered) if present else ():
        places = _places(present, clause := clause[:1000])
        if len({label for _, label in places}) == 1:
            said[places[0][1]].append(clause.replace(places[0][1], " "))
            continue
        ends = [*(at for at, _ in places[1:]), len(clause)]
        pieces = [
            clause[at + len(label) : end] for (at, label), end in zip(places, ends, strict=False)
        ]
        if pieces and len(pieces[0]) > len("', or '"):  # more than a bare list of them
            for (_, label), piece in zip(places, pieces, strict=True):
                said[label].append(piece)
    return {label: " ".join(said[label.lower()])[:1000] for label in labels}


def _places(longest_first: list[str], clause: str) -> list[tuple[int, str]]:
    """Where each label first stands as a word, and not within a longer label."""
    spend("the options in its prompt", 1 + len(longest_first) // 10)
    places = []
    for label in longest_first:
        if (at := clause.find(label)) >= 0:
            sides = clause[max(0, at - 1) : at] + clause[at + len(label) : at + len(label) + 1]
            if not (label.isascii() and any(side.isalnum() for side in sides)):
                places.append((at, label))
                clause = clause.replace(label, " " * len(label))
    return sorted(places)


def numbered_items(text: str) -> dict[str, str]:
    """The last run of numbered or lettered passages, by their marks."""
    spend("the options in its prompt", len(text) // 10)
    marks = list(_ITEM.finditer(text))
    runs: list[dict[str, str]] = []
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    for mark, end in zip(marks, ends, strict=False):
        spend("the options in its prompt", 5)
        body = text[mark.end() : min(end, mark.end() + 4000)]
        if end == len(text):  # the last one runs into whatever follows the list
            body = re.split(r"\n(?:\n|-{3}|[A-Z][\w ]{0,20}:|(?=[^\n]*\?))", body, maxsplit=1)[0]
        if runs and mark[1] == _after(next(reversed(runs[-1]))):
            runs[-1][mark[1]] = body.strip()
        elif mark[1] in ("0", "1", "A", "a"):
            runs.append({mark[1]: body.strip()})
    return next((run for run in reversed(runs) if len(run) > 1 and _is_material(run)), {})


def _after(mark: str) -> str:
    return str(int(mark) + 1) if mark.isdigit() else chr(ord(mark) + 1)


def _is_material(run: dict[str, str]) -> bool:
    first = next(iter(run.values()))
    line = first.partition("\n")[0]
    return not (is_gap(first) or is_question(line) or is_about_the_reply(line[:80]))
