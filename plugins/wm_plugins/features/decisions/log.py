"""One log of decisions, from this plugin's events, the corrections and the guard's questions."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING, Any, Literal

import wm

if TYPE_CHECKING:
    import sqlite_utils

DECISIONS = wm.Stream("decisions")
MADE = "decision.made"

DecisionType = Literal["correction", "approval", "rejection"]
_DETAILS = ("tool_name", "agent_proposal", "human_correction", "file_path", "reasoning", "source")
_MAX_STRING, _MAX_DETAIL = 1000, 7000


class Decisions(wm.Projection):
    name = "decisions"
    version = 2
    streams = (DECISIONS.name, "corrections", "guard")

    def create(self, db: sqlite_utils.Database) -> None:
        columns = ("subject", "time", "session", "type", "path", "decision")
        decisions = db.table("decisions").create(dict.fromkeys(columns, str))
        decisions.create_index(["time"])
        decisions.create_index(["path", "time"])
        asked = dict.fromkeys(("subject", "session", "attempt", "path", "rule"), str)
        db.table("asked").create(asked).create_index(["attempt"])

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        body = event.body
        if event.type == MADE:
            _add(db, event, event.subject, body)
        elif event.type == "correction.made" and body.get("source") != "rejection":
            _add(db, event, event.id[:12], _correction(body))
        elif event.type == "finding.raised" and body["outcome"] == "asked":
            row = (event.subject, event.session, body["attempt"], body["path"], body["rule"])
            db.execute("INSERT INTO asked VALUES (?, ?, ?, ?, ?)", row)
        elif event.type == "findings.accepted":
            _add(db, event, event.id[:12], _approval(db, event))

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM decisions WHERE subject = ?", (subject,))
        db.execute("DELETE FROM asked WHERE subject = ?", (subject,))


def _correction(body: wm.Json) -> wm.Json:
    action = body.get("claude_action") or {}
    return {
        "decision_type": "correction",
        "tool_name": action.get("tool"),
        "agent_proposal": action,
        "human_correction": body.get("user_correction"),
        "file_path": body.get("path"),
        "reasoning": body.get("reason"),
        "source": body.get("source", "correction"),
    }


def _approval(db: sqlite3.Connection, event: wm.Event) -> wm.Json:
    asked = db.execute(
        "SELECT DISTINCT path, rule FROM asked WHERE session = ? AND attempt = ?",
        (event.session, event.body["attempt"]),
    ).fetchall()
    rules = ", ".join(dict.fromkeys(rule for _, rule in asked)) or "a finding"
    return {
        "decision_type": "approval",
        "file_path": next((path for path, _ in asked if path), None),
        "reasoning": f"Let through despite {rules}.",
        "source": "guard",
    }


def _add(db: sqlite3.Connection, event: wm.Event, id: str, body: wm.Json) -> None:
    decision: dict[str, Any] = {
        "id": id,
        "session_id": event.session,
        "timestamp": event.time,
        "decision_type": body["decision_type"],
        **{key: _short(body.get(key)) or None for key in _DETAILS},
        "transcript": event.cause.get("transcript"),
        "tool_use": event.cause.get("tool_use"),
    }
    for key, kind in {"agent_proposal": dict, "human_correction": dict, "reasoning": str}.items():
        if not isinstance(decision[key], kind | None):
            raise ValueError(f"`{key}` is of another type")
    row = (event.subject, event.time, event.session, body["decision_type"], decision["file_path"])
    db.execute("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)", (*row, json.dumps(decision)))


def _short(value: object) -> object:
    """Many short strings can be as long as a few long ones."""
    from wm.kit.transcripts import abridged

    short = abridged(value, _MAX_STRING)
    text = json.dumps(short, ensure_ascii=False)
    return short if len(text) <= _MAX_DETAIL else {"abridged": f"{text[:_MAX_STRING]}…"}


class Log:
    """Also the `wm.kit.DecisionLog` service."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def decisions(
        self,
        path: str | None = None,
        limit: int = 50,
        *,
        offset: int = 0,
        session: str | None = None,
        type: str | None = None,
    ) -> list[wm.Json]:
        given = {"path": path, "session": session, "type": type}
        wanted = {column: value for column, value in given.items() if value}
        condition = " AND ".join(f"{column} = ?" for column in wanted) or "true"
        rows = self._project.view(Decisions).rows(
            f"SELECT decision FROM decisions WHERE {condition}"
            " ORDER BY time DESC, rowid DESC LIMIT ? OFFSET ?",
            *wanted.values(),
            limit,
            offset,
        )
        return [json.loads(row[0]) for row in rows]

    def count(self) -> int:
        return int(self._project.view(Decisions).rows("SELECT count(*) FROM decisions")[0][0])
