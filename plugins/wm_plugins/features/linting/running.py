"""Runs the linters side by side, within a share of the time that the caller has left."""

from __future__ import annotations

import math
import operator
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import wm
from wm.kit.linters import SYNTAX_ERROR, LinterProgram, saved_bytes
from wm_plugins.features.linting.late import Latecomer, is_served, latecomers

T = TypeVar("T")
# The rest is for whatever else the hook or the tool has to do.
_SHARE_OF_TIME = 0.8
_SECONDS_OF_A_HOOK = 10
_FILES_PER_RUN = 40

Found = dict[str, list[wm.Finding]]
"""By path. A file that could not be linted is absent."""


def new_findings(project: wm.Project, changes: Sequence[wm.Change]) -> Iterator[wm.Finding]:
    seconds = _SHARE_OF_TIME * wm.current_operation().time_left()
    changes = [
        change
        for change in changes
        if change.after
        and change.after != change.before
        and not project.index.is_dependency(f"{project.index.root}/{change.path}")
    ]
    linters = [
        linter
        for linter in project.plugins.collect(wm.hookspecs.wm_linters)
        if not isinstance(linter.lint, LinterProgram) or linter.lint.may_run(project)
        if any(change.path.endswith(linter.suffixes) for change in changes)
    ]
    may_defer = seconds < _SECONDS_OF_A_HOOK and is_served.is_set()
    run = _lint_now_or_later if may_defer else _lint_now
    jobs = [partial(run, project, linter, seconds, changes) for linter in linters]
    # A thread each, so that no linter waits for a slower one.
    for findings, problems in _side_by_side(jobs, len(jobs)):
        yield from findings
        for problem in problems:
            wm.current_operation().report(problem)


def _lint_now(
    project: wm.Project, linter: wm.Linter, seconds: float, changes: Sequence[wm.Change]
) -> tuple[list[wm.Finding], list[str]]:
    runner = _Runner(project, linter, seconds)
    findings = runner.new_findings(changes)
    # It names no file, so that a session is told only once.
    lateness = f"{linter.name} ran out of time, so some files were not linted"
    return findings, runner.problems[:1] + ([lateness] if runner.unfinished else [])


def _lint_now_or_later(
    project: wm.Project, linter: wm.Linter, seconds: float, changes: Sequence[wm.Change]
) -> tuple[list[wm.Finding], list[str]]:
    latecomer = latecomers(project.root).setdefault(linter.name, Latecomer())
    # No one waits for a linter that is known to need longer.
    runner = _Runner(project, linter, seconds if latecomer.seconds_needed < seconds else 0)
    findings = runner.new_findings(changes)
    if unfinished := [change for change in changes if change.path in runner.unfinished]:
        latecomer.finish(unfinished, partial(_lint_now, project, linter, math.inf))
    return findings, runner.problems[:1]


def _side_by_side(jobs: Sequence[Callable[[], T]], threads: int | None) -> list[T]:
    if len(jobs) < 2:
        return [job() for job in jobs]
    # Unlike those of concurrent.futures, these threads do not keep the process from ending.
    from multiprocessing.pool import ThreadPool

    with ThreadPool(threads) as pool:
        return pool.map(operator.call, jobs, chunksize=1)


class _Runner:
    def __init__(self, project: wm.Project, linter: wm.Linter, seconds: float) -> None:
        self._project = project
        self._linter = linter
        self._deadline = time.monotonic() + seconds
        self.unfinished: set[str] = set()
        self.problems: list[str] = []
        """One for each run that failed, and so nearly always the same."""

    def new_findings(self, changes: Sequence[wm.Change]) -> list[wm.Finding]:
        changes = [x for x in changes if x.path.endswith(self._linter.suffixes)]
        after = self._lint({x.path: x.after or "" for x in changes})
        suspects = [x for x in changes if after.get(x.path)]
        # If time runs out, it is better to lose warnings than errors.
        suspects.sort(key=lambda x: all(each.severity != "error" for each in after[x.path]))
        before = self._lint({x.path: x.before for x in suspects if x.before})
        return [
            finding._replace(holds=finding.severity == "error")
            for change in suspects
            if change.path in before or not change.before
            for finding in _introduced(change, before.get(change.path, []), after[change.path])
        ]

    def _lint(self, texts: Mapping[str, str]) -> Found:
        jobs = [partial(self._attempt, paths, run) for paths, run in self._runs(texts)]
        results = _side_by_side(jobs, os.cpu_count())
        return {path: findings for found in results for path, findings in found.items()}

    def _runs(
        self, texts: Mapping[str, str]
    ) -> Iterator[tuple[list[str], Callable[[], Iterable[wm.Finding]]]]:
        """Saved files go to the program together; any other text needs a run of its own."""
        project, lint = self._project, self._linter.lint
        saved: dict[Path, list[str]] = {}
        for path, text in texts.items():
            if not (isinstance(lint, LinterProgram) and _is_saved(project, path, text)):
                yield [path], partial(lint, project, path, text)
            elif folder := lint.workplace(project, path):
                saved.setdefault(folder, []).append(path)
        for folder, paths in saved.items():
            assert isinstance(lint, LinterProgram)
            for start in range(0, len(paths), _FILES_PER_RUN):
                batch = paths[start : start + _FILES_PER_RUN]
                yield batch, partial(lint.lint, project, folder, batch)

    def _attempt(self, paths: list[str], run: Callable[[], Iterable[wm.Finding]]) -> Found:
        name, found = self._linter.name, {}
        with wm.operation(self._deadline - time.monotonic()) as operation, wm.contained(name):
            try:
                operation.check_time()
                findings = list(run())
                found = {path: [x for x in findings if x.path == path] for path in paths}
            except wm.OutOfTime:
                self.unfinished.update(paths)
        self.problems += operation.problems
        return found


def _is_saved(project: wm.Project, path: str, text: str) -> bool:
    return saved_bytes(project, path).replace(b"\r\n", b"\n") == text.encode(errors="replace")


def _introduced(
    change: wm.Change, before: list[wm.Finding], after: list[wm.Finding]
) -> list[wm.Finding]:
    old_lines, new_lines = ([x.strip() for x in (text or "").split("\n")] for text in change[1:])

    def with_lines(findings: list[wm.Finding], lines: list[str]) -> list[tuple[wm.Finding, str]]:
        return [(each, "".join(lines[each.line - 1 : each.line])) for each in findings]

    new = wm.introduced(
        with_lines(before, old_lines),
        with_lines(after, new_lines),
        lambda pair: (pair[0].rule, pair[1]),
        lambda pair: re.sub(r"\b\d+\b", "", pair[0].description),
    )
    # Mending a syntax error uncovers what was there all along.
    was_hidden = set(old_lines) if any(x.rule == SYNTAX_ERROR for x in before) else set()
    return [finding for finding, line in new if line not in was_hidden]
