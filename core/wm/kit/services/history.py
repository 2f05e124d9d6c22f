"""What git says, and which of its changes are fixes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from wm.checking import Change
from wm.context import Note
from wm.journal import Json


class Commit(NamedTuple):
    id: str
    time: int
    """Commit time, in seconds since the epoch."""
    author: str
    subject: str
    paths: tuple[str, ...]
    """The files that it changed, by the names that they have now."""
    fixed_paths: tuple[str, ...] = ()
    """Those in which it fixed code."""


Marks = tuple[int, ...]
Cue = tuple[tuple[Marks, ...], Marks | None, Marks | None]
"""One hunk of a patch, in the marks of `wm.kit.cues`: the stretches of code that it left behind,
the lines that it added and those that it removed. None stands for no lines."""


class Revision(NamedTuple):
    """What one commit did to one file."""

    commit: str
    path: str
    """As it was named after the commit; before it, if the commit deleted it."""
    old_path: str
    old_blob: str | None
    new_blob: str | None


class FixRevision(NamedTuple):
    """One file of a commit that fixed code."""

    revision: Revision
    path: str
    """The file's name now."""
    time: int
    subject: str
    test: str | None
    is_minor: bool
    """Whether it mended only form, such as a typo or a linter's complaint."""
    cues: tuple[Cue, ...]


class Milestone(NamedTuple):
    """Something that a commit did to a definition."""

    event: str
    """`added`, `removed`, `renamed`, `moved`, or `present` where a shallow clone begins."""
    name: str
    """Such as `User.save`; what it was called before, if the commit renamed or moved it."""
    path: str
    commit: str
    time: str
    """ISO 8601, UTC."""
    subject: str
    new_name: str | None = None
    """What it became, or what took its place."""
    new_path: str | None = None

    def __str__(self) -> str:
        when = f'on {self.time[:10]} in commit {self.commit[:7]} ("{self.subject}")'
        if self.event == "renamed":
            return f"`{self.name}` was renamed to `{self.new_name}` {when}"
        if self.event == "moved":
            return f"`{self.name}` was moved to `{self.new_name}` in {self.new_path} {when}"
        successor = f" and replaced by `{self.new_name}`" if self.new_name else ""
        return f"`{self.name}` was {self.event}{successor} {when}"


def told(fate: Sequence[Milestone]) -> str:
    return " ".join(f"{step}." for step in fate)


class PastDefinition(NamedTuple):
    name: str
    kind: str
    path: str
    line: int
    end_line: int
    signature: str


class Past(NamedTuple):
    """What a name meant at an earlier moment."""

    exists: bool | None
    reason: str
    """Why not, or why it cannot be known."""
    commit: str | None
    time: str
    """The moment, in ISO 8601 and UTC."""
    definitions: tuple[PastDefinition, ...] = ()


@runtime_checkable
class History(Protocol):
    def commits(self, path: str | None = None) -> list[Commit]:
        """The non-merge commits that were read, newest first; all, or those of one file."""

    def head(self) -> str | None:
        """Changes whenever `commits` does, so that callers can cache."""

    def fix_revisions(self) -> list[FixRevision]:
        """The fixes among `commits`, newest first."""

    def limits(self, *, thorough: bool = False) -> list[str]:
        """Sentences on what `commits`, or a `thorough` fate, leaves out, as in a shallow clone."""

    def fate(self, name: str, *, thorough: bool = False) -> list[Milestone]:
        """How a name such as `User.save` last went away, then what became of each successor.

        Empty if no commit that was read removed it. `thorough` reads further back.
        """

    def past(self, name: str | None, as_of: str) -> Past:
        """Look a name or a path up at a date, a time or a commit. None only finds the moment."""


class Fix(NamedTuple):
    id: str
    description: str
    time: str
    """ISO 8601, UTC."""
    commit: str | None
    test: str | None
    regions: tuple[tuple[str, int, int], ...]
    """The path, first line and last line of what guards it today."""
    is_minor: bool = False


@runtime_checkable
class FixBook(Protocol):
    def fixes(self, path: str | None = None) -> list[Fix]:
        """The fixes that are guarded today, newest first; all, or those in one file."""

    def fixes_called(self, id: str) -> list[Fix]:
        """Those of `fixes` whose id or commit starts so, without the cost of finding them all."""

    def record_fix(
        self,
        changes: Sequence[Change],
        description: str,
        *,
        test: str | None = None,
        session: str | None = None,
        cause: Json | None = None,
    ) -> str | None:
        """Guard these changes. Returns the fix's id; None if they hold nothing to guard."""


@runtime_checkable
class CoEdits(Protocol):
    def co_edit_notes(self, path: str) -> list[Note]:
        """On the files that tend to change with one. In a hook, `wm_context` leaves these out."""
