"""Remembers which lines agents wrote, to notice when a person changes them."""

from __future__ import annotations

import json
import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

import wm
from wm.kit import Excerpt
from wm_plugins.features.guard.scratchpad import KEPT_FOR_SECONDS
from wm_plugins.features.guard.worktree import Worktree

_MAX_FILES = 100
_LONGEST_CALL_SECONDS = 15 * 60
# What a formatter may add, drop or exchange.
_LAYOUT = re.compile(r"[\s\"'`,;(){}\\]")


class Authorship:
    def __init__(self, project: wm.Project, db: sqlite3.Connection) -> None:
        self._project, self._db = project, db
        self._checkout = os.fsencode(project.root)
        self._worktree = Worktree(project, db)

    def expect(self, event: wm.AgentEvent) -> None:
        """What changes until this call is over is the agent's doing. No path stands for any."""
        inside = [x.path for x in event.edits if self._project.contains(x.path)]
        paths = [os.fsencode(self._project.relative(x)) for x in inside] if event.edits else [None]
        rows = [(event.session, time.time(), self._checkout, x, event.tool_use) for x in paths]
        self._db.executemany("INSERT INTO pending VALUES (?, ?, ?, ?, ?)", rows)

    def settle(self, event: wm.AgentEvent) -> None:
        """After a call, or between turns, when every call of the session is over."""
        self._db.execute(
            "DELETE FROM pending WHERE time < ? OR session = ? AND (? OR call IS ?)",
            (
                time.time() - _LONGEST_CALL_SECONDS,
                event.session,
                not event.step.startswith("after_"),
                event.tool_use,
            ),
        )

    def credit(self, session: str, change: wm.Change) -> None:
        key = (self._checkout, os.fsencode(change.path))
        row = self._db.execute("SELECT own FROM written WHERE checkout = ? AND path = ?", key)
        own = {*json.loads(next(row, ["[]"])[0]), *_lines(change.after) - _lines(change.before)}
        self._save(change.path, session, time.time(), own, change.after)
        self._db.execute(
            "DELETE FROM written WHERE time < ? OR rowid IN"
            " (SELECT rowid FROM written ORDER BY time DESC LIMIT -1 OFFSET ?)",
            (time.time() - KEPT_FOR_SECONDS, _MAX_FILES),
        )

    def follow_command(self) -> None:
        """Whatever else an agent's command did to these files, such as a stash, is no person's."""
        for path, session, when, own, _ in list(self._changed()):
            self._save(path, session, when, own, self._worktree.text(path))

    def corrections(self) -> list[tuple[str, wm.Correction]]:
        """What people have made of agents' lines since the last look, each with that session."""
        rows = self._db.execute(
            "SELECT path FROM pending WHERE checkout = ? AND time > ?",
            (self._checkout, time.time() - _LONGEST_CALL_SECONDS),
        )
        busy, found = {row[0] for row in rows}, []
        for path, session, when, own, written in () if None in busy else list(self._changed()):
            if os.fsencode(path) in busy:
                continue
            text = self._worktree.text(path)
            if text and (before := _with_own_lines(written, text, own)) != text:
                if not self._is_finished(path, written, text):
                    continue
                if not self._worktree.came_from_git(path, when):
                    found.append((session, wm.Correction(path, before, text)))
            self._save(path, session, when, own, text)
        return found

    def _is_finished(self, path: str, written: str, text: str) -> bool:
        """An editor may save a line that is half typed."""
        old, new = (Excerpt.of(self._project, path, each) for each in (written, text))
        return "\n<<<<<<< " not in f"\n{text}" and (new.parses or not old.parses)

    def _changed(self) -> Iterator[tuple[str, str, float, set[str], str]]:
        stamps = "SELECT rowid, path, stamp FROM written WHERE checkout = ?"
        for row, path, stamp in self._db.execute(stamps, (self._checkout,)).fetchall():
            if wm.stamp(self._project.root / os.fsdecode(path)) != stamp:
                rest = "SELECT session, time, own, text FROM written WHERE rowid = ?"
                session, when, own, text = self._db.execute(rest, (row,)).fetchone()
                yield os.fsdecode(path), session, when, set(json.loads(own)), text

    def _save(self, path: str, session: str, when: float, own: set[str], text: str | None) -> None:
        key = (self._checkout, os.fsencode(path))
        if own := own & _lines(text):
            stamp = wm.stamp(self._project.root / path)
            row = (*key, session, when, stamp, json.dumps(list(own)), text)
            self._db.execute("REPLACE INTO written VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        else:
            self._db.execute("DELETE FROM written WHERE checkout = ? AND path = ?", key)


def _lines(text: str | None) -> set[str]:
    """By content, so that they are still known when a formatter has been over them."""
    return set(map(_content, (text or "").split("\n"))) - {""}


def _content(line: str) -> str:
    return _LAYOUT.sub("", line)


def _with_own_lines(written: str, text: str, own: set[str]) -> str:
    """Today's text, with the agent's lines back where a person changed more than layout."""
    if written == text:
        return text
    old, new = written.split("\n"), text.split("\n")
    lost = Counter(_tokens(old)) - Counter(_tokens(new))  # a formatter only moves tokens
    gained = Counter(_tokens(new)) - Counter(_tokens(old))
    lines = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        was, now = old[start:end], new[new_start:new_end]
        is_own = tag != "equal" and not own.isdisjoint(map(_content, was))
        old_tokens, new_tokens = (_tokens(was), _tokens(now)) if is_own else ([], [])
        differs = lost.keys() & old_tokens or gained.keys() & new_tokens
        lines += was if differs and old_tokens != new_tokens else now
    return "\n".join(lines)


def _tokens(lines: list[str]) -> list[str]:
    return re.findall(r"\w+|\S", _LAYOUT.sub(" ", "\n".join(lines)))
