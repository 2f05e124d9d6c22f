"""What was changed together before: commits, and stretches of agents' sessions."""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import wm
from wm.kit import Commit, History
from wm.kit.editing import edit_in

if TYPE_CHECKING:
    import sqlite_utils

MAX_FILES = 30
"""A change to more files than this is a sweep, and says nothing about which belong together."""
_EDITS_READ = 2000
_PAUSE_SECONDS = 30 * 60


class Stretch(NamedTuple):
    """Work in one session without a long pause."""

    time: float
    paths: tuple[str, ...]
    """In the order of their first edit."""


class Trajectories(wm.Projection):
    name = "trajectories"
    version = 1
    streams = ("sessions",)

    def create(self, db: sqlite_utils.Database) -> None:
        db.table("edits").create({"id": int, "session": str, "path": str, "time": float}, pk="id")

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if path := edit_in(event):
            time = datetime.fromisoformat(event.time).timestamp()
            db.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?)", (event.subject, path, time))

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM edits WHERE session = ?", (subject,))


def commits_of(project: wm.Project) -> list[Commit]:
    """Newest first."""
    history = project.service(History)
    return history.commits() if history else []


def stretches_of(project: wm.Project) -> list[Stretch]:
    edits = project.view(Trajectories).rows(
        "SELECT * FROM (SELECT * FROM edits ORDER BY id DESC LIMIT ?) ORDER BY session, id",
        _EDITS_READ,
    )
    stretches: list[Stretch] = []
    for _, session in groupby(edits, key=lambda edit: edit["session"]):
        last = Stretch(0, ())
        for _, _, given, time in session:
            if time - last.time > _PAUSE_SECONDS or len(last.paths) == MAX_FILES:
                stretches.append(last := Stretch(time, ()))
            path = _relative(project, given)
            paths = last.paths if path in last.paths else (*last.paths, path)
            stretches[-1] = last = Stretch(time, paths)
    return stretches


def _relative(project: wm.Project, path: str) -> str:
    """An edit that was reported by hand can have any spelling."""
    if path.startswith(("/", "./")) or ":" in path:
        with suppress(wm.WmError):
            return project.relative(path)
    return path
