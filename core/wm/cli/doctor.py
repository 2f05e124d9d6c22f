"""`wm doctor`."""

from __future__ import annotations

import sys
from collections import Counter

import click

from wm.cli import command, emit, json_option, table
from wm.diagnosis import Diagnosis
from wm.errors import explain
from wm.masking import mask_text
from wm.operations import current_operation
from wm.project import Project

_KEYS = ("name", "status", "detail", "fix_hint")


@command(section="Set up")
@click.option("--fix", is_flag=True, help="Mend what can be mended without loss.")
@json_option
def doctor(project: Project, fix: bool, as_json: bool) -> None:
    """Check that hooks, server, plugins and memory work."""
    from wm.examination import examine

    found = examine(project)
    if fix and (faults := [each for each in found if each.mend and each.status != "PASS"]):
        for fault in faults:
            _mend(fault)
        found = [_noting_repair(each, faults) for each in examine(Project(project.location))]
    rows = [{key: mask_text(getattr(each, key)) for key in _KEYS} for each in found]
    emit(as_json, rows, [*table(_cells(rows)), "", _summary(found, fix)])
    if any(each.status == "FAIL" for each in found):
        sys.exit(1)


def _mend(fault: Diagnosis) -> None:
    try:
        if fault.mend:
            fault.mend()
    except Exception as error:
        current_operation().report(f"{fault.name} could not be mended: {explain(error)}")


def _noting_repair(now: Diagnosis, faults: list[Diagnosis]) -> Diagnosis:
    earlier = [fault.detail for fault in faults if fault.name == now.name]
    if now.status != "PASS" or not earlier:
        return now
    return now._replace(detail=f"{now.detail} (mended: {'; '.join(earlier)})")


def _cells(rows: list[dict[str, str]]) -> list[tuple[str, str, str]]:
    cells = []
    for row in rows:
        cells.append((row["status"], row["name"], row["detail"]))
        if row["fix_hint"] and row["status"] != "PASS":
            cells.append(("", "", row["fix_hint"]))
    return cells


def _summary(found: list[Diagnosis], was_fixing: bool) -> str:
    counts = Counter(each.status for each in found)
    summary = f"Passed: {counts['PASS']}. Warnings: {counts['WARN']}. Failures: {counts['FAIL']}."
    mendable = sum(bool(each.mend) and each.status != "PASS" for each in found)
    if mendable and not was_fixing:
        return f"{summary} `wm doctor --fix` mends {mendable}."
    return summary
