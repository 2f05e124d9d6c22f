"""Decides whether a registered command is this installation's own, and so may be run.

Settings can arrive with a clone, so looking like wm is not enough.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from typing import Any

from wm.agents import Launch
from wm.errors import WmError
from wm.kit.clients import entries, repository
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.probing import through_shell
from wm.project import Project
from wm_hook import BOOTSTRAP, DATA_VARIABLE

_QUOTED = re.compile(r"""\"[^"]*"|'[^']*'|\\.""")
_WORDS_IN_A_PATH = 6


class Foreign(WmError):
    """A command that may well work, but is not this installation's."""


class OtherMemory(WmError):
    """A command for another data folder. To rewrite it would hide that memory."""


def vetted_hook(
    client: DeclaredClient, project: Project, launch: Launch, entry: dict[str, Any]
) -> list[str]:
    """What to run for a hook's entry. Raises WmError with the reason not to."""
    has_shell = not (client.takes_args and "args" in entry)
    line = str(entry.get("command", ""))
    words = _split(line) if has_shell else entries.entry_words(entry)
    is_cut = BOOTSTRAP in line and BOOTSTRAP not in words
    if has_shell and (is_cut or has_unquoted_path(line, client.folder_variable)):
        raise WmError("has an unquoted path or argument, which a space cuts in two")
    if words == list(entries.hook_through_git(client)):
        _require_hook(_from_git(project, entries.hook_key(client)), launch)
    elif not (words[1:] == ["hook", client.name] and entries.is_own_script(words[0])):
        _require_hook(words, launch)
    is_as_written = has_shell and line in (entries.shell_line(words), shlex.join(words))
    return through_shell(line) if is_as_written else words


def vetted_server(
    client: DeclaredClient, project: Project, launch: Launch, entry: dict[str, Any]
) -> list[str]:
    """What to run for the server's entry. Raises WmError with the reason not to."""
    words, options = entries.entry_words(entry), entries.server_options(client)
    variables = entry.get("env")
    data = variables.get(DATA_VARIABLE) if isinstance(variables, dict) else None
    if words == entries.server_through_git(client):
        configured = _from_git(project, entries.SERVER_KEY)[2:]  # after `exec env`
        if configured and configured[0].startswith(f"{DATA_VARIABLE}="):
            data = configured.pop(0).partition("=")[2]
        _require(configured, launch.server)
    elif not (words[1:] == ["serve", *options] and entries.is_own_script(words[0])):
        _require(words, (*launch.server, *options))
    _require_memory(data, launch)
    return [str(project.root) if word == client.server_folder else word for word in words]


def has_unquoted_path(line: str, variable: str = "") -> bool:
    bare = _QUOTED.sub("\n", line)
    if variable and re.search(rf"\$\{{?{variable}", bare):
        return True
    words = bare.split(" ")
    return any(
        os.path.exists(" ".join(words[start:end]))
        for start, first in enumerate(words)
        if os.path.isabs(first)
        for end in range(start + 2, min(start + _WORDS_IN_A_PATH, len(words)) + 1)
    )


def _split(line: str) -> list[str]:
    line = line.removesuffix(entries.FAIL_OPEN)
    if line.startswith("& '"):  # PowerShell
        return [word.replace("''", "'") for word in re.findall(r"'((?:[^']|'')*)'", line)]
    try:
        return shlex.split(line)
    except ValueError as error:
        raise WmError(f"is not a valid shell command ({error})") from error


def _from_git(project: Project, key: str) -> list[str]:
    if line := repository.configured(project, key):
        return _split(line)
    raise WmError(f"needs {key} in git's local configuration, which is not set")


def _require_hook(words: list[str], launch: Launch) -> None:
    length = launch.hook.index(BOOTSTRAP) + 4  # its folder, the client and a variable follow
    if BOOTSTRAP in words[:-1]:
        after = words[words.index(BOOTSTRAP) + 1 :]
        _require_memory(after[3] if len(after) > 3 else None, launch)
        if not os.path.isfile(os.path.join(after[0], "wm_hook.py")):
            raise WmError(f"looks for wm in {after[0]}, but the installation has moved")
    _require(words[:length], launch.hook[:length])


def _require_memory(data: object, launch: Launch) -> None:
    if data and data != launch.environment.get(DATA_VARIABLE):
        raise OtherMemory(f"uses the memory in {data}")


def _require(words: Sequence[str], own: Sequence[str]) -> None:
    program = words[0] if words else ""
    if not shutil.which(program):
        raise WmError(f"runs {program}, which is not there: the interpreter has moved or is gone")
    is_beside = os.path.dirname(program) == os.path.dirname(sys.executable)  # python and python3
    if not (is_beside and os.path.samefile(program, own[0]) and list(words[1:]) == list(own[1:])):
        raise Foreign(f"is not this installation's command, so it was not tried ({program})")
