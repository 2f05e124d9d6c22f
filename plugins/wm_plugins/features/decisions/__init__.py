"""What the user approved, rejected and corrected, and the transcripts in which it happened."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    from wm_plugins.features.decisions.log import Log

    yield Log(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    from wm_plugins.features.decisions.log import Log

    yield "decisions", Log(project).count()


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.decisions.recalling import recall_transcript_range
    from wm_plugins.features.decisions.tools import get_decision_log, record_decision

    yield wm.Tool(record_decision)
    yield wm.Tool(get_decision_log, read_only=True)
    yield wm.Tool(recall_transcript_range, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.decisions.commands import decisions, recall

    yield from (decisions, recall)


@wm.hookimpl
def wm_context(project: wm.Project, path: str | None) -> Iterable[wm.Note]:
    from wm_plugins.features.decisions.telling import notes

    return notes(project, path)


@wm.hookimpl(tryfirst=True)  # what a rejection teaches holds for the very next edit
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step != "session_start" and not event.step.startswith("after_"):
        from wm_plugins.features.decisions.rejections import record_rejections

        yield record_rejections(project, event)
