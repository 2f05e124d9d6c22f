"""What agents have changed, and what the guard made of it."""

from __future__ import annotations

from typing import NamedTuple, Protocol, runtime_checkable

from wm.checking import Change


class AgentChange(NamedTuple):
    session: str
    time: float
    """In seconds since the epoch."""
    change: Change
    """Whole texts, with secrets masked."""
    by_command: bool = False


@runtime_checkable
class EditLog(Protocol):
    def agent_changes(self, since: float) -> list[AgentChange]:
        """Agents' changes to this checkout's source files, by a tool or a shell command, oldest
        first. The last few hundred are kept, for a week."""


@runtime_checkable
class FindingLog(Protocol):
    def times_found(self, subject: str) -> int:
        """How often a finding about this subject, such as a rule, was raised."""

    def last_found(self, subject: str) -> str | None:
        """When one was last raised, in ISO 8601."""

    def exceptions_to(self, subject: str) -> list[str]:
        """The path and line of each one that the user let through."""

    def findings_by_path(self) -> dict[str, int]:
        """How many findings each file has had."""
