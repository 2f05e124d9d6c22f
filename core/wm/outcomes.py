"""How a plugin reads a test runner's output."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Outcome(NamedTuple):
    name: str
    """The same in every kind of output. A file that could not be loaded has its path for a name."""
    passed: bool
    file: str | None = None
    """As the runner prints it."""
    error: str | None = None


class Tally(NamedTuple):
    """A runner's closing count."""

    passed: int
    failed: int
    skipped: int = 0
    ran_all: bool = True
    """False if it stopped early or left tests out."""


class OutcomeReader(NamedTuple):
    """Output comes without colour, and with plain newlines."""

    name: str
    read: Callable[[str], Iterable[Outcome]]
    """The outcomes that a command's output shows; none if it is not this runner's."""
    tally: Callable[[str], Tally | None] | None = None
    """With this, a run that names no passing test can still turn earlier failures green."""
    commands: tuple[str, ...] = ()
    """The words that start it, such as `go test`."""
    suffixes: tuple[str, ...] = ()
    """Of the files that hold its tests."""
    name_options: tuple[str, ...] = ()
    """Options whose value picks tests by name."""
    narrowing_options: tuple[str, ...] = ()
    """Options that change which tests run in any other way."""
    silent_options: tuple[str, ...] = ()
    """Options with which a green run prints no count, so that its exit code must tell."""
