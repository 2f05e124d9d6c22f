"""Turns flips into facts, and a repair of a failing test into a guard."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile

import wm
from wm.kit import EditLog, Fact, FactBook, FixBook
from wm.kit.repository import is_test
from wm.kit.times import days_since

from .comparing import Result, seconds
from .log import Log
from .naming import function_of

_MAX_FACTS = 5
_MAX_FILES_NAMED = 5
_MAX_FILES_OF_A_FIX = 3


def learn_from(project: wm.Project, run: wm.Event, results: Sequence[Result]) -> None:
    cause = {**run.cause, "event": run.id}
    flips = [x for x in results if x.flip and x.edited]
    if facts := project.service(FactBook):
        for result in flips[:_MAX_FACTS]:
            fact = _flip_fact(result.outcome, result.edited)
            facts.remember(fact, author="wm", session=run.session, cause=cause)
        for result in (x for x in results if x.is_erratic):
            _withdraw_blame(Log(project), facts, result.outcome)
            fact = _fact(result.outcome, "is flaky: it passed and failed on the same code", ())
            facts.remember(fact, author="wm", session=run.session, cause=cause)
    fixed = [x for x in flips if x.flip == "fixed"]
    if fixed and (fixes := project.service(FixBook)):
        _guard(project, fixes, run, fixed, cause)


def _label(outcome: wm.Outcome) -> str:
    has_file = outcome.file and outcome.file != outcome.name
    return f"{outcome.file}::{outcome.name}" if has_file else outcome.name


def _fact(outcome: wm.Outcome, predicate: str, edited: Sequence[str]) -> Fact:
    return Fact(
        f"Test {_label(outcome)} {predicate}.",
        about=tuple(dict.fromkeys(filter(None, [*edited, outcome.file]))),
        confidence=0.9 if len(edited) <= 1 else 0.6,
        evidence_type="test",
        evidence_path=outcome.file,
    )


def _flip_fact(outcome: wm.Outcome, edited: Sequence[str]) -> Fact:
    files = ", ".join(edited[:_MAX_FILES_NAMED])
    if len(edited) > _MAX_FILES_NAMED:
        files += f" and {len(edited) - _MAX_FILES_NAMED} more files"
    verb = "passed again" if outcome.passed else "began to fail"
    return _fact(outcome, f"{verb} after edits to {files}", edited)


def _withdraw_blame(log: Log, facts: FactBook, outcome: wm.Outcome) -> None:
    """What was put down to edits before the test proved flaky."""
    blamed = {
        _flip_fact(outcome._replace(passed=row["passed"]), sorted(log.linked_to(row["id"]))).id
        for row in log.history_of(outcome)
        if row["flip"] in ("broke", "fixed")
    }
    if blamed and (ids := [x["id"] for x in facts.current_facts() if x["id"] in blamed]):
        facts.end_facts(ids, "superseded", author="wm")


def _guard(
    project: wm.Project, fixes: FixBook, run: wm.Event, fixed: Sequence[Result], cause: wm.Json
) -> None:
    """One guard, and only where nothing but the agent's change to the code explains the pass."""
    log, edits = Log(project), project.service(EditLog)
    if edits is None:
        return
    for outcome, _, edited, since, _ in fixed:
        code = [x for x in edited if project.languages.of(x)]
        if outcome.file in (None, outcome.name) or not 0 < len(code) <= _MAX_FILES_OF_A_FIX:
            continue
        if any(map(is_test, edited)) or _was_just_broken(log, outcome):
            continue
        changes = _net(x.change for x in edits.agent_changes(seconds(since)))
        if all(x in changes and not _alters_test(project, changes[x], outcome) for x in code):
            label = _label(outcome)
            description = f"Made the failing test {label} pass"
            guarded = [changes[path] for path in code]
            fixes.record_fix(guarded, description, test=label, session=run.session, cause=cause)
            return


def _was_just_broken(log: Log, outcome: wm.Outcome) -> bool:
    """Whether its failures began today, after changes to the code: that is unfinished work."""
    *_, first = takewhile(lambda row: not row["passed"], log.history_of(outcome)[1:])
    if days_since(first["time"]) > 1:
        return False
    if first["flip"]:
        paths = log.linked_to(first["id"])
        return not paths or not all(map(is_test, paths))
    sql = "SELECT path FROM edits WHERE subject = ? AND time < ?"
    return not all(is_test(path) for (path,) in log.rows(sql, first["subject"], first["time"]))


def _net(changes: Iterable[wm.Change]) -> dict[str, wm.Change]:
    net: dict[str, wm.Change] = {}
    for change in changes:
        net[change.path] = change._replace(before=net.get(change.path, change).before)
    return net


def _alters_test(project: wm.Project, change: wm.Change, outcome: wm.Outcome) -> bool:
    """Rust keeps tests in the file that they test."""
    if change.path != outcome.file:
        return False

    def bodies(text: str) -> list[list[str]]:
        source = project.code().with_texts({change.path: text}).source(change.path)
        tests = [x.definition for x in source.symbols(function_of(outcome.name))] if source else []
        return [text.split("\n")[test.line - 1 : test.end_line] for test in tests]

    before = bodies(change.before or "")
    return not before or before != bodies(change.after or "")
