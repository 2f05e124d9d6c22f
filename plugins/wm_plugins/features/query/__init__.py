"""Answers whether something exists, where it is and who calls it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.query.answering import query_fact

    advice = "Call query_fact before using a name that you have not seen defined."
    yield wm.Tool(query_fact, read_only=True, instruction=advice)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.query.command import query

    yield query
