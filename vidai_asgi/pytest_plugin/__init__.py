"""The `vidai` fixture and its markers. Until a test asks for them, only pytest is imported.

Pytest loads this file in every suite where the package is installed, whatever its own version.
So at import, and in hooks that run for every test, use only what pytest 4.6 and pluggy 0.12 have.
"""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ..fixture import Vidai
    from .cassette import OwnCassette
    from .stage import Stage

_MARKERS = {
    "vidai": "(**settings): Config settings for this test's `vidai` fixture, such as strict=True",
    "vidai_faults": "(*faults, **conditions): run the test once for each fault, or each one named",
    "vidai_cassette": "(name=None, **settings): answer from a cassette; see --vidai-record",
}
_SAME_MODES = {"new_episodes": "new", "rewrite": "all"}
"""What pytest-recording calls them."""
_in_use: dict[pytest.Item, Vidai] = {}
"""The fixture of each running test. `item.stash` would need pytest 7."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("vidai").addoption(
        "--vidai-record",
        type=lambda mode: _SAME_MODES.get(mode, mode),
        choices=("none", "once", "new", "all"),
        default="none",
        help="what tests marked vidai_cassette record from real providers: nothing (the default), "
        "cassettes that are missing, requests that are missing, or everything again",
    )


def pytest_configure(config: pytest.Config) -> None:
    for name, usage in _MARKERS.items():
        config.addinivalue_line("markers", name + usage)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marker := metafunc.definition.get_closest_marker("vidai_faults"):
        from ..core.errors import MockGPTError
        from ..fixture.faults import fault_rules

        try:
            rules = fault_rules(marker.args, marker.kwargs)
        except MockGPTError as error:
            pytest.fail(f"vidai_faults: {error}", pytrace=False)
        if "_vidai_fault" not in metafunc.fixturenames:
            metafunc.fixturenames.append("_vidai_fault")
        names = [rule.fault.name for rule in rules]
        metafunc.parametrize("_vidai_fault", rules, ids=names, indirect=True)


def pytest_itemcollected(item: pytest.Item) -> None:
    """A marked test gets the fixture without naming it. No earlier fixture sees real settings."""
    if isinstance(item, pytest.Function):
        marked = any(marker.name in _MARKERS for marker in item.iter_markers())
        if marked and "vidai" not in item.fixturenames:
            item.fixturenames = ["vidai", *item.fixturenames]
        elif "vidai" in item.fixturenames and "_vidai_early" not in item.fixturenames:
            item.fixturenames = ["_vidai_early", *item.fixturenames]


@pytest.fixture
def _vidai_cassette(request: pytest.FixtureRequest, _vidai_stage: Stage) -> OwnCassette | None:
    """It is set up while the developer's own keys and addresses are still in the environment."""
    if (marker := request.node.get_closest_marker("vidai_cassette")) is None:
        return None

    from .cassette import OwnCassette
    from .stage import failing_the_test

    with failing_the_test():
        return OwnCassette(request, marker.args, dict(os.environ), _vidai_stage.written_cassettes)


@pytest.fixture
def _vidai_early(_vidai_stage: Stage, _vidai_cassette: OwnCassette | None) -> Iterator[None]:
    from .environment import sdks_pointed_at

    with sdks_pointed_at(_vidai_stage.url):
        yield


@pytest.fixture
def _vidai_fault(request: pytest.FixtureRequest) -> Any:
    """The rule that `vidai_faults` has made for this run of the test."""
    return getattr(request, "param", None)


@pytest.fixture
def vidai_config() -> Any:
    """Override this to give the `vidai` fixture a Config, a mapping or a file's path."""
    return None


@pytest.fixture(scope="session")
def _vidai_stage() -> Iterator[Stage]:
    if not hasattr(pytest, "MonkeyPatch"):
        message = f"The vidai fixture needs pytest 6.2 or later. This is {pytest.__version__}."
        pytest.fail(message, pytrace=False)

    from .stage import Stage

    with Stage() as stage:
        yield stage


@pytest.fixture
def vidai(
    request: pytest.FixtureRequest,
    _vidai_stage: Stage,
    _vidai_fault: Any,
    _vidai_cassette: OwnCassette | None,
    vidai_config: Any,
) -> Iterator[Vidai]:
    """A fresh mock on a loopback port, with every supported SDK pointed at it."""
    from .environment import sdks_pointed_at
    from .reports import report_warnings

    settings: dict[str, Any] = {}
    for marker in reversed(list(request.node.iter_markers())):
        if marker.name in ("vidai", "vidai_cassette"):
            settings |= marker.kwargs
    with (
        sdks_pointed_at(_vidai_stage.url),
        _vidai_stage.test(vidai_config, settings, _vidai_fault, _vidai_cassette) as fixture,
    ):
        _in_use[request.node] = fixture
        yield fixture
    del _in_use[request.node]
    report_warnings(request.node, fixture)
    if problems := fixture.problems():
        pytest.fail(f"{problems}\n\n{fixture.listing()}", pytrace=False)


@pytest.hookimpl(hookwrapper=True)  # the newer `wrapper=True` needs pluggy 1.1
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    outcome = yield
    if item in _in_use and outcome.excinfo is None:
        from .reports import skip_if_formless

        report = outcome.get_result()
        skip_if_formless(report, item, _in_use[item])
        if report.failed:
            report.sections.append(("vidai calls", _in_use[item].listing()))
