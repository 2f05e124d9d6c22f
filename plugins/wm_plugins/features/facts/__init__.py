"""Facts with their evidence, and the commands that explain or erase anything remembered."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm
from wm.kit.services.facts import fact_note

if TYPE_CHECKING:
    import click

_FACTS_OFFERED = 50


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    from wm_plugins.features.facts.book import Book

    yield Book(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    from wm_plugins.features.facts.book import Book

    yield "facts", Book(project).count()


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.facts.remembering import remember

    yield wm.Tool(remember, instruction="Call remember for a lasting fact that the code hides.")


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from wm_plugins.features.facts import commands

    yield from (commands.remember, commands.facts, commands.why, commands.forget)


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step not in ("before_edit", "after_edit", "after_read"):
        from wm.kit.callers import follow_commands

        follow_commands(project, event)
    return ()


@wm.hookimpl
def wm_context(project: wm.Project, path: str | None) -> Iterable[wm.Note]:
    from wm_plugins.features.facts.book import Book

    if path:
        yield from map(fact_note, Book(project).facts_about(path))
    else:
        # A fact about one file is told when that file is read.
        facts = Book(project).leading_facts(_FACTS_OFFERED)
        yield from (fact_note(fact, is_wanted=fact["is_general"]) for fact in facts)
