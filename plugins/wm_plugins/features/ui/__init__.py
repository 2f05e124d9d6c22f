"""`wm ui`: the memory as a page in the browser, served to this machine only."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.ui.command import ui

    yield ui
