"""What waits to be shown to the model, and what has been asked of it."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import wm
from wm.kit.times import utc_now

if TYPE_CHECKING:
    import sqlite_utils

LLM = wm.Stream("llm")
CORRECTION, EDIT = "correction.made", "file.edited"
_SUBJECT = "llm"
_MINUTE = 1 / (24 * 60)
# After this a request is taken to have died with its process.
_CLAIM_MINUTES = 15
_EDITS_PER_REQUEST = 20


class Work(wm.Projection):
    name = "llm"
    version = 1
    streams = ("corrections", "sessions", LLM.name)

    def create(self, db: sqlite_utils.Database) -> None:
        event = {"id": str, "position": int, "stream": str, "subject": str, "type": str}
        waiting = {"time": str, "path": str, "asked": str, "has_consent": int}
        db.table("waiting").create(event | waiting, pk="id")
        db.table("log").create(
            {"position": int, "type": str, "time": str, "error": str}, pk="position"
        )
        db.table("log").create_index(["type"])

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        body = event.body
        if event.type == CORRECTION or (event.type == EDIT and body.get("diff")):
            row = (event.id, event.position, event.stream, event.subject, event.type, event.time)
            db.execute(
                "REPLACE INTO waiting VALUES (?, ?, ?, ?, ?, ?, ?, '', 1)", (*row, body.get("path"))
            )
        elif event.stream == LLM.name:
            entry = (event.position, event.type, event.time, body.get("error"))
            db.execute("REPLACE INTO log VALUES (?, ?, ?, ?)", entry)
            self._fold_request(db, event)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM waiting WHERE subject = ?", (subject,))
        if subject == _SUBJECT:
            db.execute("DELETE FROM log")

    def _fold_request(self, db: sqlite3.Connection, event: wm.Event) -> None:
        ids = [(id,) for id in event.body.get("events", ())]
        if event.type == "llm.enabled":
            db.execute("UPDATE waiting SET has_consent = 0")
        elif event.type == "llm.answered":
            db.executemany("DELETE FROM waiting WHERE id = ?", ids)
        elif event.type in ("llm.asked", "llm.failed"):
            asked = event.time if event.type == "llm.asked" else ""
            db.executemany("UPDATE waiting SET asked = ? WHERE id = ?", [(asked, *x) for x in ids])


class Failure(NamedTuple):
    time: str
    error: str


class Backlog:
    def __init__(self, project: wm.Project) -> None:
        self._journal = project.journal
        self.view = project.view(Work)

    def event(self, type: str, about: Sequence[wm.Event] = (), **body: object) -> wm.Event:
        if about:
            body["events"] = [event.id for event in about]
        return LLM.event(type, _SUBJECT, body, author="wm" if about else "human")

    def record(self, type: str, about: Sequence[wm.Event] = (), **body: object) -> None:
        self._journal.append(self.event(type, about, **body))

    def is_started(self) -> bool:
        latest = self._latest("llm.enabled", "llm.disabled")
        return latest is not None and latest["type"] == "llm.enabled"

    def last_failure(self) -> Failure | None:
        """Unless something has gone right since."""
        latest = self._latest("llm.failed", "llm.answered", "llm.enabled")
        is_failure = latest and latest["type"] == "llm.failed"
        return Failure(latest["time"], latest["error"]) if latest and is_failure else None

    def requests_today(self) -> int:
        sql = "SELECT count(*) FROM log WHERE type = 'llm.asked' AND time > ?"
        return int(self.view.rows(sql, utc_now(-1))[0][0])

    def count(self, *, earlier: bool = False) -> int:
        sql = "SELECT count(*) FROM waiting WHERE has_consent OR ?"
        return int(self.view.rows(sql, earlier)[0][0])

    def next_correction(self, *, earlier: bool) -> list[wm.Event]:
        return self._events(CORRECTION, earlier, "ORDER BY position DESC LIMIT 1")

    def next_edits(self, *, earlier: bool, quiet_minutes: float) -> list[wm.Event]:
        """The latest edits to one file that has been left alone for a while, oldest first."""
        quiet_since = utc_now(-quiet_minutes * _MINUTE)
        choice = "GROUP BY path HAVING max(time) <= ? ORDER BY max(position) DESC LIMIT 1"
        for edit in self._events(EDIT, earlier, choice, quiet_since):
            latest = f"AND path = ? ORDER BY position DESC LIMIT {_EDITS_PER_REQUEST}"
            return self._events(EDIT, earlier, latest, edit.body["path"])[::-1]
        return []

    def _events(self, type: str, earlier: bool, rest: str, *parameters: object) -> list[wm.Event]:
        rows = self.view.rows(
            "SELECT stream, position FROM waiting"
            f" WHERE type = ? AND (has_consent OR ?) AND asked < ? {rest}",
            *(type, earlier, utc_now(-_CLAIM_MINUTES * _MINUTE), *parameters),
        )
        read = self._journal.storage.read
        return [x for stream, at in rows for x in read([stream], at - 1, 1) if x.position == at]

    def _latest(self, *types: str) -> sqlite3.Row | None:
        marks = ", ".join("?" * len(types))
        sql = f"SELECT * FROM log WHERE type IN ({marks}) ORDER BY position DESC LIMIT 1"
        return next(iter(self.view.rows(sql, *types)), None)
