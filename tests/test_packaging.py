import subprocess
import sys
import tomllib
import zipfile

import httpx2
import pytest
from packaging.requirements import Requirement

from .support import ROOT, command, eventually, free_port, modules_after, need, post, said

pytestmark = pytest.mark.usefixtures("unmeasured")

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    [path] = folder.glob("*.whl")
    return path


def test_the_wheel_is_marked_as_typed(wheel):
    assert "vidai_asgi/py.typed" in zipfile.ZipFile(wheel).namelist()


@pytest.mark.parametrize("server", ["hypercorn", "uvicorn"])
def test_a_server_has_only_a_lower_bound(server):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["fast"])
    [bounds] = [requirement.specifier for requirement in needed if requirement.name == server]
    assert [bound.operator for bound in bounds] == [">="]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_serves_from_outside_the_checkout(request, tmp_path, source):
    if source == "wheel":
        wanted = request.getfixturevalue("wheel")
    else:
        need((ROOT / ".git").exists(), "this is not a git checkout")
        wanted = f"git+{ROOT.as_uri()}"
    target = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", target, wanted], check=True)
    program, env = [target / "bin" / "vidai-asgi"], {"PYTHONPATH": str(target)}
    with command("--mode", "debug", cwd=tmp_path, env=env, program=program) as process:
        client = httpx2.Client(base_url=process.url)
        assert said(post(client, "openai")) and "inspector" in client.get("/_vidai/").text
    assert f"{target}/vidai_asgi/provider_specs" in process.output


def test_the_app_attribute_on_hypercorns_own_command(tmp_path):
    url = f"127.0.0.1:{free_port()}"
    arguments = [
        sys.executable,
        "-m",
        "hypercorn",
        "vidai_asgi:app",
        "--workers",
        "0",
        "--bind",
        url,
    ]

    def ask():
        try:
            return said(post(httpx2.Client(base_url=f"http://{url}"), "openai"))
        except httpx2.ConnectError:
            return None

    with subprocess.Popen(
        arguments, cwd=tmp_path, env={"VIDAI_FALLBACK": "From the environment"}
    ) as process:
        try:
            assert eventually(ask, 30) == "From the environment"
        finally:
            process.terminate()


@pytest.mark.usefixtures("unmeasured")
def test_what_an_app_may_never_need_is_not_loaded_with_it():
    loaded = modules_after("vidai_asgi.VidaiASGI()")
    rare = ("engine.model.forms", "providers.readers.bedrock", "asgi.exposition", "asgi.control")
    assert [name for name in rare if f"vidai_asgi.{name}" in loaded] == []
