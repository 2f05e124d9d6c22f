"""Runs the linters side by side, within a share of the time that the caller has left."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import wm
from wm.kit.linters import SYNTAX_ERROR, LinterProgram, saved_bytes

# The rest is for whatever else the hook or the tool has to do.
_SHARE_OF_TIME = 0.8
_FILES_PER_RUN = 40

Found = dict[str, list[wm.Finding]]
"""By path. A file that could not be linted is absent."""


def new_findings(project: wm.Project, changes: Sequence[wm.Change]) -> Iterator[wm.Finding]:
    deadline = time.monotonic() + _SHARE_OF_TIME * wm.current_operation().time_left()
    changes = [
        change
        for change in changes
        if change.after
        and change.after != change.before
        and not project.index.is_dependency(f"{project.index.root}/{change.path}")
    ]
    with ThreadPoolExecutor() as pool:  # a thread each, so that no linter waits for a slower one
        runners = [
            _Runner(project, linter, deadline)
            for linter in project.plugins.collect(wm.hookspecs.wm_linters)
            if not isinstance(linter.lint, LinterProgram) or linter.lint.may_run(project)
        ]
        results = [pool.submit(runner.new_findings, changes) for runner in runners]
    for runner, result in zip(runners, results, strict=True):
        with wm.contained(runner.linter.name):
            yield from result.result()
        for problem in runner.problems[:1]:  # the others are nearly always the same
            wm.current_operation().report(problem)


class _Runner:
    def __init__(self, project: wm.Project, linter: wm.Linter, deadline: float) -> None:
        self._project = project
        self._deadline = deadline
        self.linter = linter
        self.problems: list[str] = []

    def new_findings(self, changes: Sequence[wm.Change]) -> list[wm.Finding]:
        changes = [x for x in changes if x.path.endswith(self.linter.suffixes)]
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
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = pool.map(lambda run: self._attempt(*run), self._runs(texts))
            return {path: findings for found in results for path, findings in found.items()}

    def _runs(
        self, texts: Mapping[str, str]
    ) -> Iterator[tuple[list[str], Callable[[], Iterable[wm.Finding]]]]:
        """Saved files go to the program together; any other text needs a run of its own."""
        project, lint = self._project, self.linter.lint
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
        name, found = self.linter.name, {}
        with wm.operation(self._deadline - time.monotonic()) as operation, wm.contained(name):
            try:
                operation.check_time()
                findings = list(run())
                found = {path: [x for x in findings if x.path == path] for path in paths}
            except wm.OutOfTime:
                # It names no file, so that a session is told only once.
                operation.report(f"{name} ran out of time, so some files were not linted")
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
