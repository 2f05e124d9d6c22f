"""Every hook that a plugin can implement.

A hook yields what the plugin contributes, or returns None for nothing. Plugins are called one at
a time, by `tryfirst` and `trylast`, wm's own first, then by name; one that raises is reported and
the others go on. Every enabled plugin is imported for every edit, so import anything heavy in the
function that needs it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from wm.agents import AgentEvent, Client, Reply
    from wm.checking import Check, Finding, Linter
    from wm.code.language import Language
    from wm.context import Note
    from wm.diagnosis import Diagnosis
    from wm.domains import DomainModel
    from wm.journal import StorageBackend
    from wm.outcomes import OutcomeReader
    from wm.project import Project
    from wm.rules import Learner, RuleFile
    from wm.settings import Setting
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
def wm_rule_files() -> Iterable[RuleFile]:
    """Declare files in a project that state rules."""


@hookspec
def wm_outcome_readers() -> Iterable[OutcomeReader]:
    """Declare readers of test runners' output."""


@hookspec
def wm_settings() -> Iterable[Setting]:
    """Declare the keys that this plugin reads under `[plugins.NAME]`. Any other is a mistake."""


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


@hookspec
def wm_context(project: Project, path: str | None) -> Iterable[Note]:
    """Offer what an agent should know about a file or, for None, about the whole project."""


@hookspec
def wm_seed(project: Project) -> None:
    """Read ahead what later questions will need. Runs after the index in `wm seed` and setup."""


@hookspec
def wm_setup(project: Project, confirm: Callable[[str], bool]) -> Iterable[str]:
    """Take part in `wm setup`, with lines for the user. With no one to ask, `confirm` says no."""


@hookspec
def wm_upkeep(project: Project) -> None:
    """Do background work. A running server calls this soon after it starts, then every minute."""


@hookspec
def wm_read_ahead(project: Project) -> None:
    """Fill slow caches on disk. A server calls this once, in another process, at low priority."""


@hookspec
def wm_doctor(project: Project) -> Iterable[Diagnosis]:
    """Add checks to `wm doctor`."""


DECLARATIONS = (
    wm_rule_files,
    wm_outcome_readers,
    wm_settings,
    wm_languages,
    wm_linters,
    wm_learners,
    wm_domain_models,
    wm_storage,
    wm_clients,
    wm_tools,
    wm_commands,
)
