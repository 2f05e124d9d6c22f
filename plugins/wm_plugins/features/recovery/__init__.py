"""Saves what can be read of a damaged SQLite journal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.recovery.command import recover

    yield recover


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.features.recovery.recovering import kept_files

    for file in kept_files(project):
        yield wm.Diagnosis(
            "recovery",
            "WARN",
            f"a damaged journal is kept in {file}, and `wm forget` does not reach it",
            "Delete it, or move it away, once you miss nothing.",
        )
