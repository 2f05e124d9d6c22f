"""The one check: a proposed change goes to every checker and comes back as findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from wm import hookspecs
from wm.code.snapshot import Snapshot
from wm.journal import Json

if TYPE_CHECKING:
    from wm.project import Project

T = TypeVar("T")
Severity = Literal["error", "warning", "info"]


class Change(NamedTuple):
    path: str
    """Relative to the project, with forward slashes."""
    before: str | None
    """None for a new file."""
    after: str | None
    """None for a deleted file."""


class Finding(NamedTuple):
    source: str
    """`world_model` (a rule), `reference`, `regression` or `linter`."""
    rule: str
    severity: Severity
    path: str
    line: int
    description: str
    """What is wrong and on what evidence. Names the offending symbol or commit."""
    suggestion: str = ""
    denies: bool = False
    """Whether it stops the edit. If not, the model gets a note."""
    holds: bool = False
    """Whether it sends the agent back if it still stands at the end of the turn."""
    subject: str | None = None
    """The journal subject behind it, such as a rule's id."""
    details: Json | None = None
    """More keys for `validate_change`."""
    asks: bool = False
    """Whether the user must agree to the edit, as to an exception from a rule."""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}: " if self.path else ""  # a command has none
        return f"{place}{self.description} {self.suggestion}".rstrip()


class Linter(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    lint: Callable[[Project, str, str], Iterable[Finding]]
    """Everything that it finds in a text, given the project and the text's path."""


class Check:
    """What checkers are given. They share its snapshots, so each text is parsed once."""

    def __init__(
        self,
        project: Project,
        changes: Sequence[Change],
        command: str | None,
        thorough: bool,
        folder: Path | None = None,
        landed: bool = False,
    ) -> None:
        self.changes = changes
        self.command = command
        self.folder = folder or project.root
        """Where the command runs."""
        self.landed = landed
        """Whether the changes were made already, by whoever or whatever."""
        self.thorough = thorough
        """Whether slow checkers run too. False while an agent waits on an edit."""
        self.before = Snapshot(project, {change.path: change.before for change in changes})
        self.after = self.before.with_texts({change.path: change.after for change in changes})


def check(
    project: Project,
    changes: Sequence[Change] = (),
    *,
    command: str | None = None,
    thorough: bool = False,
    folder: Path | None = None,
    landed: bool = False,
) -> list[Finding]:
    """Findings at the levels that the settings allow, the gravest first."""
    proposal = Check(project, changes, command, thorough, folder, landed)
    findings = []
    for finding in project.plugins.collect(hookspecs.wm_check, project=project, check=proposal):
        level = project.config.level(finding.source)
        if level == "enforce":
            findings.append(finding)
        elif level == "note":
            findings.append(finding._replace(denies=False, holds=False, asks=False))
    return sorted(findings, key=lambda f: (not f.denies, not f.holds, f.path, f.line))


def introduced(before: Iterable[T], after: Iterable[T], *keys: Callable[[T], Hashable]) -> list[T]:
    """The items of `after` that no item of `before` accounts for, pairing by each key in turn."""
    old, new = list(before), list(after)
    for key in keys:
        old, new = _unpaired(old, new, key), _unpaired(new, old, key)
    return new


def _unpaired(items: list[T], others: list[T], key: Callable[[T], Hashable]) -> list[T]:
    available = Counter(map(key, others))
    left = []
    for item in items:
        available[key(item)] -= 1
        if available[key(item)] < 0:
            left.append(item)
    return left
