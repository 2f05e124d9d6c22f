"""Codex CLI. It follows Claude Code's hooks, edits by patches, and tells no exit code."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit import shell_commands
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.edits import combined, patched
from wm.kit.clients.payloads import LIFECYCLE, argument, base_event, required

_TOOL_STEPS: dict[tuple[str, str], wm.Step] = {
    ("PreToolUse", "apply_patch"): "before_edit",
    ("PostToolUse", "apply_patch"): "after_edit",
    ("PreToolUse", "Bash"): "before_command",
    ("PostToolUse", "Bash"): "after_command",
}
_PATCH = re.compile(r"(?ms)\*\*\* Begin Patch.*?^\*\*\* End Patch")
_CUT = re.compile(r"\d+ (?:tokens|chars) truncated")
_PATCHERS = ("apply_patch", "applypatch")
_READERS = ("cat", "head", "tail", "sed", "nl")
_TRANSCRIPTS_READ = 200


@wm.hookimpl
def wm_clients() -> Iterable[wm.Client]:
    yield Codex()


class Codex(DeclaredClient):
    name = "codex"
    title = "Codex"
    next_step = "Start Codex here, trust the folder, and approve wm's hooks in /hooks."
    programs = ("codex",)
    home_signs = project_signs = (".codex",)
    hooks_files = (".codex/hooks.json",)
    events: ClassVar = {
        **dict.fromkeys(LIFECYCLE),
        **dict.fromkeys(("PreToolUse", "PostToolUse"), "apply_patch|Bash"),
    }
    servers_file = ".codex/config.toml"
    servers_key = "mcp_servers"

    def decode(self, payload: wm.Json) -> wm.AgentEvent | None:
        name = required(payload, "hook_event_name", str)
        step = LIFECYCLE.get(name) or _TOOL_STEPS.get((name, str(payload.get("tool_name"))))
        # Codex repeats a patch that it takes out of a shell command, which was judged whole.
        outer_call = payload.get("parent_tool_use_id")
        if (
            not step
            or payload.get("tool_target_is_remote")
            or (outer_call and step == "before_edit")
        ):
            return None
        event = base_event(self.name, step, payload)
        event = event._replace(
            can_ask=False, gives_original=False, tool_use=outer_call or event.tool_use
        )
        if name in LIFECYCLE:
            return event
        text, landed = argument(payload, "command"), name == "PostToolUse"
        if step.endswith("_edit"):
            return event._replace(edits=combined(patched(event.folder, text, landed=landed)))
        event = event._replace(text=text, edits=combined(_patches(event.folder, text, landed)))
        if not landed:
            return event
        output = str(payload.get("tool_response") or "")
        result = wm.CommandResult(output, None, not _CUT.search(output))
        return event._replace(result=result, read=tuple(_files_read(event.folder, text)))

    def sample(self, path: str) -> wm.Json:
        patch = f"*** Begin Patch\n*** Add File: {path}\n+\n*** End Patch\n"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    def transcripts(self, project: wm.Project) -> Iterator[Path]:
        for file in sorted(_home().glob("sessions/*/*/*/*.jsonl"))[-_TRANSCRIPTS_READ:]:
            with suppress(OSError, ValueError, LookupError, TypeError), file.open("rb") as lines:
                if Path(json.loads(lines.readline())["payload"]["cwd"]) == project.root:
                    yield file

    def obstacles(self, project: wm.Project) -> Iterator[wm.Diagnosis]:
        from wm.kit.clients.registering import Registration
        from wm.kit.clients.settings import lookup, read_settings

        file = _home() / "config.toml"
        config = read_settings(file)
        if lookup(config, "features", "hooks") is False:
            hint = f"Remove it from {file}."
            yield wm.Diagnosis("codex switch", "FAIL", "`features.hooks` is false", hint)
        waiting = []
        for hook in Registration(self, project).hooks():
            if hook.is_ours:
                event = re.sub(r"\B(?=[A-Z])", "_", hook.event).lower()
                key = ":".join(map(str, (hook.file.path, event, *hook.place)))
                state = lookup(config, "hooks", "state", key)
                is_approved = lookup(state, "trusted_hash") and state.get("enabled", True)
                # An approval is for one text of the hook, by a hash that only Codex can make.
                if not is_approved or os.path.getmtime(file) < os.path.getmtime(hook.file.path):
                    waiting.append(hook.event)
        if waiting:
            detail = f"Codex skips hooks not approved as they now are: {', '.join(waiting)}"
            yield wm.Diagnosis("codex approval", "WARN", detail, self.next_step)


def _patches(folder: Path, line: str, landed: bool) -> Iterator[wm.Edit]:
    """The edits that `apply_patch` makes within a shell command."""
    if not (texts := _PATCH.findall(line)):
        return
    commands = [command for command in shell_commands(line) if command.program in _PATCHERS]
    for command, text in zip(commands, texts, strict=False):
        unquoted = next((word for word in command.words if _PATCH.search(word)), text)
        yield from patched(folder / command.folder, unquoted, landed=landed)


def _files_read(folder: Path, line: str) -> Iterator[Path]:
    """Codex has no tool for reading; it prints files in the shell."""
    for command in shell_commands(line):
        is_writing = command.writes or any(word.startswith("-i") for word in command.words)
        if command.program in _READERS and not is_writing:
            paths = (folder / command.folder / word for word in command.words[1:])
            yield from filter(os.path.isfile, paths)


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
