"""Finds test runs in what an agent's shell commands print."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import wm

from .runs import Run

_MAX_OUTPUT = 2_000_000
_MAX_LINE = 1000
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)"
_STOPS_EARLY = r"\s(?:-f|-b|--?fail-?fast|--bail)\b"


class Reading(NamedTuple):
    outcomes: list[wm.Outcome]
    tally: wm.Tally | None


def capture(project: wm.Project, event: wm.AgentEvent, result: wm.CommandResult) -> None:
    for run in _runs(project, event, result):
        from .recording import record

        key = event.tool_use and f"{event.tool_use} {run.runner}"
        record(project, run, author="agent", session=event.session, cause=event.cause, key=key)


def _runs(project: wm.Project, event: wm.AgentEvent, result: wm.CommandResult) -> Iterator[Run]:
    output = _plain(result.output[-_MAX_OUTPUT:])
    readers = project.plugins.collect(wm.hookspecs.wm_outcome_readers)
    readings = {reader: _read(reader, output) for reader in readers}
    silent_options = {option for reader in readers for option in reader.silent_options}
    if not any(map(any, readings.values())) and silent_options.isdisjoint(event.text.split()):
        return
    from .line import Line

    # Masked first, since arguments are stored as patterns, whose escapes hide a secret's shape.
    line = Line(project, event._replace(text=wm.mask_text(event.text)), readers)
    if (folder := line.folder()) is None:
        return
    is_whole = result.is_whole and len(result.output) <= _MAX_OUTPUT and not line.is_diverted()
    for reader in line.readers or readers:
        outcomes, tally = readings[reader]
        run = Run(reader.name, outcomes, event.text, folder, suffixes=reader.suffixes)
        selection = line.selection(reader, folder)
        if is_whole and tally:
            is_complete = _accounts_for_all(tally, outcomes, event.text)
            run = run._replace(tally=tally, selection=selection if is_complete else None)
            yield run if line.readers else run._replace(printed=_suites_in(output))
        elif is_whole and result.exit_code == 0 and line.is_silenced(reader):
            if selection and selection.targets:
                yield run._replace(tally=wm.Tally(0, 0), selection=selection)
        elif outcomes and is_whole and not reader.tally:
            yield run
        elif failures := [outcome for outcome in outcomes if not outcome.passed]:
            yield run._replace(outcomes=failures)


def _plain(output: str) -> str:
    lines = re.sub(_ESCAPE, "", output).replace("\r\n", "\n").split("\n")
    return "\n".join(line.rpartition("\r")[2][:_MAX_LINE] for line in lines)


def _read(reader: wm.OutcomeReader, output: str) -> Reading:
    with wm.contained(reader.name):
        return Reading(list(reader.read(output)), reader.tally(output) if reader.tally else None)
    return Reading([], None)


def _accounts_for_all(tally: wm.Tally, outcomes: list[wm.Outcome], command: str) -> bool:
    """Whether a selected test that is not named as failing can only have passed or been skipped."""
    failures = sum(not outcome.passed for outcome in outcomes)
    has_stopped = not tally.ran_all or (tally.failed and re.search(_STOPS_EARLY, command))
    return not has_stopped and failures >= tally.failed and tally.passed + tally.failed > 0


def _suites_in(output: str) -> frozenset[str]:
    from wm.kit.testfiles import is_test_suite

    paths = filter(is_test_suite, re.findall(r"[\w./-]+", output))
    return frozenset(path.rpartition("/")[2] for path in paths)
