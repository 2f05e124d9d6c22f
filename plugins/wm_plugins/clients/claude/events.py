"""Reads Claude Code's hook payloads."""

from __future__ import annotations

import re
from pathlib import Path

import wm
from wm.kit.clients.edits import combined, replaced, written
from wm.kit.clients.payloads import LIFECYCLE, argument, base_event, required

EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_REJECTED = re.compile(r"(?s)The user doesn't want to proceed(?:.*?the user said:\n(.*))?")
_CUT = re.compile(r"\[\d+ (?:characters|lines) truncated\]")


def decode(payload: wm.Json) -> wm.AgentEvent | None:
    step = _step(required(payload, "hook_event_name", str), payload.get("tool_name"))
    if step is None:
        return None
    event = base_event("claude", step, payload)
    if step == "rejection":
        return _rejection(payload, event)
    if step == "after_read":
        return event._replace(read=(event.folder / argument(payload, "file_path"),))
    if step.endswith("_command"):
        result = _result(payload) if step == "after_command" else None
        return event._replace(text=argument(payload, "command"), result=result)
    if step.endswith("_edit"):
        return event._replace(edits=_edits(payload, event.folder))
    return event


def _step(name: str, tool: object) -> wm.Step | None:
    if name == "PostToolUseFailure":  # a command that fails may still have changed files
        return "after_command" if tool == "Bash" else None
    if name in ("PreToolUse", "PostToolUse"):
        if tool == "Bash":
            return "before_command" if name == "PreToolUse" else "after_command"
        if tool in EDIT_TOOLS:
            return "before_edit" if name == "PreToolUse" else "after_edit"
        return "after_read" if (name, tool) == ("PostToolUse", "Read") else None
    return "rejection" if name == "PostToolBatch" else LIFECYCLE.get(name)


def _result(payload: wm.Json) -> wm.CommandResult:
    if payload["hook_event_name"] == "PostToolUseFailure":
        error = str(payload.get("error") or "")
        code = re.match(r"Exit code (\d+)\n?", error)
        if code is None:
            return wm.CommandResult(error, None, False)
        is_whole = not payload.get("is_interrupt") and not _CUT.search(error)
        return wm.CommandResult(error[code.end() :], int(code[1]), is_whole)
    response = payload.get("tool_response")
    if not isinstance(response, dict):
        return wm.CommandResult(str(response or ""))
    output = "\n".join(str(response[key]) for key in ("stdout", "stderr") if response.get(key))
    if response.get("backgroundTaskId") or response.get("interrupted"):
        return wm.CommandResult(output, None, False)
    # The client takes some other codes for success, such as grep's 1, and then says what they mean.
    exit_code = None if response.get("returnCodeInterpretation") else 0
    return wm.CommandResult(output, exit_code, not response.get("persistedOutputPath"))


def _rejection(payload: wm.Json, event: wm.AgentEvent) -> wm.AgentEvent | None:
    """A refusal has no event of its own; it shows in what the model is told of its calls."""
    for call in required(payload, "tool_calls", list):
        if isinstance(call, dict) and (found := _REJECTED.match(str(call.get("tool_response")))):
            event = event._replace(text=found[1] or "", tool_use=call.get("tool_use_id"))
            if call.get("tool_name") == "Bash":
                return event._replace(rejected_command=argument(call, "command"))
            if call.get("tool_name") in EDIT_TOOLS:
                return event._replace(edits=_edits(call, event.folder))
            return event
    return None


def _edits(payload: wm.Json, folder: Path) -> tuple[wm.Edit, ...]:
    tool, given = payload["tool_name"], required(payload, "tool_input", dict)
    if tool == "NotebookEdit":
        return (wm.Edit(folder / argument(payload, "notebook_path"), lambda before: before),)
    path = folder / argument(payload, "file_path")
    if tool == "Write":
        steps = [written(path, argument(payload, "content"))]
    else:
        each = required(given, "edits", list) if tool == "MultiEdit" else [given]
        steps = [_replacement(path, step) for step in each]
    response = payload.get("tool_response")
    original = response.get("originalFile") if isinstance(response, dict) else None
    return tuple(edit._replace(original=original) for edit in combined(steps))


def _replacement(path: Path, step: wm.Json) -> wm.Edit:
    old, new = required(step, "old_string", str), required(step, "new_string", str)
    return replaced(path, old, new, every=bool(step.get("replace_all")))
