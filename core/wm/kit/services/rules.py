"""Rules, for the plugins that teach, show or share them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from wm.agents import Reply
from wm.journal import Json
from wm.rules import Correction, Evidence, Rule


class Lesson(NamedTuple):
    """What teaching did to one rule."""

    outcome: Literal["learned", "repeated", "proposed", "retired", "rejected"]
    rule: Rule
    message: str = ""
    """One line for the user."""


def announcement(lessons: Iterable[Lesson]) -> Reply:
    """Tells the user what is new."""
    news = dict.fromkeys(lesson.message for lesson in lessons if lesson.outcome != "repeated")
    return Reply(notice="\n".join(f"wm: {message}" for message in news))


@runtime_checkable
class RuleBook(Protocol):
    def rules_in_force(self) -> list[Rule]:
        """The most often taught first."""

    def rules_for(self, path: str) -> list[Rule]:
        """Those in force that hold for a file."""

    def proposed_rules(self) -> list[Rule]:
        """Those that do nothing until the user confirms them."""

    def describe(self, rule: Rule) -> Json:
        """As `wm rules show --json` gives it: with `violation_count`, `status` and `evidence`."""

    def learn(self, correction: Correction, evidence: Evidence) -> list[Lesson]:
        """Record a correction, give it to the learners, and keep the rules that they find."""

    def teach(self, rules: Iterable[Rule], evidence: Evidence) -> list[Lesson]:
        """Complete, test, scope, merge and keep rules that the caller made."""

    def confirm(self, id_or_name: str) -> list[Rule]:
        """On the user's word only."""

    def retire(self, id_or_name: str) -> list[Rule]:
        """On the user's word only."""
