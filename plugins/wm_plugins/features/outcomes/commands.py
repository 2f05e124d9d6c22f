"""wm tests."""

from __future__ import annotations

from pathlib import Path

import click

import wm
from wm.cli import command, emit, group, json_option, table


@command("import")
@click.argument("reports", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@json_option
def import_reports(project: wm.Project, reports: tuple[Path, ...], as_json: bool) -> None:
    """Record JUnit XML reports, or folders of them, as one run on the code as it is now."""
    from wm.kit.callers import caller

    from . import junit
    from .recording import record
    from .runs import FROM_REPORT, Run

    roots = [root for place in reports for root in junit.reports_in(place)]
    outcomes = [outcome for root in roots for outcome in junit.outcomes_in(project, root)]
    if not outcomes:
        raise wm.WmError("Nothing was imported: the reports hold no test that ran.")
    # Times and durations tell a second run from a second import of the first.
    key = wm.content_id(outcomes, [element.attrib for root in roots for element in root.iter()])
    results = record(project, Run(FROM_REPORT, outcomes), **caller(project)._asdict(), key=key)
    if results is None:
        emit(as_json, {"imported": 0, "failed": 0, "flips": 0}, ["This run was imported before."])
        return
    failed, flips = sum(not x.passed for x in outcomes), [x for x in results if x.flip]
    emit(
        as_json,
        {"imported": len(outcomes), "failed": failed, "flips": len(flips)},
        [
            f"Imported {len(outcomes)} results; {failed} failed.",
            *table([(x.flip, x.outcome.name, ", ".join(x.edited)) for x in flips]),
        ],
    )


@command("list")
@click.option("--all", "everything", is_flag=True, help="Passing tests too.")
@json_option
def list_tests(project: wm.Project, everything: bool, as_json: bool) -> None:
    """Show the tests that failed in their last run, and the flaky ones."""
    from .comparing import still_exists
    from .log import Log

    log = Log(project)
    tests = [
        test
        for test in log.statuses()
        if everything or test["flaky"] or not test["passed"]
        if still_exists(project, wm.Outcome(test["test_name"], test["passed"], test["file"]))
    ]
    rows = [
        (
            "PASS" if test["passed"] else "FAIL",
            test["test_name"],
            test["file"] or "",
            "flaky" if test["flaky"] else ", ".join(test["edited"]),
        )
        for test in tests
    ]
    lines = table([("LAST RUN", "TEST", "FILE", "AFTER EDITS TO"), *rows])
    nothing = f"No test is failing or flaky. Runs recorded: {log.count_runs()}."
    emit(as_json, tests, lines if tests else [nothing])


tests = group(
    "tests", "Show and import test outcomes.", import_reports, list_tests, section="Predict"
)
