"""Lets a linter that is too slow for the end of a turn finish afterwards, in a server.

Nothing here is stored: what it finds is told with the next prompt, or not at all.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import wm

is_served = threading.Event()
"""Set in a process that outlives the hook."""

Lint = Callable[[Sequence[wm.Change]], tuple[list[wm.Finding], list[str]]]


class Latecomer:
    """One linter's unfinished work in one checkout."""

    def __init__(self) -> None:
        self.seconds_needed = 0.0
        """By its last late run."""
        self._lock = threading.Lock()
        self._running = threading.Lock()
        self._changes: dict[str, wm.Change] = {}
        self._found: list[tuple[wm.Change, wm.Finding]] = []
        self._problems: list[str] = []

    def finish(self, changes: Sequence[wm.Change], lint: Lint) -> None:
        with self._lock:
            for change in changes:
                # An agent that was sent back changes a file again before it hears of this.
                first = self._changes.get(change.path, change)
                self._changes[change.path] = first._replace(after=change.after)
        threading.Thread(target=self._run, args=(lint,), daemon=True).start()

    def take(self, project: wm.Project) -> list[wm.Finding]:
        """The errors in files that are still as they were linted. Nothing until it is done."""
        with self._lock:
            if self._running.locked():
                return []
            found, problems = self._found, self._problems
            self._changes, self._found, self._problems = {}, [], []
        for problem in problems:
            wm.current_operation().report(problem)
        return [finding for change, finding in found if project.read(change.path) == change.after]

    def _run(self, lint: Lint) -> None:
        with self._running:
            with self._lock:
                changes, started = dict(self._changes), time.monotonic()
            findings, self._problems = lint(list(changes.values()))
            self._found = [(changes[x.path], x) for x in findings if x.holds]
            self.seconds_needed = time.monotonic() - started


@cache
def latecomers(checkout: Path) -> dict[str, Latecomer]:
    """By the linter's name."""
    return {}
