"""`wm setup`."""

from __future__ import annotations

import sys

import click

from wm import hookspecs
from wm.cli.commands import command, emit, json_option
from wm.hook.launch import launch_for
from wm.project import Project


@command()
@click.option("--no-prompt", is_flag=True, help="Ask nothing, and so grant no trust.")
@json_option
def setup(project: Project, no_prompt: bool, as_json: bool) -> None:
    """Index the project and register wm with your agent. Safe to repeat."""

    def confirm(question: str) -> bool:
        can_ask = sys.stdin.isatty() and not no_prompt
        return can_ask and click.confirm(question, err=True)

    counts = project.seed()
    lines = [str(counts)]
    lines += project.plugins.collect(hookspecs.wm_setup, project=project, confirm=confirm)
    for client in project.plugins.collect(hookspecs.wm_clients):
        lines += client.install(project, launch_for(project, client))
    emit(as_json, {**counts.as_json(), "steps": lines}, lines)


COMMANDS = (setup,)
