"""The code at one moment, with unsaved texts laid over it. Lives for one question."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from wm.code.language import Language, load
from wm.code.parsing import inside
from wm.code.source import Source
from wm.files import Unreadable, read_text, stamp
from wm.vcs import git_ignores

if TYPE_CHECKING:
    from wm.code.resolver import Resolver
    from wm.project import Project

T = TypeVar("T")


class _Disk:
    """What snapshots of the same moment have seen, so that each thing is looked at once."""

    def __init__(self) -> None:
        self.sources: dict[str, Source | None] = {}
        self.folders: dict[str, dict[str, bool]] = {}
        self.files: list[str] | None = None
        self.paths: list[str] | None = None


class Snapshot:
    """A `file` or `folder` is absolute and a `path` is relative; both have forward slashes."""

    def __init__(self, project: Project, texts: Mapping[str, str | None] | None = None) -> None:
        self.project = project
        self.root = project.root.as_posix()
        self._texts = {self.file(path): text for path, text in (texts or {}).items()}
        self._unsaved: dict[str, Source | None] = {}
        self._disk = _Disk()
        self._resolvers: dict[Language, Resolver] = {}

    def with_texts(self, texts: Mapping[str, str | None]) -> Snapshot:
        """The same moment with other unsaved texts. None stands for no file."""
        other = Snapshot(self.project, texts)
        other._disk = self._disk
        return other

    def file(self, path: str) -> str:
        return posixpath.join(self.root, path)

    def resolver(self, language: Language) -> Resolver:
        if language not in self._resolvers:
            self._resolvers[language] = load(language.resolver)(self, language)
        return self._resolvers[language]

    def source(self, file: str) -> Source | None:
        """None if there is no such file, or no language for it. Takes a path too."""
        if not file.startswith(self.root) and not os.path.isabs(file):
            file = self.file(file)
        # Remembered here too, since symbols compare by the identity of their source.
        sources = self._unsaved if file in self._texts else self._disk.sources
        if file not in sources:
            index, text = self.project.index, self._texts.get(file)
            if file not in self._texts:
                sources[file] = index.source(file)
            elif text is not None and self.project.languages.of(file):
                sources[file] = index.source_from(file, text)
        return sources.get(file)

    def text(self, file: str) -> str | None:
        """None if absent or unreadable."""
        if file in self._texts:
            return self._texts[file]
        try:
            return read_text(self._readable(file))
        except Unreadable:
            return None

    def manifest(self, file: str, parse: Callable[[str], T]) -> T | None:
        """A package's settings file, parsed once per version. None if absent or malformed."""
        if not self.is_file(file):
            return None
        try:
            if file in self._texts:
                return parse(self._texts[file] or "")
            result: T = _parsed(self._readable(file), stamp(file), parse)
            return result
        except (ValueError, RecursionError, Unreadable):
            return None

    def entries(self, folder: str) -> Mapping[str, bool]:
        """The names in a folder, each with whether it is a folder."""
        entries = self._disk.folders.get(folder)
        if entries is None:
            entries = self._disk.folders[folder] = _list(folder, stamp(folder or "/"))
        for file, text in self._texts.items():
            if file.startswith(folder) and file[len(folder)] == "/":
                name, slash, _ = file[len(folder) + 1 :].partition("/")
                if text is not None and name not in entries:
                    entries = {**entries, name: bool(slash)}
                elif text is None and not slash and name in entries:
                    entries = {key: value for key, value in entries.items() if key != name}
        return entries

    def is_file(self, file: str) -> bool:
        folder, _, name = file.rpartition("/")
        return self.entries(folder).get(name) is False

    def is_folder(self, folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        return self.entries(parent).get(name, False)

    def folders_above(self, file: str) -> Iterator[str]:
        """From the file's folder up to the project's root, or to the top for a file outside."""
        while file != self.root and "/" in file.strip("/"):
            file = file.rpartition("/")[0]
            yield file

    def is_ignored(self, *files: str) -> bool:
        """Whether any of these would be ignored, as build output is. They need not exist."""
        return bool(self.project.location.git_dir) and git_ignores(self.project.root, *files)

    def all_files(self) -> list[str]:
        """The path of every saved file, source or not. The first call walks the tree."""
        if self._disk.files is None:
            self._disk.files = self.project.index.all_files()
        return self._disk.files

    def paths(self) -> list[str]:
        """Every source file of the project. The first call walks the tree."""
        if self._disk.paths is None:
            self._disk.paths, self._disk.files, *_ = self.project.index.refresh(self._disk.files)
        if not self._texts:
            return self._disk.paths
        unsaved = {file.removeprefix(f"{self.root}/"): text for file, text in self._texts.items()}
        saved = [path for path in self._disk.paths if path not in unsaved]
        return saved + [path for path, text in unsaved.items() if text is not None]

    def search(
        self, language: Language | None = None, *, sample: int | None = None, **terms: str
    ) -> Iterator[Source]:
        """Project files that may have all of the terms; look at their outlines to be sure.

        The terms are `defines`, `uses`, `stores`, `extends` (the last name of a base or of an
        extended type) and `words`. With `sample`, the tree is not walked and only that many files
        come back: enough for a yes, never for a no.
        """
        if sample is None and self._disk.paths is None:
            self.paths()
        files = [self.file(path) for path in self.project.index.search(terms, sample)]
        for file in dict.fromkeys([*files, *self._texts]):
            wanted = language is None or self.project.languages.of(file) == language
            if wanted and (source := self.source(file)):
                yield source

    def _readable(self, file: str) -> str:
        if self.project.index.is_dependency(file) and self.project.may_follow(file):
            return file
        return inside(self.root, file.removeprefix(f"{self.root}/"))


@lru_cache(4096)
def _list(folder: str, folder_stamp: str | None) -> dict[str, bool]:
    try:
        return {entry.name: _is_folder(entry) for entry in os.scandir(folder or "/")}
    except (OSError, ValueError):
        return {}


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # links can loop


@lru_cache(4096)
def _parsed(file: str, file_stamp: str | None, parse: Callable[[str], Any]) -> Any:
    return parse(read_text(file))
