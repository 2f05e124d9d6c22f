"""Cargo's view of a project: packages, and where the source of each dependency lies."""

from __future__ import annotations

import os
import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import wm
from wm.kit import join

Table = dict[str, Any]
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


def table(value: Any, *keys: str) -> Table:
    """A nested table of a manifest that may be malformed."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def read_toml(code: wm.Snapshot, file: str) -> Table:
    return code.manifest(file, tomllib.loads) or {}


def _tables(value: Any) -> list[Table]:
    return [table(each) for each in value] if isinstance(value, list) else []


def _join(folder: str, path: object) -> str:
    return join(folder, str(path))


class Locked(NamedTuple):
    version: str
    source: str
    dependencies: tuple[str, ...]


def _parse_lock(text: str) -> dict[str, list[Locked]]:
    packages: dict[str, list[Locked]] = {}
    for entry in _tables(tomllib.loads(text).get("package")):
        needs = entry.get("dependencies")
        locked = Locked(
            str(entry.get("version")),
            str(entry.get("source", "")),
            tuple(map(str, needs)) if isinstance(needs, list) else (),
        )
        packages.setdefault(str(entry.get("name")), []).append(locked)
    return packages


class Package:
    def __init__(self, cargo: Cargo, folder: str, user: Package | None, is_pinned: bool) -> None:
        self.cargo = cargo
        self.folder = folder
        self.manifest = read_toml(cargo.code, f"{folder}/Cargo.toml")
        self.name = str(table(self.manifest, "package").get("name", ""))
        self.is_pinned = is_pinned
        """Whether this is surely the published version that the project builds with."""
        self._user = user
        self._dependencies: dict[str, Package | None] = {}

    @property
    def crate_name(self) -> str:
        return str(table(self.manifest, "lib").get("name", self.name)).replace("-", "_")

    @cached_property
    def library(self) -> str:
        return _join(self.folder, table(self.manifest, "lib").get("path", "src/lib.rs"))

    @cached_property
    def roots(self) -> list[str]:
        """The crate roots that the manifest names, or that have a fixed place."""
        kinds = ("bin", "test", "example", "bench")
        paths = [x.get("path") for kind in kinds for x in _tables(self.manifest.get(kind))]
        paths += ["src/main.rs", "build.rs", table(self.manifest, "package").get("build")]
        return [self.library, *(_join(self.folder, x) for x in paths if isinstance(x, str))]

    @property
    def is_published(self) -> bool:
        """Whether its source never changes in place."""
        return self.is_pinned or posixpath.dirname(self.folder) in self.top.stores

    @property
    def is_2015(self) -> bool:
        return str(table(self.manifest, "package").get("edition", "2015")) == "2015"

    @cached_property
    def workspace(self) -> tuple[str, Table]:
        code = self.cargo.code
        for folder in _upwards(self.folder):
            manifest = read_toml(code, f"{folder}/Cargo.toml")
            if "workspace" in manifest:
                return folder, manifest
        return self.folder, self.manifest

    @cached_property
    def top(self) -> Package:
        """The project's package whose lock file and settings decide this one's dependencies."""
        return self._user.top if self._user else self

    @cached_property
    def lock(self) -> dict[str, list[Locked]]:
        # A package that its workspace excludes has a lock file of its own.
        files = (f"{x}/Cargo.lock" for x in (self.top.folder, self.top.workspace[0]))
        return next(filter(None, (self.cargo.code.manifest(x, _parse_lock) for x in files)), {})

    @cached_property
    def requirements(self) -> dict[str, list[tuple[str, Any]]]:
        """By the name that code uses: the manifest's keys and what they ask for."""
        requirements: dict[str, list[tuple[str, Any]]] = {}
        for section in (self.manifest, *table(self.manifest, "target").values()):
            for kind in _DEPENDENCY_TABLES[: 1 if self._user else None]:
                for key, wanted in table(section, kind).items():
                    requirements.setdefault(key.replace("-", "_"), []).append((key, wanted))
        return requirements

    @property
    def essentials(self) -> list[str]:
        """The dependencies that every build has."""
        declared = table(self.manifest, "dependencies").items()
        return [key.replace("-", "_") for key, x in declared if not table(x).get("optional")]

    def dependency(self, name: str) -> Package | None:
        """None if it is not declared, not on disk, or differs between platforms."""
        if name not in self._dependencies:
            found = {self._locate(*each) for each in self.requirements.get(name, ())}
            self._dependencies[name] = found.pop() if len(found) == 1 else None
        return self._dependencies[name]

    def _locate(self, key: str, wanted: Any) -> Package | None:
        base = self.folder
        if table(wanted).get("workspace"):
            base, manifest = self.workspace
            wanted = table(manifest, "workspace", "dependencies").get(key)
        details = {"version": wanted} if isinstance(wanted, str) else table(wanted)
        name, requirement = str(details.get("package", key)), str(details.get("version", "*"))
        if "path" in details:
            return self.cargo.package(_join(base, details["path"]), self)
        root, manifest = self.top.workspace
        for patches in table(manifest, "patch").values():
            if patch := table(patches, name):
                has_path = "path" in patch
                return self.cargo.package(_join(root, patch["path"]), self) if has_path else None
        locked = [x for x in self.lock.get(name, ()) if _allows(requirement, x.version)]
        if len(locked) > 1:
            needs = [x for each in self.lock.get(self.name, ()) for x in each.dependencies]
            chosen = {x.split()[1] for x in needs if x.startswith(f"{name} ") and x.split()[1:]}
            locked = [x for x in locked if x.version in chosen]
        if len(locked) == 1:
            return self._installed(name, locked[0])
        if locked or "git" in details:
            return None
        return self._newest(name, requirement)

    def _installed(self, name: str, locked: Locked) -> Package | None:
        if locked.source.startswith("git+"):
            folders = list(self.cargo.checkouts(name, locked.source.rpartition("#")[2]))
        else:
            stores = self.top.stores if locked.source else []
            folders = [f"{x}/{end}" for x in stores for end in (f"{name}-{locked.version}", name)]
        for folder in filter(self.cargo.code.is_folder, folders):
            about = table(read_toml(self.cargo.code, f"{folder}/Cargo.toml"), "package")
            is_same = locked.source.startswith("git+") or about.get("version") == locked.version
            if about.get("name") == name and is_same:
                return self.cargo.package(folder, self, is_pinned=True)
        return None

    def _newest(self, name: str, requirement: str) -> Package | None:
        """Without a lock file, the best guess."""
        options = [
            (_numbers(version), f"{store}/{entry}")
            for store in self.top.stores
            for entry in self.cargo.code.entries(store)
            if entry.startswith(f"{name}-")
            for version in [entry[len(name) + 1 :]]
            if re.match(r"\d+\.\d+\.", version) and _allows(requirement, version)
        ]
        return self.cargo.package(max(options)[1], self) if options else None

    @cached_property
    def stores(self) -> list[str]:
        """Folders of unpacked crates: vendored ones, configured sources and the registry's."""
        code, home = self.cargo.code, self.cargo.home
        stores = []
        for folder in (*(f"{x}/.cargo" for x in _upwards(self.folder)), home):
            for name in ("config.toml", "config") if code.is_folder(folder) else ():
                sources = table(read_toml(code, f"{folder}/{name}"), "source").values()
                places = (x["directory"] for x in sources if "directory" in table(x))
                stores += [_join(posixpath.dirname(folder), place) for place in places]
        stores += [f"{home}/registry/src/{x}" for x in sorted(code.entries(f"{home}/registry/src"))]
        return [*stores, f"{self.workspace[0]}/vendor"]


class Cargo:
    """The packages that one question has come across."""

    def __init__(self, code: wm.Snapshot) -> None:
        self.code = code
        self.home = posixpath.abspath(
            os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")
        )
        self._packages: dict[str, Package] = {}

    def package(
        self, folder: str, user: Package | None = None, *, is_pinned: bool = False
    ) -> Package | None:
        if folder not in self._packages:
            if not self.code.is_file(f"{folder}/Cargo.toml"):
                return None
            is_own = not self.code.project.index.is_dependency(f"{folder}/")
            self._packages[folder] = Package(self, folder, None if is_own else user, is_pinned)
        return self._packages[folder]

    def package_of(self, file: str) -> Package | None:
        for folder in self.code.folders_above(file):
            if package := self.package(folder):
                return package if package.name else None
        return None

    def checkouts(self, name: str, commit: str) -> Iterator[str]:
        """Where a package from git may be: the top of its repository, or a member's folder."""
        store = f"{self.home}/git/checkouts"
        for repository in self.code.entries(store):
            for short in self.code.entries(f"{store}/{repository}"):
                if commit.startswith(short):
                    top = f"{store}/{repository}/{short}"
                    yield from (top, f"{top}/{name}", f"{top}/crates/{name}")


def _upwards(folder: str) -> Iterator[str]:
    while "/" in folder:
        yield folder
        folder = folder.rpartition("/")[0]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,18}", re.split(r"[-+]", version)[0])))


def _allows(requirement: str, version: str) -> bool:
    actual = _numbers(version)
    for clause in map(str.strip, requirement.split(",")):
        wanted = _numbers(clause)
        head = actual[: len(wanted)]
        if clause.startswith("<"):
            fits = head < wanted or (clause.startswith("<=") and head == wanted)
        elif clause.startswith(">"):
            fits = head >= wanted
        elif clause.startswith("=") or clause.endswith("*"):
            fits = head == wanted
        else:
            leading = next((i + 1 for i, number in enumerate(wanted) if number), len(wanted))
            fixed = min(2, len(wanted)) if clause.startswith("~") else leading
            fits = head >= wanted and actual[:fixed] == wanted[:fixed]
        if not fits:
            return False
    return True
