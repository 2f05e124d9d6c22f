"""What git says, and which of its changes are fixes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from wm.checking import Change
from wm.journal import Json


class Commit(NamedTuple):
    id: str
    time: int
    """Commit time, in seconds since the epoch."""
    author: str
    subject: str
    paths: tuple[str, ...]
    """The files that it changed, by the names that they have now."""
    fixed_paths: tuple[str, ...] = ()
    """Those in which it fixed code."""


@runtime_checkable
class History(Protocol):
    def commits(self, path: str | None = None) -> list[Commit]:
        """The non-merge commits that were read, newest first; all, or those of one file."""

    def head(self) -> str | None:
        """Changes whenever `commits` does, so that callers can cache."""


class Fix(NamedTuple):
    id: str
    description: str
    time: str
    """ISO 8601, UTC."""
    commit: str | None
    test: str | None
    regions: tuple[tuple[str, int, int], ...]
    """The path, first line and last line of what guards it today."""


@runtime_checkable
class FixBook(Protocol):
    def fixes(self, path: str | None = None) -> list[Fix]:
        """The fixes that are guarded today, newest first; all, or those in one file."""

    def record_fix(
        self,
        changes: Sequence[Change],
        description: str,
        *,
        test: str | None = None,
        session: str | None = None,
        cause: Json | None = None,
    ) -> str | None:
        """Guard these changes. Returns the fix's id; None if they hold nothing to guard."""
