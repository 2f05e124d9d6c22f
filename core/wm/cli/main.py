"""The command line: opens the project, gathers the commands, and reports what went wrong."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from wm import debug, hookspecs
from wm.cli import builtin, setup
from wm.cli.commands import SECTIONS, project_option
from wm.cli.output import complain
from wm.errors import WmError, explain
from wm.masking import mask_text
from wm.operations import operation
from wm.plugins import Plugins
from wm.project import Project
from wm.typos import suggestion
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
    root = _Root()
    with ExitStack() as stack:
        current = stack.enter_context(operation(progress=_Bar(stack).show))
        try:
            project = Project.open(_project_folder(arguments))
            if arguments[:1] not in (["serve"], ["hook"]):  # an agent waits for these two
                root.gather(project.plugins)
            if arguments[:1] != ["hook"]:
                current.problems[:] = project.problems
            root.main(arguments, "wm", builtin.COMPLETION_VARIABLE, obj=project)
        except Exception as error:
            debug.log(f"wm {root.invoked} failed", error)
            if debug.is_on():
                raise
            complain("Error", "red", mask_text(root.advice(error)))
            sys.exit(1)
        finally:
            is_completing = builtin.COMPLETION_VARIABLE in os.environ
            for problem in () if is_completing else current.problems:
                complain("Warning", "yellow", mask_text(problem))


def _project_folder(arguments: list[str]) -> str:
    option = click.Option(["--project-dir"])
    settings = {"ignore_unknown_options": True, "allow_extra_args": True}
    finder = click.Command("wm", settings, params=[option], add_help_option=False)
    given = finder.make_context("wm", list(arguments), resilient_parsing=True).params["project_dir"]
    return str(given or ".")


class _Root(click.Group):
    """Memory and guard for coding agents. Start with `wm setup` in your project."""

    def __init__(self) -> None:
        super().__init__(
            "wm",
            (*setup.COMMANDS, *builtin.COMMANDS),
            help=self.__doc__,
            epilog="`wm COMMAND --help` tells more of each.",
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )
        click.version_option(__version__, message="wm %(version)s")(project_option(self))
        self.invoked = ""
        self._plugins: Plugins | None = None
        self._owners: dict[str, str] = {}

    def gather(self, plugins: Plugins) -> None:
        self._plugins = plugins
        with redirect_stdout(sys.stderr):
            offered = plugins.by_plugin(hookspecs.wm_commands)
        for plugin, command in offered:
            if not command.name or command.name in self.commands:
                plugins.report(plugin, f"the command {command.name} is wm's own")
            else:
                self.add_command(command)
                self._owners[command.name] = plugin

    def resolve_command(self, context: click.Context, arguments: list[str]) -> Any:
        name = arguments[0]
        if name not in self.commands and not (context.resilient_parsing or name.startswith("-")):
            context.fail(
                f"No such command {name}{suggestion(name, self.commands)}. "
                "If a plugin gives it, `wm plugins list` shows whether that is on."
            )
        self.invoked = name
        debug.log(f"wm {name} started")
        return super().resolve_command(context, arguments)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        shown = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, shown))
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in SECTIONS}
        for name, command in shown.items():
            summary = command.get_short_help_str(limit=2 * formatter.width)
            heading = getattr(command, "section", "") or "More"
            sections.setdefault(heading, []).append((name.ljust(width), summary))
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def advice(self, error: Exception) -> str:
        """What went wrong, and always something to do next."""
        message = explain(error)
        if isinstance(error, WmError | OSError):
            usage = " ".join(filter(None, ("wm", self.invoked, "--help")))
            general = f"\n`{usage}` shows the usage, and `wm doctor` checks the installation."
            return message if "`wm " in message else message + general
        tracing = f"Run it again with {debug.VARIABLE}=1 for a traceback"
        if self._plugins and (plugin := self._owners.get(self.invoked)):
            blame = self._plugins.blame(error, plugin)
            return f"{blame}\n{tracing}, or `wm plugins disable NAME` to go on without it."
        return f"{message}\n{tracing}, or `wm doctor` to check the installation."


class _Bar:
    """A progress bar that appears only when there is enough to wait for."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack.enter_context(ExitStack())
        self._bar: ProgressBar[int] | None = None

    def show(self, done: int, total: int) -> None:
        if total < _FILES_WORTH_A_BAR or not sys.stderr.isatty():
            return
        if self._bar is None:
            bar = click.progressbar(length=total, label="Working", show_pos=True, file=sys.stderr)
            self._bar = self._stack.enter_context(bar)
        self._bar.update(done - self._bar.pos)
        if done == total:
            self._stack.close()
            self._bar = None
