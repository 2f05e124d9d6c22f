"""The tables of test runs, and what other plugins may ask of them."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING

import wm
from wm.kit.editing import edit_in
from wm.kit.services.outcomes import Failures
from wm.kit.times import utc_now

from .naming import key_of

if TYPE_CHECKING:
    import sqlite_utils

TESTS = wm.Stream("tests")
_FLAKY_DAYS = 30
_RUNS_REMEMBERED = 100
_IS_FLAKY = (
    "EXISTS (SELECT 1 FROM results f INDEXED BY flaky WHERE f.is_erratic"
    " AND f.key = results.key AND f.file IS results.file AND f.time > ?1)"
)


class Outcomes(wm.Projection):
    name = "outcomes"
    version = 1
    streams = (TESTS.name, "sessions")

    def create(self, db: sqlite_utils.Database) -> None:
        common = {"subject": str, "time": str}
        run = {"id": int, "event": str, "checkout": str, "runner": str, "skipped": int}
        runs = {**run, "selection": str, "tree": str, "edited": str, **common}
        db.table("runs").create(runs, pk="id").create_index(["event"])
        test = {"id": int, "run": int, "key": str, "name": str, "file": str, "passed": int}
        verdict = {"error": str, "flip": str, "is_erratic": int}
        db.table("results").create({**test, **verdict, **common}, pk="id")
        db.table("results").create_index(["key", "file"])
        db.execute("CREATE INDEX flaky ON results (key) WHERE is_erratic")
        db.table("links").create({"result": int, "path": str, "subject": str})
        db.table("links").create_index(["path"]).create_index(["result"])
        db.table("edits").create({"path": str, "is_reported": int, **common})
        db.table("edits").create_index(["time"]).create_index(["subject"])

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.type == "tests.ran":
            _fold_run(db, event)
        elif path := edit_in(event):
            row = (path, event.type != "file.edited", event.subject, event.time)
            db.execute("INSERT INTO edits VALUES (?, ?, ?, ?)", row)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        for table in ("runs", "results", "links", "edits"):
            db.execute(f"DELETE FROM {table} WHERE subject = ?", (subject,))


def _fold_run(db: sqlite3.Connection, event: wm.Event) -> None:
    body, common = event.body, (event.subject, event.time)
    notes = (json.dumps(body[key]) for key in ("selection", "tree", "edited"))
    run = db.execute(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (event.id, body["checkout"], body["runner"], body["skipped"], *notes, *common),
    ).lastrowid
    for result in body["results"]:
        keys = ("name", "file", "passed", "error", "flip", "is_erratic")
        number = db.execute(
            "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (run, key_of(result["name"]), *map(result.get, keys), *common),
        ).lastrowid
        links = [(number, path, event.subject) for path in result["edited"]]
        db.executemany("INSERT INTO links VALUES (?, ?, ?)", links)


class Log:
    def __init__(self, project: wm.Project) -> None:
        self._project = project
        self.checkout = wm.content_id(project.root.as_posix())[:12]

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return self._project.view(Outcomes).rows(sql, *parameters)

    def outcomes(self, path: str | None = None, limit: int = 50) -> list[wm.Json]:
        linked = "id IN (SELECT result FROM links WHERE path = ?3)" if path else "?3 IS NULL"
        rows = self.rows(
            f"SELECT *, {_IS_FLAKY} AS is_flaky FROM results WHERE {linked}"
            " ORDER BY id DESC LIMIT ?2",
            *(utc_now(-_FLAKY_DAYS), limit, path),
        )
        return [_described(row) for row in rows]

    def failures_after(self, path: str) -> list[Failures]:
        rows = self.rows(
            "SELECT name, file, count(*), max(time), (SELECT count(*) FROM runs"
            "   WHERE EXISTS (SELECT 1 FROM json_each(edited) WHERE value = ?2))"
            " FROM links JOIN results ON result = id"
            f" WHERE path = ?2 AND NOT passed AND NOT {_IS_FLAKY}"
            " GROUP BY key, file ORDER BY 3 DESC, 4 DESC",
            *(utc_now(-_FLAKY_DAYS), path),
        )
        return [Failures(name, file, n, max(n, runs), last) for name, file, n, last, runs in rows]

    def latest(self) -> list[sqlite3.Row]:
        """Each test's last result in this checkout, with its run."""
        return self.rows(
            f"SELECT results.*, runner, selection, skipped, {_IS_FLAKY} AS is_flaky"
            " FROM results JOIN runs ON run = runs.id WHERE results.id IN"
            " (SELECT max(results.id) FROM results JOIN runs ON run = runs.id"
            "  WHERE checkout = ?2 GROUP BY key, file) ORDER BY results.id DESC",
            *(utc_now(-_FLAKY_DAYS), self.checkout),
        )

    def statuses(self) -> list[wm.Json]:
        """Failing tests first, then flaky ones."""
        rows = sorted(self.latest(), key=lambda x: (x["passed"], not x["is_flaky"]))
        return [{**_described(row), "edited": self.linked_to(row["id"])} for row in rows]

    def linked_to(self, result: int) -> list[str]:
        return [path for (path,) in self.rows("SELECT path FROM links WHERE result = ?", result)]

    def history_of(self, outcome: wm.Outcome) -> list[sqlite3.Row]:
        """In this checkout, newest first."""
        return self.rows(
            "SELECT results.* FROM results JOIN runs ON run = runs.id"
            " WHERE key = ? AND file IS ? AND checkout = ? ORDER BY results.id DESC",
            *(key_of(outcome.name), outcome.file, self.checkout),
        )

    def recent_runs(self) -> list[sqlite3.Row]:
        """In this checkout, newest first."""
        sql = "SELECT * FROM runs WHERE checkout = ? ORDER BY id DESC LIMIT ?"
        return self.rows(sql, self.checkout, _RUNS_REMEMBERED)

    def count_runs(self) -> int:
        count: int = self.rows("SELECT count(*) FROM runs")[0][0]
        return count


def _described(row: sqlite3.Row) -> wm.Json:
    return {
        "file": row["file"],
        "test_name": row["name"],
        "passed": bool(row["passed"]),
        "timestamp": row["time"],
        "error": row["error"],
        "flip": row["flip"],
        "flaky": bool(row["is_flaky"]),
    }
