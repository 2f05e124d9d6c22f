"""Facts and decisions."""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import datetime, timedelta

import wm
from wm.kit import Fact, FactBook
from wm.kit.memories import DELETED, MEMORIES, WRITTEN
from wm.kit.times import utc_time
from wm.kit.transcripts import abridged
from wm_plugins.features.switching.activity import session_of
from wm_plugins.features.switching.replaying import Replay
from wm_plugins.features.switching.store import Row

_DECISIONS = wm.Stream("decisions")
_DECISION_TYPES = ("correction", "approval", "rejection")
_FROM_SEEDING = re.compile(r"\w+ \S+ exists in .+|File .+ seeded with \d+ entities")
_MAX_FACT = 3999
_MAX_PROPOSAL = 20_000


def import_facts(replay: Replay, book: FactBook) -> None:
    """All but those that the index knows better."""
    rows = [
        row
        for row in replay.store.rows("facts")
        if row.text("fact_text").strip() and not _is_in_the_index(row)
    ]
    # An ended statement cuts short the equal ones that came before it.
    for row in sorted(rows, key=lambda row: not row.text("invalid_at")):
        fact = _fact(replay, row)
        is_derived = replay.is_committed or fact.evidence_type in ("test", "source_code")
        author: wm.Author = "wm" if is_derived else "agent"
        with replay.record(row.id, row.when("created_at"), "facts"):
            book.remember(fact, author=author, session=session_of(row))
        if confirmed := row.time("last_confirmed_at"):
            with replay.record(wm.content_id(row.id, confirmed), confirmed):
                book.remember(fact, author=author, session=session_of(row))


def import_memory_files(replay: Replay) -> None:
    """Those of Anthropic's memory tool, with their earlier versions."""
    versions: defaultdict[str, list[Row]] = defaultdict(list)
    for row in replay.store.rows("facts"):
        if key := _memory_key(row):
            versions[f"/memories/{key}"].append(row)
    for path, rows in versions.items():
        id = wm.content_id("memory", path)[:12]
        rows.sort(key=lambda row: (not row.text("invalid_at"), row.when("valid_at")))
        for row in rows:
            body = {"path": path, "text": row.text("fact_text")}
            written = MEMORIES.event(WRITTEN, id, body, author="agent")
            replay.add(written, wm.content_id(row.id, WRITTEN), row.when("valid_at"))
        if deleted := rows[-1].time("invalid_at"):
            event = MEMORIES.event(DELETED, id, {}, author="agent")
            replay.add(event, wm.content_id(rows[-1].id, DELETED), deleted)
        else:
            replay.counts["memory files"] += 1


def import_decision(replay: Replay, row: Row) -> None:
    type = row.text("decision_type")
    body = {
        "decision_type": type if type in _DECISION_TYPES else "correction",
        "tool_name": row.text("tool_name") or None,
        "agent_proposal": abridged(row.mapping("agent_proposal"), _MAX_PROPOSAL),
        "human_correction": abridged(row.mapping("human_correction"), _MAX_PROPOSAL),
        "file_path": replay.path(row.text("file_path")),
        "reasoning": abridged(row.text("reasoning"), _MAX_PROPOSAL) or None,
        "source": "repository" if replay.is_committed else "tool",
    }
    event = _DECISIONS.event("decision.made", row.id, body, author="agent", session=session_of(row))
    replay.add(event, row.id, row.when("timestamp"), "decisions")


def _memory_key(row: Row) -> str | None:
    kind, _, key = row.text("evidence_path").partition(":")
    is_inside = not {"", ".", ".."} & set(key.split("/"))
    return key if kind == "memory" and is_inside else None


def _is_in_the_index(row: Row) -> bool:
    is_from_code = row.text("evidence_type") == "source_code"
    return is_from_code and bool(_FROM_SEEDING.fullmatch(row.text("fact_text")))


def _fact(replay: Replay, row: Row) -> Fact:
    evidence, evidence_type = row.text("evidence_path"), row.text("evidence_type") or "session"
    if replay.is_committed and evidence_type == "user_correction":
        evidence_type = "session"
    place = re.fullmatch(r"([^:]*(?::[/\\][^:]*)?)(:[\d,-]+)?", evidence)
    is_file = place and (evidence_type == "bug_fix" or "." in evidence)
    path = replay.path(place[1]) if place and is_file else None
    since = row.when("valid_at")
    until = row.time("invalid_at") or row.time("expires_at")
    return Fact(
        text=abridged(row.text("fact_text"), _MAX_FACT)[:_MAX_FACT],
        about=(path,) if path else (),
        confidence=min(1.0, max(0.0, row.number("confidence", 1))),
        evidence_type=evidence_type,
        evidence_path=path + (place[2] or "") if place and path else evidence or None,
        valid_at=since,
        invalid_at=until and max(until, _just_after(since)),
    )


def _just_after(time: str) -> str:
    return utc_time((datetime.fromisoformat(time) + timedelta(microseconds=1)).isoformat())
