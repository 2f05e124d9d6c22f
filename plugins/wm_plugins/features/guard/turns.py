"""Follows what a session changes during a turn, and checks it again when the turn ends."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import wm
from wm.kit import AgentChange
from wm_plugins.features.guard.authorship import Authorship
from wm_plugins.features.guard.reading_only import only_reads
from wm_plugins.features.guard.scratchpad import KEPT_FOR_SECONDS, scratchpad
from wm_plugins.features.guard.worktree import Worktree

_CHANGES_KEPT = 300


class Edits:
    """The `wm.kit.EditLog` service."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def agent_changes(self, since: float) -> list[AgentChange]:
        with scratchpad(self._project) as db:
            rows = db.execute(
                "SELECT session, time, by_command, path, before, after FROM changes"
                " WHERE checkout = ? AND time >= ? ORDER BY rowid",
                (os.fsencode(self._project.root), since),
            ).fetchall()
        return [
            AgentChange(session, when, wm.Change(os.fsdecode(path), *texts), bool(by_command))
            for session, when, by_command, path, *texts in rows
        ]


def follow(project: wm.Project, event: wm.AgentEvent) -> None:
    if event.step.endswith("_command") and only_reads(event.text):
        return
    with scratchpad(project) as db:
        worktree, authorship = Worktree(project, db), Authorship(project, db)
        if event.step == "before_command":
            worktree.look()
            authorship.expect(event)
            return
        is_command = event.step == "after_command"
        changes = (
            worktree.changes_by(event.text) if is_command else _edits(project, event, worktree)
        )
        for change in changes:
            where = (os.fsencode(project.root), os.fsencode(change.path))
            row = (event.session, time.time(), *where, is_command, change.before, change.after)
            db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, 1, ?, ?)", row)
            authorship.credit(event.session, change)
        if is_command:
            authorship.follow_command()
        authorship.settle(event)


def still_standing(project: wm.Project, session: str) -> list[wm.Finding]:
    """What the session's own changes have introduced and not mended. The turn is then over."""
    with scratchpad(project) as db:
        rows = db.execute(
            "SELECT checkout, path, before, after FROM changes WHERE session = ? AND is_open"
            " ORDER BY rowid",
            (session,),
        ).fetchall()
        db.execute("UPDATE changes SET is_open = 0 WHERE session = ? AND is_open", (session,))
        db.execute(
            "DELETE FROM changes WHERE time < ?"
            " OR NOT is_open AND rowid <= (SELECT max(rowid) FROM changes) - ?",
            (time.time() - KEPT_FOR_SECONDS, _CHANGES_KEPT),
        )
    by_checkout: dict[Path, list[wm.Change]] = {}
    for checkout, path, before, after in rows:
        change = wm.Change(os.fsdecode(path), before, after)
        _add(by_checkout.setdefault(Path(os.fsdecode(checkout)), []), change)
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
        return {
            x.rule
            for each in stretches
            for x in wm.check(project, [each], thorough=True, landed=True)
        }

    for finding in wm.check(project, changes, thorough=True, landed=True):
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
            original = edit.original and wm.mask_text(wm.normalise(edit.original))
            before = worktree.last_seen(path) if original is None else original
            yield wm.Change(path, before, worktree.note(path))


def _add(stretches: list[wm.Change], change: wm.Change) -> None:
    """A change that starts where the session's last one to that file ended extends it."""
    last = max((n for n, each in enumerate(stretches) if each.path == change.path), default=None)
    if last is not None and stretches[last].after == change.before:
        stretches[last] = stretches[last]._replace(after=change.after)
    else:
        stretches.append(change)
