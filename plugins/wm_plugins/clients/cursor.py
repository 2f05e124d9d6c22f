"""Cursor's agent, as its documentation describes it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import wm
from wm.kit.clients.base import DeclaredClient
from wm.kit.clients.edits import replaced, written
from wm.kit.clients.payloads import OWN_WORDS, argument, base_event, refusal, required

_LIFECYCLE: dict[str, wm.Step] = {
    "sessionStart": "session_start",
    "beforeSubmitPrompt": "prompt",
    "stop": "turn_end",
    "sessionEnd": "session_end",
}
_TOOL_STEPS: dict[tuple[str, str], wm.Step] = {
    ("preToolUse", "Write"): "before_edit",
    ("preToolUse", "Delete"): "before_edit",
    ("preToolUse", "Shell"): "before_command",
    ("postToolUse", "Write"): "after_edit",
    ("postToolUse", "Delete"): "after_edit",
    ("postToolUse", "Shell"): "after_command",
    ("postToolUseFailure", "Shell"): "after_command",
    ("postToolUse", "Read"): "after_read",
}


@wm.hookimpl
def wm_clients() -> Iterable[wm.Client]:
    yield Cursor()


class Cursor(DeclaredClient):
    name = "cursor"
    title = "Cursor"
    folder_variable = "CURSOR_PROJECT_DIR"
    next_step = "Open this folder in Cursor, and enable the server `wm` in its MCP settings."
    programs = ("cursor", "cursor-agent")
    home_signs = project_signs = (".cursor",)
    dialect = "comments and trailing commas"
    hooks_files = (".cursor/hooks.json",)
    hooks_preamble: ClassVar = {"version": 1}
    events: ClassVar = {
        **dict.fromkeys(_LIFECYCLE),
        "preToolUse": "Write|Delete|Shell",
        "postToolUse": "Write|Delete|Shell|Read",
        "postToolUseFailure": "Shell",
    }
    edit_event = "preToolUse"
    has_groups = False
    hook_fields: ClassVar = {"timeout": 30}
    servers_file = ".cursor/mcp.json"
    server_folder = "${workspaceFolder}"

    def claims(self, hook: str, payload: wm.Json) -> bool:
        return hook.startswith("claude") and (
            "cursor_version" in payload or "conversation_id" in payload
        )

    def decode(self, payload: wm.Json) -> wm.AgentEvent | None:
        name = required(payload, "hook_event_name", str)
        step = _LIFECYCLE.get(name) or _TOOL_STEPS.get((name, str(payload.get("tool_name"))))
        if step is None or (step == "turn_end" and payload.get("status") in ("aborted", "error")):
            return None
        common = {
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "cwd": payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), None),
            "stop_hook_active": payload.get("loop_count"),
            "source": "startup",
        }
        event = base_event(self.name, step, {**payload, **common})._replace(
            can_ask=False, can_tell=name in ("sessionStart", "postToolUse"), gives_original=False
        )
        if name in _LIFECYCLE:
            return None if event.text.startswith(OWN_WORDS) else event
        if step.endswith("_command"):
            result = _result(payload) if step == "after_command" else None
            return event._replace(text=argument(payload, "command"), result=result)
        key = "path" if "path" in required(payload, "tool_input", dict) else "file_path"
        path = event.folder / argument(payload, key)
        if step == "after_read":
            return event._replace(read=(path,))
        return event._replace(edits=(_edit(payload, path),))

    def encode(self, event: wm.AgentEvent | None, reply: wm.Reply) -> str:
        answer = {"user_message": reply.notice} if reply.notice else {}
        if event and event.step == "turn_end" and reply.deny:
            answer["followup_message"] = OWN_WORDS + reply.deny
        elif event and event.step.startswith("before_") and (reason := refusal(event, reply)):
            shown = f"{reason}\n{reply.notice}".strip()
            answer = {"permission": "deny", "agent_message": reason, "user_message": shown}
        elif event and event.can_tell and (reply.context or reply.notice):
            # Cursor shows a hook's words to the user only with a denial.
            relayed = f"Tell the user: {reply.notice}" if reply.notice else ""
            answer["additional_context"] = f"{reply.context}\n{relayed}".strip()
        return json.dumps(answer)

    def sample(self, path: str) -> wm.Json:
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": ""}}


def _edit(payload: wm.Json, path: Path) -> wm.Edit:
    given = payload["tool_input"]
    if payload["tool_name"] == "Delete":
        return written(path, None)
    if "old_string" in given:
        old, new = argument(payload, "old_string"), argument(payload, "new_string")
        return replaced(path, old, new, every=bool(given.get("replace_all")))
    for key in ("content", "contents"):
        if key in given:
            return written(path, argument(payload, key))
    return wm.Edit(path, lambda before: before)  # the end of the turn judges it


def _result(payload: wm.Json) -> wm.CommandResult:
    if payload["hook_event_name"] == "postToolUseFailure":
        return wm.CommandResult(str(payload.get("error_message") or ""), None, False)
    output = payload.get("tool_output") or ""
    with suppress(ValueError, TypeError):
        output = json.loads(output)
    if not isinstance(output, dict):
        return wm.CommandResult(str(output))
    text = "\n".join(str(output[key]) for key in ("output", "stdout", "stderr") if output.get(key))
    code = output.get("exitCode")
    return wm.CommandResult(text, code if isinstance(code, int) else None)
