"""Adds wm to a client's settings and takes it out again, and changes nothing else in them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import tomlkit

from wm import hookspecs
from wm.agents import Launch
from wm.errors import WmError
from wm.files import read_text, write_text
from wm.kit.clients import entries, repository
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.entries import Hook
from wm.kit.clients.settings import SettingsFile, Unusable, lookup
from wm.project import Project
from wm_hook import DATA_VARIABLE

_SHARED_SERVERS = ".mcp.json"


class Registration:
    """Every file is read before any is written, so that a refusal leaves nothing half done."""

    def __init__(self, client: DeclaredClient, project: Project) -> None:
        self._client, self._project = client, project
        self._files: dict[str, SettingsFile] = {}
        self._git_config: dict[str, str] = {}
        self._notes: list[str] = []
        self._receipt = client.receipt(project)

    def file(self, name: str) -> SettingsFile:
        if name not in self._files:
            self._files[name] = SettingsFile(self._project, name, self._client.dialect)
        return self._files[name]

    def hooks(self) -> list[Hook]:
        """Anyone's, in the files that the client can read."""
        found: list[Hook] = []
        for name in self._client.hooks_files:
            with suppress(WmError):
                found += entries.hooks_in(self.file(name))
        return found

    def server(self) -> dict[str, Any] | None:
        entry = lookup(self.file(self._client.servers_file).content, self._client.servers_key, "wm")
        return entry if isinstance(entry, dict) else None

    def has_traces(self) -> bool:
        if self._receipt.exists():
            return True
        with suppress(WmError):
            return self.server() is not None
        return False

    def preview(self, launch: Launch) -> list[str]:
        self._plan(launch)
        settings = [
            f"{self._client.title}: would set {key} in git's local configuration."
            for key, value in self._git_config.items()
            if repository.configured(self._project, key) != value
        ]
        return [*self._report("would be added to"), *settings]

    def install(self, launch: Launch) -> list[str]:
        receipt = self._plan(launch)
        lines = self._report("added to")
        for file in self._files.values():
            if file.is_changed:
                file.save()
        for key, value in self._git_config.items():
            repository.configure(self._project, key, value)
        for name in self._own_files():
            file = self.file(name)
            if file.is_tracked or not repository.is_visible(self._project, name):
                continue
            if self._is_private(file):
                repository.exclude(self._project, name)
                receipt["excluded"].append(name)
            elif json.dumps(launch.server[0])[1:-1] in json.dumps(file.content):
                lines.append(
                    f"{name} names this machine's wm. If you commit it, run `wm setup` again."
                )
        write_text(self._receipt, json.dumps(receipt))
        return [*lines, self._client.next_step]

    def uninstall(self) -> list[str]:
        client, receipt = self._client, self._read_receipt()
        try:
            self.file(client.hooks_files[0])
            server = self.server()
        except Unusable as error:
            raise WmError(f"{error}. Mend it and run `wm uninstall` again.") from error
        for hook in self.hooks():
            if hook.is_ours:
                hook.remove()
        if server is not None:
            del self.file(client.servers_file).content[client.servers_key]["wm"]
        changed = [file for file in self._files.values() if file.is_changed]
        for file in changed:
            self._tidy(file, receipt["found"])
        for name in dict.fromkeys(receipt["excluded"]):
            repository.exclude(self._project, name, undo=True)
        repository.configure(self._project, entries.hook_key(client), None)
        if not self._is_server_key_used():
            repository.configure(self._project, entries.SERVER_KEY, None)
        self._receipt.unlink(missing_ok=True)
        return [f"{client.title}: wm removed from {file.name}." for file in changed]

    def _own_files(self) -> list[str]:
        return list(dict.fromkeys((self._client.servers_file, self._client.hooks_files[0])))

    def _is_private(self, file: SettingsFile) -> bool:
        if self._client.are_hooks_private and file.name == self._client.hooks_files[0]:
            return True
        return not file.existed and file.name != _SHARED_SERVERS

    def _plan(self, launch: Launch) -> dict[str, list[Any]]:
        """Changes the files in memory. Returns the receipt to keep."""
        try:
            receipt = self._read_receipt()
            receipt["found"] += [x for x in self._found() if x not in receipt["found"]]
            self._remove_predecessor()
            self._add_server(launch)
            self._add_hooks(launch)
        except Unusable as error:
            raise WmError(
                f"{error}, so it was left as it is. Mend it and run `wm setup` again, "
                f"or add this yourself:\n{self._wanted(error.name, launch)}"
            ) from error
        return receipt

    def _read_receipt(self) -> dict[str, list[Any]]:
        """What was there before wm, and which files it hid from git."""
        with suppress(WmError, ValueError):
            return dict(json.loads(read_text(self._receipt)))
        # Earlier versions kept no receipt.
        was_hidden = self._client.are_hooks_private and self._client.is_registered(self._project)
        return {"found": [], "excluded": [self._client.hooks_files[0]] if was_hidden else []}

    def _found(self) -> Iterator[list[str]]:
        """Folders, files and keys that must stay when wm leaves, even if they are empty then."""
        if any(hook.is_ours for hook in self.hooks()) or self.server() is not None:
            return
        for name in self._own_files():
            places = (name, *map(str, PurePosixPath(name).parents))
            yield from ([place] for place in places if (self._project.root / place).exists())
            content = self.file(name).content
            yield from (
                [name, *keys] for keys in self._keys() if lookup(content, *keys) is not None
            )

    def _keys(self) -> list[tuple[str, ...]]:
        """Those that wm may have added, the inner ones first."""
        client = self._client
        events = [("hooks", event) for event in client.events]
        return [*events, *((key,) for key in ("hooks", client.servers_key, *client.hooks_preamble))]

    def _remove_predecessor(self) -> None:
        client, servers = self._client, self.file(self._client.servers_file)
        old_hooks = [hook for hook in self.hooks() if hook.is_predecessors]
        for hook in old_hooks:
            hook.remove()
            if not hook.file.content["hooks"][hook.event]:
                del hook.file.content["hooks"][hook.event]
        for name in dict.fromkeys(hook.file.name for hook in old_hooks):
            self._notes.append(f"{client.title}: wm replaces world-model's hooks in {name}.")
        for name in entries.predecessor_servers(client, servers):
            del servers.content[client.servers_key][name]
            self._notes.append(
                f"{client.title}: wm replaces the server `{name}` in {servers.name}."
            )

    def _add_server(self, launch: Launch) -> None:
        file = self.file(self._client.servers_file)
        entry = file.part(self._client.servers_key, "wm")
        if file.is_tracked and entries.entry_words(entry) == entries.server_through_git(
            self._client
        ):
            words = entries.entry_words(entry)  # it serves every teammate, so it stays
        else:
            words = entries.server_words(self._client, launch, shared=file.is_tracked)
        entry |= {"command": words[0], "args": words[1:]}
        former = lookup(entry, "env", DATA_VARIABLE)
        if former and former != launch.environment.get(DATA_VARIABLE):
            del entry["env"][DATA_VARIABLE]  # or the server and the hooks would differ in memory
            self._notes.append(f"{self._client.title}: the memory in {former} is no longer used.")
        if entries.SERVER_ALIAS in words:
            self._git_config[entries.SERVER_KEY] = entries.server_line(launch)
        elif launch.environment:
            file.part(self._client.servers_key, "wm", "env").update(launch.environment)

    def _add_hooks(self, launch: Launch) -> None:
        client, first = self._client, self.file(self._client.hooks_files[0])
        for key, value in client.hooks_preamble.items():
            first.content.setdefault(key, value)
        covered = {hook.event for hook in self.hooks() if hook.is_ours}
        for event in client.events:
            if event not in covered:
                first.part("hooks", event, kind=list).append(self._new_hook(event, launch))
        for hook in self.hooks():
            if not hook.is_ours:
                continue
            if not client.takes_args:
                hook.entry.pop("args", None)
            hook.entry.update(entries.hook_command(client, launch, shared=hook.file.is_tracked))
            if hook.file.is_tracked:
                self._git_config[entries.hook_key(client)] = shlex.join(launch.hook)
            is_former = hook.group.get("matcher", "*") == client.former_matchers.get(hook.event)
            if is_former and len(hook.group.get("hooks", ())) <= 1:
                hook.group["matcher"] = client.events[hook.event]

    def _new_hook(self, event: str, launch: Launch) -> dict[str, Any]:
        client = self._client
        entry = {**client.hook_fields, **entries.hook_command(client, launch, shared=False)}
        matcher = {"matcher": client.events[event]} if client.events[event] else {}
        return {**matcher, "hooks": [entry]} if client.has_groups else {**matcher, **entry}

    def _wanted(self, name: str, launch: Launch) -> str:
        client, wanted = self._client, dict[str, Any]()
        if name == client.servers_file:
            command, *arguments = entries.server_words(client, launch, shared=False)
            variables = {"env": dict(launch.environment)} if launch.environment else {}
            wanted[client.servers_key] = {
                "wm": {"command": command, "args": arguments, **variables}
            }
        if name in client.hooks_files:
            wanted |= client.hooks_preamble
            wanted["hooks"] = {event: [self._new_hook(event, launch)] for event in client.events}
        return tomlkit.dumps(wanted) if name.endswith(".toml") else json.dumps(wanted, indent=2)

    def _report(self, verb: str) -> list[str]:
        client = self._client
        places = {"MCP server": client.servers_file, "hooks": client.hooks_files[0]}
        lines = [
            f"{client.title}: {what} {verb if self.file(name).is_changed else 'already in'} {name}."
            for what, name in places.items()
        ]
        return [*lines, *self._notes]

    def _tidy(self, file: SettingsFile, found: list[list[str]]) -> None:
        """Save a file without what wm's entries leave empty, or delete it if wm made it."""
        for *parents, key in self._keys():
            parent = lookup(file.content, *parents)
            if [file.name, *parents, key] not in found and lookup(parent, key) in ({}, []):
                del parent[key]
        is_ours = [file.name] not in found and not file.is_tracked
        if is_ours and file.content == self._client.hooks_preamble:
            file.content.clear()
        if not is_ours or file.rendered().strip() not in ("", "{}"):
            file.save()
            return
        file.path.unlink()
        for folder in PurePosixPath(file.name).parents[:-1]:
            if [str(folder)] not in found:
                with suppress(OSError):
                    (self._project.root / folder).rmdir()

    def _is_server_key_used(self) -> bool:
        for client in self._project.plugins.collect(hookspecs.wm_clients):
            if isinstance(client, DeclaredClient):
                with suppress(WmError):
                    if entries.SERVER_KEY in (self._project.read(client.servers_file) or ""):
                        return True
        return False
