"""One command, tool call or hook event: its deadline, its progress and what went wrong in it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from wm import debug
from wm.errors import OutOfTime, explain

Progress = Callable[[int, int], None]


class Operation:
    def __init__(self, seconds: float = math.inf, progress: Progress | None = None) -> None:
        self.deadline = time.monotonic() + seconds
        self.progress: Progress = progress or (lambda done, total: None)
        self.problems: list[str] = []

    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def check_time(self) -> None:
        if self.time_left() <= 0:
            raise OutOfTime("ran out of time")

    def report(self, problem: str) -> None:
        """Note a fault that the work goes on without. Every surface shows these."""
        if problem not in self.problems:
            self.problems.append(problem)
            debug.log(problem)


_current: ContextVar[Operation | None] = ContextVar("operation", default=None)


def current_operation() -> Operation:
    return _current.get() or Operation()


@contextmanager
def operation(seconds: float = math.inf, progress: Progress | None = None) -> Iterator[Operation]:
    started = Operation(seconds, progress)
    token = _current.set(started)
    try:
        yield started
    finally:
        _current.reset(token)


@contextmanager
def contained(plugin: str) -> Iterator[None]:
    """The one boundary around plugin code: a failure is reported by name and the rest goes on."""
    try:
        yield
    except (Exception, SystemExit) as error:
        debug.log(f"plugin {plugin} failed", error)
        current_operation().report(f"plugin {plugin} failed: {explain(error)}")
