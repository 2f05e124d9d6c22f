"""Models any domain as situations, on seven axes: who, what, where, when, how much, which, how."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.wquestions.tools import TOOLS

    return TOOLS


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.wquestions.commands import COMMANDS

    return COMMANDS
