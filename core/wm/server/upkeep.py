"""Calls the plugins' background work while a server runs."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wm import debug, hookspecs
from wm.errors import explain
from wm.operations import operation
from wm.project import Project

# A client lists the tools right after it connects, and should not have to share the processor.
_FIRST_SECONDS = 2
_EVERY_SECONDS = 60
_LIMIT_SECONDS = 300
# After each of its hundreds of system calls, a hook waits this long for a busy thread to yield.
_THREAD_TURN_SECONDS = 0.0002


@contextmanager
def keeping_up(get_project: Callable[[], Project]) -> Iterator[None]:
    ended = threading.Event()

    def work() -> None:
        pause, upkeep = _FIRST_SECONDS, _Upkeep()
        while not ended.wait(pause):
            try:
                upkeep.run(get_project())
            except Exception as error:  # such as a project whose folder is gone
                print(f"wm: no background work: {explain(error)}", file=sys.stderr)
            pause = _EVERY_SECONDS

    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    threading.Thread(target=work, name="upkeep", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


class _Upkeep:
    def __init__(self) -> None:
        self._reader: threading.Thread | None = None
        self._reading_problems: list[str] = []

    def run(self, project: Project) -> None:
        if not project.location.has_memory:
            return
        if self._reader is None:
            self._reader = threading.Thread(target=self._read_ahead, args=(project,), daemon=True)
            self._reader.start()
        with operation(_LIMIT_SECONDS) as current:
            project.plugins.notify(hookspecs.wm_upkeep, project=project)
        debug.log(f"upkeep ran, with {len(current.problems)} problems")
        problems, self._reading_problems = current.problems + self._reading_problems, []
        project.background_problems = [f"in the background, {x}" for x in problems]

    def _read_ahead(self, project: Project) -> None:
        from wm.reading_ahead import read_ahead

        self._reading_problems = read_ahead(project.root)
