"""All of a project's rules, from the journal and from its files."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import wm
from wm.kit import FindingLog, Lesson
from wm_plugins.features.rules.files import SHARED, Files
from wm_plugins.features.rules.kinds import applies
from wm_plugins.features.rules.kinds.kind import covers
from wm_plugins.features.rules.ledger import INFERRED, PROPOSED, RULES, STATED, Entry, Ledger
from wm_plugins.features.rules.reconciling import reverses, rivals

if TYPE_CHECKING:
    from wm_plugins.features.rules.teaching import Teacher

_STATUS = {PROPOSED: "proposed", INFERRED: "inferred", STATED: "stated"}


class Book:
    """Also the `wm.kit.RuleBook` service. Lives for one question."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    @cached_property
    def files(self) -> Files:
        return Files(self._project)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self._project)

    @cached_property
    def _all(self) -> dict[str, Entry]:
        entries = self._joined(self._ledger.entries(), self.files.all(), None)
        by_id: dict[str, Entry] = {}
        for entry in entries:
            if entry.rule.id not in by_id or not by_id[entry.rule.id].is_in_force:
                by_id[entry.rule.id] = entry
        return by_id

    def entries(self) -> list[Entry]:
        return list(self._all.values())

    def entries_above(self, path: str | None) -> list[Entry]:
        """Without the rule files in other folders, so that the tree need not be walked."""
        return self._joined(self._ledger.entries(), self.files.above([path or ""]), None)

    def rules_in_force(self) -> list[wm.Rule]:
        return [entry.rule for entry in self.entries() if entry.is_in_force]

    def proposed_rules(self) -> list[wm.Rule]:
        return [entry.rule for entry in self.entries() if not entry.is_in_force]

    def rules_for(self, path: str) -> list[wm.Rule]:
        language = self._project.languages.of(path)
        entries = self.entries_above(path)
        rules = {
            x.rule.id: x.rule
            for x in entries
            if x.is_in_force and _concerns(x.rule, path, language)
        }
        return list(rules.values())

    def triggered_by(self, words: Collection[str], paths: Iterable[str]) -> list[wm.Rule]:
        """Those in force that a text with these words could break, at one of these paths."""
        entries = self._joined(self._ledger.triggered_by(words), self.files.above(paths), words)
        return [entry.rule for entry in entries if entry.is_in_force]

    def violation_count(self, rule: wm.Rule) -> int:
        log = self._project.service(FindingLog)
        return len(self._ledger.evidence(rule.id)) + (log.times_found(rule.id) if log else 0)

    def describe(self, rule: wm.Rule) -> wm.Json:
        entry, log = self._all.get(rule.id), self._project.service(FindingLog)
        evidence = [
            {
                "source": x["source"],
                "where": x["place"],
                **{k: x[k] for k in ("time", "session", "event")},
            }
            for x in self._ledger.evidence(rule.id)
        ]
        return {
            "id": rule.id,
            "rule_name": rule.name,
            **{key: getattr(rule, key) for key in ("kind", "type", "description", "reason")},
            **{key: getattr(rule, key) for key in ("language", "scope", "severity", "match")},
            "status": _STATUS[entry.standing] if entry else "retired",
            "is_stated": bool(entry and entry.standing == STATED),
            "file": entry and entry.file,
            "violation_count": self.violation_count(rule),
            "times_caught": log.times_found(rule.id) if log else 0,
            "exceptions": log.exceptions_to(rule.id) if log else [],
            "created_at": evidence[0]["time"] if evidence else None,
            "last_violated": log.last_found(rule.id) if log else None,
            "examples": [{"incorrect": rule.wrong, "correct": rule.right}],
            "evidence": evidence,
            "conflicts": [x.id for x in self._rivals.get(rule.id, ())],
        }

    def learn(
        self, correction: wm.Correction, evidence: wm.Evidence, given: wm.Json | None = None
    ) -> list[Lesson]:
        return self._teacher(evidence).learn(correction, given)

    def teach(self, rules: Iterable[wm.Rule], evidence: wm.Evidence) -> list[Lesson]:
        return self._teacher(evidence).teach(rules)

    def named(self, id_or_name: str) -> list[Entry]:
        entries = [x for x in self.entries() if id_or_name in (x.rule.id, x.rule.name)]
        by_prefix = [x for x in self.entries() if x.rule.id.startswith(id_or_name)]
        if not entries and (len(by_prefix) != 1 or len(id_or_name) < 4):
            raise wm.WmError(f"No rule is called {id_or_name}. See `wm rules list`.")
        return entries or by_prefix

    def confirm(self, id_or_name: str) -> list[wm.Rule]:
        """Make a rule the user's own, and retire those that it reverses."""
        rules = [
            rule._replace(severity="info" if rule.kind == "advice" else "error")
            for rule, _, _ in self.named(id_or_name)
        ]
        ended = [x for x in self.rules_in_force() if any(reverses(rule, x) for rule in rules)]
        confirmed = (
            RULES.event("rule.confirmed", x.id, x._asdict(), author="human") for x in rules
        )
        self._append(*map(_retirement, ended), *confirmed)
        return rules

    def retire(self, id_or_name: str) -> list[wm.Rule]:
        rules = [entry.rule for entry in self.named(id_or_name)]
        self._append(*map(_retirement, rules))
        return rules

    @cached_property
    def _rivals(self) -> dict[str, list[wm.Rule]]:
        return rivals([entry.rule for entry in self.entries()])

    def _append(self, *events: wm.Event) -> None:
        self._project.journal.append(*events)
        self._forget_readings()

    def _forget_readings(self) -> None:
        for reading in ("_all", "_rivals"):
            vars(self).pop(reading, None)

    def _teacher(self, evidence: wm.Evidence) -> Teacher:
        from wm_plugins.features.rules.teaching import Teacher

        self._forget_readings()
        return Teacher(
            self._project, evidence, lambda: self._joined([], self.files.above([]), None)
        )

    def _joined(
        self, entries: list[Entry], files: list[str], words: Collection[str] | None
    ) -> list[Entry]:
        """The team's file overrides the journal's version of a rule; a retirement ends both."""
        stated = [entry for file in files for entry in self.files.entries(file, words)]
        if not stated:
            return entries
        retired = self._ledger.retired()
        shared = {x.rule.id for x in stated if x.file and x.file.startswith(SHARED)}
        return [
            *(entry for entry in entries if entry.rule.id not in shared),
            *(entry for entry in stated if entry.rule.id not in retired),
        ]


def _retirement(rule: wm.Rule) -> wm.Event:
    return RULES.event("rule.retired", rule.id, {}, author="human")


def _concerns(rule: wm.Rule, path: str, language: wm.Language | None) -> bool:
    if rule.kind == "path":
        return covers(rule.match["paths"], path)
    is_readable = language is not None or rule.kind in ("regex", "advice")
    return rule.kind != "command" and is_readable and applies(rule, path, language)
