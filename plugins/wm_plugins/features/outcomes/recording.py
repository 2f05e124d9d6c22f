"""Stores a run, and what follows from the tests that flipped in it."""

from __future__ import annotations

import wm

from . import learning
from .checkout import checkout_state
from .comparing import Comparison, Result
from .locating import Locator
from .log import TESTS, Log, Outcomes
from .runs import Run

_MAX_COMMAND = 500


def record(
    project: wm.Project,
    run: Run,
    *,
    author: wm.Author,
    session: str | None = None,
    cause: wm.Json | None = None,
    key: str | None = None,
) -> list[Result] | None:
    """None if a run with this key is there already."""
    log, tree = Log(project), checkout_state(project)
    run = run._replace(outcomes=Locator(project, run.folder).located(run.outcomes))
    blank = TESTS.event(
        "tests.ran", session or "unknown", {}, author=author, session=session, cause=cause, key=key
    )
    results: list[Result] = []

    def compared() -> list[wm.Event]:
        if log.rows("SELECT 1 FROM runs WHERE event = ?", blank.id):
            return []
        comparison = Comparison(project, run, tree, blank.subject)
        results[:] = comparison.results()
        where = {"checkout": log.checkout, "tree": tree, "edited": comparison.edited()}
        return [blank._replace(body={**_body(run, results), **where})]

    for event in project.view(Outcomes).decide(compared):
        learning.learn_from(project, event, results)
        return results
    return None


def _body(run: Run, results: list[Result]) -> wm.Json:
    passed = sum(outcome.passed for outcome in run.outcomes)
    tally = run.tally or wm.Tally(passed, len(run.outcomes) - passed)
    return {
        "runner": run.runner,
        "command": wm.mask_text(run.command)[:_MAX_COMMAND],
        "passed": tally.passed,
        "failed": tally.failed,
        "skipped": tally.skipped,
        "selection": run.selection and run.selection._asdict(),
        "results": [
            {
                **result.outcome._asdict(),
                "flip": result.flip,
                "edited": result.edited,
                "is_erratic": result.is_erratic,
            }
            for result in results
        ],
    }
