"""How test runs ended."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from wm.journal import Json


@runtime_checkable
class OutcomeLog(Protocol):
    def outcomes(self, path: str | None = None, limit: int = 50) -> list[Json]:
        """Newest first, each with `file`, `test_name`, `passed` and `timestamp`; all, or those
        that followed an edit to one file."""
