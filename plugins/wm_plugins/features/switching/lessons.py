"""Rules, from the old constraints and from the corrections that taught them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import cast, get_args

import wm
from wm.kit import Lesson, RuleBook
from wm_plugins.features.switching.activity import session_of
from wm_plugins.features.switching.knowledge import import_decision
from wm_plugins.features.switching.replaying import Replay
from wm_plugins.features.switching.store import Row

_GUARD = wm.Stream("guard")
_MERGED = "user_preference"
"""The one constraint into which world-model-mcp put every lesson that it did not recognise."""
_NO_REASON = "User-corrected pattern"
# Their stored examples are placeholders, from which nothing can be learned.
_RECOGNISED = {
    "no-console": wm.Rule("call", {"names": ["console.log"]}, wrong="console.log(value)"),
    "no-var": wm.Rule("syntax", {"keyword": "var"}, wrong="var x = 1", right="const x = 1"),
}
_MAX_COUNT = 10_000
_MAX_QUOTED = 200
_MAX_ADVICE = 1000
_MAX_GLOBS = 50


class Lessons:
    def __init__(self, replay: Replay, book: RuleBook) -> None:
        self._replay, self._book = replay, book
        self._project = replay.project
        self.kept: dict[str, wm.Rule] = {}

    def import_all(self) -> None:
        constraints = {row.text("id"): row for row in self._replay.store.rows("constraints")}
        corrections: defaultdict[str, list[Row]] = defaultdict(list)
        for row in self._replay.store.rows("decisions"):
            if id := row.text("constraint_learned_id"):
                corrections[id].append(row)
            else:
                import_decision(self._replay, row)
        # A correction still teaches if the file with its constraint is lost.
        lost = dict.fromkeys(corrections, Row({"rule_name": _MERGED}, ""))
        for id, constraint in (lost | constraints).items():
            self._import(constraint, corrections[id])

    def _import(self, constraint: Row, corrections: list[Row]) -> None:
        taught = [self._from_correction(constraint, row) for row in corrections]
        if not corrections or constraint.text("rule_name") not in _RECOGNISED:
            told = {self._correction(row)[1:3] for row in corrections}
            taught += self._from_examples(constraint, told)
        if last := next((rules[0] for rules in reversed(taught) if rules), None):
            self._count_violations(constraint, last, len(taught))

    def _from_correction(self, constraint: Row, row: Row) -> list[wm.Rule]:
        correction, time = self._correction(row), row.when("timestamp")
        evidence = self._evidence(constraint, correction.path, session_of(row))
        is_learnable = correction.before and constraint.text("rule_name") not in _RECOGNISED
        lessons: list[Lesson] = []
        # `learn` also records the correction as the user's own, which a clone's is not.
        if is_learnable and not self._replay.is_committed:
            with self._replay.record(row.id, time, "decisions"):
                lessons = self._book.learn(correction, evidence)
        else:
            import_decision(self._replay, row)
        if lessons:
            return self._keep(lessons)
        evidence = evidence._replace(cause={"event": row.id})
        with self._replay.record(wm.content_id(row.id), time):
            lessons = self._teach(constraint, correction, evidence)
        return self._keep(lessons)

    def _from_examples(
        self, constraint: Row, told: set[tuple[str, str]]
    ) -> Iterator[list[wm.Rule]]:
        """Those that no decision stands for, as with a rule from a review or another project."""
        examples = [(x.text("incorrect"), x.text("correct")) for x in constraint.rows("examples")]
        untold = [x for x in dict.fromkeys(examples) if x not in told and any(x)]
        is_merged = constraint.text("rule_name") == _MERGED and len(set(examples)) > 1
        reason = "" if is_merged else constraint.text("description")
        path = next((x.replace("*", "x") for x in self._scope(constraint)), None)
        for wrong, right in untold or ([] if told else [("", "")]):
            correction, lessons = wm.Correction(path, wrong, right, reason), []
            id = wm.content_id(constraint.id, wrong, right)
            with self._replay.record(id, constraint.when("created_at")):
                lessons = self._teach(constraint, correction, self._evidence(constraint))
            yield self._keep(lessons)

    def _teach(
        self, constraint: Row, correction: wm.Correction, evidence: wm.Evidence
    ) -> list[Lesson]:
        """What can be checked or, failing that, advice."""
        # The pattern of the merged constraint is that of its first lesson only.
        scope = () if constraint.text("rule_name") == _MERGED else self._scope(constraint)
        severity, type = _severity(constraint), _type(constraint)
        rules = [
            rule._replace(scope=scope or rule.scope, severity=severity, type=type)
            for rule in self._checks(constraint, correction)
        ]
        lessons = [x for x in self._book.teach(rules, evidence) if x.outcome != "rejected"]
        if lessons or not (text := _advice(correction)):
            return lessons
        place = (_literal(evidence.where),) if evidence.where else ()
        advice = wm.Rule("advice", {"text": text}, scope=scope or place, type=type)
        return self._book.teach([advice], evidence)

    def _checks(self, constraint: Row, correction: wm.Correction) -> list[wm.Rule]:
        name, description = constraint.text("rule_name"), constraint.text("description")
        if rule := _RECOGNISED.get(name):
            said = {"name": name, "description": description, "reason": correction.reason}
            return [wm.Rule.from_json(rule._asdict() | said | {"language": "typescript"})]
        rules: list[wm.Rule] = []
        for learner in self._project.plugins.collect(wm.hookspecs.wm_learners):
            with wm.contained(learner.name):
                rules = rules or [
                    x for x in learner.learn(self._project, correction) if x.kind != "advice"
                ]
        if len(rules) == 1 and name != _MERGED:
            return [rules[0]._replace(name=name, description=description)]
        return rules

    def _keep(self, lessons: list[Lesson]) -> list[wm.Rule]:
        rules = [x.rule for x in lessons if x.outcome in ("learned", "repeated", "proposed")]
        self.kept |= {rule.id: rule for rule in rules}
        self._replay.refusals.update(x.message for x in lessons if x.outcome == "rejected")
        return rules

    def _count_violations(self, constraint: Row, rule: wm.Rule, times_taught: int) -> None:
        """The old count is of lessons and of violations; only the last of those has a time."""
        count = int(min(constraint.number("violation_count"), _MAX_COUNT))
        time = constraint.time("last_violated") or constraint.when("created_at")
        body = {"outcome": "imported", "source": "world_model", "rule": rule.name, "path": ""}
        for number in range(0 if self._replay.is_committed else count - times_taught):
            found = {**body, "attempt": None, "line": 0}
            event = _GUARD.event("finding.raised", rule.id, found, author="wm")
            self._replay.add(event, wm.content_id(constraint.id, number), time)

    def _evidence(
        self, constraint: Row, path: str | None = None, session: str | None = None
    ) -> wm.Evidence:
        if self._replay.is_committed:
            return wm.Evidence("import", "proposed", path or "", session)
        is_firm = _severity(constraint) == "error"
        return wm.Evidence("import", "stated" if is_firm else "inferred", path or "", session)

    def _correction(self, row: Row) -> wm.Correction:
        texts = (row.part(x).text("content") for x in ("agent_proposal", "human_correction"))
        path = self._replay.path(row.text("file_path"))
        return wm.Correction(path, next(texts), next(texts), row.text("reasoning").strip())

    def _scope(self, constraint: Row) -> tuple[str, ...]:
        """gitignore patterns, which have no braces."""
        patterns = [constraint.text("file_pattern").strip()]
        while len(patterns) <= _MAX_GLOBS and (split := _split_braces(patterns)) != patterns:
            patterns = split
        return tuple(filter(None, map(self._replay.path, patterns[:_MAX_GLOBS])))


def _split_braces(patterns: list[str]) -> list[str]:
    split = []
    for pattern in patterns:
        braces = re.search(r"\{([^{}]*)\}", pattern)
        choices = braces[1].split(",") if braces else []
        split += [pattern.replace(braces[0], x, 1) for x in choices] if braces else [pattern]
    return split


def _literal(path: str) -> str:
    return "/" + re.sub(r"[\[\]*?]", r"\\\g<0>", path)


def _advice(correction: wm.Correction) -> str:
    # Masked whole, since a cut can part a secret from what marks it as one.
    wrong, right = (" ".join(wm.mask_text(text).split()) for text in correction[1:3])
    reason = wm.mask_text(correction.reason).removesuffix(_NO_REASON).rstrip(".")[:_MAX_ADVICE]
    is_quotable = wrong and right and max(len(wrong), len(right)) <= _MAX_QUOTED
    example = f"Write `{right}`, not `{wrong}`" if is_quotable else ""
    return ". ".join(filter(None, (reason, example)))


def _severity(constraint: Row) -> wm.Severity:
    given = constraint.text("severity")
    return cast(wm.Severity, given if given in get_args(wm.Severity) else "error")


def _type(constraint: Row) -> wm.RuleType:
    given = constraint.text("constraint_type")
    return cast(wm.RuleType, given if given in get_args(wm.RuleType) else "style")
