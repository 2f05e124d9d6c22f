"""`recall_transcript_range`: lines of a past session of this project."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import wm
from wm.kit.transcripts import abridged, gist, parsed_row, transcript_lines

if TYPE_CHECKING:
    import sqlite_utils

_MAX_LINES = 200
_MAX_CHARACTERS = 30_000
_ROWS_BEFORE_A_FOLDER = 200


class Transcripts(wm.Projection):
    name = "transcripts"
    version = 1
    streams = ("sessions", "decisions")

    def create(self, db: sqlite_utils.Database) -> None:
        db.table("transcripts").create({"session": str, "file": str, "began": int}, pk="session")

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.session and event.cause.get("transcript") and not event.shareable:
            db.execute(
                "INSERT INTO transcripts VALUES (?1, ?2, ?3)"
                " ON CONFLICT DO UPDATE SET file = ?2, began = ?3 WHERE ?3 >= began",
                (event.session, event.cause["transcript"], event.type == "session.started"),
            )

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM transcripts WHERE session = ?", (subject,))


def recall_transcript_range(
    project: wm.Project, session_id: str, line_start: int | None = None, line_end: int | None = None
) -> wm.Json:
    """Read lines (from 1, inclusive) of the transcript of a past session of this project."""
    first = 1 if line_start is None else line_start
    if first < 1 or (line_end is not None and line_end < first):
        raise wm.WmError("Lines count from 1, and a range cannot end before it starts.")
    session, file = _transcript_of(project, session_id)
    lines: list[wm.Json] = []
    total, room, next_line = 0, _MAX_CHARACTERS, None
    for total, line in transcript_lines(file):
        if total < first or next_line or (line_end and total > line_end):
            continue
        row = _row(line, total)
        room -= len(json.dumps(row, ensure_ascii=False))
        if room < 0 or len(lines) == _MAX_LINES:
            next_line = total
        else:
            lines.append(row)
    return {
        "session_id": session,
        "path": file,
        "total_lines": total,
        "lines": lines,
        "truncated": next_line is not None,
        "next_line": next_line,
    }


def _row(line: bytes, number: int) -> wm.Json:
    row = abridged(parsed_row(line))
    if len(json.dumps(row, ensure_ascii=False)) > _MAX_CHARACTERS // 2:
        row = {"_raw": f"[too long to show] {gist(row)}"}
    return {**row, "_line": number}


def _transcript_of(project: wm.Project, session: str) -> tuple[str, str]:
    known = project.view(Transcripts).rows(
        "SELECT * FROM transcripts WHERE substr(session, 1, length(?1)) = ?1 AND ?1 != ''"
        " ORDER BY session != ?1",
        session,
    )
    if len(known) > 1 and known[0]["session"] != session:
        raise wm.WmError(f"{session!r} fits {len(known)} sessions. Give one id in full.")
    # A session of another project is recorded here too if it edits a file of this one.
    if known and (known[0]["began"] or _ran_here(project, known[0]["file"]) is not False):
        return known[0]["session"], known[0]["file"]
    for file in _claude_transcripts(session):
        # The folder's name is not enough: `my-app` and `my app` share one.
        is_named_here = file.parent.name == re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
        ran_here = _ran_here(project, file)
        if ran_here or (ran_here is None and is_named_here):
            return session, str(file)
    raise wm.WmError(
        f"This project has no transcript of a session {session[:80]!r}. "
        "`wm decisions` and `wm why` show session ids."
    )


def _claude_transcripts(session: str) -> list[Path]:
    """For sessions from before wm was set up."""
    folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    is_plain = re.fullmatch(r"[\w-]{1,100}", session)
    return sorted(folder.glob(f"projects/*/{session}.jsonl")) if is_plain else []


def _ran_here(project: wm.Project, file: str | Path) -> bool | None:
    """None if the transcript names no folder."""
    for _, line in islice(transcript_lines(file), _ROWS_BEFORE_A_FOLDER):
        if isinstance(folder := parsed_row(line).get("cwd"), str):
            return project.contains(Path(folder))
    return None
