"""How test runs ended."""

from __future__ import annotations

from typing import NamedTuple, Protocol, runtime_checkable

from wm.journal import Json


class Failures(NamedTuple):
    """How one test fared in the runs that followed edits to a file."""

    name: str
    file: str | None
    failures: int
    runs: int
    last_failure: str
    """ISO 8601, UTC."""


@runtime_checkable
class OutcomeLog(Protocol):
    def outcomes(self, path: str | None = None, limit: int = 50) -> list[Json]:
        """Newest first, each with `file`, `test_name`, `passed` and `timestamp`; all, or those
        that followed an edit to one file."""

    def failures_after(self, path: str) -> list[Failures]:
        """The tests that failed after edits to a file, the most often first. None is flaky."""
