import subprocess
import sys
import zipfile

import httpx2
import pytest

from .support import ROOT, command, eventually, free_port, need, post, said

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_serves_from_outside_the_checkout(tmp_path, source):
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, ROOT], check=True)
        [wanted] = tmp_path.glob("*.whl")
        assert "vidai_asgi/py.typed" in zipfile.ZipFile(wanted).namelist()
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
