"""Gemini CLI."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.edits import replaced, written
from wm.kit.clients.payloads import OWN_WORDS, argument, base_event, refusal, required

_LIFECYCLE: dict[str, wm.Step] = {
    "SessionStart": "session_start",
    "BeforeAgent": "prompt",
    "AfterAgent": "turn_end",
    "SessionEnd": "session_end",
}
_TOOL_STEPS: dict[tuple[str, str], wm.Step] = {
    ("BeforeTool", "write_file"): "before_edit",
    ("BeforeTool", "replace"): "before_edit",
    ("BeforeTool", "run_shell_command"): "before_command",
    ("AfterTool", "write_file"): "after_edit",
    ("AfterTool", "replace"): "after_edit",
    ("AfterTool", "run_shell_command"): "after_command",
    ("AfterTool", "read_file"): "after_read",
}
_EVENT_NAMES = {step: name for name, step in _LIFECYCLE.items()}
_HOOK_CONTEXT = re.compile(r"(?s)<hook_context>.*?</hook_context>\s*")
_ENDED = re.compile(
    r"(?s)Output: (?P<output>.*?)(?:\nExit Code: (?P<code>\d+))?(?P<signal>\nSignal: \w+)?"
    r"(?:\nBackground PIDs: [\d, ]+)?\nProcess Group PGID: \d+"
)


@wm.hookimpl
def wm_clients() -> Iterable[wm.Client]:
    yield Gemini()


class Gemini(DeclaredClient):
    name = "gemini"
    title = "Gemini CLI"
    folder_variable = "GEMINI_PROJECT_DIR"
    next_step = "Start Gemini CLI here, and trust the folder when it asks."
    programs = ("gemini",)
    home_signs = project_signs = (".gemini",)
    dialect = "comments"
    servers_file = ".gemini/settings.json"
    hooks_files = (servers_file,)
    events: ClassVar = {
        **dict.fromkeys(_LIFECYCLE),
        "BeforeTool": "write_file|replace|run_shell_command",
        "AfterTool": "write_file|replace|run_shell_command|read_file",
    }
    edit_event = "BeforeTool"
    hook_fields: ClassVar = {"name": "wm", "type": "command", "timeout": 30_000}

    def decode(self, payload: wm.Json) -> wm.AgentEvent | None:
        name = required(payload, "hook_event_name", str)
        step = _LIFECYCLE.get(name) or _TOOL_STEPS.get((name, str(payload.get("tool_name"))))
        if step is None:
            return None
        # It can ask, but a headless run then ends, and the payload does not say which this is.
        event = base_event(self.name, step, payload)._replace(can_ask=False)
        if step == "prompt":
            text = _HOOK_CONTEXT.sub("", event.text)
            return None if text.startswith(OWN_WORDS) else event._replace(text=text)
        if name in _LIFECYCLE:
            return event
        response = required(payload, "tool_response", dict) if name == "AfterTool" else {}
        event = event._replace(can_tell=name == "AfterTool" and not response.get("error"))
        if step.endswith("_command"):
            text = argument(payload, "command")
            folder = event.folder / str(payload["tool_input"].get("dir_path") or ".")
            result = _result(response) if name == "AfterTool" else None
            return event._replace(text=text, folder=folder, result=result)
        if response.get("error"):
            return None
        path = event.folder / argument(payload, "file_path")
        if step == "after_read":
            return event._replace(read=(path,))
        return event._replace(edits=(_edit(payload, path)._replace(original=_original(response)),))

    def encode(self, event: wm.AgentEvent | None, reply: wm.Reply) -> str:
        answer: dict[str, object] = {"systemMessage": reply.notice} if reply.notice else {}
        if event and event.step == "turn_end" and reply.deny:
            answer |= {"decision": "deny", "reason": OWN_WORDS + reply.deny}
        elif event and event.step.startswith("before_") and (reason := refusal(event, reply)):
            answer |= {"decision": "deny", "reason": reason}
        elif event and reply.context:
            name = _EVENT_NAMES.get(event.step, "AfterTool")
            answer["hookSpecificOutput"] = {
                "hookEventName": name,
                "additionalContext": reply.context,
            }
        return json.dumps(answer) if answer else ""

    def sample(self, path: str) -> wm.Json:
        return {"tool_name": "write_file", "tool_input": {"file_path": path, "content": ""}}

    def transcripts(self, project: wm.Project) -> Iterable[Path]:
        from wm.kit.clients.settings import lookup, read_settings

        name = lookup(read_settings(_home() / "projects.json"), "projects", str(project.root))
        return (_home() / "tmp" / str(name) / "chats").glob("session-*") if name else ()

    def obstacles(self, project: wm.Project) -> Iterator[wm.Diagnosis]:
        from wm.kit.clients.settings import lookup, read_settings

        local = project.root / self.servers_file
        for file in (*filter(project.contains, [local]), _home() / "settings.json"):
            switches = lookup(read_settings(file, self.dialect), "hooksConfig")
            if lookup(switches, "enabled") is False or "wm" in (lookup(switches, "disabled") or ()):
                detail = f"`hooksConfig` in {file} switches wm's hooks off"
                yield wm.Diagnosis("gemini switch", "FAIL", detail, "Enable them in /hooks.")


def _edit(payload: wm.Json, path: Path) -> wm.Edit:
    if payload["tool_name"] == "write_file":
        return written(path, argument(payload, "content"))
    old, new = argument(payload, "old_string"), argument(payload, "new_string")
    every = bool(payload["tool_input"].get("allow_multiple"))
    return replaced(path, old, new, every=every, loose=True)


def _original(response: wm.Json) -> str | None:
    shown = response.get("returnDisplay")
    return shown.get("originalContent") or None if isinstance(shown, dict) else None


def _result(response: wm.Json) -> wm.CommandResult:
    """Gemini gives a code only when it is not 0, and a process group only once the command ends."""
    text = str(response.get("llmContent") or "")
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    ended = _ENDED.fullmatch(text)
    if ended is None:
        return wm.CommandResult(text, None, False)
    output = "" if ended["output"] == "(empty)" else ended["output"]
    if ended["signal"] or (response.get("error") and not ended["code"]):
        return wm.CommandResult(output, None, False)
    return wm.CommandResult(output, int(ended["code"] or 0))


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
