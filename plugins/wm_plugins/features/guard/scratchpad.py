"""Masked texts that matter only for a while, and so are not in the journal."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import wm

KEPT_FOR_SECONDS = 7 * 24 * 3600
_SCHEMA = 2
_database = lru_cache(4)(wm.Database)


@contextmanager
def scratchpad(project: wm.Project) -> Iterator[sqlite3.Connection]:
    database = _database(project.data / "turns.db")
    try:
        with database.write() as db:
            if wm.schema_version(db) != _SCHEMA:
                _create(db)
            yield db
    except wm.Damaged as damage:
        if damage.path == database.path:
            database.discard()
        raise


def _create(db: sqlite3.Connection) -> None:
    editor = wm.emptied(db)
    file = {"checkout": bytes, "path": bytes}
    when = {"session": str, "time": float}
    editor.table("heads").create({"checkout": bytes, "head": str}, pk="checkout")
    editor.table("seen").create({**file, "stamp": str, "text": str}, pk=tuple(file))
    texts = {"before": str, "after": str}
    editor.table("changes").create({**when, **file, "by_command": int, "is_open": int, **texts})
    written = {**file, **when, "stamp": str, "own": str, "text": str}
    editor.table("written").create(written, pk=tuple(file))
    editor.table("pending").create({**when, **file, "call": str})
    db.execute(f"PRAGMA user_version = {_SCHEMA}")
