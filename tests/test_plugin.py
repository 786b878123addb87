import subprocess
import sys

import pytest

from vidai_asgi import Rule

from .support import CHAT, ROOT, chat

PRELUDE = """
import time, httpx2, pytest
from vidai_asgi import Rule

def ask(vidai, prompt="hi"):
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
    return httpx2.post(f"{vidai.url}/v1/chat/completions", json=body, timeout=0.5, verify=False)
"""


@pytest.fixture
def run(pytester):
    pytester.makeini("[pytest]\nasyncio_mode = auto\nasyncio_default_fixture_loop_scope = function")

    def go(source, *flags):
        pytester.makepyfile(PRELUDE + source)
        # Langsmith's plugin is slow to load, and anyio's fails on the pytest of `make test-lowest`.
        without = ["-p", "no:langsmith_plugin", "-p", "no:anyio"]
        return pytester.runpytest_subprocess(*without, "--strict-markers", *flags)

    return go


def test_importing_it_loads_nothing_heavy():
    code = "import sys, vidai_asgi.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "vidai_asgi" in loaded and {
        "jinja2",
        "yaml",
        "msgspec",
        "hypercorn",
        "httpx2",
    }.isdisjoint(loaded)


@pytest.mark.usefixtures("unmeasured")
def test_each_test_is_clean_in_sync_async_and_xdist(run):
    source = """
@pytest.mark.parametrize("n", range(3))
def test_sync(vidai, n):
    vidai.add(Rule(id="r", times=1, generator=str(n)))
    assert f'"{n}"' in ask(vidai).text
    assert [record.request.prompt for record in vidai.records] == ["hi"]

async def test_async(vidai):
    vidai.add({"reply": "async"})
    async with httpx2.AsyncClient(transport=vidai.transport) as client:
        assert "async" in (await client.post("http://any/v1/responses", json={"model": "m", "input": "a"})).text
    assert "async" in ask(vidai).text and len(vidai.records) == 2
"""
    run(source, "-n", "2").assert_outcomes(passed=4)


def test_a_suite_that_never_uses_it_runs_without_a_warning(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile("def test_passes(): pass\ndef test_fails(): assert False")
    result = pytester.runpytest_subprocess("-p", "vidai_asgi.pytest_plugin", "-W", "error")
    result.assert_outcomes(passed=1, failed=1)


def test_the_fixture_says_which_pytest_it_needs(run, pytester):
    pytester.makeconftest("import pytest\ndel pytest.MonkeyPatch  # as before 6.2")
    result = run("def test_it(vidai): pass")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["The vidai fixture needs pytest 6.2 or later*"])


def test_swallowed_failures_fail_the_test(run):
    result = run("""
@pytest.mark.vidai(strict=True)
def test_miss(vidai):
    ask(vidai)

def test_generator(vidai):
    vidai.add(Rule(generator=lambda context: 1 / 0))
    ask(vidai)
""")
    result.assert_outcomes(passed=2, errors=2)
    result.stdout.fnmatch_lines_random(["*MOCK_RULE_NOT_FOUND*", "*ZeroDivisionError*"])


def test_a_failed_test_lists_its_calls(run):
    result = run("""
def test_own_failure(vidai):
    ask(vidai, "my prompt")
    assert False
""")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*vidai calls*", "*'my prompt' -> 200 completed rule=fallback"])


@pytest.mark.usefixtures("unmeasured")
def test_vidai_config_can_be_overridden(run):
    run("""
class TestConfigured:
    @pytest.fixture
    def vidai_config(self):
        return {"fallback": "configured"}

    def test_it(self, vidai):
        assert "configured" in ask(vidai).text
""").assert_outcomes(passed=1)


def test_one_test_runs_for_each_named_fault(run):
    source = """
@pytest.mark.vidai_faults("overloaded", "refusal", "gateway; status=504")
def test_named(vidai):
    assert ask(vidai).status_code == 200
"""
    result = run(source, "-v")
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["*test_named?overloaded? FAILED*", "*test_named?refusal? PASSED*"])


@pytest.mark.usefixtures("unmeasured")
def test_a_marked_fault_can_be_limited_by_times(run):
    run("""
@pytest.mark.vidai_faults("overloaded", times=1)
def test_once(vidai):
    assert [vidai.fault, ask(vidai).status_code, ask(vidai).status_code] == ["overloaded", 503, 200]
""").assert_outcomes(passed=1)


@pytest.mark.usefixtures("unmeasured")
def test_a_bare_marker_runs_every_fault_without_naming_the_fixture(run):
    run("""
@pytest.mark.vidai_faults
def test_all():
    import os
    assert "127.0.0.1" in os.environ["OPENAI_BASE_URL"]
""").assert_outcomes(passed=22)


@pytest.mark.parametrize(
    ("fault", "attempts", "complaint"),
    [
        ("rate_limit; retry_after=30", 2, "before the hinted wait"),
        ("invalid_key", 2, "cannot succeed"),
        ("quota_exhausted", 2, "cannot succeed"),
        ("overloaded", 12, "storm"),
    ],
)
def test_bad_retries_are_found(vidai, client, fault, attempts, complaint):
    vidai.add(Rule(fault=fault))
    mock = client(vidai._app)
    mock.post(CHAT, json=chat("another request"))
    mock.post(CHAT, json=chat())
    vidai.assert_good_retries()
    for _ in range(attempts - 1):
        mock.post(CHAT, json=chat())
    with pytest.raises(AssertionError, match=complaint):
        vidai.assert_good_retries()


@pytest.fixture
def real_keys(monkeypatch):
    import cohere  # noqa: F401 - these three read their settings on import
    import mistralai.client  # noqa: F401
    import ollama  # noqa: F401

    monkeypatch.setenv("OPENAI_API_KEY", "sk-real")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "sk-real")


@pytest.mark.vidai(api_keys=["test-key"], fallback="ok")
def test_every_sdk_works_unconfigured_with_its_key_replaced(real_keys, vidai):
    import anthropic
    import boto3
    import cohere
    import groq
    import ollama
    import openai
    from google import genai
    from mistralai.client import Mistral

    # Each URL is checked before anything is sent to it.
    def local(client, url):
        assert str(url(client)).startswith(vidai.url)
        return client

    for make in (openai.OpenAI, openai.AzureOpenAI, groq.Groq):
        local(make(), lambda c: c.base_url).chat.completions.create(**chat())
    local(anthropic.Anthropic(), lambda c: c.base_url).messages.create(**chat(max_tokens=9))
    gemini = local(genai.Client(), lambda c: c._api_client._http_options.base_url)
    gemini.models.generate_content(model="m", contents="hi")
    bedrock = local(boto3.Session().client("bedrock-runtime"), lambda c: c.meta.endpoint_url)
    bedrock.converse(modelId="m", messages=[{"role": "user", "content": [{"text": "hi"}]}])
    local(cohere.ClientV2(), lambda c: c._client_wrapper.get_base_url()).chat(**chat())
    local(Mistral(), lambda c: c.sdk_configuration.get_server_details()[0]).chat.complete(**chat())
    local(ollama, lambda c: c._client._client.base_url)
    local(
        ollama.Client(headers={"authorization": "Bearer test-key"}), lambda c: c._client.base_url
    ).chat(**chat())
    providers = "openai azure groq anthropic gemini bedrock cohere mistral ollama"
    assert [record.provider for record in vidai.records] == providers.split()


@pytest.mark.usefixtures("unmeasured")
def test_the_example_application_passes_its_tests():
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "examples/resilience"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout


@pytest.mark.vidai(rules=[{"times": 3, "fault": "rate_limit; retry_after=0.3"}])
async def test_concurrent_callers_are_no_retries(vidai):
    import asyncio

    import openai

    async with openai.AsyncOpenAI() as client:
        await asyncio.gather(*(client.chat.completions.create(**chat()) for _ in range(5)))
    vidai.assert_good_retries()


async def test_another_key_is_no_retry(vidai):
    import openai

    vidai.add(Rule(times=1, fault="invalid_key"))
    async with openai.AsyncOpenAI() as client:
        with pytest.raises(openai.AuthenticationError):
            await client.chat.completions.create(**chat("again"))
        await client.with_options(api_key="second").chat.completions.create(**chat("again"))
    vidai.assert_good_retries()


@pytest.mark.usefixtures("unmeasured")
def test_an_earlier_fixture_and_another_scope(run):
    run("""
@pytest.fixture
def base_url():
    import os
    return os.environ["OPENAI_BASE_URL"]

@pytest.mark.vidai(strict=True)
def test_it(base_url, vidai):
    httpx2.post(f"{base_url}/responses", json={"model": "m", "input": "a"}, headers={"x-vidai-scope": "a"})
""").assert_outcomes(passed=1, errors=1)


def test_a_finding_is_in_the_summary_and_fails_nothing(run):
    result = run(
        """
def hot(vidai):
    body = {"model": "m", "messages": [{"role": "user", "content": "hi"}], "temperature": 3}
    httpx2.post(f"{vidai.url}/v1/chat/completions", json=body, verify=False)

@pytest.mark.filterwarnings("error")
def test_told(vidai):
    hot(vidai)
    hot(vidai)

@pytest.mark.filterwarnings("ignore:vidai")
def test_ignored(vidai):
    hot(vidai)

def test_innocent(vidai):
    ask(vidai)
"""
    )
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["*warnings summary*", "*::test_told", "*vidai: *openai.range: *"])
    assert "test_ignored" not in result.stdout.str() and "test_innocent" not in result.stdout.str()


def test_a_fault_that_the_provider_lacks_is_skipped(run):
    result = run(
        """
@pytest.mark.vidai_faults("tool_use_failed", "crlf")
def test_it(vidai):
    assert ask(vidai).status_code == 200
""",
        "-rs",
    )
    result.assert_outcomes(passed=1, skipped=1)
    result.stdout.fnmatch_lines(["*openai has no form for tool_use_failed*"])


@pytest.mark.usefixtures("unmeasured")
def test_a_rule_that_can_never_apply_is_in_the_summary(run):
    result = run("def test_it(vidai): vidai.add({'reply': 'a'}, {'prompt': 'b', 'reply': 'c'})")
    result.stdout.fnmatch_lines(["*warnings summary*", "*rule 2 can never apply*"])
