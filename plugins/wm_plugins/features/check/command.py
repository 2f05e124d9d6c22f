"""`wm check`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

import wm
from wm.cli import command, emit, json_option

_FOUND_ERRORS = 1


class _CouldNotCheck(click.ClickException):
    exit_code = 2


@command(section="Guard")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--staged", is_flag=True, help="Only what the next commit introduces.")
@click.option("--since", metavar="REV", help="Only what was introduced since HEAD left REV.")
@json_option
@click.option("--sarif", is_flag=True, help="Print SARIF 2.1.0.")
def check(
    project: wm.Project,
    paths: tuple[str, ...],
    staged: bool,
    since: str | None,
    as_json: bool,
    sarif: bool,
) -> None:
    """Check files against the rules, the code's names, past fixes and the linters.

    Reports all that is in PATH now, by default in the whole project. For your uncommitted work
    alone, use `--since HEAD`.

    The exit status is 1 if there are errors, else 2 if the check could not be completed.
    """
    from wm_plugins.features.check import formats
    from wm_plugins.features.check.judging import check_project

    if staged and since is not None:
        raise click.UsageError("Choose either --staged or --since.")
    if as_json and sarif:
        raise click.UsageError("Choose either --json or --sarif.")
    here = Path.cwd() if project.contains(Path.cwd()) else project.root
    try:
        relative = [_relative(project, here / path) for path in paths]
        report = check_project(project, relative, staged=staged, since=since)
    except wm.WmError as error:
        raise _CouldNotCheck(str(error)) from error
    except Exception as error:  # the usual status of a crash would say that the code has errors
        raise _CouldNotCheck(f"the check failed: {error!r}") from error
    data = formats.as_sarif(report, project.root) if sarif else formats.as_json(report)
    emit(as_json or sarif, data, list(formats.as_lines(report, project.root, here)))
    if report.tally("error"):
        sys.exit(_FOUND_ERRORS)
    if report.problems:
        sys.exit(_CouldNotCheck.exit_code)


def _relative(project: wm.Project, file: Path) -> str:
    if not os.path.exists(file):
        raise wm.WmError(f"There is no file or folder {file}.")
    return project.relative(file)
