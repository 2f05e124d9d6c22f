"""Predicts what a change touches and breaks, from git, the code graph and past sessions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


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
    if path is not None:
        from .notes import notes_on

        yield from notes_on(project, path)
