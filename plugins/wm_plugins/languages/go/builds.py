"""Which folder each import path stands for, as the go command would choose it."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import wm
from wm.kit import join
from wm_plugins.languages.go.manifests import (
    Manifest,
    parse_manifest,
    parse_settings,
    release,
    version_order,
)

_USUAL_ROOTS = ("/usr/local/go", "/usr/lib/go", "/usr/lib/golang", "/opt/homebrew/opt/go/libexec")
_SETTINGS = (".config", "Library/Application Support", "AppData/Roaming")
_LISTS_EVERY_MODULE = (1, 17)
_NO_MANIFEST = parse_manifest("")


class Toolchain(NamedTuple):
    folder: str
    """Of the standard library's source."""
    version: str
    is_selected: bool
    """False for one that was merely found in a usual place."""


class Build:
    """A main module, with its workspace. `folder` holds its go.mod; None if there is none."""

    def __init__(self, code: wm.Snapshot, folder: str | None) -> None:
        self.code = code
        self.folder = folder
        self.manifest = self._manifest(f"{folder}/go.mod") if folder else _NO_MANIFEST
        self.top, self.workspace = self._find_workspace() or (folder, _NO_MANIFEST)
        folders = [*self._used(self.top, self.workspace), *filter(None, [folder])]
        self.main = {each: self._manifest(f"{each}/go.mod") for each in folders}

    def locate(self, path: str) -> tuple[str, str] | None:
        """A package's folder, which may not exist, and the folder of its module."""
        prefixes = [path]
        while "/" in prefixes[-1]:
            prefixes.append(prefixes[-1].rpartition("/")[0])
        homes = [(self.modules[x], path[len(x) :]) for x in prefixes if x in self.modules]
        places = [(home + rest, home) for home, rest in homes]
        if self.toolchain and "." not in prefixes[-1]:
            places.append((f"{self.toolchain.folder}/{path}", self.toolchain.folder))
        if not self.folder:
            places += [(f"{x}/src/{path}", f"{x}/src") for x in self._gopath]
        existing = (place for place in places if self.code.entries(place[0]))
        return next(existing, places[0] if places else None)

    @property
    def is_exact(self) -> bool:
        """Whether the versions that are read are surely those that the build uses."""
        lists_all = all(release(x.go) >= _LISTS_EVERY_MODULE for x in self.main.values())
        are_pinned = lists_all or not self.required or self._is_vendored
        return (
            bool(self.folder) and are_pinned and (not self.toolchain or self.toolchain.is_selected)
        )

    # Modules

    @cached_property
    def required(self) -> dict[str, str]:
        versions: dict[str, str] = {}
        for manifest in self.main.values():
            for module, version in manifest.requires.items():
                other = versions.get(module)
                versions[module] = max(version, other, key=version_order) if other else version
        return versions

    @cached_property
    def modules(self) -> dict[str, str]:
        """The folder of every module in the build, whether or not it has been downloaded."""
        replaces: dict[tuple[str, str], str] = {}
        for folder, manifest in (*self.main.items(), (self.top, self.workspace)):
            for old, (new, version) in manifest.replaces.items():
                replaces[old] = self._cached(new, version) if version else _join(folder, new)
        modules = {}
        for module, version in self.required.items():
            replaced = replaces.get((module, version)) or replaces.get((module, ""))
            # The vendored copy of a project's own module follows its source, not the reverse.
            if self._is_vendored and not (replaced or "").startswith(f"{self.code.root}/"):
                modules[module] = f"{self.top}/vendor/{module}"
            else:
                modules[module] = replaced or self._cached(module, version)
        return modules | {manifest.module: folder for folder, manifest in self.main.items()}

    @cached_property
    def _is_vendored(self) -> bool:
        is_off = re.search(r"-mod=(mod|readonly)", self._setting("GOFLAGS"))
        return not is_off and self.code.is_file(f"{self.top}/vendor/modules.txt")

    def _cached(self, module: str, version: str) -> str:
        name = f"{module}@{version}"
        if not name.islower():
            name = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", name)
        return f"{self._module_cache}/{name}"

    def _find_workspace(self) -> tuple[str, Manifest] | None:
        chosen = self._setting("GOWORK")
        if not self.folder or chosen == "off":
            return None
        above = (self.folder, *(x.as_posix() for x in Path(self.folder).parents))
        for file in [chosen] if os.path.isabs(chosen) else (f"{x}/go.work" for x in above):
            if os.path.isfile(file) or (
                file.startswith(self.code.root) and self.code.is_file(file)
            ):
                top, workspace = posixpath.dirname(file), self._manifest(file)
                return (top, workspace) if self.folder in self._used(top, workspace) else None
        return None

    def _used(self, top: str | None, workspace: Manifest) -> list[str]:
        return [_join(top, folder) for folder in workspace.uses]

    def _manifest(self, file: str) -> Manifest:
        return self.code.manifest(file, parse_manifest) or _NO_MANIFEST

    # The standard library

    @cached_property
    def toolchain(self) -> Toolchain | None:
        """One that is older than the module asks for would lack valid names, so it is not read."""
        for folder in self.code.folders_above(f"{self.folder}/go.mod") if self.folder else ():
            if self._manifest(f"{folder}/go.mod").module == "std":
                return Toolchain(folder, "", True)
        leading = self.workspace if self.workspace.go else self.manifest
        wanted = max(leading.go, leading.toolchain, key=release)
        for root, is_selected in self._roots(release(wanted)[:2]):
            version = self.code.manifest(f"{root}/VERSION", str) or ""
            is_recent = version and release(version)[:2] >= release(wanted)[:2]
            if is_recent and self.code.is_folder(f"{root}/src"):
                return Toolchain(f"{root}/src", version, is_selected)
        return None

    def _roots(self, wanted: tuple[int, ...]) -> Iterator[tuple[str, bool]]:
        chosen = self._setting("GOROOT")
        own = Path(chosen).as_posix() if chosen else _root_of_command(os.environ.get("PATH", ""))
        if own:
            yield own, True
        # The go command downloads the release that a module asks for, if its own is older.
        downloads = f"{self._module_cache}/golang.org"
        for name in sorted(self.code.entries(downloads)):
            if name.startswith("toolchain@") and release(name.partition("-")[2])[:2] == wanted:
                yield f"{downloads}/{name}", own is not None
        yield from ((root, False) for root in _USUAL_ROOTS)

    # Settings

    @cached_property
    def _gopath(self) -> list[str]:
        folders = self._setting("GOPATH") or os.path.expanduser("~/go")
        return [Path(folder).as_posix() for folder in folders.split(os.pathsep)]

    @cached_property
    def _module_cache(self) -> str:
        return Path(self._setting("GOMODCACHE") or f"{self._gopath[0]}/pkg/mod").as_posix()

    def _setting(self, name: str) -> str:
        return os.environ.get(name) or self._saved_settings.get(name, "")

    @cached_property
    def _saved_settings(self) -> dict[str, str]:
        folders = [os.environ.get("XDG_CONFIG_HOME"), *(f"~/{x}" for x in _SETTINGS)]
        files = [os.environ.get("GOENV"), *(f"{x}/go/env" for x in folders if x)]
        for file in map(os.path.expanduser, filter(None, files)):
            if os.path.isfile(file):
                return self.code.manifest(Path(file).as_posix(), parse_settings) or {}
        return {}


def _join(folder: str | None, path: str) -> str:
    return join(folder or "/", path)


def _root_of_command(search_path: str) -> str | None:
    """None for a version manager's shim, which says nothing about what it would start."""
    command = shutil.which("go", path=search_path)
    if command is None:
        return None
    prefix = Path(command).resolve().parent.parent
    roots = (prefix, prefix / "go", prefix / "libexec")
    return next((root.as_posix() for root in roots if (root / "VERSION").is_file()), None)
