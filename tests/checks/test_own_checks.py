"""Checks in a user's spec."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidai_asgi import MockGPTError
from vidai_asgi.core.incoming import Incoming
from vidai_asgi.core.request import ModelRequest
from vidai_asgi.providers.catalog import built_in_router
from vidai_asgi.providers.checks.findings import Sent

from ..support import ROOT
from .cases import ALLOWED, REFUSED
from .requests import chat

PATH = "/acme/talk"


@pytest.fixture
def acme(client, folder):
    def make(checks, spec="", **config):
        text = f"name: acme\nextends: openai\npaths: [{PATH}]\n{spec}checks: {json.dumps(checks)}"
        return client(config_dir=folder({"providers/acme.yaml": text}), **config)

    return make


def warning(mock, **fields):
    return chat(**fields)._replace(path=PATH).send(mock).headers.get("x-vidai-warning")


@pytest.mark.parametrize(
    ("test", "wrong", "right"),
    [
        ({}, False, None),
        ({"missing": True}, None, 0),
        ({"above": 1, "below": 0}, -0.5, 1),
        ({"longer_than": 2}, [1, 2, 3], 100),
        ({"shorter_than": 1}, {}, "a"),
        ({"one_of": ["a"]}, "a", ["a"]),
        ({"other_than": ["a"]}, {}, "a"),
        ({"matches": "^a"}, "ab", "ba"),
        ({"not_a": "number"}, True, 1.5),
        ({"keys": ["a"]}, {"b": 1}, {"a": 1, "b": None}),
        ({"at": "x[*]", "repeated": True}, ["a", "b", "a"], ["a", "b"]),
        ({"at": ["x[*]", "model"], "more_than": 2}, [1, 2], [1]),
        ({"at": "x[-1][on=true]"}, [{}, {"on": True}], [{"on": True}, {}]),
        ({"at": "x[n=1|2.5]"}, {"n": 2.5}, {"n": 2}),
        ({"at": "x.a", "when": "x.b"}, {"a": 1, "b": 0}, {"a": 1, "b": []}),
        ({"at": "x.a", "unless": ["x.b", "x.c"]}, {"a": 1, "b": False}, {"a": 1, "c": {}}),
    ],
)
@pytest.mark.usefixtures("unmeasured")
def test_each_test(acme, test, wrong, right):
    mock = acme({"mine": {"at": "x", "message": "No x"} | test})
    assert warning(mock, x=wrong).startswith("mine: No x")
    assert warning(mock, x=right) is None


def test_it_is_made_only_for_its_models(acme):
    mock = acme({"mine": {"at": "x", "models": "^small", "message": "No x"}})
    assert [bool(warning(mock, x=1, model=model)) for model in ("small", "large")] == [True, False]


def test_in_full_it_is_an_error_with_its_placeholders_filled_once(acme):
    message = "{model}: {path} is {value}, {length} > {limit}"
    check = {"at": "x[*].a", "longer_than": 1, "message": message, "status": 422, "code": "{key}"}
    mock = acme({"mine": check}, validate="full")
    response = chat(x=[{}, {"a": "{key}"}])._replace(path=PATH).send(mock)
    assert response.status_code == 422
    assert response.json()["error"] == {
        "message": "gpt-4o: x[1].a is {key}, 5 > 1",
        "type": "invalid_request_error",
        "param": "x[1].a",
        "code": "a",
    }


def test_it_can_be_skipped(acme):
    mock = acme({"mine": {"at": "x", "message": "No x"}}, skip_checks=["mine"])
    assert warning(mock, x=1) is None


@pytest.mark.parametrize(("spec", "has_them"), [("", False), ("provider: openai\n", True)])
def test_built_in_checks_go_only_to_the_same_provider(acme, spec, has_them):
    assert bool(warning(acme({}, spec), temperature=3)) == has_them


def test_null_removes_a_built_in_check(acme):
    assert warning(acme({"openai.range": None}, "provider: openai\n"), temperature=3) is None


def test_a_mistake_names_its_check(acme):
    with pytest.raises(MockGPTError, match=r"`checks\.second\.above`"):
        acme({"first": {"at": "x", "message": "a"}, "second": {"message": "a", "above": "1"}})


@pytest.mark.parametrize(
    ("checks", "problem"),
    [({"openai.rang": None}, "did you mean 'openai.range'"), ({"a b": None}, "letters, digits")],
)
def test_a_mistaken_id_fails_at_load(acme, checks, problem):
    with pytest.raises(MockGPTError, match=problem):
        acme(checks, "provider: openai\n")


def test_an_older_copy_of_a_built_in_spec_has_its_checks(client, folder):
    lines = (ROOT / "provider_specs/providers/openai.yaml").read_text().splitlines()
    older = "\n".join(line for line in lines if "check_sets" not in line)
    mock = client(config_dir=folder({"providers/openai.yaml": older}), validate="full")
    assert chat(temperature=3).send(mock).status_code == 400


@pytest.mark.parametrize(
    ("check", "problem"),
    [
        ({"at": "x"}, "message"),
        ({"message": "a"}, "add `at`"),
        ({"at": "x..y", "message": "a"}, "not a path"),
        ({"at": "$.x", "message": "a"}, "not a path"),
        ({"at": "x.0.y", "message": "a"}, "not a path"),
        ({"at": "x[a='b']", "message": "a"}, "not a path"),
        ({"at": ".".join("x" * 17), "message": "a"}, "16 steps"),
        ({"at": "x", "message": "{vale}"}, "did you mean 'value'"),
        ({"at": "x", "message": "a", "abov": 1}, "did you mean 'above'"),
        ({"at": "x", "message": "a", "above": "high"}, "above"),
        ({"at": "x", "message": "a", "not_a": "text"}, "string"),
        ({"at": "x", "message": "a", "matches": "("}, "not a regular expression"),
        ({"at": "x[*]", "message": "a", "missing": True}, "the key that must be there"),
        ({"at": "x", "message": "a", "function": "nope"}, "unknown function"),
    ],
)
def test_a_mistake_fails_at_load_with_its_file_and_line(acme, check, problem):
    with pytest.raises(MockGPTError, match=rf"acme.yaml:4: .*{problem}"):
        acme({"mine": check})


REQUESTS = [*ALLOWED.values(), *(request for cases in REFUSED.values() for request, _ in cases)]
SMALL = [request for request in REQUESTS if len(json.dumps(request.body)) < 2000]
ODD_VALUES = [None, True, 0, -1.5, "", " ", "text", [], [[]], [None], ["a"], {}, {"type": []}]


def with_one_value_changed(value, random):
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))
    changed, key = value.copy(), random.choice(keys)
    goes_in = value[key] and isinstance(value[key], dict | list) and random.random() < 0.85
    changed[key] = (
        with_one_value_changed(value[key], random) if goes_in else random.choice(ODD_VALUES)
    )
    return changed


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_whatever_the_body_the_sieve_misses_nothing_and_no_check_crashes(random):
    for request in random.sample(SMALL, 100):
        incoming = Incoming("POST", request.path.split("?")[0], {}, {}, body=request.body)
        route = built_in_router().choose(incoming)
        body = with_one_value_changed(request.body, random)
        model = route.model or request.body.get("model", "")
        sent = Sent(Incoming("POST", incoming.path, {}, {}, body=body), ModelRequest(model))
        checker = route.endpoint.checker
        plainly = [f for c in checker.checks_for(model) for f in c.findings(sent)]
        assert checker.findings(sent, ()) == plainly, body
