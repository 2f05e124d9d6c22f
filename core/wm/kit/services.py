"""What one bundled plugin offers to the others, through `project.service`."""

from typing import Protocol, runtime_checkable

from wm.rules import Rule


@runtime_checkable
class RuleBook(Protocol):
    def rules_in_force(self) -> list[Rule]: ...


@runtime_checkable
class FindingLog(Protocol):
    def accepted_findings(self, session: str) -> set[tuple[str, str]]:
        """The path and rule of each finding that the user let through in a session."""

    def times_found(self, subject: str) -> int:
        """How often a finding about this subject, such as a rule, was raised."""
