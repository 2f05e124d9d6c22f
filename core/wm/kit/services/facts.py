"""Facts and decisions, for the plugins that add or show them."""

from __future__ import annotations

from typing import NamedTuple, Protocol, runtime_checkable

from wm.journal import Author, Json, content_id


class Fact(NamedTuple):
    text: str
    about: tuple[str, ...] = ()
    """Paths, and names of symbols."""
    confidence: float = 1.0
    evidence_type: str = "session"
    """`source_code`, `test`, `session`, `user_correction` or `bug_fix`."""
    evidence_path: str | None = None
    valid_at: str | None = None
    """ISO 8601. None stands for when it is recorded."""
    invalid_at: str | None = None

    @property
    def id(self) -> str:
        return content_id(" ".join(self.text.split()).casefold())[:12]


@runtime_checkable
class FactBook(Protocol):
    def remember(
        self, fact: Fact, *, author: Author, session: str | None = None, cause: Json | None = None
    ) -> str:
        """Store a fact, or add to the evidence of an equal one. Returns its id."""

    def search_facts(self, text: str, limit: int = 10, as_of: str | None = None) -> list[Json]:
        """Facts that match plain text and hold now, or at an ISO time, as `query_fact` has them."""

    def facts_about(self, path: str) -> list[Json]:
        """Current facts about a file or a symbol in it."""


@runtime_checkable
class DecisionLog(Protocol):
    def decisions(self, path: str | None = None, limit: int = 50) -> list[Json]:
        """Newest first, as `get_decision_log` gives them."""
