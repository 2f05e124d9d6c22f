"""The command line: opens the project, gathers the commands, and reports what went wrong."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from wm import hookspecs
from wm.cli import builtin, setup
from wm.cli.commands import project_option
from wm.errors import explain
from wm.operations import operation
from wm.project import Project
from wm.version import __version__

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar

_FILES_WORTH_A_BAR = 50
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    gc.freeze()  # what is imported stays, and need not be searched for cycles, not even at exit
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with ExitStack() as stack:
        current = stack.enter_context(operation(progress=_Bar(stack).show))
        try:
            project = Project.open(_project_folder(arguments))
            if arguments[:1] != ["hook"]:
                current.problems += project.problems
            _group(project).main(arguments, "wm", obj=project)
        except Exception as error:
            if os.environ.get("WORLD_MODEL_DEBUG") == "1":
                raise
            click.echo(f"Error: {explain(error)}", err=True)
            sys.exit(1)
        finally:
            for problem in current.problems:
                click.echo(f"Warning: {problem}", err=True)


def _project_folder(arguments: list[str]) -> str:
    option = click.Option(["--project-dir"])
    settings = {"ignore_unknown_options": True, "allow_extra_args": True}
    finder = click.Command("wm", settings, params=[option], add_help_option=False)
    given = finder.make_context("wm", list(arguments), resilient_parsing=True).params["project_dir"]
    return str(given or ".")


def _group(project: Project) -> click.Group:
    @click.group(context_settings={"help_option_names": ["-h", "--help"]})
    @click.version_option(__version__, message="wm %(version)s")
    @project_option
    def group() -> None:
        """Memory and guard for coding agents. Start with `wm setup` in your project."""

    for each in (
        *project.plugins.collect(hookspecs.wm_commands),
        *builtin.COMMANDS,
        *setup.COMMANDS,
    ):
        group.add_command(each)
    return group


class _Bar:
    """A progress bar that appears only when there is enough to wait for."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack.enter_context(ExitStack())
        self._bar: ProgressBar[int] | None = None

    def show(self, done: int, total: int) -> None:
        if total < _FILES_WORTH_A_BAR or not sys.stderr.isatty():
            return
        if self._bar is None:
            bar = click.progressbar(length=total, label="Indexing", show_pos=True, file=sys.stderr)
            self._bar = self._stack.enter_context(bar)
        self._bar.update(done - self._bar.pos)
        if done == total:
            self._stack.close()
            self._bar = None
