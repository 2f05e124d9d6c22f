"""Rules: learned from corrections and the user's words, and checked on every edit and command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click

    from wm_plugins.features.rules.book import Book


def _book(project: wm.Project) -> Book:
    from wm_plugins.features.rules.book import Book

    return Book(project)


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    yield _book(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    yield "rules", len(_book(project).rules_in_force())


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.rules.tools import get_constraints, record_correction

    yield wm.Tool(
        record_correction, instruction="Call record_correction when the user corrects your code."
    )
    yield wm.Tool(get_constraints, read_only=True)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.rules.commands import rules

    yield rules


@wm.hookimpl(tryfirst=True)  # before slower checkers can use up the time
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    from wm_plugins.features.rules.enforcing import Enforcer

    return Enforcer(project, check).findings()


@wm.hookimpl(tryfirst=True)  # so that a briefing on the same event has what was just learned
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step in ("prompt", "rejection") and event.text.strip():
        from wm_plugins.features.rules.listening import listen

        yield listen(project, event)


@wm.hookimpl
def wm_context(project: wm.Project, path: str | None) -> Iterable[wm.Note]:
    from wm_plugins.features.rules.reporting import notes

    return notes(project, path)


@wm.hookimpl
def wm_setup(project: wm.Project) -> Iterable[str]:
    from wm_plugins.features.rules.reporting import rules_from_files

    return rules_from_files(project)


@wm.hookimpl
def wm_doctor(project: wm.Project) -> Iterable[wm.Diagnosis]:
    from wm_plugins.features.rules.reporting import diagnosis

    yield diagnosis(project)
