"""Memory across the projects on this machine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.projects.promoting import promote_constraint
    from wm_plugins.features.projects.searching import search_global

    yield wm.Tool(search_global, read_only=True)
    yield wm.Tool(promote_constraint)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.projects.commands import COMMANDS

    return COMMANDS


@wm.hookimpl
def wm_upkeep(project: wm.Project) -> None:
    from wm_plugins.features.projects.registry import follow_move

    follow_move(project)


@wm.hookimpl
def wm_seed(project: wm.Project) -> None:
    wm_upkeep(project)
