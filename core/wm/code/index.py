"""A cache of outlines that follows the files, so that no answer is stale."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from wm.code import packing
from wm.code.language import Language, Languages
from wm.code.outline import UNREAD, Declarations, Usage
from wm.code.parsing import Job, Parser, inside
from wm.code.source import Source
from wm.code.store import Store
from wm.code.tree import list_files
from wm.database import Damaged
from wm.errors import OutOfTime, WmError
from wm.files import Unreadable, stamp
from wm.links import cloned_link_leads_out
from wm.location import Location
from wm.operations import current_operation

T = TypeVar("T")
_SOURCES_IN_MEMORY = 6000
_TEXTS_IN_MEMORY = 64
_FILES_WORTH_A_THREAD = 500


class Refresh(NamedTuple):
    paths: list[str]
    """Every source file of the checkout."""
    files: list[str]
    """With all the others."""
    parsed: int
    symbols: int
    """In the parsed files, like `references`."""
    references: int


class Index:
    def __init__(self, location: Location, file: Path, languages: Languages) -> None:
        self._location = location
        self._languages = languages
        self.root = location.root.as_posix()
        self._store = Store(file, self.root)
        self._refreshing = threading.RLock()
        self._memos: dict[str, tuple[str, Any]] = {}
        self._paths: list[str] = []
        self._state = 0
        """Differs whenever a refresh finds other files than the one before."""
        self._names_at = lru_cache(1)(lambda state: self._stored(self._store.defined_names))
        self._source_at = lru_cache(_SOURCES_IN_MEMORY)(self._read_source)
        self.source_from = lru_cache(_TEXTS_IN_MEMORY)(self._source_from)

    def refresh(self, files: list[str] | None = None, *, force: bool = False) -> Refresh:
        """Bring the stored index up to date. Work that is cut short by a deadline is kept.

        `files` is `all_files`, for a caller that has just listed them.
        """
        wait = min(max(current_operation().time_left(), 0), threading.TIMEOUT_MAX)
        if not self._refreshing.acquire(timeout=wait):
            raise OutOfTime("ran out of time while the index was being built")
        try:
            return self._refresh(files, force)
        except Damaged:
            self._store.discard()
            return self._refresh(files, force)
        finally:
            self._refreshing.release()

    def search(self, terms: Mapping[str, str], limit: int | None = None) -> list[str]:
        """Paths that may match, as of the last refresh. The keys are fields of `Terms`."""
        return self._stored(lambda: self._store.search(terms, limit))

    def all_files(self) -> list[str]:
        """Every file of the checkout, source or not."""
        return list_files(self._location, self._languages)

    def defined_names(self) -> frozenset[str]:
        """As of the last refresh."""
        return self._names_at(self._state)

    def counts(self) -> tuple[int, int]:
        """Files and symbols."""
        return self._stored(self._store.counts)

    def skipped(self) -> dict[str, str]:
        """Source files that were not read, with the reason."""
        return self._stored(self._store.skipped)

    def source(self, file: str) -> Source | None:
        """The file as it is on disk now, whether or not a refresh has seen it."""
        file_stamp = stamp(file) if self._languages.of(file) else None
        return self._source_at(file, file_stamp) if file_stamp else None

    def remember(self, key: str, version: str, compute: Callable[[], T]) -> T:
        """Cache plain data about a dependency, in memory and on disk, until `version` changes."""
        known_version, value = self._memos.get(key, (None, None))
        if known_version != version:
            value = self._remember_on_disk(key, version, compute)
            self._memos[key] = (version, value)
        return cast(T, value)

    def is_dependency(self, file: str) -> bool:
        path = file.removeprefix(f"{self.root}/")
        return path == file or self._languages.is_in_dependency(self.root, path)

    def _remember_on_disk(self, key: str, version: str, compute: Callable[[], Any]) -> Any:
        if frozen := self._stored(lambda: self._store.memo(key, version)):
            return self._thawed(frozen)
        value = compute()
        self._stored(lambda: self._store.save_memo(key, version, packing.freeze(value)))
        return value

    def _thawed(self, frozen: bytes) -> Any:
        try:
            return packing.thaw(frozen)
        except zlib.error as error:  # damage inside a value, which SQLite cannot see
            self._store.discard()
            raise WmError("the index was damaged and will be made again; try again") from error

    def _stored(self, read: Callable[[], T]) -> T:
        try:
            return read()
        except Damaged:
            self._store.discard()
            self.refresh()
            return read()

    def _walk(self) -> tuple[list[str], dict[str, str | None]]:
        """All files, and the stamps of the last refresh's, which are taken while git lists."""
        if len(self._paths) < _FILES_WORTH_A_THREAD:
            return self.all_files(), {}
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(self.all_files)
            stamps = {path: stamp(f"{self.root}/{path}") for path in self._paths}
        return listing.result(), stamps

    def _refresh(self, files: list[str] | None, force: bool) -> Refresh:
        operation = current_operation()
        files, taken = self._walk() if files is None else (files, {})
        known = self._store.stamps()
        versions = {each.name: packing.version_of(each) for each in self._languages.all}
        stamps, jobs = {}, []
        for path in files:
            if language := self._languages.of(path):
                file = f"{self.root}/{path}"
                now = taken.get(path) or stamp(file) or (os.path.islink(file) and "broken link")
                if now:
                    stamps[path] = file_stamp = f"{now} {versions[language.name]}"
                    if known.pop(path, None) != file_stamp or force:
                        jobs.append(Job(path, language, file_stamp))
        parsed = symbols = references = done = 0
        if jobs:
            parser = Parser(self.root, set() if force else self._store.keys())
            for batch in parser.parse_all(jobs):
                self._store.save(batch)
                for packed in filter(None, (each.packed for each in batch)):
                    parsed += 1
                    symbols += packed.symbols
                    references += packed.references
                done += len(batch)
                operation.progress(done, len(jobs))
                if done < len(jobs):
                    operation.check_time()
        if jobs or known:
            self._store.forget(known)
        self._state, self._paths = hash(tuple(stamps.items())), list(stamps)
        return Refresh(self._paths, files, parsed, symbols, references)

    def _read_source(self, file: str, file_stamp: str) -> Source:
        language = self._language_of(file)
        try:
            if not self.is_dependency(file):
                real = inside(self.root, file.removeprefix(f"{self.root}/"))
                return self.source_from(file, language.read(real))
            if cloned_link_leads_out(self._location, file):
                raise Unreadable("a link that leaves the project")
            version = f"{file_stamp} {packing.version_of(language)}"
            data = self._remember_on_disk(file, version, partial(_declarations, language, file))
            return self._source(file, packing.declarations_from(data), lambda: UNREAD.usage)
        except Unreadable:
            return self._source(file, UNREAD.declarations, lambda: UNREAD.usage)

    def _source_from(self, file: str, text: str) -> Source:
        language = self._language_of(file)
        key = packing.outline_key(language, file, text)
        if stored := self._stored(lambda: self._store.outline(key)):
            declarations, usage = stored
            return self._source(
                file,
                packing.declarations_from(self._thawed(declarations)),
                lambda: packing.usage_from(self._thawed(usage)),
            )
        try:
            outline = packing.parse(language, file, text)
        except Unreadable:
            outline = UNREAD
        return self._source(file, outline.declarations, lambda: outline.usage)

    def _source(self, file: str, declarations: Declarations, usage: Callable[[], Usage]) -> Source:
        path, language = file.removeprefix(f"{self.root}/"), self._language_of(file)
        return Source(
            file, path, language, declarations, usage, is_dependency=self.is_dependency(file)
        )

    def _language_of(self, file: str) -> Language:
        language = self._languages.of(file)
        assert language is not None
        return language


def _declarations(language: Language, file: str) -> tuple[Any, ...]:
    current_operation().check_time()
    return packing.plain(packing.parse(language, file, language.read(file)).declarations)
