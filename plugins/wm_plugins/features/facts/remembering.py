"""The `remember` tool, and what it shares with `wm remember`."""

from __future__ import annotations

from typing import Annotated, Literal

import wm
from wm.kit import Fact
from wm.kit.callers import Caller
from wm.kit.services.facts import Contradictions
from wm.kit.times import utc_now
from wm_plugins.features.facts.book import Book

AGENTS_CONFIDENCE = 0.8
_MAX_RIVALS = 5
_MAX_TTL_DAYS = 36_500

EvidenceType = Literal["source_code", "test", "session", "user_correction", "bug_fix"]


def remember(
    project: wm.Project,
    text: str,
    about: Annotated[list[str] | None, "Files or symbols."] = None,
    confidence: float = AGENTS_CONFIDENCE,
    evidence_type: Annotated[EvidenceType, "user_correction if the user said it."] = "session",
    evidence_path: str | None = None,
    valid_at: str | None = None,
    invalid_at: str | None = None,
    ttl_days: float | None = None,
    replaces: Annotated[str | None, "Id of the fact that this updates."] = None,
    session_id: str | None = None,
) -> wm.Json:
    """Store a lasting fact about this project. query_fact finds it in later sessions."""
    until = end_of(invalid_at, ttl_days)
    fact = Fact(text, tuple(about or ()), confidence, evidence_type, evidence_path, valid_at, until)
    return store(project, fact, Caller("agent", session_id), replaces)


def end_of(invalid_at: str | None, ttl_days: float | None) -> str | None:
    if ttl_days is None:
        return invalid_at
    if invalid_at:
        raise wm.WmError("Give either an end or a time to live, not both.")
    if not 0 < ttl_days <= _MAX_TTL_DAYS:
        raise wm.WmError(f"A time to live is more than 0 and at most {_MAX_TTL_DAYS} days.")
    return utc_now(ttl_days)


def store(project: wm.Project, fact: Fact, by: Caller, replaces: str | None) -> wm.Json:
    book = Book(project)
    stored = book.fact(book.remember(fact, **by._asdict(), replaces=replaces))
    is_merged = stored["created_at"] != stored["last_confirmed_at"]
    finder = project.service(Contradictions)
    rivals = finder.contradicting(stored)[:_MAX_RIVALS] if finder else []
    contradicts = [{"id": x["id"], "fact_text": x["fact_text"]} for x in rivals]
    return {"fact_id": stored["id"], "merged": is_merged, "contradicts": contradicts, **stored}
