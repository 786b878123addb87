"""What a field's name says that it is for, and what the prompt names of that kind."""

from ....core.tool_names import name_words
from ..reading.mentions import Mentions

_IRREGULAR = {"cities": "city", "countries": "country", "queries": "query", "companies": "company"}
_IRREGULAR |= {"entities": "entity", "categories": "category", "analysis": "analysis"}
_IN_ENGLISH = {"姓名": "name", "名字": "name", "城市": "city", "地点": "place", "国家": "country"}
_IN_ENGLISH |= {"公司": "company", "电话": "phone", "邮箱": "email", "日期": "date", "年龄": "age"}
_PLACES = {"city", "location", "place", "destination", "region", "town", "origin"}
_PEOPLE = {"person", "people", "author", "customer", "user", "recipient", "attendee", "guest"}
_PEOPLE |= {"participant", "contact", "employee", "owner", "assignee", "who"}
_COMPANIES = {"company", "organization", "organisation", "employer", "vendor", "supplier"}
_OTHER_NAMES = {"url": "uri", "link": "uri", "file": "path", "filename": "path", "symbol": "ticker"}

HOLDS_A_LABEL = {"answer", "verdict", "result", "label", "category", "class", "classification"}
HOLDS_A_LABEL |= {"decision", "choice", "grade", "score", "sentiment", "intent", "output", "type"}


def field_words(name: str) -> list[str]:
    """The words of a field's name, in the singular. Common Chinese names are put into English."""
    name = _IN_ENGLISH.get(name, name)
    return [
        _IRREGULAR.get(word) or (word if word.endswith(("ss", "us")) else word.removesuffix("s"))
        for word in name_words(name[:200].replace(" ", "_"))
    ]


def named_for(words: list[str], mentions: Mentions) -> list[str]:
    last = words[-1]
    if "country" in words:
        return mentions.countries
    if words == ["from"] or not {"origin", "departure"}.isdisjoint(words):
        return mentions.places_after("from", "从")
    if words == ["to"]:
        return mentions.like("email") or mentions.places_after("to", "到", "去")
    if not _PLACES.isdisjoint(words):
        return _places(words, mentions)
    if not _COMPANIES.isdisjoint(words):
        return mentions.companies or mentions.names[-1:]
    if last == "name" and words[0] in ("first", "last"):
        return [person.split()[0 if words[0] == "first" else -1] for person in mentions.people]
    if last in _PEOPLE:
        return mentions.people
    if last in ("name", "entity", "product"):
        return mentions.like("path") if "file" in words else mentions.names
    if last == "number" and len(words) > 1:  # `phone_number`, `invoice_number`
        return mentions.like("phone" if "phone" in words else "id")
    found = mentions.like(_OTHER_NAMES.get(last, last))
    return found[::-1] if words[0] in ("to", "target") else found


def _places(words: list[str], mentions: Mentions) -> list[str]:
    if "from" in words:
        return mentions.places_after("from", "从")
    is_a_goal = not {"destination", "to", "arrival"}.isdisjoint(words)
    return (is_a_goal and mentions.places_after("to", "到", "去")) or mentions.places
