"""Adds packages to wm's own environment, through whichever tool made it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import parse_qsl

import tomlkit

from wm.errors import WmError

_PREFIX = Path(sys.prefix)
_UV_RECEIPT = _PREFIX / "uv-receipt.toml"

Requirement = Mapping[str, Any]
"""As uv's receipt holds one."""


class Installer(Protocol):
    def install(self, package: str, editable: bool) -> None: ...

    def uninstall(self, distribution: str) -> None: ...


def find_installer() -> Installer:
    if _UV_RECEIPT.exists():
        return _UvTool()
    return _Pipx() if (_PREFIX / "pipx_metadata.json").exists() else _Pip()


class _Pip:
    def install(self, package: str, editable: bool) -> None:
        self._pip("install", *_named(package, editable))

    def uninstall(self, distribution: str) -> None:
        self._pip("uninstall", "--yes", distribution)

    def _pip(self, *arguments: str) -> None:
        # pip is there even in an environment that `uv venv` made, as sqlite-utils requires it.
        _run([sys.executable, "-P", "-m", "pip", "--quiet", *arguments])


class _Pipx:
    def install(self, package: str, editable: bool) -> None:
        self._pipx("inject", "--force", _PREFIX.name, *_named(package, editable))

    def uninstall(self, distribution: str) -> None:
        # pipx would also take away dependencies that nothing it knows of needs.
        self._pipx("uninject", "--leave-deps", _PREFIX.name, distribution)

    def _pipx(self, *arguments: str) -> None:
        _run(["pipx", *arguments], PIPX_HOME=str(_PREFIX.parent.parent))


class _UvTool:
    """uv can only install a tool anew, so all that its receipt holds is stated again."""

    def __init__(self) -> None:
        self._receipt = tomllib.loads(_UV_RECEIPT.read_text("utf-8"))["tool"]

    def install(self, package: str, editable: bool) -> None:
        name = _distribution_of(package)
        added = ["--with-editable" if editable else "--with", package]
        self._reinstall(name, [*added, *(["--reinstall-package", name] if name else [])])

    def uninstall(self, distribution: str) -> None:
        self._reinstall(distribution, [])

    def _reinstall(self, without: str, more: list[str]) -> None:
        tool, *others = self._receipt["requirements"]
        command = ["uv", "tool", "install", *_named(_spelled(tool), "editable" in tool), *more]
        for each in others:
            if each["name"] != _canonical(without):
                command += ["--with-editable" if "editable" in each else "--with", _spelled(each)]
        command += ["--python", self._receipt.get("python") or os.path.realpath(sys.executable)]
        commands_folder = Path(self._receipt["entrypoints"][0]["install-path"]).parent
        with tempfile.TemporaryDirectory() as scratch:
            for option, (name, text) in self._files().items():
                Path(scratch, name).write_text(text, "utf-8")
                command += [option, os.path.join(scratch, name)]
            _run(command, UV_TOOL_DIR=str(_PREFIX.parent), UV_TOOL_BIN_DIR=str(commands_folder))

    def _files(self) -> dict[str, tuple[str, str]]:
        files = {
            f"--{key}": (f"{key}.txt", "\n".join(map(_spelled, self._receipt[key])))
            for key in ("constraints", "overrides")
            if key in self._receipt
        }
        if options := self._receipt.get("options"):
            files["--config-file"] = ("uv.toml", tomlkit.dumps(options))
        return files


def _spelled(requirement: Requirement) -> str:
    extras = f"[{','.join(requirement['extras'])}]" if requirement.get("extras") else ""
    if "editable" in requirement:
        return f"{requirement['editable']}{extras}"
    source = requirement.get("specifier", "")
    if place := requirement.get("directory") or requirement.get("path"):
        source = f" @ {Path(place).as_uri()}"
    elif "git" in requirement:
        source = f" @ {_git_source(requirement['git'])}"
    elif "url" in requirement:
        source = f" @ {requirement['url']}"
    marker = f" ; {requirement['marker']}" if "marker" in requirement else ""
    return f"{requirement['name']}{extras}{source}{marker}"


def _git_source(recorded: str) -> str:
    url, _, query = recorded.partition("#")[0].partition("?")
    options = dict(parse_qsl(query))
    revision = options.get("rev") or options.get("tag") or options.get("branch")
    folder = options.get("subdirectory")
    return (
        f"git+{url}"
        + (f"@{revision}" if revision else "")
        + (f"#subdirectory={folder}" if folder else "")
    )


def _distribution_of(package: str) -> str:
    """Its name, where that can be told without installing it."""
    path = Path(package)
    if path.is_absolute() and (path / "pyproject.toml").is_file():
        manifest = tomllib.loads((path / "pyproject.toml").read_text("utf-8-sig"))
        return str(manifest.get("project", {}).get("name", ""))
    if path.suffix == ".whl" and "@" not in package:
        return path.name.partition("-")[0]
    named = re.match(r"[\w.-]+(?=$|[\s\[<>=!~@;])", package)
    return named[0] if named else ""


def _canonical(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()


def _named(package: str, editable: bool) -> list[str]:
    return ["--editable", package] if editable else [package]


def _run(command: Sequence[str], **variables: str) -> None:
    program = shutil.which(command[0], path=os.pathsep.join(filter(os.path.isabs, _path())))
    if program is None:
        raise WmError(f"wm was installed with {command[0]}. Put it on PATH, and try again.")
    # Not in the project, whose own settings could send an installer to another index.
    done = subprocess.run(
        [program, *command[1:]], cwd=_PREFIX, env={**os.environ, **variables}, stdout=sys.stderr
    )
    if done.returncode:
        raise WmError(
            "The installer failed; its reason is above. `wm plugins list` shows what is installed."
        )


def _path() -> list[str]:
    return [*os.get_exec_path(), os.path.dirname(sys.executable)]
