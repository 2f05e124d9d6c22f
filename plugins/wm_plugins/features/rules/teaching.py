"""Turns corrections and rules into events: tested, scoped, merged, and with the force that their
evidence gives them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Literal

import wm
from wm.kit import Excerpt, Lesson, readings
from wm_plugins.features.rules.kinds import applies, hits
from wm_plugins.features.rules.ledger import GUESSES, INFERRED, RULES, STATED, Entry, Ledger
from wm_plugins.features.rules.reconciling import conflict, merged, reverses
from wm_plugins.features.rules.scoping import Trial, tried
from wm_plugins.features.rules.vetting import Unfit, completed, tested
from wm_plugins.features.rules.wording import told

CORRECTIONS = wm.Stream("corrections")
_TIMES_THAT_CONFIRM = 3
_FILES_THAT_OUTWEIGH_A_GUESS = 5
_MAX_RECORDED = 4000
# The user's own keyboard. What an agent or a stranger passes on cannot end a rule.
_FIRST_HAND = ("prompt", "rejection", "command")
_ONLY_WORDS = ("prompt", "rejection")


class Teacher:
    def __init__(
        self, project: wm.Project, evidence: wm.Evidence, from_files: Callable[[], list[Entry]]
    ) -> None:
        self._project, self._evidence, self._from_files = project, evidence, from_files
        self._ledger = Ledger(project)
        self._key = evidence.key and wm.content_id(evidence.key)[:16]

    def learn(self, correction: wm.Correction, given: wm.Json | None = None) -> list[Lesson]:
        """Record a correction and all that follows from it, as one action."""
        evidence = self._evidence
        trials = [
            tried(self._project, x, correction.path if correction.after else None)
            for x in self._rules_from(correction)
        ]
        if evidence.source in _ONLY_WORDS:
            if not trials:
                return []
            reasons = dict.fromkeys(trial.rule.reason for trial in trials)
            correction = correction._replace(reason=" ".join(reasons))  # prompts are not kept
        before, after = _changed_lines(correction)
        texts = given or {
            "claude_action": {"content": before},
            "user_correction": {"content": after},
        }
        recorded = CORRECTIONS.event(
            "correction.made",
            trials[0].rule.id if trials else wm.content_id(correction)[:12],
            {
                "path": correction.path,
                "reason": correction.reason,
                "source": evidence.source,
                "standing": evidence.standing,
                **texts,
            },
            author="human",
            session=evidence.session,
            cause=evidence.cause,
            key=evidence.key and f"{evidence.key} {correction.path}",
        )
        return [*self._keep(trials, recorded), *self._end_broken_guesses(correction, recorded)]

    def teach(self, rules: Iterable[wm.Rule]) -> list[Lesson]:
        trials, rejected = [], []
        for rule in rules:
            try:
                rule = tested(self._project, completed(self._project, _masked(rule)))
                trials.append(tried(self._project, rule, None))
            except Unfit as reason:
                rejected.append(Lesson("rejected", rule, f"The rule was not kept: {reason}."))
        return [*self._keep(trials, None), *rejected]

    def _end_broken_guesses(self, correction: wm.Correction, recorded: wm.Event) -> list[Lesson]:
        """What a person writes themselves was no rule of theirs."""
        path, language = correction.path, self._project.languages.of(correction.path or "")
        if self._evidence.source != "edit" or not path:
            return []
        before, after = (Excerpt.of(self._project, path, text) for text in correction[1:3])
        guesses = (x.rule for x in self._ledger.entries() if x.standing == INFERRED)
        ended = [
            rule
            for rule in guesses
            if applies(rule, path, language) and len(hits(rule, after)) > len(hits(rule, before))
        ]
        if ended:
            self._project.journal.append(*(self._event("rule.retired", x, recorded) for x in ended))
        return [Lesson("retired", rule, told("retired", rule)) for rule in ended]

    def _rules_from(self, correction: wm.Correction) -> list[wm.Rule]:
        rules = []
        for rule in learned_by_all(self._project, correction):
            with suppress(Unfit):
                rules.append(completed(self._project, _masked(rule)))
        has_code = rules and correction.before and self._evidence.source not in _ONLY_WORDS
        sides = list(readings(self._project, correction)) if has_code else []
        kept: dict[object, wm.Rule] = {}
        for rule in rules:
            with suppress(Unfit):
                if shown := _shown_by(rule, sides):
                    # Two learners may see one lesson; only the words can have said where it holds.
                    first = kept.setdefault(shown, rule)
                    kept[shown] = first._replace(scope=first.scope or rule.scope)
                elif not rule.wrong or not sides:
                    kept.setdefault(rule.id, tested(self._project, rule))
        unique = {rule.id: rule for rule in reversed(kept.values())}
        # Words that come with a fix, and that no check can follow, are about that fix.
        return [x for x in reversed(unique.values()) if x.kind != "advice" or not correction.after]

    def _keep(self, trials: list[Trial], recorded: wm.Event | None) -> list[Lesson]:
        lessons: list[Lesson] = []

        def events() -> Iterator[wm.Event]:
            lessons.clear()
            entries = self._ledger.entries() if trials else []
            yield from [recorded] if recorded else ()
            for trial in trials:
                for type, lesson in self._lessons(trial, entries):
                    lessons.append(lesson)
                    if type:
                        yield self._event(type, lesson.rule, recorded)

        self._ledger.view.decide(lambda: list(events()))
        return lessons

    def _lessons(self, trial: Trial, entries: list[Entry]) -> Iterator[tuple[str | None, Lesson]]:
        """Each with the type of the event that records it."""
        rule, standing = trial.rule, self._standing(trial)
        if standing is None:
            return
        in_force = [x for x in (*entries, *self._from_files()) if x.is_in_force]
        opposed = [x for x in in_force if reverses(rule, x.rule)]
        may_overrule = self._evidence.source in _FIRST_HAND and rule.is_stated
        if not may_overrule and (firm := [x.rule for x in opposed if x.standing == STATED]):
            if not rule.is_stated:
                yield None, Lesson("rejected", rule, told("opposed", rule, firm[0]))
                return
            standing = "proposed"
        if opposed and standing != "proposed":
            for old, _, _ in opposed:
                yield "rule.retired", Lesson("retired", old, told("retired", old))
            if standing == "inferred":
                return  # the user goes both ways, so neither is a rule
            in_force = [x for x in in_force if x not in opposed]
        earlier = next((x for x in entries if x.rule.id == rule.id and x.is_in_force), None)
        rule = self._with_its_force(trial, standing, earlier)
        outcome: Literal["proposed", "repeated", "learned"] = "learned"
        if earlier and (earlier.rule.severity, earlier.rule.scope) == (rule.severity, rule.scope):
            outcome = "repeated"
        elif standing == "proposed":
            outcome = "proposed"
        rival = next((x.rule for x in in_force if conflict(rule, x.rule)), None)
        type = "rule.learned" if standing == "stated" else f"rule.{standing}"
        yield type, Lesson(outcome, rule, told(outcome, rule, rival))

    def _standing(self, trial: Trial) -> str | None:
        """None for evidence that was counted already, or a guess that the user has refused."""
        rule, standing = trial.rule, self._evidence.standing
        if self._key and any(row["key"] == self._key for row in self._ledger.evidence(rule.id)):
            return None
        if self._evidence.source in _ONLY_WORDS and not rule.is_stated:
            standing = "inferred"
        if standing != "stated" and rule.id in self._ledger.retired():
            return None
        is_outweighed = trial.breakers >= _FILES_THAT_OUTWEIGH_A_GUESS
        if standing == "inferred" and is_outweighed and not self._ledger.times_taught(rule.id):
            return "proposed"
        return standing

    def _with_its_force(self, trial: Trial, standing: str, earlier: Entry | None) -> wm.Rule:
        rule = trial.rule
        if earlier and (
            standing == "proposed" or (earlier.standing, standing) == (STATED, "inferred")
        ):
            return earlier.rule
        if earlier:
            rule = merged(earlier.rule, rule, widens=standing == "stated" and rule.is_stated)
        if rule.kind == "advice":
            return rule
        if standing != "inferred":
            # What one correction left in doubt, a second one settles.
            is_settled = earlier and not rule.is_stated and self._evidence.source == "correction"
            return rule._replace(severity="error") if is_settled else rule
        times = 1 + self._ledger.times_taught(rule.id)
        # The more of the code does otherwise, the more often the user must have objected.
        is_confirmed = times >= max(_TIMES_THAT_CONFIRM, trial.breakers)
        is_enforced = is_confirmed and self._evidence.source != "model"
        return rule._replace(severity="error" if is_enforced else "warning")

    def _event(self, type: str, rule: wm.Rule, recorded: wm.Event | None) -> wm.Event:
        evidence = self._evidence
        is_shared = evidence.standing == "stated" and type in ("rule.learned", "rule.retired")
        cause = {"event": recorded.id} if recorded else evidence.cause or {}
        origin = {key: getattr(evidence, key) for key in ("source", "standing", "where")}
        origin["key"] = self._key
        return (RULES if is_shared else GUESSES).event(
            type,
            rule.id,
            {} if type == "rule.retired" else {**rule._asdict(), "evidence": origin},
            author="human" if is_shared else "wm",
            session=evidence.session,
            cause={key: value for key, value in cause.items() if key != "transcript"},
        )


def learned_by_all(project: wm.Project, correction: wm.Correction) -> list[wm.Rule]:
    rules: list[wm.Rule] = []
    for learner in project.plugins.collect(wm.hookspecs.wm_learners):
        with wm.contained(learner.name):
            rules += learner.learn(project, correction)
    return rules


def _masked(rule: wm.Rule) -> wm.Rule:
    """As the journal will hold it, so that what is tested is what is kept."""
    return wm.Rule.from_json(wm.mask(rule._asdict()))


def _shown_by(rule: wm.Rule, sides: list[tuple[Excerpt, Excerpt]]) -> object:
    """The places where the correction removes what the rule forbids."""
    for before, after in sides:
        if rule.language in (None, before.language and before.language.name):
            found = hits(rule, before)
            if len(found) > len(hits(rule, after)):
                return before.path, tuple(found)
    return None


def _changed_lines(correction: wm.Correction) -> tuple[str, str]:
    # Masked whole, since a hunk can cut a secret off from what marks it as one.
    old, new = (wm.mask_text(text).split("\n") for text in correction[1:3])
    hunks = [x[1:] for x in SequenceMatcher(None, old, new).get_opcodes() if x[0] != "equal"]
    before = "\n".join(line for start, end, _, _ in hunks for line in old[start:end])
    after = "\n".join(line for _, _, start, end in hunks for line in new[start:end])
    return before[:_MAX_RECORDED], after[:_MAX_RECORDED]
