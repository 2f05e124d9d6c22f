"""GitHub Copilot's agent in VS Code, as its documentation describes it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.edits import combined, patched, replaced, written
from wm.kit.clients.payloads import LIFECYCLE, argument, base_event, encoded, required

_EDIT_TOOLS = (
    "create_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "apply_patch",
)
_TOOL_STEPS: dict[tuple[str, str], wm.Step] = {
    **{("PreToolUse", tool): "before_edit" for tool in _EDIT_TOOLS},
    **{("PostToolUse", tool): "after_edit" for tool in _EDIT_TOOLS},
    ("PreToolUse", "run_in_terminal"): "before_command",
    ("PostToolUse", "run_in_terminal"): "after_command",
    ("PostToolUse", "read_file"): "after_read",
}
# Versions differ in how they spell these.
_SPELLINGS = {"hookEventName": "hook_event_name", "sessionId": "session_id"}


@wm.hookimpl
def wm_clients() -> Iterable[wm.Client]:
    yield VsCode()


class VsCode(DeclaredClient):
    name = "vscode"
    title = "VS Code"
    next_step = "Open this folder in VS Code, and trust the server `wm` when it asks."
    home_signs = (".vscode*/extensions/github.copilot*",)
    project_signs = (".vscode",)
    dialect = "comments and trailing commas"
    hooks_files = (".github/hooks/wm.json",)
    events: ClassVar = dict.fromkeys(
        ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
    )
    has_groups = False
    servers_file = ".vscode/mcp.json"
    servers_key = "servers"

    def claims(self, hook: str, payload: wm.Json) -> bool:
        is_stamped = "timestamp" in payload and "permission_mode" not in payload
        is_elsewhere = "claude" not in str(payload.get("transcript_path"))
        is_ours = "hookEventName" in payload or (is_stamped and is_elsewhere)
        return hook.startswith("claude") and (is_ours or payload.get("tool_name") in _EDIT_TOOLS)

    def decode(self, payload: wm.Json) -> wm.AgentEvent | None:
        payload = {_SPELLINGS.get(key, key): value for key, value in payload.items()}
        name = required(payload, "hook_event_name", str)
        step = LIFECYCLE.get(name) or _TOOL_STEPS.get((name, str(payload.get("tool_name"))))
        if step is None:
            return None
        event = base_event(self.name, step, payload)._replace(gives_original=False)
        if step == "session_start":
            return event._replace(text="startup")
        if step == "after_read":
            return event._replace(read=(event.folder / argument(payload, "filePath"),))
        if step.endswith("_edit"):
            return event._replace(edits=combined(_edits(payload, event.folder)))
        if step.endswith("_command"):
            event = event._replace(text=argument(payload, "command"))
        if step == "after_command":
            output = str(payload.get("tool_response") or "")
            is_whole = not payload["tool_input"].get("isBackground")
            return event._replace(result=wm.CommandResult(output, None, is_whole))
        return event

    def encode(self, event: wm.AgentEvent | None, reply: wm.Reply) -> str:
        answer = encoded(event, reply)
        if event and event.step == "turn_end" and reply.deny:  # versions look in either place
            specific = {"hookEventName": "Stop", "decision": "block", "reason": reply.deny}
            return json.dumps({**json.loads(answer), "hookSpecificOutput": specific})
        return answer

    def sample(self, path: str) -> wm.Json:
        return {"tool_name": "create_file", "tool_input": {"filePath": path, "content": ""}}


def _edits(payload: wm.Json, folder: Path) -> Iterator[wm.Edit]:
    tool, given = payload["tool_name"], required(payload, "tool_input", dict)
    if tool == "apply_patch":
        landed = payload["hook_event_name"] == "PostToolUse"
        yield from patched(folder, argument(payload, "input"), landed=landed)
    elif tool == "create_file":
        yield written(folder / argument(payload, "filePath"), str(given.get("content") or ""))
    elif tool == "insert_edit_into_file":
        # A second model merges this one, so only the end of the turn can judge it.
        yield wm.Edit(folder / argument(payload, "filePath"), lambda before: before)
    else:
        for step in required(given, "replacements", list) if "replacements" in given else [given]:
            name, old, new = (
                required(step, x, str) for x in ("filePath", "oldString", "newString")
            )
            yield replaced(folder / name, old, new, loose=True)
