"""A test run as it was seen, before it is compared with earlier ones."""

from __future__ import annotations

from typing import NamedTuple

import wm

from .selecting import Selection

BY_HAND = "manual"
FROM_REPORT = "junit"


class Run(NamedTuple):
    runner: str
    outcomes: list[wm.Outcome]
    command: str = ""
    folder: str = ""
    """Where it ran, within the project."""
    tally: wm.Tally | None = None
    selection: Selection | None = None
    """Only if every test in it that is not named as failing has passed or was skipped."""
    suffixes: tuple[str, ...] = ()
    """Of the files that hold the runner's tests."""
    printed: frozenset[str] = frozenset()
    """The names of the test files in a script's output, since a script can hold any selection."""
