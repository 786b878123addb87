"""The flags, `check` and `--reload`."""

import json
import os

import httpx2
import pytest

from vidai_asgi import cli

from ..support import CHAT, chat, command, eventually, said
from .making import cassette, completion, exchange, saved

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
FILES = {
    "tapes/one.yaml": cassette(exchange()),
    "tapes/more/two.yml": cassette(exchange("a"), exchange("b")),
    "vidai.yaml": "cassettes: tapes/one.yaml",
    "typo.yaml": "cassetes: tapes",
    "broken.yaml": cassette(exchange(), {"request": {}}),
    "socket.yaml": "interactions: [{direction: sent}]",
    "large/a.yaml": LFS_POINTER,
    "large.json": LFS_POINTER,
}


@pytest.fixture
def check(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder(FILES))
    return lambda path: (
        cli.main(["check", path]),
        "".join(capsys.readouterr()).replace(os.sep, "/"),
    )


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("tapes/one.yaml", "tapes/one.yaml: OK, 1 exchange\n"),
        ("tapes", "tapes/more/two.yml: OK, 2 exchanges\ntapes/one.yaml: OK, 1 exchange\n"),
        ("vidai.yaml", "vidai.yaml: OK, 0 rules\ntapes/one.yaml: OK, 1 exchange\n"),
    ],
)
def test_check_counts_exchanges(check, path, told):
    assert check(path) == (0, told)


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("broken.yaml", ": exchange 2: expected `request` and `response`"),
        ("typo.yaml", "did you mean 'cassettes'"),
        ("socket.yaml", "a WebSocket's frames"),
        ("large", "git lfs pull"),
        ("large.json", "git lfs pull"),
    ],
)
def test_check_says_what_is_wrong(check, path, told):
    status, output = check(path)
    assert status == 1 and path in output and told in output


def ask(process, prompt="hi"):
    return httpx2.post(process.url + CHAT, json=chat(prompt), verify=False)


@pytest.mark.usefixtures("unmeasured")
def test_workers_record_and_the_next_run_replays(upstream, tmp_path):
    upstream.says(json.dumps(completion("Real")))
    flags = "--upstream", f"openai={upstream.url}", "--record-to", "tapes", "--workers", 2
    with command(*flags, cwd=tmp_path) as process:
        assert [said(ask(process, str(n % 3))) for n in range(12)] == ["Real"] * 12
    assert f"go to {upstream.url}" in process.output
    assert len(upstream.asked) == len(saved(tmp_path / "tapes")) == 3
    with command(
        "--cassettes", "tapes", "--strict", "--replay-ignore", "/!/", cwd=tmp_path
    ) as process:
        assert said(ask(process, "2!")) == "Real"


def test_variables_give_the_same_settings(upstream, folder):
    home = folder(FILES)
    env = {
        "VIDAI_CASSETTES": "tapes/one.yaml,tapes/more",
        "VIDAI_UPSTREAMS": f"openai={upstream.url}",
    }
    with command(cwd=home, env=env) as process:
        assert said(ask(process, "b")) == "Recorded."
        assert ask(process, "other").headers["x-vidai-upstream"] == "openai"


def test_a_variable_may_ignore_a_pattern_that_has_a_comma(folder):
    env = {"VIDAI_CASSETTES": "tapes/more", "VIDAI_REPLAY_IGNORE": "user,/!{1,3}/"}
    with command("--strict", cwd=folder(FILES), env=env) as process:
        assert said(ask(process, "b!!")) == "Recorded."


def test_reload_picks_up_cassettes_and_keeps_the_last_good(folder):
    home = folder({"tapes/a.yaml": cassette(exchange(answer="one"))})
    with command("--cassettes", home / "tapes", "--strict", "--reload") as process:
        assert said(ask(process)) == "one"
        folder({"tapes/new.yaml": "interactions: ["})
        while "new.yaml" not in process.stdout.readline():
            pass
        assert said(ask(process)) == "one"
        folder(
            {
                "tapes/new.yaml": cassette(exchange("new")),
                "tapes/a.yaml": cassette(exchange(answer="two")),
            }
        )
        eventually(lambda: said(ask(process)) == "two")
        assert said(ask(process, "new")) == "Recorded."


def test_with_reload_a_deleted_recording_is_made_again(upstream, tmp_path):
    flags = "--upstream", f"openai={upstream.url}", "--record-to", tmp_path, "--reload"
    with command(*flags) as process:
        ask(process)
        next(tmp_path.iterdir()).unlink()
        eventually(lambda: "x-vidai-upstream" in ask(process).headers)
    assert process.output.count("Reloaded.") == 1
