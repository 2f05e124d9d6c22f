"""`wm check`: every checker, for people, git hooks and CI."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.check.command import check

    yield check
