"""Acts on findings: stops or annotates an agent's edit, and answers `validate_change`."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_tools() -> Iterable[wm.Tool]:
    from wm_plugins.features.guard.tool import validate_change

    yield wm.Tool(validate_change)


@wm.hookimpl
def wm_services(project: wm.Project) -> Iterable[object]:
    from wm_plugins.features.guard.log import Log
    from wm_plugins.features.guard.turns import Edits

    yield Log(project)
    yield Edits(project)


@wm.hookimpl
def wm_status(project: wm.Project) -> Iterable[tuple[str, int]]:
    from wm_plugins.features.guard.log import Log
    from wm_plugins.features.guard.scratchpad import scratchpad

    with scratchpad(project):  # creating tables is too slow for a hook
        return Log(project).counts().items()


@wm.hookimpl(tryfirst=True)  # other plugins read what it records of a command
def wm_agent_event(project: wm.Project, event: wm.AgentEvent) -> Iterable[wm.Reply]:
    if event.step != "after_read":
        from wm_plugins.features.guard.answering import replies

        yield from replies(project, event)
