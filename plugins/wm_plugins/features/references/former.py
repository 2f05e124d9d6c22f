"""Says of a missing name that the project once had it, and what became of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import wm
from wm.kit import History
from wm.kit.services.history import Milestone, told

_NAMES_LOOKED_UP = 5
_SECONDS_LEFT_TO_OTHERS = 1


def with_history(project: wm.Project, findings: Sequence[wm.Finding]) -> Iterator[wm.Finding]:
    history, looked_up = project.service(History), 0
    for finding in findings:
        details, fate = dict(finding.details or {}), []
        if history and (name := details.get("full_name")) and looked_up < _NAMES_LOOKED_UP:
            looked_up += 1
            fate = _fate(history, name, is_exact=not finding.rule.startswith("unheard-of"))
        if fate and project.languages.of(fate[0].path) == project.languages.of(finding.path):
            details |= {"removed_in": fate[0].commit, "replaced_by": fate[-1].new_name}
            description = f"{finding.description} {told(fate)}"
            finding = finding._replace(description=description, details=details)
        yield finding


def _fate(history: History, name: str, *, is_exact: bool) -> list[Milestone]:
    """The finding stands without it, so it may not use up the time of the other checkers."""
    seconds = wm.current_operation().time_left() - _SECONDS_LEFT_TO_OTHERS
    with wm.contained("history"), suppress(wm.OutOfTime), wm.operation(seconds):
        fate = history.fate(name)
        return fate if fate and (fate[0].name == name or not is_exact) else []
    return []
