"""What a shell command line says about the test output that it printed."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise

import wm
from wm.kit import ShellCommand, shell_commands

from .selecting import Selection, select

_TEST_WORD = r"(?i)tests?(?![a-z])|\b(?:spec|check|ci|verify|coverage|e2e|tox|nox|make|just)\b"
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just")
_SHOWS_FILES = (
    *("cat", "tail", "head", "less", "more", "bat", "grep", "egrep", "rg", "sed", "awk", "jq"),
    *("type", "zcat", "tac", "curl", "wget", "gh", "glab", "journalctl"),
)
_RUNS_NO_TESTS = (
    *_SHOWS_FILES,
    *("git", "echo", "printf", "cd", "ls", "rm", "cp", "mv", "mkdir", "touch", "tee", "find"),
    *("test", "[", "which", "export", "source", ".", "diff", "wc", "ruff", "mypy", "eslint"),
)
_CHANGES_FILES = r"git .*\b(?:stash|checkout|switch|restore|reset|apply)\b|(?:cp|mv|patch|sed -i)\b"


class Line:
    def __init__(
        self, project: wm.Project, event: wm.AgentEvent, readers: Sequence[wm.OutcomeReader]
    ) -> None:
        self._project = project
        self._event = event
        self._commands = shell_commands(event.text)
        starts = [(x, y) for x in self._commands for y in readers if _arguments(x, y) is not None]
        self.readers = list(dict.fromkeys(reader for _, reader in starts))
        """Those that it starts by name. A script can start any."""
        self.testing = [x for x, _ in starts] or list(filter(_may_run_tests, self._commands))

    def folder(self) -> str | None:
        """Where it ran tests on the code as it is now; None if it did not."""
        if not self.testing or self._shows_old_log() or self._changes_files_afterwards():
            return None
        here, moved = self._event.folder, self.testing[0].folder
        folder = here / posixpath.expanduser(moved)
        # A client can give its folder as it is after the line's `cd`.
        if not posixpath.isdir(folder) and here.as_posix().endswith(f"/{moved}"):
            folder = here
        return self._project.relative(folder) if self._project.contains(folder) else None

    def is_diverted(self) -> bool:
        commands = [*self.testing, *filter(_is_shell, self._commands)]
        return any(x.is_piped or x.is_background or x.writes for x in commands)

    def is_silenced(self, reader: wm.OutcomeReader) -> bool:
        """Whether the runner says nothing when all is well, and the exit code is its own."""
        commands = [x for x in self._commands if x.program != "cd"]
        given = _arguments(commands[0], reader) if len(commands) == 1 else None
        return any(option in reader.silent_options for option in given or ())

    def selection(self, reader: wm.OutcomeReader, folder: str) -> Selection | None:
        if len(self.testing) > 1:
            return None
        (command,) = self.testing
        text, given = f"{folder}: {shlex.join(command.words)}", _arguments(command, reader)
        if given is None and command.program in _SCRIPT_RUNNERS:
            script, *rest = [x for x in command.words[1:] if x != "run"] or [""]
            given = rest if script == "test" else None
        if given is None:
            return Selection(text)
        return select(self._project, reader, folder, text, given)

    def _shows_old_log(self) -> bool:
        own_logs = {file for command in self.testing for file in command.writes}
        return any(
            command.program in _SHOWS_FILES
            and not (before.is_piped or command.writes or command.words[1:2] == ("-i",))
            and own_logs.isdisjoint(command.words)
            and not self._project.languages.of(command.words[-1])
            for before, command in pairwise([ShellCommand(()), *self._commands])
        )

    def _changes_files_afterwards(self) -> bool:
        later = self._commands[self._commands.index(self.testing[0]) + 1 :]
        return any(re.match(_CHANGES_FILES, " ".join(command.words)) for command in later)


def _arguments(command: ShellCommand, reader: wm.OutcomeReader) -> list[str] | None:
    """What a command passes to this runner, through `uv run`, `npx` and the like."""
    if command.program in _RUNS_NO_TESTS:
        return None
    programs = [re.sub(r"\.(?:exe|cmd)$", "", posixpath.basename(x)) for x in command.words]
    for program, *verbs in map(str.split, reader.commands):
        if program in programs:
            start = len(programs) - programs[::-1].index(program)
            given, is_installing = command.words[start:], {"install", "add"} & {*programs[:start]}
            if not is_installing and all(verb in given for verb in verbs):
                return [word for word in given if word not in verbs]
    return None


def _may_run_tests(command: ShellCommand) -> bool:
    if command.program in _RUNS_NO_TESTS or _is_shell(command):
        return False
    words = [word for word in command.words if "\n" not in word]
    return {"logs", "install"}.isdisjoint(words) and any(re.search(_TEST_WORD, x) for x in words)


def _is_shell(command: ShellCommand) -> bool:
    """One whose script is listed as commands of its own."""
    has_script = any(re.fullmatch("-[a-z]*c", word) for word in command.words)
    return command.program.endswith("sh") and has_script
