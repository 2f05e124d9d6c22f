"""Registers wm in a project's Claude Code settings, and changes nothing else in them."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

import wm
from wm_plugins.clients.claude.events import EDIT_TOOLS

SERVERS, HOOKS = ".mcp.json", ".claude/settings.local.json"
_TOOLS = "|".join((*EDIT_TOOLS, "Bash"))
_MATCHERS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": _TOOLS,
    "PostToolUse": f"{_TOOLS}|Read",
    "PostToolBatch": None,
    "PostToolUseFailure": "Bash",
    "Stop": None,
    "SessionEnd": None,
}
_TIMEOUT_SECONDS = 30
# A committed entry cannot hold this machine's paths, and the client does not fill them in from
# the local settings. So it asks git's local configuration, and teammates get the `wm` on PATH.
_COMMAND_KEY = "wm.serve"
_THROUGH_GIT = (
    "git",
    "-c",
    f'alias.wm=!eval "$(git config {_COMMAND_KEY} || echo wm serve)"',
    "wm",
)


def install(project: wm.Project, launch: wm.Launch) -> list[str]:
    hook = {"type": "command", "command": launch.hook[0], "args": list(launch.hook[1:])}
    server = _server(project, launch)
    wanted_servers: dict[str, Any] = {"mcpServers": {"wm": server}}
    wanted_hooks: dict[str, Any] = {"hooks": {event: [_group(event, hook)] for event in _MATCHERS}}
    # Both are read before either is written, so that a failure leaves nothing half done.
    servers, local = _File(project, SERVERS, wanted_servers), _File(project, HOOKS, wanted_hooks)

    entry = servers.part(servers.part(servers.content, "mcpServers", dict), "wm", dict)
    entry |= {**server, "env": {**servers.part(entry, "env", dict), **server["env"]}}
    if not entry["env"]:
        del entry["env"]
    for event in _MATCHERS:
        groups = local.part(local.part(local.content, "hooks", dict), event, list)
        ours = [each for group in groups for each in _hooks_in(group) if _is_ours(each)]
        for each in ours:
            each.update(hook)
        if not ours:
            groups.append(_group(event, hook))

    lines = [servers.save("MCP server"), local.save("hooks")]
    _keep_out_of_git(project, HOOKS)
    if server["command"] == _THROUGH_GIT[0]:
        variables = (f"{name}={value}" for name, value in launch.environment.items())
        command = shlex.join(("exec", "env", *variables, *launch.server))
        wm.git(project.root, "config", "--local", _COMMAND_KEY, command)
    if server["command"] == launch.server[0]:
        lines.append(f"{SERVERS} names this machine's wm. If you commit it, run `wm setup` again.")
    return [*lines, "Start Claude Code here, and approve the server `wm` when it asks."]


def _server(project: wm.Project, launch: wm.Launch) -> dict[str, Any]:
    """The entry for .mcp.json."""
    script = shutil.which("wm", path=sysconfig.get_path("scripts"))
    on_path = shutil.which("wm")
    # An activated environment may not be active when the client starts.
    is_global = bool(script and on_path and os.path.samefile(script, on_path))
    is_global = is_global and os.environ.get("VIRTUAL_ENV") != sys.prefix
    is_shared = project.location.git_dir and wm.git_paths(project.root, "ls-files", "--", SERVERS)
    if is_shared and (launch.environment or not is_global):
        return {"command": _THROUGH_GIT[0], "args": list(_THROUGH_GIT[1:]), "env": {}}
    command, *arguments = ("wm", "serve") if is_global else launch.server
    return {"command": command, "args": arguments, "env": dict(launch.environment)}


def _group(event: str, hook: dict[str, Any]) -> dict[str, Any]:
    matcher = {"matcher": _MATCHERS[event]} if _MATCHERS[event] else {}
    return {**matcher, "hooks": [{**hook, "timeout": _TIMEOUT_SECONDS}]}


def _hooks_in(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and "import wm_hook" in str(hook.get("args"))


def _keep_out_of_git(project: wm.Project, path: str) -> None:
    git_dir = project.location.git_dir
    if git_dir and not wm.git_ignores(project.root, path):
        exclude = git_dir / "info" / "exclude"
        exclude.parent.mkdir(exist_ok=True)
        line = f"/{path}\n".encode()
        if not exclude.exists() or line not in exclude.read_bytes():
            with exclude.open("ab") as file:
                file.write(b"\n" + line)


class _File:
    def __init__(self, project: wm.Project, path: str, wanted: dict[str, Any]) -> None:
        self._name, self._wanted = path, wanted
        self._path: Path = project.root / project.relative(path)
        self._text = project.read(path) or ""
        try:
            self.content = json.loads(self._text.strip() or "{}")
        except ValueError as error:
            raise self._refusal(f"it is not valid JSON ({error})") from error
        if not isinstance(self.content, dict):
            raise self._refusal("it is not a JSON object")

    def part(self, parent: dict[str, Any], key: str, kind: type) -> Any:
        if not isinstance(parent.setdefault(key, kind()), kind):
            raise self._refusal(f"`{key}` is not {'an object' if kind is dict else 'a list'}")
        return parent[key]

    def save(self, what: str) -> str:
        if self._text.strip() and json.loads(self._text) == self.content:
            return f"Claude Code: {what} already in {self._name}."
        indent = re.search(r"\n([ \t]+)\"", self._text)
        text = (
            json.dumps(self.content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        )
        has_crlf = self._path.exists() and b"\r\n" in self._path.read_bytes()
        wm.write_text(self._path, text.replace("\n", "\r\n") if has_crlf else text)
        return f"Claude Code: {what} added to {self._name}."

    def _refusal(self, reason: str) -> wm.WmError:
        return wm.WmError(
            f"{self._name} was left as it is, because {reason}. Mend it and run `wm setup` again, "
            f"or add this yourself:\n{json.dumps(self._wanted, indent=2)}"
        )
