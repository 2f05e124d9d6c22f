"""Gives files, or the changes to them, to every checker."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import NamedTuple

import wm
from wm.kit import RuleBook
from wm.kit.linters import undecided_linters
from wm_plugins.features.check.changes import Reader

# A check slows with the square of its files, and each one starts the linters anew.
_FILES_PER_CHECK = 80


class Report(NamedTuple):
    files: int
    findings: list[wm.Finding]
    skipped: dict[str, str]
    """Source files that wm does not read, and linters that wait for trust, with the reason."""
    problems: list[str]
    """Checkers and settings that failed, so that something may have been missed."""

    def tally(self, severity: wm.Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def check_project(
    project: wm.Project, paths: Sequence[str], *, staged: bool = False, since: str | None = None
) -> Report:
    """All that the files hold or, with `staged` or `since`, what those changes introduce."""
    if (staged or since is not None) and not project.location.git_dir:
        raise wm.WmError(f"{project.root} is not a git repository. Name the files to check.")
    with _with_memory(project) as project:
        reader = Reader(project, paths)
        if staged:
            files, findings = _in_changes(
                project, reader, reader.staged(), reader.unstaged_undone()
            )
        elif since is not None:
            files, findings = _in_changes(project, reader, reader.since(since), [])
        else:
            files, findings = _in_files(project, reader)
        waiting = {
            linter.name: f"configured in {file}, but it needs `wm linters trust {linter.name}`"
            for linter, file in undecided_linters(project)
        }
    findings = sorted((_as_shown(project, x) for x in findings), key=lambda x: (x.path, x.line))
    return Report(files, findings, reader.skipped | waiting, list(wm.current_operation().problems))


@contextmanager
def _with_memory(project: wm.Project) -> Iterator[wm.Project]:
    """A clone in which wm was never set up gets a memory for the occasion, and keeps nothing."""
    if project.location.has_memory:
        yield project
        return
    with TemporaryDirectory(prefix="wm-", ignore_cleanup_errors=True) as scratch:
        guest = wm.Project(project.location._replace(data=project.root / scratch))
        guest.seed()
        yield guest


def _in_changes(
    project: wm.Project, reader: Reader, changes: list[wm.Change], context: list[wm.Change]
) -> tuple[int, list[wm.Finding]]:
    changed = {change.path for change in changes}
    wanted = set(filter(reader.covers, changed))
    context = [change for change in context if change.path not in changed]
    findings = wm.check(project, [*changes, *context], thorough=True, landed=True) if wanted else []
    return len(wanted), [finding for finding in findings if finding.path in wanted]


def _in_files(project: wm.Project, reader: Reader) -> tuple[int, list[wm.Finding]]:
    book, paths = project.service(RuleBook), reader.files()
    # A protected file is at fault for changing, not for being there.
    of_paths = {rule.id for rule in book.rules_in_force() if rule.kind == "path"} if book else set()
    findings: list[wm.Finding] = []
    for start in range(0, len(paths), _FILES_PER_CHECK):
        changes = reader.whole(paths[start : start + _FILES_PER_CHECK])
        found = wm.check(project, [x for x in changes if x.after], thorough=True, landed=True)
        findings += (finding for finding in found if finding.subject not in of_paths)
        wm.current_operation().progress(start + len(changes), len(paths))
    # Only a change can undo a fix, touch a protected path or remove what is in use.
    if project.location.git_dir and reader.commit("HEAD"):
        uncommitted = [change for change in reader.since("HEAD") if reader.covers(change.path)]
        known = {(x.path, x.rule) for x in findings}
        found = wm.check(project, uncommitted, landed=True)
        findings += (x for x in found if (x.path, x.rule) not in known)
    return len(paths), findings


def _as_shown(project: wm.Project, finding: wm.Finding) -> wm.Finding:
    """Masked, since CI keeps its logs; and no error where the settings allow only a note."""
    is_softened = finding.severity == "error" and project.config.level(finding.source) == "note"
    return finding._replace(
        severity="warning" if is_softened else finding.severity,
        line=max(finding.line, 1),
        description=wm.mask_text(finding.description),
        suggestion=wm.mask_text(finding.suggestion),
    )
