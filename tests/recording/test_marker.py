"""`vidai_cassette` and `--vidai-record`, in a pytest of their own."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from ..support import ROOT
from ..test_docs import blocks
from .making import cassette, completion, exchange, saved

REAL_KEY = "real-0123456789"
PRELUDE = '''
import os, socket, httpx2, pytest

def only_loopback(host, *rest, resolve=socket.getaddrinfo, **options):
    """While recording, the marker knows the real providers' addresses."""
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise socket.gaierror(f"{host} is not on loopback")
    return resolve(host, *rest, **options)

socket.getaddrinfo = only_loopback

def ask(prompt="hi", key=None, model="gpt-4o"):
    body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
    key = {"authorization": "Bearer " + (key or os.environ["OPENAI_API_KEY"])}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    answer = httpx2.post(url, json=body, headers=key, verify=False).json()
    return answer["choices"][0]["message"]["content"] if "choices" in answer else None
'''
ONE_TEST = """
@pytest.mark.vidai_cassette
def test_it():
    assert os.environ["OPENAI_API_KEY"] == "test-key"
    print("heard", ask(), ask("more"))
"""


@pytest.fixture
def run(pytester, monkeypatch, upstream):
    """The developer's own settings lead to `upstream`."""
    upstream.says(json.dumps(completion("Real")))
    monkeypatch.setenv("OPENAI_API_KEY", REAL_KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{upstream.url}/v1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def go(source, *flags):
        pytester.makepyfile(test_app=PRELUDE + source)
        plugin = ["-p", "vidai_asgi.pytest_plugin", "--strict-markers", "-s"]
        return pytester.runpytest_subprocess(*plugin, *flags)

    return go


@pytest.fixture
def tapes(pytester):
    return pytester.path / "cassettes" / "test_app"


def put(path, *exchanges):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(cassette(*exchanges))


def test_a_miss_fails_and_names_a_command_that_mends_it(run, upstream, tapes):
    first = run(ONE_TEST)
    assert first.ret == 1 and upstream.asked == [] and not tapes.exists()
    arguments = shlex.split(re.search(r"run: pytest (.*)", first.stdout.str())[1])
    assert arguments == ["test_app.py::test_it", "--vidai-record=once"]
    run(ONE_TEST, *arguments).assert_outcomes(passed=1)
    last = run(ONE_TEST)
    assert last.ret == 0 and "heard Real Real" in last.stdout.str() and len(upstream.asked) == 2


@pytest.mark.usefixtures("unmeasured")
def test_these_tests_cannot_leave_loopback(run, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://localhost:1/v1")
    assert "is not on loopback" in run(ONE_TEST, "--vidai-record=once").stdout.str()


@pytest.mark.usefixtures("unmeasured")
def test_the_manuals_example(run, serve, monkeypatch):
    [source] = blocks("python recorded")[0].values
    monkeypatch.setenv("OPENAI_BASE_URL", f"{serve(fallback='Lima').url}/v1")
    run(source, "--vidai-record=once").assert_outcomes(passed=1)


@pytest.mark.usefixtures("unmeasured")
def test_the_real_key_goes_upstream_and_into_no_file(run, upstream, tapes):
    run(ONE_TEST, "--vidai-record=once").assert_outcomes(passed=1)
    assert upstream.asked[0].headers["authorization"] == f"Bearer {REAL_KEY}"
    assert REAL_KEY not in (tapes / "test_it.yaml").read_text()


@pytest.mark.parametrize(
    ("mode", "heard", "kept"),
    [
        ("none", "Old None", ["Old"]),
        ("once", "Old None", ["Old"]),
        ("new", "Old Real", ["Old", "Real"]),
        ("new_episodes", "Old Real", ["Old", "Real"]),
        ("all", "Real Real", ["Real", "Real"]),
    ],
)
@pytest.mark.usefixtures("unmeasured")
def test_each_mode_with_a_cassette_that_lacks_a_request(run, tapes, mode, heard, kept):
    put(tapes / "test_it.yaml", exchange(answer="Old"))
    result = run(ONE_TEST, f"--vidai-record={mode}")
    assert f"heard {heard}" in result.stdout.str()
    assert re.findall("Old|Real", str(saved(tapes))) == kept
    assert ("--vidai-record=new" in result.stdout.str()) == (result.ret == 1) == ("None" in heard)


def test_once_tries_again_after_a_refused_key(run, tapes):
    put(tapes / "test_it.yaml", exchange(answer={}, status=401))
    assert "heard Real Real" in run(ONE_TEST, "--vidai-record=once").stdout.str()


def test_a_refused_key_does_not_wipe_a_good_cassette(run, upstream, tapes):
    put(tapes / "test_it.yaml", exchange(answer="Old"))
    upstream.says("{}", status=401)
    run(ONE_TEST, "--vidai-record=all")
    assert re.findall("Old|401", str(saved(tapes))) == ["Old"]


@pytest.mark.usefixtures("unmeasured")
def test_a_test_of_a_bad_key_keeps_its_order(run, serve, monkeypatch):
    real = serve(fallback="Real", api_keys=[REAL_KEY])
    monkeypatch.setenv("OPENAI_BASE_URL", f"{real.url}/v1")
    source = """
@pytest.mark.vidai_cassette
def test_it():
    assert [ask(key="wrong"), ask()] == [None, "Real"]
"""
    assert [run(source, f"--vidai-record={mode}").ret for mode in ("once", "new", "none")] == [
        0
    ] * 3


@pytest.mark.usefixtures("unmeasured")
def test_configured_upstreams_are_used_only_while_recording(run, scripted, upstream):
    named = scripted()
    source = ONE_TEST.replace("cassette", f"cassette(upstreams={{'openai': '{named.url}'}})")
    run(source)
    assert named.asked == []
    run(source, "--vidai-record=all")
    assert (len(named.asked), upstream.asked) == (2, [])


@pytest.mark.usefixtures("unmeasured")
def test_a_models_name_does_not_take_a_client_to_another_provider(run, upstream):
    source = "@pytest.mark.vidai_cassette\ndef test_it(): ask(model='mistral-small-3')"
    run(source, "--vidai-record=once").assert_outcomes(passed=1)
    assert len(upstream.asked) == 1


def test_a_provider_that_cannot_be_recorded_is_named(run, upstream):
    source = ONE_TEST.replace("cassette", f"cassette(upstreams={{'groq': '{upstream.url}'}})")
    assert "`upstreams` has none for openai." in run(source, "--vidai-record=once").stdout.str()


@pytest.mark.usefixtures("unmeasured")
def test_new_records_a_repeat_that_the_cassette_lacks(run, upstream, tapes):
    put(tapes / "test_it.yaml", exchange(answer="Old"))
    source = ONE_TEST.replace('ask("more")', "ask(), ask()")
    for mode in ("new", "new", "none"):
        assert "heard Old Real Real" in run(source, f"--vidai-record={mode}").stdout.str()
    assert len(upstream.asked) == 2


@pytest.mark.usefixtures("unmeasured")
def test_a_cassette_that_is_added_to_loses_its_keys(run, tapes):
    old = exchange(answer="Old")
    old["request"]["headers"]["authorization"] = ["Bearer older-0123456789"]
    put(tapes / "test_it.yaml", old)
    run(ONE_TEST, "--vidai-record=new").assert_outcomes(passed=1)
    assert "older-0123456789" not in (tapes / "test_it.yaml").read_text()
    assert "heard Old Real" in run(ONE_TEST).stdout.str()


@pytest.mark.usefixtures("unmeasured")
def test_a_test_without_the_marker_never_gets_the_real_key(run, upstream):
    source = f"@pytest.mark.vidai(upstreams={{'openai': '{upstream.url}'}})\ndef test_it(): ask()"
    run(source, "--vidai-record=all").assert_outcomes(passed=1)
    assert upstream.asked[0].headers["authorization"] == "Bearer test-key"


@pytest.mark.usefixtures("unmeasured")
def test_each_test_has_its_own_file(run, tapes):
    source = """
pytestmark = pytest.mark.vidai_cassette

class TestClass:
    def test_method(self): ask()

@pytest.mark.parametrize("word", ["plain", "a/b", "a:b", "x" * 300])
def test_words(word): ask(word)

@pytest.mark.vidai_cassette("both")
@pytest.mark.parametrize("word", "ab")
def test_named(word): ask(word)
"""
    run(source, "--vidai-record=all").assert_outcomes(passed=7)
    names = {path.name for path in tapes.iterdir()}
    assert {"TestClass.test_method.yaml", "test_words[plain].yaml", "both.yaml"} < names
    assert len(names) == 6
    run(source).assert_outcomes(passed=7)


@pytest.mark.usefixtures("unmeasured")
def test_a_marker_can_allow_the_fallback(run, tapes):
    put(tapes / "test_it.yaml", exchange(answer="Old"))
    result = run(ONE_TEST.replace("cassette", "cassette(fallback='Made')"))
    assert result.ret == 0 and "heard Old Made" in result.stdout.str()


def test_a_broken_cassette_fails_without_a_traceback(run, tapes):
    put(tapes / "test_it.yaml", {"request": None})
    output = run(ONE_TEST).stdout.str()
    assert "test_it.yaml:2: exchange 1" in output and "MockGPTError" not in output


@pytest.mark.usefixtures("unmeasured")
def test_the_example_passes_from_its_cassette():
    arguments = [sys.executable, "-m", "pytest", "-q", "examples/recorded_agent"]
    result = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True)
    assert "3 passed" in result.stdout, result.stdout
