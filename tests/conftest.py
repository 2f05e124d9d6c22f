import os

import pytest
from scratch import Scratch

_INHERITED = ("XDG_", "WORLD_MODEL_", "GIT_", "CLAUDE_", "VIRTUAL_ENV", "GOPATH", "GOMODCACHE")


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
def project(tmp_path):
    return Scratch(tmp_path / "my project é")
