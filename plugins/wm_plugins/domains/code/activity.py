"""The few fields of the journal's events that say who did what."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING, NamedTuple

import wm
from wm.kit.editing import edit_in

if TYPE_CHECKING:
    import sqlite_utils

_SUMMARY_LENGTH = 200


class Deed(NamedTuple):
    type: str
    paths: list[str]
    summary: str = ""
    failures: int | None = None


class Activity(wm.Projection):
    name = "activity"
    version = 1
    streams = ("sessions", "corrections", "fixes", "tests")

    def create(self, db: sqlite_utils.Database) -> None:
        columns = ("id", "subject", "time", "person", "session", "deed")
        db.table("deeds").create(dict.fromkeys(columns, str)).create_index(["subject"])
        db.table("clients").create({"session": str, "client": str}, pk="session")

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.type == "session.started":
            db.execute(
                "REPLACE INTO clients VALUES (?, ?)", (event.subject, event.body.get("client"))
            )
        elif deed := _deed(event):
            deed = deed._replace(summary=deed.summary[:_SUMMARY_LENGTH])
            row = (event.id, event.subject, event.time, _person(event), event.session)
            db.execute("INSERT INTO deeds VALUES (?, ?, ?, ?, ?, ?)", (*row, json.dumps(deed)))

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM deeds WHERE subject = ?", (subject,))
        db.execute("DELETE FROM clients WHERE session = ?", (subject,))


def _person(event: wm.Event) -> str | None:
    """The journal keeps no names."""
    if event.body.get("source") == "review":
        return "reviewer"
    return "user" if event.author == "human" else None


def _deed(event: wm.Event) -> Deed | None:
    body = event.body
    if path := edit_in(event):
        return Deed("edit", [path], body.get("description") or "")
    if event.type == "correction.made":
        return Deed(
            "correction", [body["path"]] if body.get("path") else [], body.get("reason") or ""
        )
    if event.type == "fix.recorded":
        return Deed("fix", [x["path"] for x in body["files"]], body.get("description") or "")
    if event.type == "tests.ran":
        paths = [*body["edited"], *(x["file"] for x in body["results"] if x["file"])]
        return Deed("test_run", paths, body["command"] or body["runner"], body["failed"])
    return None
