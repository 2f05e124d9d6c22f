"""wm's entries in a client's settings: how they are written, and how they are recognised.

A committed file cannot hold this machine's paths. Its entries ask git's local configuration for
the command, so a teammate who has not run `wm setup` gets no hooks, and the `wm` on PATH as server.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wm.agents import Launch
from wm.kit.clients.base import HOOK_MARKS, DeclaredClient
from wm.kit.clients.settings import SettingsFile, lookup

SERVER_KEY = "wm.serve"
SERVER_ALIAS = f'alias.wm=!eval "$(git config {SERVER_KEY} || echo wm serve)"'
# Gemini CLI blocks the agent on any other failure, such as 127 for a program that is gone.
FAIL_OPEN = " || exit 1"
PLAIN_HOOK = re.compile(r"""(?:^|[\s/\\"'])(?:wm|world-model)(?:\.exe)?["']? hook \w""")
_PREDECESSOR_HOOK = re.compile(
    r"world-model-(capture|validate|session|inject)\.js|world_model_server"
)
_PREDECESSOR_SERVERS = ("world-model", "world_model")


class Hook(NamedTuple):
    """A hook in a settings file, anyone's."""

    file: SettingsFile
    event: str
    group: dict[str, Any]
    """What holds its matcher: its group, or the entry itself."""
    entry: dict[str, Any]
    place: tuple[int, int]
    """Of its group in the event's list, and of the entry in that group."""

    @property
    def text(self) -> str:
        return " ".join(entry_words(self.entry))

    @property
    def is_ours(self) -> bool:
        return is_own_hook(self.text)

    @property
    def is_predecessors(self) -> bool:
        return bool(_PREDECESSOR_HOOK.search(self.text))

    def remove(self) -> None:
        if self.group is not self.entry:
            self.group["hooks"].remove(self.entry)
        if self.group is self.entry or not self.group["hooks"]:
            self.file.content["hooks"][self.event].remove(self.group)


def is_own_hook(command: str) -> bool:
    return any(mark in command for mark in HOOK_MARKS) or bool(PLAIN_HOOK.search(command))


def hooks_in(file: SettingsFile) -> Iterator[Hook]:
    events = file.content.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for outer, group in enumerate(_objects(groups)):
            for inner, entry in enumerate(_objects(group.get("hooks", [group]))):
                yield Hook(file, event, group, entry, (outer, inner))


def predecessor_servers(client: DeclaredClient, file: SettingsFile) -> list[str]:
    entries = {
        name: lookup(file.content, client.servers_key, name) for name in _PREDECESSOR_SERVERS
    }
    return [name for name, entry in entries.items() if re.search("world[-_]model", str(entry))]


def entry_words(entry: dict[str, Any]) -> list[str]:
    arguments = entry.get("args")
    return [
        str(x)
        for x in (entry.get("command", ""), *(arguments if isinstance(arguments, list) else ()))
    ]


def hook_key(client: DeclaredClient) -> str:
    return f"wm.hook.{client.name}"


def hook_through_git(client: DeclaredClient) -> tuple[str, ...]:
    # No double quotes, which PowerShell would drop.
    alias = f"alias.wm=!set -f; IFS=; eval $(git config {hook_key(client)}){FAIL_OPEN}"
    return ("git", "-c", alias, "wm")


def hook_command(client: DeclaredClient, launch: Launch, *, shared: bool) -> dict[str, Any]:
    words = hook_through_git(client) if shared else launch.hook
    if client.takes_args:
        return {"command": words[0], "args": list(words[1:])}
    return {"command": shlex.join(words) if shared else shell_line(words)}


def shell_line(words: Sequence[str]) -> str:
    if sys.platform == "win32":
        return " ".join(["&", *("'{}'".format(word.replace("'", "''")) for word in words)])
    return shlex.join(words) + FAIL_OPEN


def server_through_git(client: DeclaredClient) -> list[str]:
    folder = ("-C", client.server_folder) if client.server_folder else ()
    return ["git", *folder, "-c", SERVER_ALIAS, "wm"]


def server_words(client: DeclaredClient, launch: Launch, *, shared: bool) -> list[str]:
    # An activated environment may not be active when the client starts.
    is_global = is_own_script("wm") and os.environ.get("VIRTUAL_ENV") != sys.prefix
    if shared and (launch.environment or not is_global):
        return server_through_git(client)
    return [*(("wm", "serve") if is_global else launch.server), *server_options(client)]


def server_options(client: DeclaredClient) -> tuple[str, ...]:
    return ("--project-dir", client.server_folder) if client.server_folder else ()


def server_line(launch: Launch) -> str:
    """What git's configuration holds."""
    variables = (f"{name}={value}" for name, value in launch.environment.items())
    return shlex.join(("exec", "env", *variables, *launch.server))


def is_own_script(program: str) -> bool:
    """Whether a name or path leads to this installation's `wm`."""
    script, found = shutil.which("wm", path=sysconfig.get_path("scripts")), shutil.which(program)
    return bool(script and found and os.path.samefile(script, found))


def _objects(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
