"""How a plugin reads a test runner's output."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Outcome(NamedTuple):
    name: str
    passed: bool
    file: str | None = None
    error: str | None = None


class OutcomeReader(NamedTuple):
    name: str
    read: Callable[[str], Iterable[Outcome]]
    """The outcomes that a command's output shows; none if it is not this runner's."""
