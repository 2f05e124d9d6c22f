"""The fixes that were recorded rather than read from git, and the guards that were dismissed."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING, Any

import wm

if TYPE_CHECKING:
    import sqlite_utils

FIXES = wm.Stream("fixes", shareable=True)
RECORDED, DISMISSED, RESTORED = "fix.recorded", "fix.dismissed", "fix.restored"
_GUARD = {"unit": str, **{part: [str] for part in ("left", "old", "new", "right", "needs")}}
_FILE = {"path": str, "guards": [{**_GUARD, "is_essential": int}]}
_SHAPES = {
    RECORDED: {"description": str, "commit": str | None, "test": str | None, "files": [_FILE]},
    DISMISSED: {"guards": [str]},
    RESTORED: {},
}


class Ledger(wm.Projection):
    """For each fix, its last record and the last verdict on it, by clock and then by id."""

    name = "fixes"
    version = 1
    streams = (FIXES.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        columns = {"subject": str, "is_record": bool, "type": str, "time": str, "body": str}
        db.table("latest").create({**columns, "clock": int, "id": str}, pk=("subject", "is_record"))

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.type not in (RECORDED, DISMISSED, RESTORED) or event.version != 1:
            return
        if not _fits(event.body, _SHAPES[event.type]):
            raise ValueError("a field is missing or of another type")
        key, order = (event.subject, event.type == RECORDED), (event.clock, event.id)
        known = db.execute("SELECT clock, id FROM latest WHERE subject = ? AND is_record = ?", key)
        if order > next(known, (-1, "")):
            row = (*key, event.type, event.time, json.dumps(event.body), *order)
            db.execute("REPLACE INTO latest VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM latest WHERE subject = ?", (subject,))


def _fits(value: Any, shape: Any) -> bool:
    """Teammates write these events too, and one that is malformed would fail every check."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(k), x) for k, x in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(x and _fits(x, shape[0]) for x in value)
    return isinstance(value, shape)


def latest(project: wm.Project, type: str) -> list[tuple[str, str, wm.Json]]:
    """The subject, time and body of each event of a type that still counts."""
    if not project.journal.head(FIXES.name).position:
        return []
    rows = project.view(Ledger).rows("SELECT subject, time, body FROM latest WHERE type = ?", type)
    return [(subject, time, json.loads(body)) for subject, time, body in rows]
