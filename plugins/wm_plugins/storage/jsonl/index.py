"""Where each event is in the file, so that opening a long journal reads none of it.

The index can always be made again. Its write transaction is also the lock on the file, which
works on every system and ends with the process that holds it.
"""

from __future__ import annotations

import os
import sqlite3
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zlib import crc32

import wm
from wm_plugins.storage.jsonl import lines

_VERSION = 1
_CHUNK = 1 << 20
_SCHEMA = (
    "CREATE TABLE progress (identity, stamp, size, checksum, lines, is_open)",
    """CREATE TABLE events (
        position INTEGER PRIMARY KEY, id TEXT UNIQUE, stream TEXT, subject TEXT, shareable INT,
        clock INT, tombstone INT, blank INT, line INT, offset INT, item INT
    )""",
    "CREATE INDEX by_stream ON events (stream) WHERE NOT blank",
    "CREATE INDEX by_subject ON events (subject) WHERE subject IS NOT NULL",
    "CREATE INDEX by_clock ON events (clock) WHERE clock IS NOT NULL",
)


class Progress(NamedTuple):
    """How much of the file is indexed."""

    identity: str
    stamp: str = ""
    size: int = 0
    checksum: int = 0
    lines: int = 0
    is_open: bool = False
    """Whether the last line lacks its line end."""


def progress(db: sqlite3.Connection) -> Progress | None:
    if wm.schema_version(db) != _VERSION:
        return None
    return Progress._make(db.execute("SELECT * FROM progress").fetchone())


def stamp(file: Path) -> str:
    try:
        status = file.stat()
    except FileNotFoundError:
        return "absent"
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def catch_up(db: sqlite3.Connection, path: Path) -> Progress:
    """Take in whatever happened to the file: a crash, another program's lines, or an edit."""
    done, seen = progress(db), stamp(path)
    if done and done.stamp == seen:
        return done
    with path.open("rb") as file:
        identity = _identity(file)
        if done is None:
            done = _start_again(db, identity)
        elif not _only_grew(file, done):
            # Under a new identity, projections are folded again.
            done = _start_again(db, os.urandom(16).hex())
        return extend(db, file, done._replace(stamp=seen))


def extend(db: sqlite3.Connection, file: BinaryIO, done: Progress) -> Progress:
    """Index the lines that follow what is done."""
    identity, seen, size, checksum, number, is_open = done
    file.seek(size)
    for line in file:
        number += not is_open
        if line.strip():
            _add(db, line, number, size, file.name)
        size += len(line)
        checksum = crc32(line, checksum)
        is_open = not line.endswith(b"\n")
    done = Progress(identity, seen, size, checksum, number, is_open)
    db.execute("DELETE FROM progress")
    db.execute("INSERT INTO progress VALUES (?, ?, ?, ?, ?, ?)", done)
    return done


def checksum_of(file: BinaryIO, size: int) -> int:
    file.seek(0)
    checksum = 0
    while chunk := file.read(min(_CHUNK, size - file.tell())):
        checksum = crc32(chunk, checksum)
    return checksum


def _only_grew(file: BinaryIO, done: Progress) -> bool:
    if checksum_of(file, done.size) != done.checksum or file.tell() != done.size:
        return False
    return not done.is_open or file.read(1) in (b"", b"\n", b"\r")


def _identity(file: BinaryIO) -> str:
    first = file.readline()
    if first.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise wm.WmError(f"{file.name} is saved as UTF-16. Save it as UTF-8.")
    return lines.identity(first) if first else os.urandom(16).hex()


def _start_again(db: sqlite3.Connection, identity: str) -> Progress:
    for statement in ("DROP TABLE IF EXISTS progress", "DROP TABLE IF EXISTS events", *_SCHEMA):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {_VERSION}")
    return Progress(identity)


def _add(db: sqlite3.Connection, line: bytes, number: int, offset: int, name: str) -> None:
    records = lines.decode(line)
    if records is None:
        db.execute(
            "INSERT INTO events (stream, blank, line, offset) VALUES (?, 0, ?, ?)",
            (wm.FOREIGN, number, offset),
        )
        if lines.is_torn(line):
            wm.current_operation().report(f"line {number} of {name} is incomplete and was skipped")
    for item, record in enumerate(records or ()):
        db.execute(
            "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(record[key] for key in ("id", "stream", "subject", "shareable", "clock")),
                record.get("type") == wm.ERASED,
                lines.is_blank(record),
                number,
                offset,
                item,
            ),
        )
