"""/_vidai/rules.yaml gives a file that `--config` reads."""

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vidai_asgi import Rule, VidaiASGI
from vidai_asgi.core.documents import read_documents, yaml_text

RULES = [
    {"regex": r"(?i)\bno\b", "header": {"x-a": {"regex": "^1"}}, "reply": "1e3"},
    {"id": "007", "prompt": "yes", "times": 2, "reply": {"on": None, "n": 10**20}},
    {"prompt": " 海\r\n", "fault": "stall; seconds=5"},
    {"tool_result": False, "generator": {"sequence": ["12:30", {"http_error": 503}]}},
]
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
TEXTS = st.text() | st.text("019_.e+-:<~ nox#\n")
DATA = st.recursive(
    SCALARS | TEXTS, lambda of: st.lists(of) | st.dictionaries(TEXTS, of), max_leaves=6
)


def listed(mock):
    return [rule | {"source": None} for rule in mock.get("/_vidai/rules").json()]


@pytest.fixture
def reloaded(client, folder):
    def load(mock):
        text = mock.get("/_vidai/rules.yaml").content + b"control: true\n"
        return client(VidaiASGI(folder({"rules.yaml": text}) / "rules.yaml"))

    return load


def test_added_and_configured_rules_come_back_the_same_and_in_order(client, reloaded):
    mock = client(control=True, rules=RULES[2:])
    mock.post("/_vidai/rules", json=RULES[:2])
    assert len(listed(mock)) == 4 and listed(reloaded(mock)) == listed(mock)


def test_a_file_with_no_rules_loads(client, reloaded):
    assert listed(reloaded(client(control=True))) == []


def test_a_rule_with_python_is_named_and_left_out(client, reloaded):
    mock = client(control=True, rules=[Rule(id="own\nrules: 1", generator=len), RULES[1]])
    assert "# The rule 'own\\nrules: 1' is left out" in mock.get("/_vidai/rules.yaml").text
    assert [rule["id"] for rule in listed(reloaded(mock))] == ["007"]


@settings(max_examples=150)
@given(DATA)
@example({"<<": ["1e3", "1_000", ".5", "no", "~", "2026-01-01", 1e100, 1e-7, "\x85"]})
def test_written_yaml_means_the_same_to_us_and_to_other_readers(tmp_path, data):
    (path := tmp_path / "a.yaml").write_bytes(yaml_text([data]).encode())
    assert read_documents(path) == [[data]] == [yaml.safe_load(path.read_bytes())]
