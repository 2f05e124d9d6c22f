"""Compares a run with earlier ones: which tests flipped, and what changed in between."""

from __future__ import annotations

import json
import os
import sqlite3
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

import wm
from wm.kit import EditLog
from wm.kit.repository import is_test, stored_texts

from .checkout import changed_between
from .log import Log
from .naming import function_of, key_of
from .runs import BY_HAND, FROM_REPORT, Run
from .selecting import Selection

_MAX_BLAMED = 20
"""More changed files than this come from a pull or another branch, and single out nothing."""
_MAX_ERRATIC = 5
_MAX_NEW_PASSES = 200
_MAX_PASSES = 20_000


class Result(NamedTuple):
    outcome: wm.Outcome
    flip: Literal["broke", "fixed", "flaky"] | None = None
    edited: tuple[str, ...] = ()
    since: str = ""
    """When it last ran."""
    is_erratic: bool = False
    """Whether it flipped although nothing had changed."""


class Comparison:
    def __init__(self, project: wm.Project, run: Run, tree: wm.Json | None, subject: str) -> None:
        self._project = project
        self._run = run
        self._tree = tree
        self._subject = subject
        self._log = Log(project)
        self._runs = {row["id"]: row for row in self._log.recent_runs()}
        self._latest = {(row["key"], row["file"]): row for row in self._log.latest()}
        self._changes: dict[int, tuple[str, ...]] = {}

    def results(self) -> list[Result]:
        """Every failure, every pass after a failure, and some other passes."""
        files = {key: file for key, file in self._latest if file}
        outcomes = [
            x._replace(file=x.file or files.get(key_of(x.name))) for x in self._run.outcomes
        ]
        outcomes += self._unnamed_passes(outcomes)
        results = [self._judge(outcome) for outcome in outcomes]
        if sum(result.is_erratic for result in results) > _MAX_ERRATIC:
            # So many at once point to the environment, such as a server that was down.
            results = [Result(x.outcome) if x.is_erratic else x for x in results]
        routine = [x for x in results if self._is_routine(x.outcome)]
        # A selection stands for its passes, so only a few new names are worth their room.
        if self._run.selection:
            routine = [x for x in routine if not self._last(x.outcome)][:_MAX_NEW_PASSES]
        return [x for x in results if not self._is_routine(x.outcome)] + routine[:_MAX_PASSES]

    def edited(self) -> tuple[str, ...]:
        """Since the run before; for the first one, what this session has edited."""
        if self._runs:
            return self._changed_since(max(self._runs))
        return self._edited_in_session

    def _is_routine(self, outcome: wm.Outcome) -> bool:
        last = self._last(outcome)
        return outcome.passed and (last is None or bool(last["passed"]))

    def _last(self, outcome: wm.Outcome) -> sqlite3.Row | None:
        key = key_of(outcome.name)
        return self._latest.get((key, outcome.file)) or self._latest.get((key, None))

    def _judge(self, outcome: wm.Outcome) -> Result:
        last = self._last(outcome)
        is_flaky = last is not None and last["is_flaky"]
        if outcome.passed:
            before = last["run"] if last and not last["passed"] else None
        elif last and not last["passed"]:
            return Result(outcome)
        elif (before := self._last_pass(outcome, last)) is None:
            return Result(outcome, edited=_few(self._edited_in_session))
        if before is None or before not in self._runs:
            return Result(outcome)
        edited = self._changed_since(before)
        if not edited and outcome.name == outcome.file:
            return Result(outcome)  # a file that could not load lacked a package, as a rule
        if not edited or is_flaky:
            return Result(outcome, "flaky", is_erratic=not edited)
        flip: Literal["fixed", "broke"] = "fixed" if outcome.passed else "broke"
        return Result(outcome, flip, _few(edited), self._runs[before]["time"])

    def _last_pass(self, outcome: wm.Outcome, last: sqlite3.Row | None) -> int | None:
        """The last run in which a failing test passed, by name or as one of a selection."""
        for number, run in self._runs.items():
            if last and number <= last["run"]:
                break
            if self._includes(run, outcome) and (last or self._existed(outcome, run)):
                return int(number)
        return last["run"] if last else None

    def _includes(self, run: sqlite3.Row, outcome: wm.Outcome) -> bool:
        selection = _selection_of(run)
        if not selection or run["runner"] != self._run.runner:
            return False
        now = self._run.selection
        if now and now.command == selection.command:
            return True
        return not (now and now.targets is None) and selection.covers(outcome.file, outcome.name)

    def _existed(self, outcome: wm.Outcome, run: sqlite3.Row) -> bool:
        """A test that was written since has not flipped."""
        file = outcome.file
        if file is None or file not in self._changed_since(run["id"]):
            return True
        edits = self._project.service(EditLog)
        changes = edits.agent_changes(seconds(run["time"])) if edits else []
        texts = [x.change.before for x in changes if x.change.path == file]
        if not texts and (tree := json.loads(run["tree"])):
            texts = stored_texts(self._project, [(file, f"{tree['head']}:{file}")])
        return any(text and _is_written_in(text, outcome) for text in texts[:1])

    def _unnamed_passes(self, named: list[wm.Outcome]) -> list[wm.Outcome]:
        """Earlier failures that this run selected and does not report again."""
        run, now = self._run, self._run.selection
        if not now or not run.tally:
            return []
        names_all = 0 < run.tally.passed <= sum(outcome.passed for outcome in named)
        seen = {(key_of(x.name), x.file) for x in named}
        unloaded = {x.file for x in named if x.name == x.file}
        failing = [
            (wm.Outcome(row["name"], True, row["file"]), row)
            for key, row in self._latest.items()
            if not row["passed"] and key not in seen and row["file"] not in unloaded
            if not names_all or row["name"] == row["file"]
        ]
        return [
            outcome
            for outcome, row in failing
            if self._selects(now, outcome, row) and self._may_have_run(outcome, row, run.tally)
        ]

    def _selects(self, now: Selection, outcome: wm.Outcome, failure: sqlite3.Row) -> bool:
        run, then, file = self._run, _selection_of(failure), outcome.file or ""
        is_imported = failure["runner"] in (BY_HAND, FROM_REPORT)
        if failure["runner"] != run.runner and not (is_imported and file.endswith(run.suffixes)):
            return False
        if then and then.command == now.command:
            return True
        was_special = then is not None and then.targets is None
        is_left_out = run.printed and file.rpartition("/")[2] not in run.printed
        return not was_special and not is_left_out and now.covers(file, outcome.name)

    def _may_have_run(self, outcome: wm.Outcome, failure: sqlite3.Row, tally: wm.Tally) -> bool:
        """A test that was deleted, or may have been marked to be skipped, did not pass."""
        if failure["run"] in self._runs and outcome.file not in self._changed_since(failure["run"]):
            return True
        return tally.skipped <= failure["skipped"] and still_exists(self._project, outcome)

    def _changed_since(self, number: int) -> tuple[str, ...]:
        if number not in self._changes:
            run = self._runs[number]
            paths = changed_between(self._project, json.loads(run["tree"]), self._tree)
            if paths is None:
                paths = _modified_since(self._project, seconds(run["time"]))
            # Git does not see an ignored file, and an edit that is reported by hand is believed.
            edits = self._log.rows("SELECT * FROM edits WHERE time > ?", run["time"])
            unseen = [x for x in edits if x["is_reported"] or not self._project.languages.of(x[0])]
            self._changes[number] = _without_prose(paths | self._paths_of(unseen))
        return self._changes[number]

    @cached_property
    def _edited_in_session(self) -> tuple[str, ...]:
        edits = self._log.rows("SELECT DISTINCT path FROM edits WHERE subject = ?", self._subject)
        return _without_prose(self._paths_of(edits))

    def _paths_of(self, edits: list[sqlite3.Row]) -> set[str]:
        paths = set()
        for path in {edit["path"] for edit in edits}:
            with suppress(wm.WmError):
                paths.add(self._project.relative(path))
        return paths


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _is_written_in(text: str, outcome: wm.Outcome) -> bool:
    return outcome.name == outcome.file or function_of(outcome.name).removeprefix("doc ") in text


def still_exists(project: wm.Project, outcome: wm.Outcome) -> bool:
    if outcome.file is None:
        return True
    try:
        text = project.read(outcome.file)
    except wm.WmError:
        return False
    return text is not None and _is_written_in(text, outcome)


def _without_prose(paths: set[str]) -> tuple[str, ...]:
    return tuple(sorted(x for x in paths if is_test(x) or not x.endswith((".md", ".rst"))))


def _few(paths: tuple[str, ...]) -> tuple[str, ...]:
    return paths if len(paths) <= _MAX_BLAMED else ()


def _selection_of(row: sqlite3.Row) -> Selection | None:
    stored = json.loads(row["selection"])
    return Selection(**stored) if stored else None


def _modified_since(project: wm.Project, time: float) -> set[str]:
    modified = set()
    for path in filter(project.languages.of, project.index.all_files()):
        with suppress(OSError):
            if os.stat(project.root / path).st_mtime > time:
                modified.add(path)
    return modified
