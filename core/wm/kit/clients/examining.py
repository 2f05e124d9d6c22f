"""The checks of `wm doctor` on one client's registration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from wm.agents import Launch
from wm.diagnosis import Diagnosis
from wm.errors import WmError
from wm.kit.clients import entries, probing, vetting
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.entries import Hook
from wm.kit.clients.registering import Registration
from wm.kit.clients.settings import lookup
from wm.kit.services.edits import FindingLog
from wm.project import Project
from wm_hook import DATA_VARIABLE


class Examination:
    def __init__(self, client: DeclaredClient, project: Project, launch: Launch) -> None:
        self._client, self._project, self._launch = client, project, launch
        self._registration = Registration(client, project)
        hooks = Registration(client, client.hooks_checkout(project)).hooks()
        self._hooks = [hook for hook in hooks if hook.is_ours]

    def diagnoses(self) -> Iterator[Diagnosis]:
        unusable = self._unusable_files()
        yield self._settings(unusable)
        if self._client.hooks_files[0] not in unusable:
            yield self._events()
        if self._hooks:
            yield self.hook_trial()
        if self._client.servers_file not in unusable:
            yield self._server()
            yield from self._predecessor()
        yield from self._client.obstacles(self._project)

    def hook_trial(self) -> Diagnosis:
        distinct = {(hook.text, "args" in hook.entry): hook for hook in reversed(self._hooks)}
        results = [self._try(hook) for hook in distinct.values()]
        for status in ("FAIL", "WARN"):
            if faults := [result for result in results if result.status == status]:
                return faults[0]
        if self._project.service(FindingLog) is None:
            detail = "the hook runs, but the guard is off, so nothing is ever denied"
            return self._said("hook", "WARN", detail, "Run `wm plugins enable guard`.")
        if shared := [x for x in self._hooks if x.file.is_tracked and "import wm_hook" in x.text]:
            detail = f"{shared[0].file.name} is committed, and names this machine's wm"
            return self._mendable("hook", "WARN", detail)
        return self._said("hook", "PASS", "a trial edit reaches the memory, and is denied")

    def _try(self, hook: Hook) -> Diagnosis:
        what = f"the {hook.event} hook in {hook.file.name}"
        try:
            command = vetting.vetted_hook(self._client, self._project, self._launch, hook.entry)
        except WmError as error:
            return self._refused("hook", what, error)
        try:
            problems = probing.try_hook(self._client, self._project, command)
        except WmError as error:
            return self._said("hook", "FAIL", f"{what} {error}", "Mend that, then run `wm setup`.")
        if problems:
            detail = f"{what} works, but reports: {'; '.join(problems)}"
            return self._said("hook", "WARN", detail, "See `wm plugins list`.")
        return self._said("hook", "PASS", "")

    def _unusable_files(self) -> dict[str, str]:
        faults = {}
        for name in self._client.settings_files:
            try:
                self._registration.file(name)
            except WmError as error:
                faults[name] = str(error)
        return faults

    def _settings(self, unusable: dict[str, str]) -> Diagnosis:
        if unusable:
            detail = f"{'; '.join(unusable.values())}, so {self._client.title} ignores it"
            return self._said("settings", "FAIL", detail, "Mend the file by hand.")
        needed = {self._client.servers_file, *(() if self._hooks else self._client.hooks_files[:1])}
        if missing := sorted(name for name in needed if not self._registration.file(name).existed):
            return self._mendable("settings", "FAIL", f"missing: {', '.join(missing)}")
        return self._said("settings", "PASS", "the files are there, and parse")

    def _events(self) -> Diagnosis:
        client = self._client
        by_event = {x: [hook for hook in self._hooks if hook.event == x] for x in client.events}
        if missing := [event for event, hooks in by_event.items() if not hooks]:
            return self._mendable("events", "FAIL", f"missing hooks: {', '.join(missing)}")
        for event, hooks in by_event.items():
            matchers = [str(hook.group.get("matcher") or "*") for hook in hooks]
            tools = filter(None, (client.events[event] or "").split("|"))
            if not (unseen := [tool for tool in tools if not _matches(matchers, tool)]):
                continue
            detail = f"the matcher of {event} leaves out {', '.join(unseen)}"
            if matchers == [client.former_matchers.get(event)]:
                return self._mendable("events", "WARN", detail)
            return self._said("events", "WARN", detail, "Widen it, unless that is what you want.")
        return self._said("events", "PASS", f"all {len(by_event)} are hooked")

    def _server(self) -> Diagnosis:
        entry, what = self._registration.server(), f"the server in {self._client.servers_file}"
        if entry is None:
            return self._mendable(
                "server", "FAIL", f"{self._client.servers_file} has no server `wm`"
            )
        try:
            command = vetting.vetted_server(self._client, self._project, self._launch, entry)
        except WmError as error:
            return self._refused("server", what, error)
        has_memory = lookup(entry, "env", DATA_VARIABLE)
        try:
            tools = probing.try_server(
                self._project, command, self._launch.environment if has_memory else {}
            )
        except WmError as error:
            return self._said("server", "FAIL", f"{what} {error}", "Run `wm serve` to see more.")
        return self._said("server", "PASS", f"it answers, with {tools} tools")

    def _predecessor(self) -> Iterator[Diagnosis]:
        servers = self._registration.file(self._client.servers_file)
        names = {hook.file.name for hook in self._registration.hooks() if hook.is_predecessors}
        if entries.predecessor_servers(self._client, servers):
            names.add(servers.name)
        if names:
            detail = f"world-model-mcp is still registered in {', '.join(sorted(names))}"
            hint = "Run `wm setup`, which imports its memory and replaces it."
            yield self._said("predecessor", "WARN", detail, hint)

    def _refused(self, check: str, what: str, error: WmError) -> Diagnosis:
        if isinstance(error, vetting.OtherMemory):
            hint = f"Set {DATA_VARIABLE} to that folder, or run `wm setup` to use this one."
            return self._said(check, "FAIL", f"{what} {error}", hint)
        if isinstance(error, vetting.Foreign):
            return self._said(check, "WARN", f"{what} {error}", "Run `wm setup` to use this one.")
        return self._mendable(check, "FAIL", f"{what} {error}")

    def _mendable(self, check: str, status: Literal["WARN", "FAIL"], detail: str) -> Diagnosis:
        said = self._said(check, status, detail, f"Run `wm setup --client {self._client.name}`.")
        if not self._is_safe_to_install:
            return said
        return said._replace(mend=lambda: self._client.install(self._project, self._launch))

    @cached_property
    def _is_safe_to_install(self) -> bool:
        """Not if that would replace a working command of the user's, or hide a memory."""
        trials = [(vetting.vetted_hook, hook.entry) for hook in self._hooks]
        if not self._unusable_files() and (server := self._registration.server()):
            trials.append((vetting.vetted_server, server))
        for vet, entry in trials:
            try:
                vet(self._client, self._project, self._launch, entry)
            except (vetting.OtherMemory, vetting.Foreign):
                return False
            except WmError:
                continue
        return not self._unusable_files() and not any(self._predecessor())

    def _said(
        self, check: str, status: Literal["PASS", "WARN", "FAIL"], detail: str, hint: str = ""
    ) -> Diagnosis:
        return Diagnosis(f"{self._client.name} {check}", status, detail, hint)


def _matches(matchers: list[str], tool: str) -> bool:
    for matcher in matchers:
        try:
            if matcher == "*" or re.fullmatch(matcher, tool):
                return True
        except re.error:
            continue
    return False
