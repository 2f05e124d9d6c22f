"""Keeps rules in the journal, and finds those that a file could break."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import wm
from wm.kit import FindingLog
from wm_plugins.features.rules.matching import triggers
from wm_plugins.features.rules.reconciling import Lesson, reconcile

if TYPE_CHECKING:
    import sqlite_utils

RULES = wm.Stream("rules", shareable=True)
CORRECTIONS = wm.Stream("corrections")


class Rules(wm.Projection):
    """The latest event by clock wins and counts add up, so the order of events does not matter."""

    name = "rules"
    version = 1
    streams = (RULES.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        columns = {"id": str, "rule": str, "learned": str, "retired": str, "lessons": int}
        db.table("rules").create(
            columns, pk="id", defaults={"learned": "", "retired": "", "lessons": 0}
        )
        db.table("triggers").create({"name": str, "rule": str}, pk=("name", "rule"))

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        values = {"id": event.subject, "order": f"{event.clock:020} {event.id}"}
        db.execute("INSERT OR IGNORE INTO rules (id) VALUES (:id)", values)
        if event.type == "rule.retired":
            db.execute("UPDATE rules SET retired = max(retired, :order) WHERE id = :id", values)
        elif event.type in ("rule.learned", "rule.narrowed"):
            db.execute(
                "UPDATE rules SET lessons = lessons + :taught, learned = max(learned, :order),"
                " rule = iif(:order > learned, :rule, rule) WHERE id = :id",
                {**values, "rule": json.dumps(event.body), "taught": event.type == "rule.learned"},
            )
            names = triggers(event.body["match"])
            db.executemany(
                "INSERT OR IGNORE INTO triggers VALUES (?, ?)", [(x, event.subject) for x in names]
            )

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM rules WHERE id = ?", (subject,))
        db.execute("DELETE FROM triggers WHERE rule = ?", (subject,))


class Book:
    """Also the `wm.kit.RuleBook` service."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def rules_in_force(self) -> list[wm.Rule]:
        """The most often taught first, then the newest."""
        return self._select("ORDER BY lessons DESC, learned DESC")

    def triggered_by(self, names: Collection[str]) -> list[wm.Rule]:
        return self._select(
            "AND id IN (SELECT rule FROM triggers WHERE name IN (SELECT value FROM json_each(?)))",
            json.dumps(list(names)),
        )

    def violation_count(self, rule: wm.Rule) -> int:
        lessons = self._project.view(Rules).rows("SELECT lessons FROM rules WHERE id = ?", rule.id)
        log = self._project.service(FindingLog)
        return sum(row[0] for row in lessons) + (log.times_found(rule.id) if log else 0)

    def learn(self, correction: wm.Correction, session: str | None, given: wm.Json) -> list[Lesson]:
        """Record a correction and all that follows from it, as one action."""
        rules: dict[str, wm.Rule] = {}
        for learner in self._project.plugins.collect(wm.hookspecs.wm_learners):
            with wm.contained(learner.name):
                rules |= {rule.id: rule for rule in learner.learn(self._project, correction)}
        subject = next(iter(rules), None) or wm.content_id(correction)[:12]
        body = {"path": correction.path, "reason": correction.reason, **given}
        recorded = CORRECTIONS.event(
            "correction.made", subject, body, author="human", session=session
        )
        lessons: list[Lesson] = []

        def events() -> Iterator[wm.Event]:
            in_force = self.rules_in_force()
            lessons[:] = [
                x for rule in rules.values() for x in reconcile(rule, in_force, correction.path)
            ]
            yield recorded
            for outcome, rule in lessons:
                body = {} if outcome == "retired" else rule._asdict()
                cause = {"event": recorded.id}
                yield RULES.event(
                    f"rule.{outcome}", rule.id, body, author="human", session=session, cause=cause
                )

        self._project.view(Rules).decide(lambda: list(events()))
        return lessons

    def retire(self, id_or_name: str) -> list[wm.Rule]:
        rules = [rule for rule in self.rules_in_force() if id_or_name in (rule.id, rule.name)]
        if not rules:
            raise wm.WmError(f"No rule in force is called {id_or_name}. See `wm rules list`.")
        self._project.journal.append(
            *(RULES.event("rule.retired", x.id, {}, author="human") for x in rules)
        )
        return rules

    def _select(self, rest: str, *parameters: object) -> list[wm.Rule]:
        sql = f"SELECT rule FROM rules WHERE learned > retired {rest}"
        return [
            wm.Rule.from_json(json.loads(row[0]))
            for row in self._project.view(Rules).rows(sql, *parameters)
        ]
