"""What one bundled plugin offers to the others, through `project.service`."""

from typing import Protocol, runtime_checkable

from wm.rules import Rule


@runtime_checkable
class RuleBook(Protocol):
    def rules_in_force(self) -> list[Rule]: ...


@runtime_checkable
class FindingLog(Protocol):
    def times_found(self, subject: str) -> int:
        """How often a finding about this subject, such as a rule, was raised."""
