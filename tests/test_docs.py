"""The manual's examples run, and its tables agree with the code."""

import os
import re
import subprocess
import sys

import pytest

import vidai_asgi
from vidai_asgi import CallRecord, Config, VidaiASGI, cli, faults
from vidai_asgi.asgi.overrides import HEADERS
from vidai_asgi.providers.catalog import built_in_router
from vidai_asgi.providers.rendering.renderer import BUILT_IN_NAMES
from vidai_asgi.providers.specs.fields import CheckSpec, Spec, StreamSpec

from .support import ROOT, chat, command, post, said

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])


def blocks(kind):
    found = ((page, re.findall(rf"(?ms)^```{kind}\n(.*?)^```", page.read_text())) for page in PAGES)
    return [
        pytest.param(code, id=f"{page.stem}-{n}")
        for page, codes in found
        for n, code in enumerate(codes)
    ]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_config_examples(text, folder):
    assert VidaiASGI(folder({"c.yaml": text}) / "c.yaml").config != Config()


@pytest.mark.parametrize("text", blocks("yaml spec"))
def test_spec_examples(text, folder, client):
    path = re.search(r"[\[^](/[\w/]+)", text)[1]
    mock = client(config_dir=folder({"providers/a.yaml": text}))
    assert mock.post(path, json=chat(say="a", stream=True)).text.endswith("data: [DONE]\n\n")


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]


def paths_of(spec):
    methods = "" if spec.methods in ([], ["POST"]) else f"{', '.join(spec.methods)} "
    return methods + "<br>".join(f"`{path}`" for path in spec.paths or [spec.matcher.text])


def test_the_table_of_providers():
    endpoints = sorted(
        built_in_router().endpoints, key=lambda e: (e.provider, e.action != "generate", e.name)
    )
    rows = []
    for endpoint in {endpoint.name: endpoint for endpoint in endpoints}.values():
        spec = endpoint.renderer.spec
        streams, paths = spec.stream.encoding if spec.stream else "", paths_of(spec)
        streams = "WebSocket" if spec.socket else streams
        if spec.resource and list(spec.resource.operations) != ["POST"]:
            paths += "<br>" + ", ".join(spec.resource.operations)
        rows.append(
            f"| {endpoint.provider} | {spec.name} | {spec.description} | {paths} | {streams} |\n"
        )
    page = DOCS / "providers.md"
    before, rule, rest = page.read_text().partition("|---|---|---|---|---|\n")
    expected = before + rule + "".join(rows) + rest[rest.index("\n## ") :]
    if os.environ.get("UPDATE_EXPECTED"):
        page.write_text(expected)
    assert page.read_text() == expected


def test_the_table_of_checks():
    found = {}
    for endpoint in built_in_router().endpoints:
        for check in endpoint.checker.checks:
            descriptions, providers, evidence = found.setdefault(check.id, (set(), set(), {}))
            descriptions.add(check.spec.description)
            providers.add(endpoint.provider)
            evidence |= {source.capitalize(): source for source in check.spec.evidence.split("; ")}
    rows = []
    for check_id, (descriptions, providers, evidence) in sorted(found.items()):
        [description], sources = descriptions - {""}, list(filter(None, evidence.values()))
        assert sources, check_id
        cells = f"`{check_id}`", description, ", ".join(sorted(providers)), "; ".join(sources)
        rows.append(f"| {' | '.join(cells)} |\n")
    page = DOCS / "checks.md"
    before, rule, _ = page.read_text().partition("|---|---|---|---|\n")
    if os.environ.get("UPDATE_EXPECTED"):
        page.write_text(before + rule + "".join(rows))
    assert page.read_text() == before + rule + "".join(rows)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings", Config.__struct_fields__),
        ("settings", [name.decode().title() for name in HEADERS]),
        ("settings", re.findall(r"--[a-z-]+", cli.parser().format_usage())),
        ("faults", faults.ALL),
        ("checks", CheckSpec.__struct_fields__),
        ("generators", vidai_asgi.generator_names),
        ("rules", CallRecord.__struct_fields__ + vidai_asgi.Rule.__struct_fields__),
        (
            "rules",
            sorted(
                {
                    c
                    for p in (ROOT / "vidai_asgi").rglob("*.py")
                    for c in re.findall(r"\bMOCK_[A-Z_]+", p.read_text())
                }
            ),
        ),
        ("custom-providers", Spec.__struct_fields__ + StreamSpec.__struct_fields__),
        ("templates", sorted(name.rpartition("__")[2] for name in BUILT_IN_NAMES)),
    ],
)
def test_the_reference_is_complete(page, names):
    text = (DOCS / f"{page}.md").read_text()
    assert [name for name in names if not re.search(f"`{name}[`( ]", text)] == []


def test_every_public_name_imports():
    assert all(getattr(vidai_asgi, name) for name in vidai_asgi.__all__)


@pytest.mark.usefixtures("unmeasured")
def test_the_agent_example():
    result = subprocess.run(
        [sys.executable, ROOT / "examples/agent.py"], capture_output=True, text=True
    )
    assert result.stdout == "city='Lisbon' celsius=21.5\n", result.stderr


def test_the_custom_provider_example(client):
    mock = client(config_dir=ROOT / "examples/custom_provider", fallback="a b")
    assert mock.post("/acme/v1/talk", json=chat()).json()["answer"] == "a b"
    events = re.findall("event: (.*)", mock.post("/acme/v1/talk", json=chat(stream=True)).text)
    assert events == ["begin", "word", "word", "usage", "end"]
    assert mock.post("/acme/v1/talk", json={}).json()["status"] == 400


def test_the_staging_example():
    import httpx2

    env = {"VIDAI_CONFIG": str(ROOT / "examples/staging/vidai.yaml"), "VIDAI_CONTROL_TOKEN": "t"}
    with (
        command(env=env) as process,
        httpx2.Client(base_url=process.url, headers={"host": "llm:8100"}) as client,
    ):
        assert "staging" in said(post(client, "openai", "Hello"))
        assert client.get("/_vidai/rules").status_code == 401
