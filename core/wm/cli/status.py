"""`wm status`."""

from __future__ import annotations

from datetime import UTC, datetime

from wm import hookspecs
from wm.cli import command, emit, json_option, table
from wm.hook import arrivals
from wm.project import Project

_OUTCOMES = ("denied", "asked", "accepted", "held", "noted")


@command(section="Set up")
@json_option
def status(project: Project, as_json: bool) -> None:
    """Show what wm knows, what it has caught, and when events last came."""
    project.index.refresh()
    files, symbols = project.index.counts()
    counts = {"files": files, "symbols": symbols, "rules": 0, "sessions": 0}
    counts |= project.plugins.collect(hookspecs.wm_status, project=project)
    counts["events"] = project.journal.storage.count()
    caught = {outcome: counts.pop(outcome) for outcome in _OUTCOMES if outcome in counts}
    report = {"project": str(project.root), "memory": str(project.data), **counts}
    skipped = project.index.skipped()
    clients = [client.name for client in project.plugins.collect(hookspecs.wm_clients)]
    last = {name: times for name in clients if (times := arrivals.last(project.data, name))}

    rows = list(report.items())
    if caught:
        rows.append(("caught", ", ".join(f"{count} {name}" for name, count in caught.items())))
    rows += [("skipped", f"{path}: {why}") for path, why in skipped.items()]
    stamps = {
        name: {step: datetime.fromtimestamp(time, UTC).isoformat() for step, time in times.items()}
        for name, times in last.items()
    }
    data = {**report, "caught": caught, "last_events": stamps, "skipped": skipped}
    emit(as_json, data, [*table(rows), "", *_arrivals(last)])


def _arrivals(last: dict[str, dict[str, float]]) -> list[str]:
    if not last:
        return ["No event has come from an agent yet. If one has run here, see `wm doctor`."]
    rows = [
        (step, *(arrivals.when(x[step]) if step in x else "never" for x in last.values()))
        for step in arrivals.STEPS
    ]
    return table([("LAST EVENT", *map(str.upper, last)), *rows])
