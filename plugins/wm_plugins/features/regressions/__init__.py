"""Keeps fixes fixed: an edit that undoes one is a finding."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm
from wm_plugins.features.regressions.service import Fixes

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield Fixes(project)


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.regressions.bugs import get_related_bugs

    yield wm.Tool(get_related_bugs, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.regressions.commands import fixes

    yield fixes


@wm.hookimpl(trylast=True)
def wm_context(project: wm.Project, path: str | None) -> Iterable[wm.Note]:
    if path and project.languages.of(path):
        from wm_plugins.features.regressions.bugs import notes_on

        yield from notes_on(project, path)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    from wm_plugins.features.regressions import ledger

    yield "recorded fixes", len(ledger.latest(project, ledger.RECORDED))


@wm.hookimpl
def wm_read_ahead(project: wm.Project) -> None:
    from wm_plugins.features.regressions.catalogue import catalogue

    for entry in catalogue(project).entries:
        entry.guards()


@wm.hookimpl(trylast=True)  # a first read of the history may use up a hook's time
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    if not any(x.before and project.languages.of(x.path) for x in check.changes):
        return
    from wm_plugins.features.regressions.checking import regressions

    try:
        yield from regressions(project, check)
    except wm.OutOfTime:
        wm.current_operation().report(
            "this edit was not checked against all past fixes; wm is still reading the history, "
            "and goes on with the next edit"
        )
