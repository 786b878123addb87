"""One check, ready to be run on a request."""

from collections.abc import Iterator
from itertools import islice

from ...core import limits
from ...core.errors import PLACEHOLDER, bad_config, unknown
from ...core.jsontext import Json
from ...core.options import compile_regex
from ..specs.fields import CheckSpec
from .findings import USUAL_FACTS, Facts, Finding, Sent, facts_at
from .flaws import flaws_of
from .functions import OF_A_REQUEST, OF_A_VALUE
from .paths import Key, Path, Place, parse_path, places_at, places_missing


class Check:
    def __init__(self, check_id: str, spec: CheckSpec) -> None:
        self.id, self.spec = check_id, spec
        self.paths = self._parsed(spec.at) or [()]
        self.when, self._unless = self._parsed(spec.when), self._parsed(spec.unless)
        self._models = compile_regex("models", spec.models) if spec.models else None
        self.of_a_request = OF_A_REQUEST.get(spec.function or "")
        self.flaws = list(flaws_of(spec))
        self.compares_values = spec.repeated or spec.more_than is not None
        self.refuses_any_value = not (self.flaws or spec.missing or self.compares_values)
        self._most = limits.EXCUSED_FINDINGS if spec.unless_ours else 1
        self._check_for_mistakes()

    def _parsed(self, written: str | list[str]) -> list[Path]:
        texts = [written] if isinstance(written, str) else written
        return [parse_path(text, self.spec.snake_case_too) for text in texts]

    def _check_for_mistakes(self) -> None:
        spec, functions = self.spec, {*OF_A_VALUE, *OF_A_REQUEST}
        if spec.function and spec.function not in functions:
            raise bad_config(unknown("function", spec.function, functions))
        if not (spec.at or spec.keys or self.of_a_request):
            raise bad_config("add `at`, the path of the value to check")
        if spec.missing and not all(path and isinstance(path[-1], Key) for path in self.paths):
            raise bad_config("with `missing`, end `at` with the key that must be there")
        if not spec.function:  # which brings facts of its own
            for name in PLACEHOLDER.findall(f"{spec.message} {spec.param} {spec.code}"):
                if name not in USUAL_FACTS:
                    raise bad_config(unknown("placeholder", name, USUAL_FACTS))

    def is_for(self, model: str) -> bool:
        return self._models is None or self._models.search(model) is not None

    def has_too_many_or_repeats(self, values: list[Json]) -> bool:
        if self.spec.more_than is not None and len(values) > self.spec.more_than:
            return True
        texts = [value for value in values if type(value) is str]
        return self.spec.repeated and len(set(texts)) < len(texts)

    def findings(self, sent: Sent) -> list[Finding]:
        """The first; or, if it may be excused, the first few."""
        if self.of_a_request:  # it seldom finds anything, and is quicker than the rest
            found = list(islice(self.of_a_request(self.spec.argument, sent), self._most))
            if not (found and any(self._found(Place(sent.incoming.body)))):
                return []
            found = [facts_at(Place(None), facts) for facts in found]
        else:
            found = list(islice(self._found(Place(sent.incoming.body)), self._most))
        model = sent.request.model
        return [Finding(self.id, self.spec, {"model": model, **facts}) for facts in found]

    def _holds(self, root: Place) -> bool:
        if any(_is_given(path, root) for path in self._unless):
            return False
        return all(_is_given(path, root) for path in self.when)

    def _found(self, root: Place) -> Iterator[Facts]:
        def places() -> Iterator[Place]:
            return (place for path in self.paths for place in places_at(path, root))

        if not self._holds(root):
            return
        if (most := self.spec.more_than) is not None and (count := len(list(places()))) > most:
            yield facts_at(Place(None), {"count": count, "limit": most})
        for path in self.paths if self.spec.missing else ():
            yield from (facts_at(place, {}) for place in places_missing(path, root))
        if self.spec.repeated:
            yield from _repeats(places())
        if self.refuses_any_value:
            yield from (facts_at(place, {}) for place in places())
        for place in places() if self.flaws else ():
            if flaw := next(filter(None, (test(place.value) for test in self.flaws)), None):
                yield facts_at(place, flaw if isinstance(flaw, dict) else {})


def _repeats(places: Iterator[Place]) -> Iterator[Facts]:
    seen = set()
    for place in places:
        if isinstance(place.value, str):
            if place.value in seen:
                yield facts_at(place, {})
            seen.add(place.value)


def _is_given(path: Path, root: Place) -> bool:
    """A zero and an empty object are given. False, and an empty text or list, are not."""
    return any(p.value is not False and p.value not in ("", []) for p in places_at(path, root))
