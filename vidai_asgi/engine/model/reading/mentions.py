"""The people, places, quoted words and other values that a text mentions."""

import re
from typing import NamedTuple

from ....core.budget import spend
from ....core.jsontext import Json, parse_or
from ....core.lazy import lazy
from ... import language
from ..cues import pattern
from .data import data_in
from .orders import VERBS, is_gap
from .places import COUNTRIES, COUNTRY_OF, known_places
from .quantities import COUNT_IN_WORDS, count

_CAPITALISED = pattern(
    r"(?<![\w@./-])(?<!\w['’])[A-ZÀ-Þ][\w-]{1,30}(?:['’][A-Z]\w{1,20})?"
    r"(?: [A-ZÀ-Þ][\w-]{1,30}){0,3}(?![\w@])"
)
_COMMON_WORDS = """
    january february march july september october november december monday tuesday wednesday
    thursday friday saturday sunday today tomorrow json xml yaml sql csv api id hello hi hey dear
    thanks mr mrs ms dr book get search look call email meet add schedule cancel invite contact
    ask text context question answer name age yes english french german spanish chinese celsius
    fahrenheit usd eur gbp markdown python plan user customer above below save order set remind
    update delete register message notify greet welcome introduce pull remove
"""
_NOT_NAMES = VERBS | language.STOP_WORDS | set(_COMMON_WORDS.split())
_MONTHS = ("April", "May", "June", "August")
_STARTS_A_SENTENCE = pattern(r"(?:^|[.!?\n])\W*$")
_DOES_SOMETHING = pattern(r" (?:is|was|has|and|lives|works|from|will|went|\w+ed)\b|,|['’]s| \(")
_BEFORE_A_PLACE = pattern(r"\b(?:in|near|visit|visiting|around) (?:the )?$")
_PERHAPS_BEFORE_A_PLACE = pattern(r"\b(?:for|to|at|of|about|from) (?:the )?$")
_BEFORE_A_COMPANY = pattern(
    r"\b(?:works? (?:at|for)|company|employer|joined|(?:CEO|engineer) (?:of|at)) $"
)
_COMPANY = pattern(r"\b(?:Inc|Ltd|LLC|Corp|Corporation|GmbH|Labs|Bank|Industries|Group)$")
_QUOTED = pattern(r"[\"“「`]([^\"“”「」`\n]{1,200})[\"”」`]|(?<!\w)['‘]([^'‘’\n]{1,200})['’](?!\w)")
_PAIR = pattern(
    r"(?<![\w/])(\w{1,30}(?: \w{1,30})?) ?[:=：] ?(?!//)"
    r"((?:(?! \w{1,30}[:=])(?:[^,;\n，；。]|,(?=\d{3}))){1,200}+)(?![:=])"
)
_NUMBER = pattern(
    r"(?<![A-Za-z\d_.])-?(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{1,10})?(?!\d)"
    rf"|{COUNT_IN_WORDS}"
)
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐韩冯"
_CHINESE_NAME = pattern(
    r"(?:我叫|名叫|叫做|名字是|姓名是?|(?:^|(?<=[，。：\s]))"
    rf"(?=[{_SURNAMES}]))([\u4e00-\u9fff]{{2,3}}?)(?=[，。,今来是的在住\d\s]|$)"
)
_PATTERNS = {
    "email": r"(?a)(?<![\w.+-])\w[\w+-]*(?:\.[\w+-]+)*@(?:[a-z0-9-]+\.)+[a-z]{2,}",
    "uri": r"(?a)https?://[\w.-]+(?:/[\w./-]*[\w/])?",
    "date": r"(?<!\d)[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])(?!\d)"
    r"|(?<!\d)[12]\d{3}-(?:(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)(?!\d)",
    "id": r"(?a)\b(?=[A-Za-z-]{1,10}[-_]?\d)[A-Z][A-Za-z\d_-]{2,40}\b",
    "phone": r"(?a)(?<![\w-])(?!\d{4}-\d\d-)\+?\(?\d[\d() -]{6,18}\d",
    "expression": r"\(?\d[\d.]{0,20}(?: ?(?:\*\*|[-+*/^%]) ?\(?\d[\d.]{0,20}(?<!\.)\)?){1,20}",
    "path": r"(?<![\w/:.@-])/?(?:[\w.-]{1,60}/){0,10}[\w-]{1,60}"
    r"\.(?:txt|md|py|js|json|csv|pdf|ya?ml)\b",
    "ticker": r"(?a)\b(?!JSON|XML|API|USD|EUR)[A-Z]{2,5}\b",
    "language": r"\b(?:English|French|German|Spanish|Italian|Portuguese|Dutch|Russian|Arabic|Hindi"
    r"|Chinese|Japanese|Korean)\b",
    "currency": r"(?a)\b(?:USD|EUR|GBP|JPY|CNY|CAD|AUD|CHF|INR)\b",
}


class Mentions:
    def __init__(self, text: str) -> None:
        spend("reading its prompt", 10 + len(text) // 2)
        self.text = text
        self._found: dict[str, list[str]] = {}

    def like(self, kind: str) -> list[str]:
        """Those of a kind that has a pattern, such as `email`."""
        if kind not in self._found:
            found = re.findall(_PATTERNS[kind], self.text) if kind in _PATTERNS else []
            self._found[kind] = list(dict.fromkeys(found))
        return self._found[kind]

    @lazy
    def stated(self) -> dict[str, Json]:
        """What stands beside a name, as in `age: 25`, or in an object."""
        stated: dict[str, Json] = {}
        for names, written in _PAIR.findall(self.text):
            value = re.split(r"(?<!\b[A-Z])(?<!\b[DM]r)[.!?](?: |$)", written)[0].strip("\"' ")
            if value and not is_gap(value) and value[0] not in "{[":
                for name in (names.replace(" ", "_"), names.split()[-1]):
                    stated.setdefault(name.lower(), value)
        for found in data_in(self.text):
            if isinstance(value := found.value, dict):
                stated |= {name.lower(): item for name, item in value.items()}
        return stated

    @lazy
    def quoted(self) -> list[str]:
        return [double or single for double, single in _QUOTED.findall(self.text)]

    @lazy
    def _names(self) -> dict[str, str]:
        """Each proper name, with the few words before it."""
        names: dict[str, str] = {}
        for found in _CAPITALISED.finditer(self.text):
            words = found[0].split()
            while words and words[0].lower() in _NOT_NAMES:
                words.pop(0)
            name = " ".join(words)
            start = found.end() - len(name)
            before = self.text[max(0, start - 20) : start]
            is_doubtful = len(words) == 1 and _STARTS_A_SENTENCE.search(before)
            if is_doubtful and not _DOES_SOMETHING.match(self.text, found.end()):
                continue
            if name and name not in _MONTHS and not any(map(str.isdigit, name)):
                names.setdefault(name, before)
        return names

    @lazy
    def companies(self) -> list[str]:
        return [
            name
            for name, before in self._names.items()
            if _COMPANY.search(name) or _BEFORE_A_COMPANY.search(before)
        ]

    @lazy
    def _sure_places(self) -> list[str]:
        known = known_places(self.text)
        others = [
            name
            for name, before in self._names.items()
            if _BEFORE_A_PLACE.search(before) and name not in self.companies
        ]
        longest = [place for place in known if not any(place in name for name in others)]
        lowered = self.text.lower()
        return sorted([*others, *longest], key=lambda place: lowered.find(place.lower()))

    @lazy
    def places(self) -> list[str]:
        """In order, but with countries after towns, and guesses last."""
        guesses = [n for n, before in self._names.items() if _PERHAPS_BEFORE_A_PLACE.search(before)]
        sure = sorted(self._sure_places, key=COUNTRIES.__contains__)
        return list(dict.fromkeys([*sure, *guesses]))

    @lazy
    def countries(self) -> list[str]:
        named = [place for place in self.places if place in COUNTRIES]
        return named or [COUNTRY_OF[place] for place in self.places if place in COUNTRY_OF]

    def places_after(self, *words: str) -> list[str]:
        leads = [f"{word} " if word.isascii() else word for word in words]
        lowered = self.text.lower()
        return [p for p in self.places[:20] if any(lead + p.lower() in lowered for lead in leads)]

    @lazy
    def people(self) -> list[str]:
        others = {*self._sure_places, *self.companies}
        others |= {title for title in self.quoted if len(self._names) > 1}
        people = [name for name in self._names if name not in others and not name.isupper()]
        return people + _CHINESE_NAME.findall(self.text)

    @lazy
    def names(self) -> list[str]:
        """Of anything, people first."""
        return list(dict.fromkeys([*self.people, *self.companies, *self._sure_places]))


class Figure(NamedTuple):
    value: float
    beside: str
    """The word on either side of it."""
    is_plain: bool
    """Whether it is written in digits, and is no part of a date or a code."""


def numbers_in(text: str) -> list[Figure]:
    spend("reading its prompt", len(text) // 4)
    figures = []
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        before, after = text[max(0, start - 20) : start], text[end : end + 20]
        beside = " ".join([*before.rstrip("$€£: ").split()[-1:], *after.split()[:1]]).lower()
        beside += " price cost amount" if before.endswith(("$", "€", "£")) else ""
        if found[0][0].isalpha():
            figures.append(Figure(count(found[0]), beside.split()[-1] if beside else "", False))
        else:
            is_joined = before.endswith(("-", "/")) or re.match(r"[-/:]\d\d[-/ ]", after)
            figures.append(Figure(parse_or(found[0].replace(",", ""), 0), beside, not is_joined))
    return figures
