"""The classes in a jar or a JDK, whose source is unpacked a file at a time."""

from __future__ import annotations

import os
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import wm
from wm_plugins.languages.java import UNPACKED

if TYPE_CHECKING:
    from zipfile import ZipFile

Listing = dict[str, tuple[str, str]]
"""By package: its folder in the archive, and its classes with a space on both sides of each."""
_LONG_AGO = 1_000_000_000


class Archive:
    def __init__(
        self, code: wm.Snapshot, sources: str | None, classes: str | None, *, is_sure: bool
    ) -> None:
        self._code = code
        self.sources, self.classes = sources, classes
        self.is_sure = is_sure
        """Whether the project surely builds with this version."""

    @cached_property
    def folder(self) -> str:
        """Where its files are unpacked. The name changes with the content."""
        file = self.sources or self.classes or ""
        version = zlib.crc32(os.fsencode(f"{file} {_version(file)}"))
        return f"{self._code.project.data.as_posix()}/{UNPACKED}/{Path(file).stem}-{version:x}"

    @cached_property
    def listing(self) -> Listing:
        # A jar also holds the classes that were generated, or written in another language.
        return self._listing(self.classes or self.sources)

    def has(self, package: str, name: str) -> bool:
        return package in self.listing and f" {name} " in self.listing[package][1]

    def names(self, package: str) -> list[str]:
        return self.listing[package][1].split() if package in self.listing else []

    def source(self, package: str, name: str) -> wm.Source | None:
        folder, names = self._source_listing.get(package, ("", ""))
        if f" {name} " not in names:
            return None
        file = "/".join([self.folder, *filter(None, package.split(".")), f"{name}.java"])
        if not os.path.exists(file):
            from zipfile import BadZipFile

            try:
                text = self._opened.read(f"{folder}{name}.java").decode(errors="replace")
                wm.write_text(Path(file), text)
                os.utime(file, (_LONG_AGO, _LONG_AGO))  # a file written just now is never cached
            except (OSError, KeyError, EOFError, RuntimeError, BadZipFile, zlib.error):
                return None
        return self._code.source(file)

    @property
    def library(self) -> wm.Library:
        file = self.classes or self.sources or ""
        return wm.Library(file, _version(file), (".class", ".java"))

    @cached_property
    def _source_listing(self) -> Listing:
        return self._listing(self.sources)

    @cached_property
    def _opened(self) -> ZipFile:
        from zipfile import ZipFile

        return ZipFile(self.sources or "")

    def _listing(self, file: str | None) -> Listing:
        if file is None:
            return {}
        index = self._code.project.index
        return index.remember(f"java classes {file}", _version(file), lambda: _list(file))


def _version(file: str) -> str:
    try:
        status = os.stat(file)
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def _list(file: str) -> Listing:
    from zipfile import BadZipFile, ZipFile

    wm.current_operation().check_time()
    try:
        with ZipFile(file) as archive:
            members = archive.namelist()
    except (OSError, ValueError, BadZipFile, NotImplementedError):
        return {}
    folders: dict[str, list[str]] = {}
    for member in members:
        folder, slash, base = member.rpartition("/")
        name, _, suffix = base.partition(".")
        if suffix in ("java", "class") and "$" not in name[1:] and "-" not in name:
            folders.setdefault(folder + slash, []).append(name)
    listing: Listing = {}
    for folder, names in folders.items():
        parts = folder.split("/")[:-1]
        if parts and "." in parts[0]:  # a module of the JDK
            del parts[0]
        for length in range(1, len(parts)):
            listing.setdefault(".".join(parts[:length]), ("", ""))
        listing[".".join(parts)] = (folder, f" {' '.join(names)} ")
    return listing
