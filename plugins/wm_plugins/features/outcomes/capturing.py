"""Finds test runs in what an agent's shell commands print."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise

import wm
from wm.kit import ShellCommand, shell_commands

from .runs import Run
from .selecting import Selection, select

_MAX_OUTPUT = 2_000_000
_MAX_LINE = 1000
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)"
_QUIET = r"\s(?:-qq?|--quiet)\b"
_STOPS_EARLY = r"\s(?:-f|-b|--?fail-?fast|--bail)\b"
_TEST_WORD = r"(?i)tests?(?![a-z])|\b(?:spec|check|ci|verify|coverage|e2e|tox|nox|make|just)\b"
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just")
_SHOWS_FILES = (
    *("cat", "tail", "head", "less", "more", "bat", "grep", "egrep", "rg", "sed", "awk", "jq"),
    *("type", "zcat", "tac", "curl", "wget", "gh", "glab", "journalctl"),
)
_RUNS_NO_TESTS = (
    *_SHOWS_FILES,
    *("git", "echo", "printf", "cd", "ls", "rm", "cp", "mv", "mkdir", "touch", "tee", "find"),
    *("test", "[", "which", "export", "source", ".", "diff", "wc", "pip", "ruff", "mypy", "eslint"),
)
_CHANGES_FILES = r"git .*\b(?:stash|checkout|switch|restore|reset|apply)\b|(?:cp|mv|patch|sed -i)\b"


def capture(project: wm.Project, event: wm.AgentEvent, result: wm.CommandResult) -> None:
    for run in _runs(project, event, result):
        from .recording import record

        key = event.tool_use and f"{event.tool_use} {run.runner}"
        record(project, run, author="agent", session=event.session, cause=event.cause, key=key)


def _runs(project: wm.Project, event: wm.AgentEvent, result: wm.CommandResult) -> Iterator[Run]:
    output = _plain(result.output[-_MAX_OUTPUT:])
    readers = project.plugins.collect(wm.hookspecs.wm_outcome_readers)
    readings = {reader: _read(reader, output) for reader in readers}
    may_pass_silently = result.exit_code == 0 and re.search(_QUIET, event.text)
    if not may_pass_silently and not any(
        outcomes or tally for outcomes, tally in readings.values()
    ):
        return
    commands = shell_commands(event.text)
    testing = [x for x in commands if any(_arguments(x, reader) is not None for reader in readers)]
    testing = testing or [x for x in commands if _may_run_tests(x)]
    if not testing or not _is_of_this_code(commands, testing):
        return
    if (folder := _folder(project, event, testing[0])) is None:
        return
    named = [x for x in readers if any(_arguments(command, x) is not None for command in testing)]
    is_whole = (
        result.is_whole
        and len(result.output) <= _MAX_OUTPUT
        and not any(
            _is_diverted(command)
            for command in commands
            if command in testing or _is_shell(command)
        )
    )
    for reader in named or readers:
        outcomes, tally = readings[reader]
        selection = _selection(project, reader, folder, testing[0]) if len(testing) == 1 else None
        is_alone = all(x in testing or x.program == "cd" for x in commands)
        if (
            not tally
            and named
            and may_pass_silently
            and is_alone
            and selection
            and selection.targets
        ):
            tally = wm.Tally(0, 0)
        elif tally and not _accounts_for_all(tally, outcomes, event.text):
            selection = None
        if not is_whole or (reader.tally and not tally):
            outcomes, tally = [x for x in outcomes if not x.passed], None
        if outcomes or tally:
            selection = selection if tally else None
            yield Run(reader.name, outcomes, event.text, folder, tally, selection, reader.suffixes)


def _plain(output: str) -> str:
    lines = re.sub(_ESCAPE, "", output).replace("\r\n", "\n").split("\n")
    return "\n".join(line.rpartition("\r")[2][:_MAX_LINE] for line in lines)


def _read(reader: wm.OutcomeReader, output: str) -> tuple[list[wm.Outcome], wm.Tally | None]:
    with wm.contained(reader.name):
        return list(reader.read(output)), reader.tally(output) if reader.tally else None
    return [], None


def _arguments(command: ShellCommand, reader: wm.OutcomeReader) -> list[str] | None:
    """What a command passes to this runner, through `uv run`, `npx` and the like."""
    if command.program in _RUNS_NO_TESTS:
        return None
    programs = [re.sub(r"\.(?:exe|cmd)$", "", posixpath.basename(x)) for x in command.words]
    for program, *verbs in map(str.split, reader.commands):
        if program in programs:
            start = len(programs) - programs[::-1].index(program)
            given = list(command.words[start:])
            if all(verb in given for verb in verbs):
                return [word for word in given if word not in verbs]
    return None


def _may_run_tests(command: ShellCommand) -> bool:
    if command.program in _RUNS_NO_TESTS or "logs" in command.words or _is_shell(command):
        return False
    return any(re.search(_TEST_WORD, x) and "\n" not in x for x in command.words)


def _is_shell(command: ShellCommand) -> bool:
    """One whose script is listed as commands of its own."""
    return command.program.endswith("sh") and any(
        re.fullmatch("-[a-z]*c", x) for x in command.words
    )


def _is_diverted(command: ShellCommand) -> bool:
    return command.is_piped or command.is_background or bool(command.writes)


def _is_of_this_code(commands: Sequence[ShellCommand], testing: Sequence[ShellCommand]) -> bool:
    """False if an old log may be in the output, or if the files changed again after the tests."""
    later = commands[commands.index(testing[0]) + 1 :]
    if any(re.match(_CHANGES_FILES, " ".join(x.words)) for x in later):
        return False
    own_logs = {file for x in testing for file in x.writes}
    return not any(
        command.program in _SHOWS_FILES
        and not (before.is_piped or command.writes or "-i" in command.words)
        and own_logs.isdisjoint(command.words)
        for before, command in pairwise([ShellCommand(()), *commands])
    )


def _folder(project: wm.Project, event: wm.AgentEvent, command: ShellCommand) -> str | None:
    """None outside the project. A client can name the folder as it is after the line's `cd`."""
    folder = event.folder / posixpath.expanduser(command.folder)
    if not posixpath.isdir(folder) and event.folder.as_posix().endswith(f"/{command.folder}"):
        folder = event.folder
    return project.relative(folder) if project.contains(folder) else None


def _selection(
    project: wm.Project, reader: wm.OutcomeReader, folder: str, command: ShellCommand
) -> Selection:
    text = f"{folder}: {shlex.join(command.words)}"
    given = _arguments(command, reader)
    if given is None and command.program in _SCRIPT_RUNNERS:
        script, *rest = [x for x in command.words[1:] if x != "run"] or [""]
        given = rest if script == "test" else None
    return Selection(text) if given is None else select(project, reader, folder, text, given)


def _accounts_for_all(tally: wm.Tally, outcomes: Sequence[wm.Outcome], line: str) -> bool:
    """Whether a selected test that is not named as failing can only have passed or been skipped."""
    failures = sum(not outcome.passed for outcome in outcomes)
    has_stopped = not tally.ran_all or (tally.failed and re.search(_STOPS_EARLY, line))
    return not has_stopped and failures >= tally.failed and tally.passed + tally.failed > 0
