"""All the checks of one endpoint."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from itertools import product

import msgspec

from ...core import limits
from ...core.documents import read_own_documents
from ...core.errors import bad_config, unknown, within
from ..specs.fields import CheckSpec, Origin, Spec
from ..specs.files import BUILT_IN, spec_files
from .check import Check
from .findings import Finding, Sent
from .paths import Key, Path
from .sieve import Sieve, sieve_of

_ID = re.compile(r"[A-Za-z0-9_.-]{1,100}")


class Checker:
    def __init__(self, spec: Spec, origin: Origin) -> None:
        built_in = list(_built_in_checks(spec, origin))
        self._own = list(_own_checks(spec, origin, {check.id for check in built_in}))
        self.checks = [check for check in built_in if check.id not in spec.checks] + self._own
        """One of the spec's own takes the place of a built-in one that has the same id."""
        self.claims = frozenset(filter(None, (check.spec.unless_ours for check in self.checks)))
        """What its checks need to know of the replies that we give."""
        self._other_models = re.compile(spec.other_models.text) if spec.other_models else None
        self._keys = frozenset(key for check in self.checks for key in _keys_named(check))
        self._place = {check: at for at, check in enumerate(self.checks)}.__getitem__
        self._sieve = lru_cache(limits.CHECK_SIEVES)(self._sieve_for)
        self._sieve_of = lru_cache(limits.CHECK_SIEVES)(sieve_of)  # which many models share

    def findings(self, sent: Sent, skipped: Container[str]) -> list[Finding]:
        """In the order of the checks."""
        body = sent.incoming.body
        if type(body) is not dict:
            return []
        keys = self._keys.intersection(body)
        suspects: set[Check] = set()
        self._sieve(sent.request.model, keys, len(keys) < len(body))(body, suspects.add)
        findings: list[Finding] = []
        for check in suspects if len(suspects) < 2 else sorted(suspects, key=self._place):
            if check.id not in skipped:
                findings += check.findings(sent)
        return findings

    def checks_for(self, model: str) -> list[Check]:
        is_foreign = self._other_models and self._other_models.search(model)
        checks = self._own if is_foreign else self.checks
        return [check for check in checks if check.is_for(model)]

    def _sieve_for(self, model: str, keys: frozenset[str], has_other_keys: bool) -> Sieve:
        """It has only the checks that a body with those keys, for that model, could fail."""
        paths = [
            (check, path)
            for check in self.checks_for(model)
            if all(_may_exist(path, keys) for path in check.when)
            for path in check.paths
            if _is_worth_a_look(check, path, keys, has_other_keys)
        ]
        return self._sieve_of(tuple(paths))


def _first_key(path: Path) -> list[str]:
    """The spellings of the key that a path starts with, if it starts with one."""
    if not (path and isinstance(key := path[0], Key)):
        return []
    return [key.name, key.other_name] if key.other_name else [key.name]


def _may_exist(path: Path, keys: frozenset[str]) -> bool:
    return not (first := _first_key(path)) or not keys.isdisjoint(first)


def _is_worth_a_look(check: Check, path: Path, keys: frozenset[str], has_other_keys: bool) -> bool:
    if check.spec.keys and not path:
        return has_other_keys or not keys.issubset(check.spec.keys)
    return _may_exist(path, keys) or (check.spec.missing and len(path) == 1)


def _keys_named(check: Check) -> Iterator[str]:
    """Those of a body's own keys that make a difference to the check."""
    for path in (*check.paths, *check.when):
        yield from _first_key(path) if path else check.spec.keys


def _own_checks(spec: Spec, origin: Origin, built_in: set[str]) -> Iterator[Check]:
    for check_id, written in spec.checks.items():
        with within(f"{origin.where('checks', check_id)}: `checks.{check_id}`"):
            if not _ID.fullmatch(check_id):
                raise bad_config("write its id with up to 100 letters, digits and `_.-`")
            if written:
                yield Check(check_id, written)
            else:
                _check_removal(check_id, built_in)


def _check_removal(check_id: str, built_in: set[str]) -> None:
    """Refuses a misspelt `openai.x: null`. Other ids may be from a user's spec that is extended."""
    makers = {known.partition(".")[0] for known in built_in}
    if check_id.partition(".")[0] in makers and check_id not in built_in:
        raise bad_config(unknown("check", check_id, built_in))


def _built_in_checks(spec: Spec, origin: Origin) -> Iterator[Check]:
    for name in spec.check_sets:
        if name not in (names := check_set_names()):
            problem = unknown("set of checks", name, names)
            raise bad_config(f"{origin.where('check_sets')}: `check_sets`: {problem}")
        yield from check_set(name)


@cache
def check_set_names() -> list[str]:
    return list(spec_files(BUILT_IN / "checks"))


@cache
def check_set(name: str) -> list[Check]:
    """A file's last document has its checks. Each one before has fields that they all share.

    With several of those, each check is made once for each. A check that is a list is one check
    in several variants, and the later ones take the fields that they lack from the first.
    """
    *shared, written = read_own_documents(BUILT_IN / "checks" / f"{name}.yaml")
    checks = []
    for check_id, variants in written.items():
        first, *others = variants if isinstance(variants, list) else [variants]
        for common, variant in product(shared or [{}], [first, *others]):
            checks.append(Check(check_id, msgspec.convert(common | first | variant, CheckSpec)))
    return checks
