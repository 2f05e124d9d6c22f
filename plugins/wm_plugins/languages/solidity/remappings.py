"""Where an import path leads, by the rules of Foundry and Hardhat."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import wm
from wm.kit import join

_REMAPPING = re.compile(r"\s*(?:([^:=#]*):)?([^=#\s]+)\s*=\s*(\S*)\s*")
_NESTED_LIBRARIES = 3


class Remapping(NamedTuple):
    context: str
    """It applies to the files whose path starts like this."""
    prefix: str
    target: str


class Settings(NamedTuple):
    remappings: list[Remapping]
    libraries: list[str]


def parse_remappings(text: str) -> list[Remapping]:
    matches = filter(None, map(_REMAPPING.fullmatch, text.splitlines()))
    return [Remapping(*match.groups("")) for match in matches]


def parse_foundry(text: str) -> Settings:
    """Any profile may be the one in use, so all of them count."""
    document = tomllib.loads(text)
    profiles = document.get("profile")
    tables = [*(profiles.values() if isinstance(profiles, dict) else ()), document.get("default")]
    remappings = parse_remappings("\n".join(_strings(tables, "remappings")))
    return Settings(remappings, [*dict.fromkeys(_strings(tables, "libs"))])


def _strings(tables: list[Any], key: str) -> Iterator[str]:
    for table in tables:
        values = table.get(key) if isinstance(table, dict) else None
        yield from map(str, values) if isinstance(values, list) else ()


class Package:
    """The folder of a project, or of one of its libraries."""

    def __init__(self, code: wm.Snapshot, folder: str) -> None:
        self.code = code
        self.folder = folder
        settings = code.manifest(f"{folder}/foundry.toml", parse_foundry) or Settings([], [])
        listed = code.manifest(f"{folder}/remappings.txt", parse_remappings) or []
        self._remappings = [*listed, *settings.remappings]
        self.library_folders = [join(folder, x) for x in settings.libraries or ["lib"]]

    def remapped(self, path: str, importer: str) -> list[str]:
        """What the most specific remappings make of a path."""
        within = importer.removeprefix(f"{self.folder}/")
        fitting = [
            x
            for x in self._remappings
            if path.startswith(x.prefix) and within.startswith(x.context)
        ]
        best = max(((len(x.context), len(x.prefix)) for x in fitting), default=None)
        files = []
        for context, prefix, target in fitting:
            if (len(context), len(prefix)) == best:
                # Foundry supplies the slash that `name/=lib/name` leaves out.
                slash = "/" if prefix.endswith("/") and target else ""
                files.append(join(self.folder, target + slash + path[len(prefix) :]))
        return files

    def detected(self, path: str) -> Iterator[str]:
        """Where a path may be without a remapping here: the nearest libraries come first."""
        name, _, rest = path.partition("/")
        for library in self._libraries:
            if library.folder.rpartition("/")[2] == name:
                sources = (f"{library.folder}/{x}" for x in ("src", "contracts"))
                for folder in (*filter(self.code.is_folder, sources), library.folder):
                    yield join(folder, rest)
        for library in self._libraries:
            yield from filter(self.code.is_file, library.remapped(path, ""))

    @cached_property
    def _libraries(self) -> list[Package]:
        libraries: list[Package] = []
        level = [self]
        for _ in range(_NESTED_LIBRARIES):
            level = [
                Package(self.code, f"{folder}/{name}")
                for package in level
                for folder in package.library_folders
                if not folder.endswith("/node_modules")
                for name, is_folder in sorted(self.code.entries(folder).items())
                if is_folder
            ]
            libraries += level
        return libraries
