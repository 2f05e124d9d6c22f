"""Runs the linters on a change and keeps what the change adds; asks for the trust they need."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl(trylast=True)  # with the time that the other checkers leave
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    if check.thorough and project.config.level("linter") != "off":
        from wm_plugins.features.linting.running import new_findings

        yield from new_findings(project, check.changes)


@wm.hookimpl
def wm_upkeep() -> None:
    from wm_plugins.features.linting.late import is_served

    is_served.set()


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step == "prompt":
        from wm.kit import listed
        from wm_plugins.features.linting.late import latecomers

        waiting = list(latecomers(project.root).values())
        if findings := [finding for each in waiting for finding in each.take(project)]:
            heading = "wm: a linter finished after the last turn, and found in its changes:"
            yield wm.Reply(context=f"{heading}\n{listed(findings)}")


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.linting.commands import linters

    yield linters


@wm.hookimpl
def wm_setup(project: wm.Project, confirm: Callable[[str], bool]) -> Iterable[str]:
    from wm_plugins.features.linting.trust import offer

    return offer(project, confirm)


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.features.linting.trust import diagnose

    return diagnose(project)
