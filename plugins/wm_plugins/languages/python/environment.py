"""Finds the project's Python environment by reading files. Nothing in it is imported or run."""

from __future__ import annotations

import os
import re
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import wm

_USUAL_NAMES = (".venv", "venv", "env", ".env")
_MANIFEST = re.compile(r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|.*requirements.*\.(?:txt|in)")


class Environment(NamedTuple):
    stdlib: str
    """The standard library's own source; wm's own interpreter stands in for an unknown one."""
    minor: int | None = None
    """The Python 3 version; None if no environment was identified."""
    site_packages: tuple[str, ...] = ()
    is_the_projects: bool = True
    """False for one that is merely active, and may have been activated for something else."""


@cache
def typeshed() -> str:
    spec = find_spec("typeshed_client")
    assert spec and spec.origin
    return Path(spec.origin).with_name("typeshed").as_posix()


def find_environment(code: wm.Snapshot, folder: str) -> Environment:
    """The one that this user named, the nearest one above the folder, or else the active one."""
    if chosen := code.project.config.user_settings("python").get("environment"):
        prefix = code.file(Path(os.path.expanduser(str(chosen))).as_posix())
        if environment := _read(code, prefix):
            return environment
        wm.current_operation().report(f"plugins.python.environment: no Python is at {prefix}")
    for above in code.folders_above(f"{folder}/"):
        for name in _USUAL_NAMES:
            is_there = code.entries(above).get(name) and code.is_file(f"{above}/{name}/pyvenv.cfg")
            is_own = is_there and _is_this_users(code, f"{above}/{name}")
            if is_own and (environment := _read(code, f"{above}/{name}")):
                return environment
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        active = os.environ.get(variable)
        if active and active != sys.prefix and (environment := _read(code, active)):
            return environment._replace(is_the_projects=False)
    return Environment(Path(os.__file__).parent.as_posix())


def _is_this_users(code: wm.Snapshot, prefix: str) -> bool:
    """One that came with a clone could name any folder of this machine as its library."""
    project, settings = code.project, f"{prefix}/pyvenv.cfg"
    version = f"{wm.stamp(settings)} {os.path.realpath(prefix)}"
    return project.index.remember(
        f"own {prefix}",
        version,
        lambda: project.may_follow(settings) and not project.is_tracked(settings),
    )


def _read(code: wm.Snapshot, prefix: str) -> Environment | None:
    prefix = Path(os.path.realpath(prefix)).as_posix()
    settings = code.manifest(f"{prefix}/pyvenv.cfg", _settings) or {}
    version = re.match(r"3\.(\d+)", settings.get("version") or settings.get("version_info") or "")
    libraries = sorted(n for n in code.entries(f"{prefix}/lib") if re.match(r"py\w+3\.\d+", n))
    if version is None and libraries:
        version = re.search(r"3\.(\d+)", libraries[-1])
    if version is None:
        return None
    library = next((f"lib/{name}" for name in libraries if version[0] in name), "Lib")
    home = Path(settings.get("home") or f"{prefix}/bin")
    stdlib = (home / library if library == "Lib" else home.parent / library).as_posix()
    site_packages = [f"{prefix}/{library}/site-packages"]
    if settings.get("include-system-site-packages") == "true":
        site_packages += [f"{stdlib}/site-packages", f"{home.parent}/lib/python3/dist-packages"]
    if not code.is_file(f"{stdlib}/os.py"):
        return Environment(Path(os.__file__).parent.as_posix(), None, tuple(site_packages))
    return Environment(stdlib, int(version[1]), tuple(site_packages))


def _settings(text: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in text.splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}


def linked_folders(code: wm.Snapshot, site_packages: str) -> list[str]:
    """Folders of the project that .pth files add, as editable installs do."""
    files = (name for name in code.entries(site_packages) if name.endswith(".pth"))
    lines = (
        line
        for name in files
        for line in code.manifest(f"{site_packages}/{name}", str.splitlines) or ()
    )
    return [line for line in lines if f"{line}/".startswith(f"{code.root}/")]


def manifests(code: wm.Snapshot, file: str) -> str:
    """The text of every packaging file above a source file."""
    return "\n".join(
        code.text(f"{folder}/{name}") or ""
        for folder in code.folders_above(file)
        for name in code.entries(folder)
        if _MANIFEST.fullmatch(name)
    )


def declares_dependencies(code: wm.Snapshot, file: str) -> bool:
    listed = r"(?:dependencies|install_requires)\s*=\s*(?!\[\s*\])|\[tool\.poetry|\[packages\]"
    names = (name for folder in code.folders_above(file) for name in code.entries(folder))
    return any("requirements" in name for name in names) or bool(
        re.search(listed, manifests(code, file))
    )
