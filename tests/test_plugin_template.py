"""From wm's wheel to a stranger's working plugin, in clean environments of each installer."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from in_process import InProcess

CHECKOUT = Path(__file__).parent.parent
OUTER_ENVIRONMENT = dict(os.environ)  # installers need the real caches and certificates
TOOLS = Path(sys.executable).parent


def run(*command, cwd=CHECKOUT, **variables):
    path = f"{OUTER_ENVIRONMENT['PATH']}{os.pathsep}{TOOLS}"
    environment = {**OUTER_ENVIRONMENT, "PATH": path, "PYTHONPATH": "", **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--wheel", "--out-dir", folder)
    return next(folder.glob("*.whl"))


def with_pip(wheel, folder):
    run("uv", "venv", "--python", sys.executable, folder)
    run("uv", "pip", "install", "--python", folder, f"{wheel}[testing]")
    return folder


def with_pipx(wheel, folder):
    places = {f"PIPX_{x}": str(folder / x) for x in ("HOME", "BIN_DIR", "MAN_DIR")}
    run("pipx", "install", wheel, **places)
    return folder / "HOME/venvs/wm-memory"


def with_uv_tool(wheel, folder):
    places = {"UV_TOOL_DIR": str(folder), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    extras = ("--with", "iniconfig>=2", "--no-build-package", "iniconfig")
    run("uv", "tool", "install", "--python", sys.executable, wheel, *extras, **places)
    return folder / "wm-memory"


@pytest.mark.parametrize("install_wm", [with_pip, with_pipx, with_uv_tool])
def test_a_new_plugin_is_made_installed_and_removed(install_wm, wheel, project, tmp_path):
    environment = install_wm(wheel, tmp_path / "wm")
    receipt = environment / "uv-receipt.toml"
    stated = receipt.exists() and tomllib.loads(receipt.read_text())["tool"]

    def plugins(*arguments):
        return json.loads(
            run(environment / "bin/wm", "plugins", *arguments, "--json", cwd=project.root)
        )

    plugins("new", "my-lua", "my plugin")
    [added] = plugins("install", "./my plugin")
    assert (added["name"], added["distribution"], added["error"]) == ("my-lua", "wm-my-lua", None)
    assert added in plugins("list")
    if install_wm is with_pip:
        # Its own tests hold its language to indexing, reference checks, rules and fix guards.
        run(environment / "bin/pytest", cwd=project.root / "my plugin")
    if stated:
        assert "wm-my-lua" in receipt.read_text()  # so that an upgrade keeps it
    assert plugins("uninstall", "my-lua") == ["my-lua"]
    assert "my-lua" not in [each["name"] for each in plugins("list")]
    if stated:
        after = tomllib.loads(receipt.read_text())["tool"]
        assert all(after[key] == stated[key] for key in ("requirements", "options", "entrypoints"))


def test_nothing_is_overwritten_or_removed_by_mistake(project):
    project = InProcess(project.root, git=False)
    project.write("taken/notes.txt", "mine")
    cases = {
        ("new", "shop", "taken"): "not an empty folder",
        ("new", "../Shop", "free"): "cannot name a plugin",
        ("new", "python", "free"): "already",
        ("uninstall", "python"): "part of wm",
        ("install", "--", "--user"): "not a package",
    }
    for arguments, cause in cases.items():
        assert cause in project.run("plugins", *arguments, status=1).stderr
    assert project.git("status", "--porcelain", "-uall") == "?? taken/notes.txt\n"


def test_the_kit_changes_no_test_run_that_does_not_ask_for_it(project):
    project.write(
        "test_theirs.py", "def test_it(request): assert 'home' not in request.fixturenames"
    )
    run(sys.executable, "-m", "pytest", cwd=project.root)
