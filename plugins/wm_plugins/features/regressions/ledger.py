"""The fixes that were recorded rather than read from git, and the guards that were dismissed."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import sqlite_utils

FIXES = wm.Stream("fixes", shareable=True)
RECORDED, DISMISSED, RESTORED = "fix.recorded", "fix.dismissed", "fix.restored"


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
        key, order = (event.subject, event.type == RECORDED), (event.clock, event.id)
        known = db.execute("SELECT clock, id FROM latest WHERE subject = ? AND is_record = ?", key)
        if order > next(known, (-1, "")):
            row = (*key, event.type, event.time, json.dumps(event.body), *order)
            db.execute("REPLACE INTO latest VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM latest WHERE subject = ?", (subject,))


def latest(project: wm.Project, type: str) -> list[tuple[str, str, wm.Json]]:
    """The subject, time and body of each event of a type that still counts."""
    if not project.journal.head(FIXES.name).position:
        return []
    rows = project.view(Ledger).rows("SELECT subject, time, body FROM latest WHERE type = ?", type)
    return [(subject, time, json.loads(body)) for subject, time, body in rows]
