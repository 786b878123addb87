"""Each Python example in the manual is run, and has to show that it works.

Its tests pass under pytest, each of its asserts is reached, and each `VidaiASGI` that it builds
answers. An example with none of these has to call the server that the README starts.
"""

import ast
import sys
from contextlib import suppress

import httpx2
import pytest
from fastapi import FastAPI
from starlette.applications import Starlette

import vidai_asgi
from vidai_asgi import VidaiASGI
from vidai_asgi.testing import Transport

from .support import CHAT, chat, said
from .test_docs import blocks

README_URL = "http://127.0.0.1:8100"
ATTEMPTS = 10  # an example may script a few failures before its first reply
PYTEST_INI = "[pytest]\nasyncio_mode = auto\nasyncio_default_fixture_loop_scope = function"


class NoteAsserts(ast.NodeTransformer):
    """Makes each assert add its line to the module's `_reached`."""

    def __init__(self):
        self.lines = set()

    def visit_Assert(self, node):
        self.lines.add(node.lineno)
        return [node, *ast.parse(f"_reached.add({node.lineno})").body]


def run_script(source):
    names = {"__name__": "__main__", "app": FastAPI()}  # `app` is the reader's own application
    exec(compile(source, "<example>", "exec", optimize=0), names)
    return names


class Run:
    """A pytest plugin that notes a run's module and outcomes."""

    def __init__(self):
        self.outcomes = set()

    def pytest_itemcollected(self, item):
        self.module = item.module

    def pytest_runtest_logreport(self, report):
        self.outcomes.add(report.outcome)


def run_tests(source, folder):
    """Under pytest itself, so that markers and fixtures take effect.

    `pytester` would unload whatever an SDK imports during the run, and so break later calls.
    """
    home, run = folder({"pytest.ini": PYTEST_INI, "test_example.py": source}), Run()
    try:
        status = pytest.main([str(home), "--import-mode=importlib"], plugins=[run])
    finally:
        sys.modules.pop("test_example", None)
    assert (status, run.outcomes) == (0, {"passed"}), "its tests do not all pass"
    return vars(run.module)


def has_answered(mock):
    return any(record.status == "completed" for record in mock.records)


def entrance(llm, names):
    """The host on which the example has mounted `llm`, and the prefix; or else `llm` itself."""
    for host in names.values():
        for route in host.routes if isinstance(host, Starlette) else ():
            if getattr(route, "app", None) is llm:
                return host, route.path
    return llm, ""


def call(llm, names):
    """Send each prompt that a rule waits for, and any other, until a reply comes."""
    host, prefix = entrance(llm, names)
    prompts = ["hi", *(rule.prompt for rule in llm.config.rules if isinstance(rule.prompt, str))]
    with httpx2.Client(transport=Transport(host), timeout=5) as http:
        for prompt in prompts * ATTEMPTS:
            with suppress(httpx2.TransportError):
                response = http.post(f"http://localhost{prefix}{CHAT}", json=chat(prompt))
                if response.is_success and said(response) != "":
                    return
    raise AssertionError("an app that it builds never answers")


@pytest.fixture
def exercise(vidai, folder, monkeypatch):
    built = []

    class Noted(VidaiASGI):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            built.append(self)

    monkeypatch.setattr(vidai_asgi, "VidaiASGI", Noted)

    def run(code):
        asserts = NoteAsserts()
        tree = asserts.visit(ast.parse(code.replace(README_URL, vidai.url)))
        source = f"_reached = set()\n{ast.unparse(tree)}"
        tests = any(getattr(node, "name", "").startswith(("test", "Test")) for node in tree.body)
        names = run_tests(source, folder) if tests else run_script(source)
        assert names["_reached"] == asserts.lines, "an assert is never reached"
        for llm in built:
            if not has_answered(llm.mock):
                call(llm, names)
        assert tests or asserts.lines or built or has_answered(vidai.mock), "it shows nothing"

    return run


@pytest.mark.parametrize("code", blocks("python"))
@pytest.mark.usefixtures("unmeasured")
def test_an_example_works(exercise, code):
    exercise(code)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("x = 1  # assert x, VidaiASGI()", "it shows nothing"),
        ("def unused():\n    assert False", "never reached"),
        ("import vidai_asgi\nvidai_asgi.VidaiASGI({'strict': True})", "never answers"),
        ("def test_it():\n    assert False", "do not all pass"),
    ],
)
def test_an_example_that_proves_nothing_is_caught(exercise, code, complaint):
    with pytest.raises(AssertionError, match=complaint):
        exercise(code)
