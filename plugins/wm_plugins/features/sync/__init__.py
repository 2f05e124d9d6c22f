"""Shares rules, facts and fixes with a team, and moves whole journals. No hook uses the network."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click

NEWS_FILE = "sync-news"


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    yield wm.Setting("background", bool, "Sync each minute while a server runs.", user_only=True)
    yield wm.Setting("streams", list[str], "Other plugins' streams to share.", user_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.sync.commands import sync
    from wm_plugins.features.sync.journal_commands import export, import_, storage

    yield from (sync, export, import_, storage)


@wm.hookimpl
def wm_upkeep(project: wm.Project) -> None:
    from wm_plugins.features.sync.background import sync_in_background

    sync_in_background(project)


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    is_a_pause = event.step in ("session_start", "prompt", "turn_end")
    if is_a_pause and (project.data / NEWS_FILE).exists():
        from wm_plugins.features.sync.news import notice

        yield wm.Reply(notice=notice(project))


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.features.sync.background import diagnose

    return diagnose(project)
