"""Rules as the journal has them."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import wm
from wm_plugins.features.rules.kinds import triggers

if TYPE_CHECKING:
    import sqlite_utils

RULES = wm.Stream("rules", shareable=True)
GUESSES = wm.Stream("guesses")
"""Rules that no person has stated or confirmed. They never leave this machine."""
PROPOSED, INFERRED, STATED = range(3)
_STANDINGS = {
    "rule.proposed": PROPOSED,
    "rule.inferred": INFERRED,
    **dict.fromkeys(("rule.learned", "rule.confirmed", "rule.narrowed"), STATED),
}
_CURRENT = """
    SELECT rule, max(standing) FROM versions LEFT JOIN retirements USING (id)
    WHERE versions.turn > coalesce(retirements.turn, '')
"""


@lru_cache(20_000)
def decoded(text: str) -> wm.Rule:
    return wm.Rule.from_json(json.loads(text))


class Entry(NamedTuple):
    rule: wm.Rule
    standing: int
    file: str | None = None
    """The path and line that state it, for a rule that is not from the journal."""

    @property
    def is_in_force(self) -> bool:
        return self.standing != PROPOSED


class Rules(wm.Projection):
    """Of each standing the latest event by clock wins, so the order of events does not matter."""

    name = "rules"
    version = 4
    streams = (RULES.name, GUESSES.name)

    def create(self, db: sqlite_utils.Database) -> None:
        versions = {"id": str, "standing": int, "turn": str, "rule": str}
        db.table("versions").create(versions, pk=("id", "standing"))
        db.table("retirements").create({"id": str, "turn": str, "refused": str}, pk="id")
        db.table("triggers").create({"word": str, "id": str}, pk=("word", "id"))
        evidence = ("id", "event", "turn", "time", "source", "place", "session", "key", "standing")
        db.table("evidence").create(dict.fromkeys(evidence, str), pk=("id", "event"))

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        id, turn = event.subject, f"{event.clock:020} {event.id}"
        if event.type == "rule.retired":
            db.execute(
                "INSERT INTO retirements VALUES (?1, ?2, ?3)"
                " ON CONFLICT DO UPDATE SET turn = max(turn, ?2), refused = max(refused, ?3)",
                (id, turn, turn if event.author == "human" else ""),
            )
        if event.type not in _STANDINGS:
            return
        from wm_plugins.features.rules.vetting import check_stored

        check_stored(rule := wm.Rule.from_json(event.body))
        db.execute(
            "INSERT INTO versions VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT DO UPDATE SET turn = ?3, rule = ?4 WHERE ?3 > turn",
            (id, _STANDINGS[event.type], turn, json.dumps(rule._asdict())),
        )
        db.executemany(
            "INSERT OR IGNORE INTO triggers VALUES (?, ?)", [(x, id) for x in triggers(rule)]
        )
        if event.type not in ("rule.confirmed", "rule.narrowed"):
            evidence = event.body.get("evidence", {"source": "correction"})
            source, place, key = (evidence.get(x) for x in ("source", "where", "key"))
            row = (
                id,
                event.id,
                turn,
                event.time,
                source,
                place,
                event.session,
                key,
                evidence.get("standing"),
            )
            db.execute("INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        for table in ("versions", "retirements", "triggers", "evidence"):
            db.execute(f"DELETE FROM {table} WHERE id = ?", (subject,))


class Ledger:
    def __init__(self, project: wm.Project) -> None:
        self.view = project.view(Rules)

    def entries(self) -> list[Entry]:
        """The most often taught first, then the newest."""
        taught = "SELECT count(*) FROM evidence WHERE evidence.id = versions.id"
        return self._entries(f"GROUP BY id ORDER BY ({taught}) DESC, versions.turn DESC")

    def triggered_by(self, words: Collection[str]) -> list[Entry]:
        triggered = "SELECT id FROM triggers WHERE word IN (SELECT value FROM json_each(?))"
        return self._entries(f"AND id IN ({triggered}) GROUP BY id", json.dumps(list(words)))

    def retired(self) -> set[str]:
        """Ids of the rules that a person retired, and not stated again since."""
        since = "SELECT 1 FROM versions v WHERE v.id = r.id AND v.turn > refused AND standing = ?"
        sql = f"SELECT id FROM retirements r WHERE refused != '' AND NOT EXISTS ({since})"
        return {row[0] for row in self.view.rows(sql, STATED)}

    def evidence(self, rule_id: str) -> list[sqlite3.Row]:
        return self.view.rows("SELECT * FROM evidence WHERE id = ? ORDER BY turn", rule_id)

    def times_taught(self, rule_id: str) -> int:
        """Since it was last retired, and by people whose word counts here."""
        since = "coalesce((SELECT turn FROM retirements WHERE id = ?1), '')"
        counts = "source != 'model' AND standing IS NOT 'proposed'"
        sql = f"SELECT count(*) FROM evidence WHERE id = ?1 AND turn > {since} AND {counts}"
        return int(self.view.rows(sql, rule_id)[0][0])

    def _entries(self, rest: str, *parameters: object) -> list[Entry]:
        rows = self.view.rows(_CURRENT + rest, *parameters)
        return [Entry(decoded(rule), standing) for rule, standing in rows]
