"""Who depends on what, across the project: resolved once, stored, and kept up with the files."""

from __future__ import annotations

import marshal
import os
import posixpath
import threading
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import wm
from wm.kit.testfiles import is_test_suite

from .linking import FileLinks, Kind, Linker, Node, shapes_of

_FORMAT = 1
_SAVED_AT_ONCE = 100
_FEW_FILES = 300
_SECONDS_BETWEEN_WALKS = 60


@contextmanager
def current_graph(project: wm.Project) -> Iterator[Graph]:
    graph = _graph_of(project)
    with graph.lock:
        graph.update()
        yield graph


def is_quick_to_get(project: wm.Project) -> bool:
    """False where the first question would take long."""
    return _graph_of(project).is_nearly_built() or project.index.counts()[0] <= _FEW_FILES


@lru_cache(4)
def _graph_of(project: wm.Project) -> Graph:
    return Graph(project)


class Graph:
    def __init__(self, project: wm.Project) -> None:
        self.lock = threading.RLock()
        self.users: defaultdict[Node, dict[Node, Kind]] = defaultdict(dict)
        self.files: dict[str, FileLinks] = {}
        self.definers: Counter[str] = Counter()
        """How many files offer each name."""
        self.suites: set[str] = set()
        self._unread: set[str] = set()
        self._project = project
        self._used: defaultdict[str, set[str]] = defaultdict(set)
        self._stamps: dict[str, str | None] = {}
        self._walked = -float("inf")
        name = f"links-{wm.content_id(project.root.as_posix())[:12]}.db"
        self._database = wm.Database(project.data / "predictions" / name)
        languages = [language.fingerprint for language in project.languages.all]
        self._version = zlib.crc32(f"{_FORMAT} {wm.__version__} {languages}".encode()) >> 1

    def is_nearly_built(self) -> bool:
        return self._database.path.exists() and len(self._unread) <= _FEW_FILES

    def nodes_in(self, path: str) -> list[Node]:
        """Those that something depends on."""
        return [(path, name) for name in sorted(self._used.get(path, ())) if self.users[path, name]]

    def dependents(self, path: str) -> set[str]:
        users = (user for node in self.nodes_in(path) for user in self.users[node].items())
        return {user[0] for user, kind in users if kind != "overrides"} - {path}

    def update(self) -> None:
        # Looking at the known files and folders is much quicker than asking git for a list.
        is_recent = time.monotonic() - self._walked < _SECONDS_BETWEEN_WALKS
        if is_recent and all(wm.stamp(x) == stamp for x, stamp in self._stamps.items()):
            return
        try:
            self._catch_up()
        except wm.Damaged as damage:
            if damage.path != self._database.path:
                raise
            self._database.discard()
            self._catch_up()

    def _catch_up(self) -> None:
        if not self.files:
            self._load()
        code = self._project.code()
        paths = code.paths()
        folders = {x for path in paths for x in code.folders_above(code.file(path))}
        stamps = {x: wm.stamp(x) for x in (*folders, *map(code.file, paths))}
        touched = [x for x in paths if stamps[code.file(x)] != self._stamps.get(code.file(x))]
        digests = {path: _digest(code, path) for path in touched}
        changed = {x for x in touched if x not in self.files or self.files[x].digest != digests[x]}
        changed |= self.files.keys() - set(paths)
        self._unread |= changed | self._misled_by(code, changed)
        self._walked = -float("inf")
        self._link_unread(code)
        self.suites = set(filter(is_test_suite, paths))
        self._stamps = stamps
        self._walked = time.monotonic()

    def _misled_by(self, code: wm.Snapshot, changed: set[str]) -> set[str]:
        """Unchanged files whose references may now lead elsewhere."""
        if changed.issuperset(self.files):
            return set()
        names, misled = set(), set()
        for path in changed:
            source, known = code.source(path), self.files.get(path)
            old, new = known.shapes if known else {}, shapes_of(source) if source else {}
            names |= {name for name, _ in old.items() ^ new.items()}
            if not source or not known:
                stem = posixpath.splitext(path.removesuffix("/__init__.py"))[0]
                names.add(posixpath.basename(stem))
            if not source or "*" in names:
                misled |= self.dependents(path)
        index = self._project.index
        return misled | {path for name in names for path in index.search({"uses": name})}

    def _link_unread(self, code: wm.Snapshot) -> None:
        if not self._unread:
            return
        operation, defined = wm.current_operation(), self._project.index.defined_names()
        paths, existing = sorted(self._unread), set(code.paths())
        self._save(dict.fromkeys(paths))  # so that another process knows what is left
        for start in range(0, len(paths), _SAVED_AT_ONCE):
            batch: dict[str, FileLinks | None] = {}
            for path in paths[start : start + _SAVED_AT_ONCE]:
                operation.check_time()
                batch[path] = None
                if path in existing and (source := code.source(path)):
                    links = Linker(code, source, defined).links()
                    batch[path] = FileLinks(_digest(code, path), shapes_of(source), links)
                self._replace(path, batch[path])
            self._save(batch)
            self._unread -= batch.keys()
            operation.progress(start + len(batch), len(paths))

    def _replace(self, path: str, new: FileLinks | None) -> None:
        if old := self.files.pop(path, None):
            self.definers.subtract(old.shapes.keys())
            for user, used, _ in old.links:
                self.users[used].pop(user, None)
        if new:
            self.files[path] = new
            self.definers.update(new.shapes.keys())
            for user, used, kind in new.links:
                self.users[used][user] = kind
                self._used[used[0]].add(used[1])

    def _load(self) -> None:
        with self._database.connect() as db:
            if wm.schema_version(db) == self._version:
                for path, packed in db.execute("SELECT path, links FROM files"):
                    links = FileLinks(*marshal.loads(zlib.decompress(packed)))
                    self._replace(os.fsdecode(path), links)

    def _save(self, files: dict[str, FileLinks | None]) -> None:
        with self._database.write() as db:
            if wm.schema_version(db) != self._version:
                db.execute("DROP TABLE IF EXISTS files")
                db.execute("CREATE TABLE files (path BLOB PRIMARY KEY, links BLOB)")
                db.execute(f"PRAGMA user_version = {self._version}")
            for path, links in files.items():
                if links:
                    packed = zlib.compress(marshal.dumps(tuple(links)), 1)
                    db.execute("REPLACE INTO files VALUES (?, ?)", (os.fsencode(path), packed))
                else:
                    db.execute("DELETE FROM files WHERE path = ?", (os.fsencode(path),))


def _digest(code: wm.Snapshot, path: str) -> int:
    return zlib.crc32((code.text(code.file(path)) or "").encode(errors="replace"))
