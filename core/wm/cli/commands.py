"""The conventions that all commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from wm.cli.output import only_json

SECTIONS = ("Set up", "Guard", "Memory", "Predict", "Domain model", "Share", "Run")


def _keep_output_clean(context: click.Context, option: click.Parameter, as_json: bool) -> bool:
    if as_json and not context.resilient_parsing:
        context.with_resource(only_json())
    return as_json


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_keep_output_clean, help="Print JSON."
)
project_option = click.option(
    "--project-dir",
    metavar="DIR",
    expose_value=False,  # `main` reads it first, to know which plugins give commands
    help="The project's folder; by default the current one.",
)


class Command(click.Command):
    section = ""


class Group(click.Group, Command):
    pass


def command(
    name: str | None = None, *, section: str = ""
) -> Callable[[Callable[..., Any]], click.Command]:
    """Like `click.command`, for a function that takes the project first. Adds --project-dir.

    `section` is its heading in `wm --help`: one of SECTIONS, or a new one.
    """

    def make(function: Callable[..., Any]) -> click.Command:
        made = click.command(name, Command)(project_option(click.pass_obj(function)))
        made.section = section
        return made

    return make


def group(name: str, summary: str, *commands: click.Command, section: str = "") -> click.Group:
    made = Group(name, commands, help=summary)
    made.section = section
    return project_option(made)
