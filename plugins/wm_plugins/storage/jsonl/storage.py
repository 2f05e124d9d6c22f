"""The journal itself. Only erasure rewrites the file, and it changes no line but wm's own."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, TypeVar

import wm
from wm_plugins.storage.jsonl import index, lines

T = TypeVar("T")


class JsonlStorage:
    def __init__(self, file: Path, cache: Path) -> None:
        self._file = Path(os.path.realpath(file))
        self._index = wm.Database(cache / "journal-index.db")

    def identity(self) -> str:
        return str(
            self._query(lambda db: db.execute("SELECT identity FROM progress").fetchone()[0])
        )

    def append(self, events: Sequence[wm.Event], expect: wm.Head | None = None) -> None:
        with self._mending():
            self._append(events, expect)
            return
        self._append(events, expect)

    def read(self, streams: Sequence[str] | None, after: int, limit: int) -> list[wm.Event]:
        select = "SELECT position, line, offset, item FROM events WHERE position > ? AND NOT blank"
        if streams is None:
            sql, parameters = f"{select} AND stream != ?", [after, wm.FOREIGN]
        else:
            # One ordered branch per stream lets SQLite merge them and stop at the limit.
            sql = " UNION ALL ".join([f"{select} AND stream = ?"] * len(streams))
            parameters = [value for stream in streams for value in (after, stream)]

        def events(db: sqlite3.Connection) -> list[wm.Event]:
            places = db.execute(f"{sql} ORDER BY position LIMIT ?", (*parameters, limit))
            with self._file.open("rb") as file:
                return list(_events_at(file, places.fetchall()))

        return self._query(events)

    def head(self, streams: Sequence[str]) -> int:
        return self._query(lambda db: _head(db, streams))

    def streams_about(self, subject: str) -> list[wm.Stream]:
        about = "SELECT stream, max(shareable) FROM events WHERE subject = ? GROUP BY stream"
        rows = self._query(lambda db: db.execute(about, (subject,)).fetchall())
        return [wm.Stream(name, bool(shareable)) for name, shareable in rows]

    def about(self, subject: str) -> list[wm.Event]:
        def events(db: sqlite3.Connection) -> list[wm.Event]:
            rows = db.execute(
                "SELECT blank, position, line, offset, item, id, stream, subject, shareable, clock"
                " FROM events WHERE subject = ? ORDER BY position",
                (subject,),
            ).fetchall()
            with self._file.open("rb") as file:
                live = {x.id: x for x in _events_at(file, [row[1:5] for row in rows if not row[0]])}
            return [live.get(row[5]) or wm.Event.blank(*row[5:]) for row in rows]

        return self._query(events)

    def count(self) -> int:
        return int(self._query(lambda db: db.execute("SELECT count(id) FROM events").fetchone()[0]))

    def close(self) -> None:
        self._index.close()

    def _query(self, use: Callable[[sqlite3.Connection], T]) -> T:
        with self._mending(), self._index.connect() as db:
            done = index.progress(db)
            if done and done.stamp == index.stamp(self._file):
                return use(db)
        with self._locked() as (db, _):
            return use(db)

    @contextmanager
    def _mending(self) -> Iterator[None]:
        """Leaves the block, and throws the index away, if it turns out to be damaged."""
        try:
            yield
        except wm.Damaged:
            self._index.discard()

    @contextmanager
    def _locked(self) -> Iterator[tuple[sqlite3.Connection, index.Progress]]:
        try:
            with self._index.write() as db:
                if not self._file.exists():
                    self._file.touch(0o600)
                    _sync_folder(self._file.parent)
                yield db, index.catch_up(db, self._file)
        except OSError as error:
            raise wm.WmError(f"cannot use {self._file}: {error.strerror}") from error

    def _append(self, events: Sequence[wm.Event], expect: wm.Head | None) -> None:
        with self._locked() as (db, done):
            if expect and _head(db, expect.streams) != expect.position:
                raise wm.HeadMoved("the journal changed meanwhile")
            if not (new := _new(db, events)):
                return
            line = lines.encode(new)
            if not done.size:
                self._write(lines.header(done.identity))
            erased = _erased(db, new)
            line = lines.blanked(line, erased, ()) if erased else line
            if subjects := {event.subject for event in new if event.type == wm.ERASED}:
                done = self._erase(db, done, erased, subjects, line)
            else:
                self._write(line)
            with self._file.open("rb") as file:
                index.extend(db, file, done._replace(stamp=index.stamp(self._file)))

    def _write(self, line: bytes) -> None:
        with open(self._file, "a+b", opener=_owner_only) as file:
            file.write(_line_end(file) + line)
            _sync(file)

    def _erase(
        self,
        db: sqlite3.Connection,
        done: index.Progress,
        ids: Collection[str],
        subjects: Collection[str],
        line: bytes,
    ) -> index.Progress:
        """Blank the old events and add the new ones in one step, by replacing the file."""
        db.executemany("UPDATE events SET blank = 1 WHERE id = ?", [(id,) for id in ids])
        draft = self._file.with_name(f".{self._file.name}.draft")
        try:
            with self._file.open("rb") as old, open(draft, "w+b", opener=_owner_only) as file:
                file.writelines(lines.blanked(each, ids, subjects) for each in old)
                done = done._replace(checksum=index.checksum_of(file, done.size))
                file.write(_line_end(file) + line)
                _sync(file)
            shutil.copymode(self._file, draft)
            draft.replace(self._file)
        finally:
            draft.unlink(missing_ok=True)
        _sync_folder(self._file.parent)
        return done


def _head(db: sqlite3.Connection, streams: Sequence[str]) -> int:
    newest = "SELECT max(position) FROM events WHERE stream = ? AND NOT blank"
    return max((db.execute(newest, (x,)).fetchone()[0] or 0 for x in streams), default=0)


def _new(db: sqlite3.Connection, events: Sequence[wm.Event]) -> list[wm.Event]:
    """The events that are not stored yet, each with its clock."""
    latest = db.execute("SELECT max(clock) FROM events WHERE clock IS NOT NULL").fetchone()[0] or 0
    new: dict[str, wm.Event] = {}
    for event in events:
        stored = db.execute("SELECT 1 FROM events WHERE id = ?", (event.id,)).fetchone()
        if not stored and event.id not in new:
            new[event.id] = event.clocked(latest)
            latest = max(latest, new[event.id].clock)
    return list(new.values())


def _erased(db: sqlite3.Connection, new: Sequence[wm.Event]) -> set[str]:
    """The ids of the stored and the new events that must be blanked."""
    by_subject: dict[str, list[wm.Event]] = {}
    for event in new:
        by_subject.setdefault(event.subject, []).append(event)
    select = "SELECT id, stream, subject, shareable, clock FROM events WHERE subject = ? AND"
    erased = set()
    for subject, events in by_subject.items():
        tombstones = [event for event in events if event.type == wm.ERASED]
        if tombstones:
            live = db.execute(f"{select} NOT tombstone AND NOT blank", (subject,))
            events += (wm.Event.blank(*row) for row in live)
        stored = db.execute(f"{select} tombstone", (subject,))
        tombstones += (wm.Event.blank(*row)._replace(type=wm.ERASED) for row in stored)
        erased |= {x.id for x in events if any(each.erases(x) for each in tombstones)}
    return erased


def _events_at(
    file: BinaryIO, places: Sequence[tuple[int, int, int, int | None]]
) -> Iterator[wm.Event]:
    def line_at(offset: int) -> bytes:
        file.seek(offset)
        return file.readline()

    records_at = lru_cache(1)(lambda offset: lines.decode(line_at(offset)))
    for position, number, offset, item in places:
        if item is None:
            yield lines.foreign_event(line_at(offset), number, position)
        elif not (records := records_at(offset)):
            raise wm.WmError(f"{file.name} was edited while wm read it. Try again.")
        elif not lines.is_blank(records[item]):  # unless it was erased just now
            yield lines.event(records[item], position)


def _line_end(file: BinaryIO) -> bytes:
    """What keeps a new line apart from a torn one. Leaves the file at its end."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    return b"" if file.read(1) in (b"", b"\n") else b"\n"


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    """Make a new name last. Windows cannot open a folder, and NTFS journals its names."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
