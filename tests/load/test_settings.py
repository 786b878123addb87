"""How the settings for load are written, and what a mistake in them is told."""

import jsonschema
import pytest
import yaml

from vidai_asgi import Config, MockGPTError, VidaiASGI, cli
from vidai_asgi.config.loading import from_environment
from vidai_asgi.config.schema import config_schema

FILE = """
latency_ms: {p50: 300, p99: 2000}
prefill_tokens_per_second: 5000
capacity: {concurrency: 8, queue: 100, slowdown: 2.0}
"""
PROFILES = "profiles: [{model: {regex: mini}, latency_ms: 150, capacity: {concurrency: 2}}]"


def test_flags_say_the_same_as_a_file():
    arguments = "--latency p50=300,p99=2000 --prefill-tokens-per-second 5000"
    arguments += " --capacity concurrency=8,queue=100,slowdown=2"
    flags = vars(cli.parser().parse_args(arguments.split()))
    del flags["command"]
    assert Config(**cli._as_settings(flags)) == Config(**yaml.safe_load(FILE))


def test_variables_say_the_same_as_a_file(monkeypatch):
    monkeypatch.setenv("VIDAI_LATENCY_MS", "p50=300, p99=2000")
    monkeypatch.setenv("VIDAI_PREFILL_TOKENS_PER_SECOND", "5000")
    monkeypatch.setenv("VIDAI_CAPACITY", '{"concurrency": 8, "queue": 100, "slowdown": 2}')
    profile = '{"model": {"regex": "mini"}, "latency_ms": 150, "capacity": {"concurrency": 2}}'
    monkeypatch.setenv("VIDAI_PROFILES", f"[{profile}]")
    assert from_environment({}, None) == Config(**yaml.safe_load(FILE + PROFILES))


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("VIDAI_CAPACITY", "8", "concurrency=8"),
        ("VIDAI_CAPACITY", "slots=8", "concurrency, queue, slowdown"),
        ("VIDAI_LATENCY_MS", "3s", "p50=300"),
        ("VIDAI_PROFILES", "[{", "JSON"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, name, text, told):
    monkeypatch.setenv(name, text)
    with pytest.raises(MockGPTError, match=f"{name}.*{told}"):
        from_environment({}, None)


def test_the_schema_for_editors_knows_them():
    validator = jsonschema.Draft202012Validator(config_schema())
    assert validator.is_valid(yaml.safe_load(FILE + PROFILES))
    assert not validator.is_valid({"profiles": [{"model": "a", "latency": 1}]})


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("latency_ms: {p50: 300}", "`latency_ms`: object missing required field `p99`"),
        ("latency_ms: {p50: 300, p95: 900}", "its keys are p50, p99"),
        ("latency_ms: {p50: 300, p99: 200}", "p99 must be at least as large as p50"),
        ("latency_ms: {p50: 0, p99: 200}", "`latency_ms.p50`"),
        ("latency_ms: -1", "`latency_ms`: expected `float` >= 0.0, got -1"),
        ("prefill_tokens_per_second: 0", "`prefill_tokens_per_second`"),
        ("capacity: 8", "its keys are concurrency, queue, slowdown"),
        ("capacity: {queue: 8}", "missing required field `concurrency`"),
        ("capacity: {concurrency: 1, slowdown: 0.5}", "`capacity.slowdown`"),
        ("profiles: [{latency_ms: 5}]", "`profiles[0]`: expected a `model`"),
        ("profiles: {gpt-5: {latency_ms: 5}}", "`profiles[0]`: expected a `model`"),
        ("profiles: [{model: a, latency: 5}]", "did you mean 'latency_ms'"),
        (
            "profiles: [{model: a, capacity: {concurrency: 0}}]",
            "`profiles[0]`: `capacity.concurrency`",
        ),
        ("profiles: [{model: {regex: '('}}]", "not a regular expression"),
        ("profiles: [{model: a}, {model: a}]", "`profiles[1]`: an earlier profile"),
        (f"profiles: {[{'model': str(n)} for n in range(1001)]}", "at most 1,000"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_refused_at_load(folder, text, told):
    with pytest.raises(MockGPTError) as refused:
        VidaiASGI(folder({"load.yaml": text}) / "load.yaml")
    assert "load.yaml" in str(refused.value) and told in str(refused.value)


@pytest.mark.parametrize(("mode", "warns"), [("benchmark", True), ("realistic", False)])
def test_a_slowdown_with_no_token_rate_is_warned_of(caplog, mode, warns):
    VidaiASGI({"mode": mode, "capacity": {"concurrency": 2, "slowdown": 2}})
    assert ("tokens_per_second" in caplog.text) == warns


def test_so_is_one_that_is_set_at_run_time(client, caplog):
    client(control=True).put(
        "/_vidai/settings", json={"capacity": {"concurrency": 2, "slowdown": 2}}
    )
    assert "tokens_per_second" in caplog.text


@pytest.mark.parametrize("text", ["0.5", ".5", "+0.5", "5e-1"])
def test_a_plain_latency_is_any_number(text):
    assert cli._as_settings({"latency_ms": text}) == {"latency_ms": 0.5}


def test_the_status_keeps_a_number_for_the_latency(client):
    assert client(**yaml.safe_load(FILE)).get("/status").json()["latency"]["base_ms"] == 300
