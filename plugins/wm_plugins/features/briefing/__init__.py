"""Gathers what every plugin knows about a file or the project, and tells the agent unasked."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting("tokens", int, "The most that one briefing may take; 500 by default.")


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.briefing.exporting import export_claude_md
    from wm_plugins.features.briefing.tools import get_context_for_action, get_injection_context

    for function in (get_context_for_action, get_injection_context, export_claude_md):
        yield wm.Tool(function, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.briefing.commands import context, export

    yield from (context, export)


@wm.hookimpl(trylast=True)  # after the plugins that take in what this very event teaches
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step in ("session_start", "after_read"):
        from wm_plugins.features.briefing.briefing import brief

        yield wm.Reply(context=brief(project, event))
