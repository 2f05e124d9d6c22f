"""Facts and decisions, for the plugins that add or show them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from wm.context import Note
from wm.journal import Author, Json, content_id
from wm.masking import mask_text

_AUTHORS = {"human": "a person", "wm": "wm"}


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
        """Equal for equal content. Of the masked text, so that it cannot give a secret away."""
        return content_id(" ".join(mask_text(self.text).split()).casefold().rstrip("."))[:12]


@runtime_checkable
class FactBook(Protocol):
    def remember(
        self, fact: Fact, *, author: Author, session: str | None = None, cause: Json | None = None
    ) -> str:
        """Store a fact, or add to the evidence of an equal one. Returns its id.

        What the author `wm` derives stays on this machine; the rest can be shared with a team.
        """

    def search_facts(self, text: str, limit: int = 10, as_of: str | None = None) -> list[Json]:
        """Facts that match plain text and hold now, or at an ISO time, as `query_fact` has them."""

    def facts_about(self, path: str) -> list[Json]:
        """Current facts about a file or a symbol in it."""

    def current_facts(self, as_of: str | None = None) -> list[Json]:
        """All that hold now or at an ISO time, stale ones included, the last confirmed first."""

    def fact(self, id: str) -> Json:
        """Any fact, current or not, by its id or a unique prefix of it. Raises WmError."""

    def end_facts(
        self, ids: Sequence[str], reason: str, *, author: Author, details: Json | None = None
    ) -> None:
        """They stop holding now and stay on record. `reason` is `superseded` or `decayed`."""


def fact_note(fact: Json, *, is_wanted: bool = True) -> Note:
    """A fact as an agent is told it. One that is stale or not wanted waits to be asked for."""
    source = f"fact {fact['id']} from {_AUTHORS.get(fact['author'], 'an agent')}"
    weight = 0.35 + 0.3 * fact["confidence"] + 0.1 * fact["is_users"]
    if fact["author"] == "wm":
        weight /= 2  # test runs yield many, and only a fresh and sure one is news
    data = {key: fact[key] for key in ("id", "evidence_path", "confidence", "status")}
    return Note(
        "related_facts",
        f"fact {fact['id']}",
        fact["fact_text"],
        f"{source}, stale" if fact["stale"] else source,
        weight if is_wanted and not fact["stale"] else weight / 3,
        {"text": fact["fact_text"], **data},
    )


@runtime_checkable
class Contradictions(Protocol):
    def contradicting(self, fact: Json) -> list[Json]:
        """The current facts that cannot be true together with this one."""


@runtime_checkable
class DecisionLog(Protocol):
    def decisions(self, path: str | None = None, limit: int = 50) -> list[Json]:
        """Newest first, as `get_decision_log` gives them."""
