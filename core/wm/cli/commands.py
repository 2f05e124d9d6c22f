"""The conventions that all commands share."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

SECTIONS = ("Set up", "Guard", "Memory", "Share", "Run")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_option = click.option(
    "--project-dir",
    metavar="DIR",
    expose_value=False,  # `main` reads it first, to know which plugins give commands
    help="The project's folder; by default the current one.",
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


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


def emit(as_json: bool, data: object, lines: Sequence[str]) -> None:
    """Print a result as JSON or as lines. Stored text cannot steer the terminal."""
    if as_json:
        click.echo(json.dumps(data, indent=2))
    elif lines:
        click.echo(_CONTROL.sub("\ufffd", "\n".join(lines)))


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]
