"""Tells what a shell command changed, by looking at the checkout before and after it.

Git can give back any file that is clean, so copies are kept only of the others.
"""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import wm

_BRINGS_CONTENT = re.compile(
    r"\bgit(?: +(?:-[cC] +\S+|--\S+))* +"
    r"(?:stash|checkout|restore|switch|reset|merge|pull|rebase|revert|cherry-pick)\b"
)
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_MAX_FILES = 300


class _Status(NamedTuple):
    head: str
    unsaved: set[str]
    """Source files whose text git does not have at HEAD."""
    conflicted: set[str]


class Worktree:
    def __init__(self, project: wm.Project, db: sqlite3.Connection) -> None:
        self._project = project
        self._db = db
        self._checkout = os.fsencode(project.root)

    def look(self) -> None:
        """Take the files as they are now for granted, whoever changed them."""
        self._save(self._status())

    def changes_by(self, command: str) -> list[wm.Change]:
        """What differs from the last look, leaving out what git itself brought in."""
        last = self._db.execute("SELECT head FROM heads WHERE checkout = ?", (self._checkout,))
        old_head, status = next(last, (None,))[0], self._status()
        changes = []
        if old_head is not None:
            stamps = self._stamps()
            paths = {x for x in status.unsaved if stamps.get(x) != self._stamp(x)}
            if not self._project.location.git_dir:
                paths |= stamps.keys() - status.unsaved
            if old_head != status.head and self._moved_by_commits(old_head):
                paths |= set(
                    self._sources(
                        self._git_paths("diff", "--name-only", "--no-renames", old_head, "HEAD")
                    )
                )
            elif old_head != status.head:
                old_head, paths = status.head, paths - stamps.keys()
            for path in sorted(paths - status.conflicted)[:_MAX_FILES]:
                if not (_BRINGS_CONTENT.search(command) and self._is_known_to_git(path)):
                    changes.append(wm.Change(path, self.last_seen(path, old_head), self.text(path)))
        self._save(status)
        return [change for change in changes if change.before != change.after]

    def last_seen(self, path: str, head: str = "HEAD") -> str | None:
        key = (self._checkout, os.fsencode(path))
        for (text,) in self._db.execute(
            "SELECT text FROM seen WHERE checkout = ? AND path = ?", key
        ):
            return None if text is None else str(text)
        language = self._project.languages.of(path)
        if not self._project.location.git_dir or language is None:
            return None
        data = wm.git(self._project.root, "cat-file", "blob", f"{head}:{path}", ok=(0, 128))
        try:
            return wm.mask_text(language.decode(data)) if data else None
        except wm.Unreadable:
            return None

    def note(self, path: str) -> str | None:
        """Look at one file, and return its text."""
        row = (self._checkout, os.fsencode(path), self._stamp(path), text := self.text(path))
        self._db.execute("REPLACE INTO seen VALUES (?, ?, ?, ?)", row)
        return text

    def text(self, path: str) -> str | None:
        try:
            text = self._project.read(path)
        except wm.WmError:
            return None
        return text and wm.mask_text(text)

    def came_from_git(self, path: str, since: float) -> bool:
        """Whether a pull, checkout, stash or restore gave a file its text, after a given time."""
        if not self._project.location.git_dir or not self._is_known_to_git(path):
            return False
        root = self._project.root
        moves = wm.git(root, "log", "-g", "-n50", "--date=unix", "--format=%gd %gs", ok=(0, 128))
        for when, action in re.findall(r"@\{(\d+)\} (.*)", os.fsdecode(moves)):
            if int(when) >= int(since) and not action.startswith("commit"):
                return True
        blob = wm.git(root, "hash-object", "--no-filters", "--", path).decode().strip()
        older = (
            "--all",
            f"--until={int(since) - 1}",
            f"--find-object={blob}",
            "--format=%h",
            "-n1",
        )
        return bool(wm.git(root, "--literal-pathspecs", "log", "-s", *older, "--", path))

    def _save(self, status: _Status) -> None:
        stamps = self._stamps()
        gone = [(self._checkout, os.fsencode(path)) for path in stamps.keys() - status.unsaved]
        self._db.executemany("DELETE FROM seen WHERE checkout = ? AND path = ?", gone)
        for path in status.unsaved:
            if wm.current_operation().time_left() < 1:
                # Without a whole look nothing is blamed on the next command; later looks finish it.
                self._db.execute("DELETE FROM heads WHERE checkout = ?", (self._checkout,))
                return
            if stamps.get(path) != self._stamp(path):
                self.note(path)
        self._db.execute("REPLACE INTO heads VALUES (?, ?)", (self._checkout, status.head))

    def _stamp(self, path: str) -> str:
        return wm.stamp(f"{self._project.root}/{path}") or "absent"

    def _stamps(self) -> dict[str, str]:
        rows = self._db.execute(
            "SELECT path, stamp FROM seen WHERE checkout = ?", (self._checkout,)
        )
        return {os.fsdecode(path): stamp for path, stamp in rows}

    def _status(self) -> _Status:
        if not self._project.location.git_dir:
            return _Status("", set(self._sources(self._project.index.all_files())), set())
        head, states = "", {}
        options = ("--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall")
        for line in self._git_paths("status", "--porcelain=v2", *options):
            if line.startswith("# branch.oid "):
                head = line.split()[-1]
            elif line[0] in _FIELDS_BEFORE_PATH:
                states[line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1]] = line[0]
        conflicted = {path for path, state in states.items() if state == "u"}
        return _Status(head, set(self._sources(list(states))), conflicted)

    def _sources(self, paths: list[str]) -> Iterator[str]:
        project = self._project
        sources = filter(project.languages.of, paths)
        return (x for x in sources if not project.index.is_dependency(f"{project.index.root}/{x}"))

    def _moved_by_commits(self, old_head: str) -> bool:
        """Whether HEAD got here by committing, not by a pull or a checkout."""
        for entry in self._git_paths("log", "--walk-reflogs", "-n50", "--format=%H %gs"):
            commit, _, action = entry.partition(" ")
            if commit == old_head:
                return True
            if not action.startswith(("commit:", "commit (amend):")):
                break
        return False

    def _is_known_to_git(self, path: str) -> bool:
        root = self._project.root
        blob = wm.git(root, "hash-object", "--no-filters", "--", path, ok=(0, 128))
        return not blob or b"missing" not in wm.git(root, "cat-file", "--batch-check", stdin=blob)

    def _git_paths(self, command: str, *arguments: str) -> list[str]:
        return wm.git_paths(self._project.root, command, *arguments)
