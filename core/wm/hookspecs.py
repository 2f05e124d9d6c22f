"""Every hook that a plugin can implement.

A hook yields what the plugin contributes, or returns None for nothing. Plugins are called one at
a time, by `tryfirst`, `trylast` and name; one that raises is reported and the others go on. Every
enabled plugin is imported for every edit, so import anything heavy in the function that needs it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from wm.agents import AgentEvent, Client, Reply
    from wm.checking import Check, Finding, Linter
    from wm.code.language import Language
    from wm.domains import DomainModel
    from wm.journal import StorageBackend
    from wm.project import Project
    from wm.rules import Learner
    from wm.tools import Tool

hookspec = pluggy.HookspecMarker("wm")
hookimpl = pluggy.HookimplMarker("wm")


@hookspec
def wm_languages() -> Iterable[Language]:
    """Declare languages. Runs on the edit path: load no grammar here."""


@hookspec
def wm_linters() -> Iterable[Linter]:
    """Declare linters that can judge unsaved text."""


@hookspec
def wm_learners() -> Iterable[Learner]:
    """Declare learners, which turn a correction into rules."""


@hookspec
def wm_domain_models() -> Iterable[DomainModel]:
    """Declare roles, verbs and examples on the seven WQuestions axes."""


@hookspec
def wm_storage() -> Iterable[StorageBackend]:
    """Declare places where a journal can live."""


@hookspec
def wm_clients() -> Iterable[Client]:
    """Declare agent clients: how to register with one, read its events and answer them."""


@hookspec
def wm_tools() -> Iterable[Tool]:
    """Declare MCP tools. Runs when the server starts."""


@hookspec
def wm_commands() -> Iterable[click.Command]:
    """Declare commands, made with `wm.cli.command`. Never runs on the edit path."""


@hookspec
def wm_services(project: Project) -> Iterable[object]:
    """Offer objects that other plugins find by protocol, through `project.service`."""


@hookspec
def wm_check(project: Project, check: Check) -> Iterable[Finding]:
    """Judge a proposed change. Report only what it introduces, and nothing when unsure."""


@hookspec
def wm_agent_event(project: Project, event: AgentEvent) -> Iterable[Reply]:
    """React to a step of an agent's session. All replies are merged into one answer."""


@hookspec
def wm_status(project: Project) -> Iterable[tuple[str, int]]:
    """Add named counts to `wm status`."""


DECLARATIONS = (
    wm_languages,
    wm_linters,
    wm_learners,
    wm_domain_models,
    wm_storage,
    wm_clients,
    wm_tools,
    wm_commands,
)
