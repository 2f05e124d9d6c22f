import os
from pathlib import Path

import pytest

from scratch import Scratch

_INHERITED = (
    "XDG_",
    "WORLD_MODEL_",
    "GIT_",
    "CLAUDE_",
    "VIRTUAL_ENV",
    "CONDA_",
    "GOPATH",
    "GOMODCACHE",
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the settings or the packages of whoever runs it."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in [name for name in os.environ if name.startswith((*_INHERITED, "CARGO_HOME"))]:
        monkeypatch.delenv(name)
    return folder


@pytest.fixture
def node_tool():
    """Finds what `make test` installs with npm. CI fails where a developer's run would skip."""

    def find(pattern):
        found = sorted((Path(__file__).parent.parent / ".tools/node_modules").glob(pattern))
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{pattern} is not installed")
        return found[0]

    return find


@pytest.fixture
def project(tmp_path):
    return Scratch(tmp_path / "my project é")


@pytest.fixture
def guarded(project):
    """A project that is set up, and has learned to log instead of printing."""
    project.write("app/__init__.py", "")
    project.run("setup")
    project.correct("app/sync.py", "print('done')", "logger.info('done')", "we never print")
    return project


@pytest.fixture
def anyio_backend():
    return "asyncio"
