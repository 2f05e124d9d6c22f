"""Upkeep of the memory: contradictions, decay and a report on what needs attention."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm
from wm.kit import FactBook

if TYPE_CHECKING:
    import click

_SECONDS_BETWEEN_DECAYS = 3600


class _Finder:
    """The `Contradictions` service. It loads the finder only when it is asked."""

    def __init__(self, project: wm.Project) -> None:
        self._project = project

    def contradicting(self, fact: wm.Json) -> list[wm.Json]:
        from wm_plugins.features.health.contradictions import contradicting

        return contradicting(self._project, fact)


@wm.hookimpl
def wm_settings() -> Iterable[wm.Setting]:
    description = "Have the server end agents' facts that go unconfirmed for this many days."
    yield wm.Setting("decay_after_days", int, description, user_only=True)


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield _Finder(project)


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.health.contradictions import find_contradictions, resolve_contradiction
    from wm_plugins.features.health.report import get_health_report

    yield wm.Tool(find_contradictions, read_only=True)
    yield wm.Tool(resolve_contradiction)
    yield wm.Tool(get_health_report, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.health.commands import decay_command, health, resolve

    yield from (health, resolve, decay_command)


@wm.hookimpl
def wm_upkeep(project: wm.Project) -> None:
    days = project.config.user_settings("health").get("decay_after_days", 0)
    if days <= 0 or not (book := project.service(FactBook)):
        return
    mark = project.data / "decayed"
    if not mark.exists() or abs(time.time() - mark.stat().st_mtime) > _SECONDS_BETWEEN_DECAYS:
        from wm_plugins.features.health.decay import aged, decay

        decay(book, aged(book.current_facts(), days), days, "wm")
        mark.touch()
