"""The JavaScript SDKs, set up by the exports that the command prints."""

import json
import os
import re
import shutil
import subprocess

import pytest

from .support import ROOT, command, need

pytestmark = pytest.mark.usefixtures("unmeasured")

HOME = ROOT / "tests/javascript"
GREETING = 'Héllo, "wide" 世界 🌍\nand a second line'
RULES = [
    {"prompt": "greet", "reply": GREETING},
    {"tool_result": "Sunny in Lisbon", "reply": "Take a hat."},
    {
        "prompt": "weather",
        "tool_result": False,
        "generator": {"tool_calls": [{"name": "weather", "arguments": {"city": "Lisbon"}}]},
    },
    {"prompt": "fail", "generator": {"http_error": {"status": 429, "body": "Slow down"}}},
]


class Containing:
    """Equal to any text that has this part. Each SDK puts its own words around an error's."""

    def __init__(self, part):
        self.part = part

    def __eq__(self, text):
        return self.part in text


ANSWERS = {
    "greet": GREETING,
    "weather": "Take a hat.",
    "fail": {"status": 429, "message": Containing("Slow down")},
}
EXPECTED = {
    **ANSWERS,
    **{f"{prompt}, streamed": answer for prompt, answer in ANSWERS.items()},
    "person": ["name", "age", "role"],
}


def printed_exports(process):
    exports = {}
    for line in process.stdout:
        exports.update(re.findall(r"(\w+)=(\S+)", line))
        if "OPENAI_API_KEY" in exports:
            break
    return exports


def test_each_sdk_reads_text_streams_tools_objects_and_errors(folder):
    """One test, so that one process of Node serves them all, under xdist too."""
    need(node := shutil.which("node"), "node is not installed")
    need((HOME / "node_modules/ai").is_dir(), "the JavaScript SDKs are absent; `make javascript`")
    rules = folder({"rules.json": json.dumps(RULES)}) / "rules.json"
    with command("--config", rules, "--validate", "full") as process:
        env = {"PATH": os.environ["PATH"], **printed_exports(process)}
        result = subprocess.run(
            [node, HOME / "clients.mjs"], env=env, capture_output=True, text=True, timeout=90
        )
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    wrong = {
        (client, question): answers[question]
        for client, answers in seen.items()
        for question, expected in EXPECTED.items()
        if answers[question] != expected
    }
    assert (len(seen), wrong) == (9, {})
