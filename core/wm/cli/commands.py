"""The conventions that all commands share."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_option = click.option(
    "--project-dir",
    metavar="DIR",
    expose_value=False,  # `main` reads it first, to know which plugins give commands
    help="The project's folder; by default the current one.",
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def command(name: str | None = None) -> Callable[[Callable[..., Any]], click.Command]:
    """Like `click.command`, for a function that takes the project first. Adds --project-dir."""
    return lambda function: click.command(name)(project_option(click.pass_obj(function)))


def group(name: str, summary: str, *commands: click.Command) -> click.Group:
    return project_option(click.Group(name, commands, help=summary))


def emit(as_json: bool, data: object, lines: Sequence[str]) -> None:
    """Print a result as JSON or as lines. Stored text cannot steer the terminal."""
    if as_json:
        click.echo(json.dumps(data, indent=2))
    elif lines:
        click.echo(_CONTROL.sub("\ufffd", "\n".join(lines)))


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]
