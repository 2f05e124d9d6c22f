"""Builds a new journal from a damaged one, and swaps the two."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from types import NoneType
from typing import Any, NamedTuple

import wm
from wm_plugins.features.recovery.pages import rows_in

_JOURNAL = "journal.db"
_KEPT = f"{_JOURNAL}.damaged-"
# A row of format 1: an event's fields, of which the position is in the rowid, and `blank`.
_COLUMNS = (str, str, str, str, int, str, str | None, str, str, str, int, int, NoneType, int)


class Recovery(NamedTuple):
    recovered: int
    lost: int
    """Gaps among the positions. Events after the last readable one leave none."""
    kept: str


def kept_files(project: wm.Project) -> list[Path]:
    return sorted(project.location.data.glob(f"{_KEPT}*Z"))


def recover(project: wm.Project) -> Recovery | None:
    """None if the journal is sound."""
    file = project.data / _JOURNAL
    if _is_sound(project, file):
        return None
    with ExitStack() as stack:
        draft = Path(stack.enter_context(TemporaryDirectory(".recovering", ".", project.data)))
        with suppress(wm.Damaged):  # what cannot be locked cannot be written to either
            stack.enter_context(stack.enter_context(closing(wm.Database(file))).write())
        kept = _keep(file)
        events = _events_in(kept)
        with closing(_sqlite(project).open(draft)) as storage:
            storage.append(list(_without_stray_blanks(events)))
        for suffix in ("-wal", "-shm"):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
        os.replace(draft / _JOURNAL, file)
    project.refold()
    last = max((event.position for event in events), default=0)
    return Recovery(len(events), max(last - len(events), 0), str(kept))


def _sqlite(project: wm.Project) -> wm.StorageBackend:
    return next(x for x in project.plugins.collect(wm.hookspecs.wm_storage) if x.name == "sqlite")


def _is_sound(project: wm.Project, file: Path) -> bool:
    try:
        for _ in project.journal.read():
            pass
        if file.exists():
            with closing(wm.Database(file)) as database, database.connect() as db:
                return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except wm.WmError as error:
        # SQLite takes a garbled name in the schema for a mistake in the query.
        is_garbled = getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        if not file.exists() or not (is_garbled or isinstance(error, wm.Damaged)):
            raise
        return False
    return True


def _keep(file: Path) -> Path:
    """A copy, with its log under the name that SQLite's own tools look for."""
    kept = file.with_name(f"{_KEPT}{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}")
    for suffix in ("-wal", ""):
        if os.path.exists(f"{file}{suffix}"):
            with open(shutil.copy(f"{file}{suffix}", f"{kept}{suffix}"), "r+b") as copy:
                os.fsync(copy.fileno())
    return kept


def _events_in(file: Path) -> list[wm.Event]:
    log = Path(f"{file}-wal")
    events: dict[str, wm.Event] = {}
    for position, row in rows_in(file.read_bytes(), log.read_bytes() if log.exists() else b""):
        # Another copy of a row must not bring back what was erased.
        if (event := _event(position, row)) and (event.id not in events or event.type == wm.BLANK):
            events[event.id] = event
    return sorted(events.values(), key=lambda event: event.position)


def _event(position: int, row: list[Any]) -> wm.Event | None:
    if len(row) != len(_COLUMNS) or not all(map(isinstance, row, _COLUMNS)):
        return None
    *plain, cause, body, shareable, clock, _, is_blank = row
    if is_blank:
        return wm.Event.blank(row[0], row[1], row[2], shareable, clock)._replace(position=position)
    with suppress(ValueError):
        event = wm.Event._make(
            (*plain, json.loads(cause), json.loads(body), bool(shareable), clock, position)
        )
        datetime.fromisoformat(event.time)
        if isinstance(event.cause, dict) and isinstance(event.body, dict):
            return event
    return None


def _without_stray_blanks(events: list[wm.Event]) -> Iterator[wm.Event]:
    """A storage hides what is left of an erased event only if it has the tombstone too."""
    tombstones: dict[str, list[wm.Event]] = {}
    for event in events:
        if event.type == wm.ERASED:
            tombstones.setdefault(event.subject, []).append(event)
    for event in events:
        if event.type != wm.BLANK or any(
            x.erases(event) for x in tombstones.get(event.subject, ())
        ):
            yield event
