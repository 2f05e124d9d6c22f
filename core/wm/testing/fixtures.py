"""The fixtures."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import dedent
from typing import NoReturn

import pytest

from wm.testing.scratch import Scratch

_INHERITED = (
    "XDG_",
    "WORLD_MODEL_",
    "WQUESTIONS_",
    "ANTHROPIC_",
    "GIT_",
    "CLAUDE_",
    "CODEX_",
    "VIRTUAL_ENV",
    "CONDA_",
    "GOPATH",
    "GOMODCACHE",
    "CARGO_HOME",
)


def lacking(tool: str) -> NoReturn:
    """End a test that needs a tool which is not there: it is skipped, but fails when CI is set."""
    if os.environ.get("CI"):
        pytest.fail(f"{tool} is not installed")
    pytest.skip(f"{tool} is not installed")


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """No test sees the settings or the packages of whoever runs it."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        monkeypatch.delenv(name)
    return folder


@pytest.fixture
def project(tmp_path: Path) -> Scratch:
    """An empty git repository, in a folder with an awkward name."""
    return Scratch(tmp_path / "my project é")


@pytest.fixture
def guarded(project: Scratch) -> Scratch:
    """A project that is set up, and has learned to log instead of printing."""
    project.write("app/__init__.py", "")
    project.run("setup")
    project.correct("app/sync.py", "print('done')", "logger.info('done')", "we never print")
    return project


@pytest.fixture
def install(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Callable[[str, str], None]]:
    """`install(name, code)` installs a one-file plugin, for this test and what it runs."""
    site, modules = tmp_path / "site", []
    site.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def add(name: str, code: str) -> None:
        info = site / f"wm_{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: wm-{name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[wm]\n{name} = wm_{name}\n")
        (site / f"wm_{name}.py").write_text(dedent(code), "utf-8")
        monkeypatch.syspath_prepend(site)
        modules.append(f"wm_{name}")

    yield add
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"
