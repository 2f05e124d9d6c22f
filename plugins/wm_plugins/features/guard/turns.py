"""Follows what a session changes during a turn, and checks it again when the turn ends."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import wm
from wm_plugins.features.guard.worktree import Worktree

_SCHEMA = 1
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600
_database = cache(wm.Database)


def follow(project: wm.Project, event: wm.AgentEvent) -> None:
    with _scratch(project) as db:
        worktree = Worktree(project, db)
        if event.step == "before_command":
            worktree.look()
            return
        is_command = event.step == "after_command"
        changes = (
            worktree.changes_by(event.text) if is_command else _edits(project, event, worktree)
        )
        for change in changes:
            _add(db, (event.session, os.fsencode(project.root), os.fsencode(change.path)), change)


def still_standing(project: wm.Project, session: str) -> list[wm.Finding]:
    """What the session's own changes have introduced and not mended. The turn is then forgotten."""
    with _scratch(project) as db:
        rows = db.execute(
            "SELECT checkout, path, before, after FROM changes WHERE session = ? ORDER BY rowid",
            (session,),
        ).fetchall()
        abandoned = time.time() - _ABANDONED_AFTER_SECONDS
        db.execute("DELETE FROM changes WHERE session = ? OR time < ?", (session, abandoned))
    by_checkout: dict[Path, list[wm.Change]] = {}
    for checkout, path, before, after in rows:
        change = wm.Change(os.fsdecode(path), before, after)
        by_checkout.setdefault(Path(os.fsdecode(checkout)), []).append(change)
    return [
        finding
        for root, changes in by_checkout.items()
        if root.is_dir()
        for finding in _recheck(project.worktree(root), changes)
    ]


def _recheck(project: wm.Project, own: list[wm.Change]) -> Iterator[wm.Finding]:
    whole: dict[str, wm.Change] = {}
    for change in own:
        try:
            whole.setdefault(change.path, change._replace(after=project.read(change.path)))
        except wm.WmError:
            continue  # now binary, huge or a link out of the project
    changes = [_unmasked(_followed_across_a_move(x, whole.values())) for x in whole.values()]

    @cache
    def own_rules(path: str) -> set[str] | None:
        """What the session itself broke in a file; None if no one else wrote to it."""
        stretches, now = [change for change in own if change.path == path], whole[path].after
        if len(stretches) == 1 and stretches[0].after == (now and wm.mask_text(now)):
            return None
        return {x.rule for each in stretches for x in wm.check(project, [each], thorough=True)}

    for finding in wm.check(project, changes, thorough=True):
        if finding.holds and ((rules := own_rules(finding.path)) is None or finding.rule in rules):
            yield finding


def _followed_across_a_move(change: wm.Change, others: Iterable[wm.Change]) -> wm.Change:
    if change.before is None and change.after:
        lines = set(wm.mask_text(change.after).split("\n"))
        for other in others:
            old = set((other.before or "").split("\n"))
            if other.after is None and 2 * len(old & lines) > len(old | lines):
                return change._replace(before=other.before)
    return change


def _unmasked(change: wm.Change) -> wm.Change:
    """Restores the lines of the stored text that masking altered and that are still in the file."""
    if not change.before or not change.after:
        return change
    real = dict(zip(wm.mask_text(change.after).split("\n"), change.after.split("\n"), strict=True))
    return change._replace(before="\n".join(real.get(x, x) for x in change.before.split("\n")))


def _edits(project: wm.Project, event: wm.AgentEvent, worktree: Worktree) -> Iterator[wm.Change]:
    for edit in event.edits:
        if project.contains(edit.path) and project.languages.of(edit.path.name):
            path = project.relative(edit.path)
            original = edit.original and wm.mask_text(edit.original.replace("\r\n", "\n"))
            before = worktree.last_seen(path) if original is None else original
            yield wm.Change(path, before, worktree.note(path))


def _add(db: sqlite3.Connection, key: tuple[object, ...], change: wm.Change) -> None:
    """A change that starts where the session's last one ended extends it."""
    extended = db.execute(
        "UPDATE changes SET after = ? WHERE after IS ? AND rowid ="
        " (SELECT max(rowid) FROM changes WHERE session = ? AND checkout = ? AND path = ?)",
        (change.after, change.before, *key),
    )
    if not extended.rowcount:
        row = (*key, change.before, change.after, time.time())
        db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", row)


@contextmanager
def _scratch(project: wm.Project) -> Iterator[sqlite3.Connection]:
    """Masked texts that matter only until a turn ends, so they are not in the journal."""
    database = _database(project.data / "turns.db")
    try:
        with database.write() as db:
            if wm.schema_version(db) != _SCHEMA:
                _create(db)
            yield db
    except wm.Damaged as damage:
        if damage.path == database.path:
            database.discard()
        raise


def _create(db: sqlite3.Connection) -> None:
    editor = wm.schema_editor(db)
    for table in editor.tables:
        table.drop()
    file = {"checkout": bytes, "path": bytes}
    editor.table("heads").create({"checkout": bytes, "head": str}, pk="checkout")
    editor.table("seen").create({**file, "stamp": str, "text": str}, pk=tuple(file))
    editor.table("changes").create(
        {"session": str, **file, "before": str, "after": str, "time": float}
    )
    db.execute(f"PRAGMA user_version = {_SCHEMA}")
