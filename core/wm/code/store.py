"""The index's tables. Outlines are keyed by content and shared by all worktrees."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from wm.code.packing import Terms
from wm.code.parsing import Parsed
from wm.database import Database, emptied, schema_version

_SCHEMA = 1
_TERMS = ", ".join(Terms._fields)
_UNUSED_OUTLINES_KEPT = 2000


class Store:
    def __init__(self, file: Path, checkout: str) -> None:
        self._database = Database(file)
        self._checkout = os.fsencode(checkout)

    def discard(self) -> None:
        self._database.discard()

    def stamps(self) -> dict[str, str]:
        rows = self._rows("SELECT path, stamp FROM files WHERE checkout = ?", self._checkout)
        return {os.fsdecode(path): stamp for path, stamp in rows}

    def keys(self) -> set[str]:
        return {key for (key,) in self._rows("SELECT key FROM outlines")}

    def outline(self, key: str) -> tuple[bytes, bytes] | None:
        rows = self._rows("SELECT declarations, usage FROM outlines WHERE key = ?", key)
        return rows[0] if rows else None

    def save(self, batch: Iterable[Parsed]) -> None:
        with self._database.write() as db:
            for parsed in batch:
                if parsed.packed:
                    (number,) = db.execute(
                        "INSERT INTO outlines (key, symbols, declarations, usage) VALUES (?,?,?,?)"
                        " ON CONFLICT (key) DO UPDATE SET symbols = excluded.symbols,"
                        " declarations = excluded.declarations, usage = excluded.usage"
                        " RETURNING id",
                        (parsed.key, *parsed.packed[:3]),
                    ).fetchone()
                    db.execute(
                        f"REPLACE INTO terms (rowid, {_TERMS}) VALUES (?,?,?,?,?,?)",
                        (number, *parsed.packed.terms),
                    )
                db.execute(
                    "REPLACE INTO files (checkout, path, stamp, skipped, outline)"
                    " VALUES (?, ?, ?, ?, (SELECT id FROM outlines WHERE key = ?))",
                    (
                        self._checkout,
                        os.fsencode(parsed.path),
                        parsed.stamp,
                        parsed.skipped,
                        parsed.key,
                    ),
                )

    def forget(self, paths: Iterable[str]) -> None:
        """Drop these files, worktrees that are gone, and the oldest outlines that nothing uses."""
        with self._database.write() as db:
            gone = [(self._checkout, os.fsencode(path)) for path in paths]
            db.executemany("DELETE FROM files WHERE checkout = ? AND path = ?", gone)
            checkouts = db.execute("SELECT DISTINCT checkout FROM files").fetchall()
            moved = [row for row in checkouts if not os.path.isdir(row[0])]
            db.executemany("DELETE FROM files WHERE checkout = ?", moved)
            # Another process may have dropped an outline that this one took for known.
            db.execute("UPDATE files SET stamp = '' WHERE outline IS NULL AND skipped IS NULL")
            unused = db.execute(
                "SELECT id FROM outlines INDEXED BY idx_outlines_key"
                " WHERE NOT EXISTS (SELECT 1 FROM files WHERE outline = outlines.id)"
                " ORDER BY +id DESC LIMIT -1 OFFSET ?",
                (_UNUSED_OUTLINES_KEPT,),
            ).fetchall()
            db.executemany("DELETE FROM outlines WHERE id = ?", unused)
            db.executemany("DELETE FROM terms WHERE rowid = ?", unused)

    def search(self, terms: Mapping[str, str], limit: int | None) -> list[str]:
        """Files that have every word of every term, without regard to case."""
        quoted = [
            f'{column} : "{word}"'
            for column, text in terms.items()
            for word in "".join(c if c.isalnum() or c in "_$#" else " " for c in text).split()
        ]
        if not quoted:
            return []
        rows = self._rows(
            "SELECT path FROM terms CROSS JOIN files ON outline = terms.rowid"
            " WHERE terms MATCH ? AND +checkout = ? LIMIT ?",
            " AND ".join(quoted),
            self._checkout,
            limit or -1,
        )
        return sorted(os.fsdecode(path) for (path,) in rows)

    def defined_names(self) -> frozenset[str]:
        rows = self._rows(
            "SELECT defines FROM files JOIN terms ON outline = terms.rowid WHERE checkout = ?",
            self._checkout,
        )
        return frozenset(" ".join(names for (names,) in rows).split())

    def counts(self) -> tuple[int, int]:
        """Files and symbols."""
        files, symbols = self._rows(
            "SELECT count(*), total(symbols) FROM files JOIN outlines ON outline = id"
            " WHERE checkout = ?",
            self._checkout,
        )[0]
        return files, int(symbols)

    def skipped(self) -> dict[str, str]:
        rows = self._rows(
            "SELECT path, skipped FROM files WHERE checkout = ? AND skipped NOT NULL",
            self._checkout,
        )
        return {os.fsdecode(path): reason for path, reason in rows}

    def memo(self, key: str, stamp: str) -> bytes | None:
        rows = self._rows(
            "SELECT value FROM memos WHERE key = ? AND stamp = ?", os.fsencode(key), stamp
        )
        return rows[0][0] if rows else None

    def save_memo(self, key: str, stamp: str, value: bytes) -> None:
        with self._database.write() as db:
            db.execute("REPLACE INTO memos VALUES (?, ?, ?)", (os.fsencode(key), stamp, value))

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._database.connect() as db:
            if schema_version(db) == _SCHEMA:
                return db.execute(sql, parameters).fetchall()
        with self._database.write() as db:
            if schema_version(db) != _SCHEMA:
                _create(db)
            return db.execute(sql, parameters).fetchall()


def _create(db: sqlite3.Connection) -> None:
    editor = emptied(db)
    # Paths are bytes, since not every file name is valid UTF-8.
    files = {"checkout": bytes, "path": bytes, "stamp": str, "skipped": str, "outline": int}
    editor.table("files").create(files, pk=("checkout", "path")).create_index(["outline"])
    outlines = {"id": int, "key": str, "symbols": int, "declarations": bytes, "usage": bytes}
    editor.table("outlines").create(outlines, pk="id").create_index(["key"], unique=True)
    editor.table("memos").create({"key": bytes, "stamp": str, "value": bytes}, pk="key")
    db.execute(
        f"CREATE VIRTUAL TABLE terms USING fts5({_TERMS},"
        " detail = column, columnsize = 0, tokenize = \"ascii tokenchars '_$#'\")"
    )
    db.execute(f"PRAGMA user_version = {_SCHEMA}")
