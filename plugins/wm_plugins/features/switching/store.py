"""Reads a data folder of world-model-mcp without changing a byte of it."""

from __future__ import annotations

import json
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import wm
from wm.kit.times import utc_time

QUEUE = "events-queue.jsonl"
_FILES = {
    "annotations": "annotations.db",
    "co_edits": "trajectories.db",
    "constraints": "constraints.db",
    "decisions": "decisions.db",
    "events": "events.db",
    "facts": "facts.db",
    "sessions": "sessions.db",
    "test_outcomes": "outcomes.db",
}
_LOGS = ("-wal", "-journal")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SQLITE_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


def data_files(folder: Path) -> list[Path]:
    databases = (name + suffix for name in _FILES.values() for suffix in ("", *_LOGS))
    return [folder / name for name in (*databases, QUEUE) if os.path.isfile(folder / name)]


class Row:
    """SQLite holds anything in any column, and early versions lack some. Both read as empty."""

    def __init__(self, values: wm.Json, written: str) -> None:
        self._values = values
        self._written = written

    @property
    def id(self) -> str:
        id = self.text("id")
        return id if _UUID.fullmatch(id) else wm.content_id(repr(self._values))

    def text(self, column: str) -> str:
        value = self._values.get(column)
        return value if isinstance(value, str) else ""

    def number(self, column: str, default: float = 0) -> float:
        value = self._values.get(column)
        return value if isinstance(value, int | float) else default

    def mapping(self, column: str) -> dict[str, Any]:
        value = self._parsed(column)
        return value if isinstance(value, dict) else {}

    def texts(self, column: str) -> list[str]:
        return [x for x in self._items(column) if isinstance(x, str)]

    def rows(self, column: str) -> list[Row]:
        return [Row(x, self._written) for x in self._items(column) if isinstance(x, dict)]

    def part(self, column: str) -> Row:
        return Row(self.mapping(column), self._written)

    def time(self, column: str) -> str | None:
        """SQLite's own defaults are in UTC; any other time without a zone is local."""
        text = self.text(column)
        with suppress(wm.WmError):
            return utc_time(f"{text}Z" if _SQLITE_TIME.fullmatch(text) else text)
        return None

    def when(self, column: str) -> str:
        """For a row that does not say, the last time that its file was written."""
        return self.time(column) or self._written

    def _items(self, column: str) -> list[Any]:
        value = self._parsed(column)
        return value if isinstance(value, list) else []

    def _parsed(self, column: str) -> object:
        value = self._values.get(column)
        return _json(value) if isinstance(value, str) else value


class OldStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.faults: dict[str, str] = {}
        """Why a file could not be read to its end, by name."""
        self.bad_lines = 0

    def rows(self, table: str) -> Iterator[Row]:
        """In the order of writing; those before any damage."""
        file = self.folder / _FILES[table]
        if not self._is_readable(file):
            return
        try:
            with ExitStack() as stack:
                written, db = _written(file), _opened(file, stack)
                stored = "SELECT 1 FROM sqlite_master WHERE name = ? AND rootpage"  # no view
                if db.execute(stored, (table,)).fetchone():
                    for row in db.execute(f"SELECT * FROM {table}"):
                        yield Row(dict(row), written)
        except (sqlite3.Error, OSError) as error:
            self.faults[file.name] = str(error)

    def queue(self) -> Iterator[Row]:
        """What the hooks left for a server that had not yet taken it."""
        file = self.folder / QUEUE
        if not self._is_readable(file):
            return
        try:
            written = _written(file)
            with file.open(encoding="utf-8-sig", errors="replace") as lines:
                for number, line in enumerate(lines):
                    if isinstance(values := _json(line), dict):
                        yield Row({**values, "line": number}, written)
                    elif line.strip():
                        self.bad_lines += 1
        except OSError as error:
            self.faults[file.name] = str(error)

    def open_sessions(self) -> Iterator[Row]:
        for file in filter(self._is_readable, sorted(self.folder.glob("session-*.json"))):
            with suppress(wm.Unreadable):
                if isinstance(values := _json(wm.read_text(file)), dict):
                    yield Row(values, _written(file))

    def _is_readable(self, file: Path) -> bool:
        if any(Path(f"{file}{suffix}").is_symlink() for suffix in ("", *_LOGS)):
            self.faults[file.name] = "it is a link, which could lead anywhere"
            return False
        return file.is_file()


def _opened(file: Path, stack: ExitStack) -> sqlite3.Connection:
    """Even a reader adds files beside a database, unless it is immutable, which ignores a log."""
    logs = [log for suffix in _LOGS if (log := Path(f"{file}{suffix}")).is_file()]
    address = f"{file.as_uri()}?immutable=1"
    if logs:
        copies = Path(stack.enter_context(TemporaryDirectory()))
        for each in (file, *logs):
            shutil.copyfile(each, copies / each.name)
        address = (copies / file.name).as_uri()
    db = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
    db.row_factory = sqlite3.Row
    db.text_factory = lambda data: data.decode(errors="replace")
    return db


def _written(file: Path) -> str:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).isoformat(timespec="microseconds")


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
