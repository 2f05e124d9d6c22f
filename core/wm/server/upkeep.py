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
        pause = _FIRST_SECONDS
        while not ended.wait(pause):
            try:
                _keep_up(get_project())
            except Exception as error:  # such as a project whose folder is gone
                print(f"wm: no background work: {explain(error)}", file=sys.stderr)
            pause = _EVERY_SECONDS

    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    threading.Thread(target=work, name="upkeep", daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _keep_up(project: Project) -> None:
    if not project.location.has_memory:
        return
    with operation(_LIMIT_SECONDS) as current:
        project.plugins.notify(hookspecs.wm_upkeep, project=project)
    debug.log(f"upkeep ran, with {len(current.problems)} problems")
    project.background_problems = [f"in the background, {x}" for x in current.problems]
