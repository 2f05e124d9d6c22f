"""Predicts what a change touches and breaks, from git, the code graph and past sessions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click

_SECONDS_OF_A_HOOK = 10


class _CoEdits:
    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def co_edit_notes(self, path: str) -> list[wm.Note]:
        from .co_edits import partners_of
        from .notes import co_edit_notes

        return list(co_edit_notes(path, partners_of(self._project, path)))


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield _CoEdits(project)


@wm.hookimpl(trylast=True)  # the guard's own reading ahead matters more
def wm_read_ahead(project: wm.Project) -> None:
    from .graph import current_graph

    with current_graph(project):
        pass


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from .co_edits import get_co_edit_suggestions
    from .impact import simulate_change
    from .ranking import predict_test_failures
    from .risk import predict_regression

    for tool in (
        get_co_edit_suggestions,
        predict_regression,
        simulate_change,
        predict_test_failures,
    ):
        yield wm.Tool(tool, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from .commands import COMMANDS

    return COMMANDS


@wm.hookimpl
def wm_context(project: wm.Project, path: str | None) -> Iterable[wm.Note]:
    # Nearly every file has these notes, so a hook asks for them only when it has other news.
    if path is not None and wm.current_operation().time_left() > _SECONDS_OF_A_HOOK:
        from .notes import notes_on

        yield from notes_on(project, path)
