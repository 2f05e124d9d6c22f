"""What the guard has found and what came of it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import sqlite_utils

GUARD = wm.Stream("guard")
_OUTCOMES = ("denied", "asked", "accepted", "held", "noted")
_COLUMNS = ("subject", "session", "tool_use", "time", "attempt", "outcome", "path", "rule", "line")


class Findings(wm.Projection):
    name = "findings"
    version = 2
    streams = (GUARD.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        findings = db.table("findings").create(dict.fromkeys(_COLUMNS, str))
        findings.create_index(["subject"])
        findings.create_index(["session", "outcome"])

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        body = event.body
        if event.type == "finding.raised":
            where = (event.subject, event.session, event.cause.get("tool_use"), event.time)
            row = (*where, *(body[key] for key in _COLUMNS[4:]))
            db.execute("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        elif event.type == "findings.accepted":
            db.execute(
                "UPDATE findings SET outcome = 'accepted'"
                " WHERE session = ? AND outcome = 'asked' AND attempt = ?",
                (event.session, body["attempt"]),
            )

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM findings WHERE subject = ?", (subject,))


class Log:
    """Also the `wm.kit.FindingLog` service."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def record(
        self,
        outcomes: Iterable[tuple[str, wm.Finding]],
        event: wm.AgentEvent | None = None,
        attempt: str | None = None,
    ) -> None:
        events = [
            GUARD.event(
                "finding.raised",
                finding.subject or finding.path or finding.rule,
                {"outcome": outcome, "attempt": attempt}
                | {key: getattr(finding, key) for key in ("source", "rule", "path", "line")},
                author="wm",
                session=event and event.session,
                cause=event and event.cause,
            )
            for outcome, finding in outcomes
        ]
        if events:
            self._project.journal.append(*events)

    def was_denied(self, session: str, attempt: str) -> bool:
        return bool(
            self._where("session = ? AND outcome = 'denied' AND attempt = ?", session, attempt)
        )

    def accept_if_asked(self, event: wm.AgentEvent) -> None:
        """An edit that lands after wm asked about it has the user's consent."""
        asked = self._where(
            "session = ? AND outcome = 'asked' AND tool_use IS ?", event.session, event.tool_use
        )
        if asked:
            body = {"attempt": asked[-1]["attempt"]}
            accepted = GUARD.event(
                "findings.accepted",
                event.session,
                body,
                author="human",
                session=event.session,
                cause=event.cause,
            )
            self._project.journal.append(accepted)

    def accepted_findings(self, session: str) -> set[tuple[str, str]]:
        """The path and rule of each finding that the user let through."""
        rows = self._where("session = ? AND outcome = 'accepted'", session)
        return {(row["path"], row["rule"]) for row in rows}

    def times_found(self, subject: str) -> int:
        sql = "SELECT count(*) FROM findings WHERE subject = ?"
        return int(self._project.view(Findings).rows(sql, subject)[0][0])

    def last_found(self, subject: str) -> str | None:
        sql = "SELECT max(time) FROM findings WHERE subject = ?"
        time: str | None = self._project.view(Findings).rows(sql, subject)[0][0]
        return time

    def exceptions_to(self, subject: str) -> list[str]:
        rows = self._where("subject = ? AND outcome = 'accepted'", subject)
        return [f"{row['path']}:{row['line']}" if row["path"] else "a command" for row in rows]

    def findings_by_path(self) -> dict[str, int]:
        sql = "SELECT path, count(*) FROM findings WHERE path != '' GROUP BY path"
        return {row[0]: row[1] for row in self._project.view(Findings).rows(sql)}

    def counts(self) -> dict[str, int]:
        """Of all findings, and by what came of them."""
        sql = "SELECT outcome, count(*) FROM findings GROUP BY outcome"
        found = {row[0]: row[1] for row in self._project.view(Findings).rows(sql)}
        return {"findings": sum(found.values()), **{x: found.get(x, 0) for x in _OUTCOMES}}

    def _where(self, condition: str, *parameters: object) -> list[sqlite3.Row]:
        return self._project.view(Findings).rows(
            f"SELECT * FROM findings WHERE {condition}", *parameters
        )
