"""A cache of what git says. Commits never change, so all branches and worktrees share it."""

from __future__ import annotations

import json
import marshal
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import wm

if TYPE_CHECKING:
    from wm_plugins.features.history.reading import Record

T = TypeVar("T")
_SCHEMA = 7
AMONG = "IN (SELECT value FROM json_each(?))"


class Store:
    def __init__(self, file: Path) -> None:
        self._database = wm.Database(file)

    def identity(self) -> str:
        """Changes when the cache is deleted or found damaged, and so starts again."""
        try:
            return str(self.rows("SELECT id FROM identity")[0][0])
        except wm.Damaged:
            return self.identity()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """A list among the parameters goes with `AMONG`."""
        values = [json.dumps(x) if isinstance(x, list) else x for x in parameters]
        try:
            with self._database.connect() as db:
                if wm.schema_version(db) == _SCHEMA:
                    return db.execute(sql, values).fetchall()
            with self._database.write() as db:
                if wm.schema_version(db) != _SCHEMA:
                    _create(db)
                return db.execute(sql, values).fetchall()
        except wm.Damaged:
            self._database.discard()
            raise

    def remember(self, name: str, version: str, compute: Callable[[], T]) -> T:
        """Keep plain data for other processes, until `version` changes."""
        key = os.fsencode(name)
        rows = self.rows("SELECT value FROM memos WHERE name = ? AND version = ?", key, version)
        if rows:
            return cast(T, marshal.loads(rows[0][0]))
        value: Any = compute()
        self.rows("REPLACE INTO memos VALUES (?, ?, ?)", key, version, marshal.dumps(value))
        return cast(T, value)

    def save(self, records: Sequence[Record], stamps: Mapping[str, str]) -> None:
        with self._database.write() as db:
            db.executemany("DELETE FROM files WHERE commit_id = ?", [(x.id,) for x in records])
            db.executemany(
                "REPLACE INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                [(*x[:-1], stamps[x.id]) for x in records],
            )
            db.executemany(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", _file_rows(records)
            )


def _file_rows(records: Sequence[Record]) -> Iterable[tuple[object, ...]]:
    for record in records:
        for path, old_path, *middle, cues in record.files:
            packed = marshal.dumps(cues) if cues else None
            yield record.id, os.fsencode(path), os.fsencode(old_path), *middle, packed


def _create(db: sqlite3.Connection) -> None:
    editor = wm.schema_editor(db)
    for table in editor.tables:
        table.drop()
    said = {"id": str, "time": int, "author": str, "subject": str, "kind": str, "test": str}
    # `was_recent` keeps a commit in view when newer ones have pushed it past the limit.
    editor.table("commits").create(
        {**said, "reverts": str, "is_whole": bool, "stamp": str, "was_recent": bool}, pk="id"
    )
    # Paths are bytes, since not every file name is valid UTF-8.
    file = {"commit_id": str, "path": bytes, "old_path": bytes, "old_blob": str, "new_blob": str}
    marks = {"lost": bytes, "gained": bytes, "is_fixed": bool, "cues": bytes}
    editor.table("files").create({**file, **marks}).create_index(["commit_id"])
    editor.table("memos").create({"name": bytes, "version": str, "value": bytes}, pk="name")
    editor.table("identity").insert({"id": os.urandom(8).hex()})
    db.execute(f"PRAGMA user_version = {_SCHEMA}")
