"""A rule that can never apply is reported at load."""

import json

import pytest

from vidai_asgi import MockGPTError, VidaiASGI

VERDICT = {"moderation": {"flagged": ["violence"]}}


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ({"endpoint": "transcriptions", "reply": "a"}, "did you mean 'transcription'"),
        ({"endpoint": "/v1/nowhere", "reply": "a"}, "no spec serves"),
        ({"endpoint": "ocr", "provider": "openai", "reply": "a"}, "use one of: mistral"),
        (
            {"endpoint": "speech", "tool": "f", "reply": "a"},
            "`tool`: a request for speech has none",
        ),
        ({"endpoint": "embedding", "turn": 2, "reply": [1]}, "`turn`"),
        ({"endpoint": "embedding", "reply": "a"}, "takes a list of numbers"),
        ({"endpoint": "embedding", "generator": {"sequence": [{"reply": [1]}, "a"]}}, "numbers"),
        ({"endpoint": "moderation", "reply": "a"}, "takes `moderation`"),
        ({"endpoint": "moderation", "generator": {"moderation": "violent"}}, "mean 'violence'"),
        ({"endpoint": "transcription", "generator": {"tool_calls": [{"name": "f"}]}}, "takes text"),
        ({"endpoint": "/v1/models", "reply": "a"}, "only `raw`"),
        ({"endpoint": "image", "fault": "refusal"}, "only for a model's reply"),
        ({"endpoint": "chat", "generator": VERDICT}, "use `endpoint: moderation`"),
        ({"generator": VERDICT}, "add `endpoint: moderation`"),
        ({"provider": "openai", "generator": VERDICT}, "`endpoint: moderation`"),
    ],
)
def test_it_fails_the_load_and_says_how_to_fix_it(rule, problem):
    with pytest.raises(MockGPTError, match="rule 2") as raised:
        VidaiASGI({"rules": [{"prompt": "a", "reply": "b"}, rule]})
    assert problem in raised.value.message


def test_a_rule_added_over_http_is_refused_too(client):
    reply = client(control=True).post("/_vidai/rules", json=[{"endpoint": "ocrr", "reply": "a"}])
    assert "did you mean 'ocr'" in reply.text


@pytest.mark.parametrize(
    ("rules", "why"),
    [
        ([{"provider": "openai_models", "reply": "a"}], "only `raw`"),
        ([{"provider": "embeddings", "reply": "a"}], "a list of numbers"),
        ([{"reply": "a"}, {"prompt": "b", "reply": "c"}], "rule 1 answers all"),
        (
            [{"regex": "a", "reply": "a"}, {"regex": "a", "model": "m", "reply": "c"}],
            "rule 1 answers",
        ),
        (
            [{"regex": "order", "reply": "a"}, {"prompt": "my order", "reply": "c"}],
            "rule 1 answers",
        ),
        ([{"endpoint": "ocr", "reply": "a"}] * 2, "rule 1 answers all"),
    ],
)
def test_one_that_the_first_release_loaded_is_warned_of(caplog, rules, why):
    VidaiASGI({"rules": rules})
    [warning] = caplog.messages
    assert f"rule {len(rules)} can never apply" in warning and why in warning


HIDDEN = [{"reply": "a"}, {"prompt": "b", "reply": "c"}]


def test_a_warning_names_its_file(caplog, tmp_path):
    (file := tmp_path / "mock.json").write_text(json.dumps({"rules": HIDDEN}))
    VidaiASGI(file)
    assert caplog.messages[0].startswith(f"{file}: rule 2")


def test_such_a_rule_leaves_the_usual_result(client):
    mock = client(rules=[{"provider": "embeddings", "reply": "a"}])
    reply = mock.post("/v1/embeddings", json={"model": "m", "input": "a"})
    assert len(reply.json()["data"][0]["embedding"]) == 1536


@pytest.mark.parametrize(
    "rules",
    [
        [{"regex": "order", "reply": "a"}, {"prompt": "my parcel", "reply": "c"}],
        [{"reply": "a", "times": 1}, {"reply": "b"}],
        [{"reply": "a"}, {"endpoint": "ocr", "reply": "b"}],
        [{"reply": "a"}, {"provider": "embeddings", "reply": [1]}],
        [{"reply": "a"}, {"fault": "rate_limit"}],
        [{"fault": "disconnect"}, {"reply": "b"}],
        [{"header": {"a": "1"}, "reply": "a"}, {"header": {"a": "2"}, "reply": "b"}],
        [
            {"provider": "openai", "reply": "a"},
            {"provider": "openai", "endpoint": "speech", "reply": "b"},
        ],
    ],
)
def test_rules_that_can_apply_load_quietly(caplog, rules):
    VidaiASGI({"rules": rules})
    assert caplog.messages == []
