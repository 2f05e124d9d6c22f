"""Records agents' sessions and their edits."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, Literal

import wm
from wm.kit import EditLog

if TYPE_CHECKING:
    import sqlite_utils

SESSIONS = wm.Stream("sessions")
_DIFF_LINES = 400
_DIFF_WIDTH = 500
_LONGEST_HOOK_SECONDS = 10

EventType = Literal[
    "file_edit",
    "file_create",
    "file_delete",
    "test_run",
    "lint_run",
    "user_correction",
    "tool_call",
]


class Sessions(wm.Projection):
    name = "sessions"
    version = 1
    streams = (SESSIONS.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        db.table("sessions").create({"id": str, "first_seen": str, "last_seen": str}, pk="id")

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.session:
            db.execute(
                "INSERT INTO sessions VALUES (?1, ?2, ?2) ON CONFLICT DO UPDATE SET last_seen = ?2",
                (event.session, event.time),
            )

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM sessions WHERE id = ?", (subject,))


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    yield "sessions", project.view(Sessions).rows("SELECT count(*) FROM sessions")[0][0]


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    yield wm.Tool(record_event)


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> None:
    def record(type: str, body: wm.Json, key: str | None = None) -> wm.Event:
        return SESSIONS.event(
            type,
            event.session,
            body,
            author="agent",
            session=event.session,
            cause=event.cause,
            key=key,
        )

    if event.step in ("session_start", "session_end"):
        type = "session.started" if event.step == "session_start" else "session.ended"
        project.journal.append(record(type, {"client": event.client, "reason": event.text}))
    elif event.step in ("after_edit", "after_command") and (edits := [*_edits(project, event)]):
        project.journal.append(*(record("file.edited", body, key) for body, key in edits))


def _edits(project: wm.Project, event: wm.AgentEvent) -> Iterable[tuple[wm.Json, str | None]]:
    """The body of an event for each changed file, with a key against recording it twice."""
    if event.step == "after_command" and (log := project.service(EditLog)):
        for each in log.agent_changes(time.time() - _LONGEST_HOOK_SECONDS):
            if each.by_command and each.session == event.session:
                path = each.change.path
                yield {"path": path, "diff": _diff(each.change)}, f"{each.time} {path}"
    for edit in event.edits:
        if not project.contains(edit.path):
            continue
        body = {"path": project.relative(edit.path)}
        # Other files, such as .env, hold secrets in shapes that no mask knows.
        if project.languages.of(body["path"]):
            with suppress(wm.Unreadable):
                body["diff"] = _diff(project.change(edit, landed=True))
        yield body, event.tool_use and f"{event.tool_use} {body['path']}"


def _diff(change: wm.Change) -> str:
    from difflib import unified_diff

    # Masked whole, since a hunk can cut a secret off from what marks it as one.
    before, after = (wm.mask_text(text or "").split("\n") for text in change[1:])
    lines = islice(unified_diff(before, after, n=1, lineterm=""), 2, _DIFF_LINES)
    return "\n".join(line[:_DIFF_WIDTH] for line in lines)


def record_event(
    project: wm.Project,
    event_type: EventType,
    session_id: str | None = None,
    description: str = "",
    entities: Annotated[list[str] | None, "Files or symbols involved."] = None,
    reasoning: str | None = None,
    evidence: Annotated[
        dict[str, Any] | None, "Such as tool_name, tool_input, tool_output."
    ] = None,
    success: bool = True,
    file_path: str | None = None,
) -> wm.Json:
    """Record something that happened in a session. Hooks record edits by themselves."""
    body = {
        "event_type": event_type,
        "description": description,
        "entities": entities or [],
        "reasoning": reasoning,
        "evidence": evidence or {},
        "success": success,
        "path": file_path and project.relative(file_path),
    }
    event = SESSIONS.event(
        "event.reported", session_id or "unknown", body, author="agent", session=session_id
    )
    project.journal.append(event)
    return {"event_id": event.id, "status": "recorded"}
