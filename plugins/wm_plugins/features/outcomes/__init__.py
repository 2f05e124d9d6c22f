"""Records test runs, and links a test that flips to the edits before it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import wm

if TYPE_CHECKING:
    import click


@wm.hookimpl
def wm_outcome_readers() -> Iterable[wm.OutcomeReader]:
    from .readers import READERS

    return READERS


@wm.hookimpl
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> None:
    if event.step == "after_command" and event.result:
        from .capturing import capture

        capture(project, event, event.result)


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    from .log import Log

    yield Log(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    from .log import Log

    yield "test runs", Log(project).count_runs()


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from .tool import record_test_outcome

    yield wm.Tool(record_test_outcome)


@wm.hookimpl
def wm_commands() -> Iterable[click.Command]:
    from .commands import tests

    yield tests
