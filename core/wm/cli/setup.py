"""`wm setup` and `wm uninstall`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence

import click

from wm import hookspecs
from wm.agents import Client, ManagedClient
from wm.cli import command, emit, json_option
from wm.cli.doctor import doctor
from wm.cli.status import status
from wm.errors import WmError, explain
from wm.hook.launch import launch_for
from wm.operations import current_operation
from wm.project import Project
from wm.typos import suggestion

_client_option = click.option(
    "--client", "names", metavar="NAME", multiple=True, help="Only this agent client. Repeatable."
)


@command(section="Set up")
@_client_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--no-prompt", is_flag=True, help="Ask nothing, and so grant no trust.")
@json_option
def setup(
    project: Project, names: Sequence[str], dry_run: bool, no_prompt: bool, as_json: bool
) -> None:
    """Index the project and register wm with your agents. Safe to repeat."""

    def confirm(question: str) -> bool:
        is_quiet = no_prompt or os.environ.get("WORLD_MODEL_NO_PROMPT") not in (None, "", "0")
        return sys.stdin.isatty() and not is_quiet and click.confirm(question, err=True)

    clients = _named(project, names) or _detected(project)
    report: dict[str, object] = {"clients": [client.name for client in clients]}
    if dry_run:
        lines = [f"Would index {project.root}, with its memory in {project.location.data}."]
    else:
        counts = project.seed()
        report |= counts.as_json()
        lines = [str(counts)]
        lines += project.plugins.collect(hookspecs.wm_setup, project=project, confirm=confirm)
    steps, failures = _for_each(clients, project, _preview if dry_run else _install)
    if not dry_run:
        installed = [client for client in clients if client.name not in failures]
        tested, failed = _for_each(installed, project, _self_test)
        steps, failures = steps + tested, failures | failed
    _finish(as_json, report, [*lines, *steps], failures)


@command(section="Set up")
@_client_option
@json_option
def uninstall(project: Project, names: Sequence[str], as_json: bool) -> None:
    """Remove what `wm setup` added to your agents' settings. The memory stays."""
    clients = _named(project, names) or [
        client
        for client in project.plugins.collect(hookspecs.wm_clients)
        if not isinstance(client, ManagedClient) or client.was_set_up(project)
    ]
    lines, failures = _for_each(clients, project, _uninstall)
    if not lines and not failures:
        lines.append("No agent's settings name wm here.")
    if project.location.has_memory:
        lines.append(f"The memory stays in {project.data}.")
    _finish(as_json, {}, lines, failures)


def _named(project: Project, names: Sequence[str]) -> list[Client]:
    known = {client.name: client for client in project.plugins.collect(hookspecs.wm_clients)}
    wanted = dict.fromkeys(name for given in names for name in given.replace(",", " ").split())
    for name in wanted:
        if name not in known:
            raise WmError(
                f"No enabled plugin offers the client {name}{suggestion(name, known)}. "
                f"The clients are {', '.join(known)}; see also `wm plugins list`."
            )
    return [known[name] for name in wanted]


def _detected(project: Project) -> list[Client]:
    clients = project.plugins.collect(hookspecs.wm_clients)
    managed = [client for client in clients if isinstance(client, ManagedClient)]
    found = [each for each in managed if each.is_present(project) or each.was_set_up(project)]
    chosen = found or [client for client in managed if client.is_default]
    return [client for client in clients if client in chosen or client not in managed]


def _for_each(
    clients: Sequence[Client], project: Project, act: Callable[[Client, Project], list[str]]
) -> tuple[list[str], dict[str, str]]:
    """Lines for the user, and failures by client. One client's failure stops no other."""
    lines, failures = [], {}
    for client in clients:
        try:
            lines += act(client, project)
        except Exception as error:
            failures[client.name] = explain(error)
    return lines, failures


def _preview(client: Client, project: Project) -> list[str]:
    if isinstance(client, ManagedClient):
        return client.preview(project, launch_for(project, client))
    return [f"Would register wm with {client.name}."]


def _install(client: Client, project: Project) -> list[str]:
    return client.install(project, launch_for(project, client))


def _self_test(client: Client, project: Project) -> list[str]:
    if not isinstance(client, ManagedClient):
        return []
    result = client.self_test(project, launch_for(project, client))
    if result.status == "FAIL":
        raise WmError(f"{client.title}: the self-test failed: {result.detail}. Run `wm doctor`.")
    if result.status == "WARN":
        current_operation().report(f"{client.title}: {result.detail}")
    return [f"{client.title}: self-test passed."]


def _uninstall(client: Client, project: Project) -> list[str]:
    if isinstance(client, ManagedClient):
        return client.uninstall(project)
    return [f"{client.name}: its plugin cannot uninstall, so remove wm's entries by hand."]


def _finish(
    as_json: bool, report: dict[str, object], lines: list[str], failures: dict[str, str]
) -> None:
    emit(as_json, {**report, "steps": lines}, lines)
    if failures:
        raise WmError("\n".join(failures.values()))


COMMANDS = (setup, doctor, status, uninstall)
