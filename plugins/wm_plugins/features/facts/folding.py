"""Folds facts. A fact is a function of the set of its events, so their order does not matter."""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING, Any

import wm
from wm.kit.times import utc_time
from wm_plugins.features.facts.words import indexed

if TYPE_CHECKING:
    import sqlite_utils

FACTS = wm.Stream("facts", shareable=True)
LOCAL_FACTS = wm.Stream("local_facts")
STATED, ENDED, SOURCED = "fact.stated", "fact.ended", "fact.sourced"
NEVER = "9999"


class Facts(wm.Projection):
    name = "facts"
    version = 2
    streams = (FACTS.name, LOCAL_FACTS.name)

    def create(self, db: sqlite_utils.Database) -> None:
        db.table("entries").create({"fact": str, "rank": str, "entry": str}, pk=("fact", "rank"))
        columns = {"number": int, "id": str, "confirmed": str, "words": str, "fact": str}
        db.table("facts").create(columns, pk="number").create_index(["id"], unique=True)
        db.table("spans").create({"fact": str, "since": str, "until": str}).create_index(["fact"])
        db.table("topics").create({"fact": str, "topic": str}, pk=("fact", "topic"))
        db.table("topics").create_index(["topic"])
        db.execute(
            "CREATE VIRTUAL TABLE search USING fts5"
            "(words, content=facts, content_rowid=number, tokenize='porter unicode61')"
        )

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if event.type not in (STATED, ENDED):
            return
        try:
            entry = _entry(event)
        except (KeyError, TypeError, ValueError, wm.WmError):
            # Events also come from teammates. One bad event must not take the others with it.
            wm.current_operation().report(f"event {event.id} is not a valid fact and is ignored")
            return
        rank = f"{event.clock:020} {event.id}"
        db.execute("INSERT INTO entries VALUES (?, ?, ?)", (event.subject, rank, json.dumps(entry)))
        _clear(db, event.subject)
        rows = db.execute("SELECT entry FROM entries WHERE fact = ? ORDER BY rank", [event.subject])
        if statements := _statements([json.loads(row[0]) for row in rows]):
            _store(db, event.subject, statements)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        _clear(db, subject)
        if db.execute("DELETE FROM entries WHERE fact = ?", (subject,)).rowcount:
            # FTS5 deletes by adding markers, which spell the words once more.
            db.execute("INSERT INTO search (search) VALUES ('rebuild')")


def topic_of(symbol: str) -> str:
    """The last part of a symbol's name, under which a file that defines it finds the fact."""
    return symbol.rpartition(".")[2]


def _entry(event: wm.Event) -> dict[str, Any]:
    body, time = event.body, utc_time(event.time)
    entry = {"type": event.type, "time": time, "author": event.author}
    if event.type == ENDED:
        return entry | {"reason": str(body["reason"]), "by": body.get("by")}
    return entry | {
        "session": event.session,
        "is_shared": event.shareable,
        "is_users": event.author == "human" or body["evidence_type"] == "user_correction",
        "text": str(body["text"]),
        "about": [str(name) for name in body["about"]],
        "anchors": [[str(x["path"]), str(x["symbol"] or "")] for x in body["anchors"]],
        "confidence": min(1.0, max(0.0, float(body["confidence"]))),
        "evidence_type": str(body["evidence_type"]),
        "evidence_path": body["evidence_path"] and str(body["evidence_path"]),
        "since": utc_time(body["valid_at"] or time),
        "until": utc_time(body["invalid_at"]) if body["invalid_at"] else NEVER,
        "reason": "expired",
        "by": None,
    }


def _statements(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each statement, cut short by whatever came after it."""
    statements: list[dict[str, Any]] = []
    for entry in entries:
        is_ending = entry["type"] == ENDED
        end = entry["time"] if is_ending else entry["until"]
        # Neither a schedule nor an agent's time limit may end what the user stated.
        spares_users = entry["author"] == "wm" if is_ending else not entry["is_users"]
        for earlier in statements if end != NEVER else ():
            is_reached = (is_ending or earlier["since"] < end) and end < earlier["until"]
            if is_reached and not (spares_users and earlier["is_users"]):
                earlier.update(until=end, reason=entry["reason"], by=entry["by"])
        if not is_ending:
            statements.append(entry)
    return statements


def _summary(id: str, statements: list[dict[str, Any]]) -> dict[str, Any]:
    last_to_end = max(reversed(statements), key=lambda x: x["until"])
    # An earlier period of the same fact lends nothing to the present one.
    period = [x for x in statements if x is last_to_end or x["until"] > last_to_end["since"]]
    best = max(reversed(period), key=lambda x: (x["is_users"], x["confidence"]))
    about = list(dict.fromkeys(name for x in period for name in x["about"]))
    # A later statement knows better where a symbol is.
    places = {symbol or path: x["anchors"] for x in period for path, symbol in x["anchors"]}
    anchors = [x for name, latest in places.items() for x in latest if name == (x[1] or x[0])]
    ends = last_to_end["until"] != NEVER
    return {
        "id": id,
        "fact_text": best["text"],
        "entity_ids": about or [symbol or path for path, symbol in anchors],
        "anchors": anchors,
        "is_general": not (about and anchors),
        "stated_confidence": best["confidence"],
        "evidence_type": best["evidence_type"],
        "evidence_path": next((x["evidence_path"] for x in period if x["evidence_path"]), None),
        "derived_from": None,
        "author": best["author"],
        "is_users": best["is_users"],
        "is_shared": any(x["is_shared"] for x in statements),
        "session_id": best["session"],
        "source_count": len({(x["author"], x["session"] or x["time"]) for x in period}),
        "created_at": min(x["time"] for x in statements),
        "last_confirmed_at": max(x["time"] for x in statements),
        "valid_at": min(x["since"] for x in period),
        "invalid_at": last_to_end["until"] if ends else None,
        "end_reason": last_to_end["reason"] if ends else None,
        "superseded_by": last_to_end["by"],
    }


def _store(db: sqlite3.Connection, id: str, statements: list[dict[str, Any]]) -> None:
    fact = _summary(id, statements)
    words = indexed(" ".join([fact["fact_text"], *fact["entity_ids"]]))
    number = db.execute(
        "INSERT INTO facts VALUES (NULL, ?, ?, ?, ?)",
        (id, fact["last_confirmed_at"], words, json.dumps(fact)),
    ).lastrowid
    db.execute("INSERT INTO search (rowid, words) VALUES (?, ?)", (number, words))
    spans = {(id, x["since"], x["until"]) for x in statements}
    db.executemany("INSERT INTO spans VALUES (?, ?, ?)", spans)
    names = [*fact["entity_ids"], *(name for anchor in fact["anchors"] for name in anchor if name)]
    topics = {(id, topic) for name in names for topic in (name, topic_of(name))}
    db.executemany("INSERT INTO topics VALUES (?, ?)", topics)


def _clear(db: sqlite3.Connection, id: str) -> None:
    db.execute(
        "INSERT INTO search (search, rowid, words)"
        " SELECT 'delete', number, words FROM facts WHERE id = ?",
        (id,),
    )
    db.execute("DELETE FROM facts WHERE id = ?", (id,))
    db.execute("DELETE FROM spans WHERE fact = ?", (id,))
    db.execute("DELETE FROM topics WHERE fact = ?", (id,))
