"""Reads Claude Code's hook payloads."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import wm

T = TypeVar("T")

EVENT_NAMES: dict[wm.Step, str] = {
    "session_start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before_edit": "PreToolUse",
    "after_edit": "PostToolUse",
    "before_command": "PreToolUse",
    "after_command": "PostToolUse",
    "after_read": "PostToolUse",
    "rejection": "PostToolBatch",
    "turn_end": "Stop",
    "session_end": "SessionEnd",
}
EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_TEXT_KEYS = {"session_start": "source", "prompt": "prompt", "session_end": "reason"}
_CUT = re.compile(r"\[\d+ (?:characters|lines) truncated\]")
_REJECTED = re.compile(r"(?s)The user doesn't want to proceed(?:.*?the user said:\n(.*))?")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def decode(payload: wm.Json) -> wm.AgentEvent | None:
    step = _step(_required(payload, "hook_event_name", str), payload.get("tool_name"))
    if step is None:
        return None
    event = wm.AgentEvent(
        step,
        session=str(payload.get("session_id") or "unknown"),
        client="claude",
        folder=Path(str(payload.get("cwd") or ".")).absolute(),
        text=str(payload.get(_TEXT_KEYS.get(step, ""), "")),
        tool_use=payload.get("tool_use_id"),
        transcript=payload.get("transcript_path"),
        was_held=bool(payload.get("stop_hook_active")),
        agent=payload.get("agent_id"),
        result=_result(payload) if step == "after_command" else None,
    )
    if step == "rejection":
        return _rejection(payload, event)
    if step == "after_read":
        path = _required(_required(payload, "tool_input", dict), "file_path", str)
        return event._replace(read=(event.folder / path,))
    if step.endswith("_command"):
        return event._replace(
            text=_required(_required(payload, "tool_input", dict), "command", str)
        )
    if step.endswith("_edit"):
        return event._replace(edits=(_edit(payload, event.folder),))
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
    return next((step for step, known in EVENT_NAMES.items() if known == name), None)


def _result(payload: wm.Json) -> wm.CommandResult:
    if error := str(payload.get("error") or ""):
        code = re.match(r"Exit code (\d+)\n?", error)
        is_whole = bool(code) and not payload.get("is_interrupt") and not _CUT.search(error)
        return wm.CommandResult(error[code.end() if code else 0 :], code and int(code[1]), is_whole)
    response = payload.get("tool_response")
    response = response if isinstance(response, dict) else {}
    output = "\n".join(str(response[key]) for key in ("stdout", "stderr") if response.get(key))
    if response.get("backgroundTaskId") or response.get("interrupted"):
        return wm.CommandResult(output, None, False)
    return wm.CommandResult(output, 0, not response.get("persistedOutputPath"))


def _rejection(payload: wm.Json, event: wm.AgentEvent) -> wm.AgentEvent | None:
    """A refusal has no event of its own; it shows in what the model is told of its calls."""
    for call in _required(payload, "tool_calls", list):
        if isinstance(call, dict) and (found := _REJECTED.match(str(call.get("tool_response")))):
            event = event._replace(text=found[1] or "", tool_use=call.get("tool_use_id"))
            if call.get("tool_name") in EDIT_TOOLS:
                return event._replace(edits=(_edit(call, event.folder),))
            return event._replace(rejected_command=call.get("tool_input", {}).get("command", ""))
    return None


def _edit(payload: wm.Json, folder: Path) -> wm.Edit:
    tool, given = payload["tool_name"], _required(payload, "tool_input", dict)
    response = payload.get("tool_response")
    original = response.get("originalFile") if isinstance(response, dict) else None
    if tool == "NotebookEdit":
        return wm.Edit(folder / _required(given, "notebook_path", str), lambda before: before)
    path = folder / _required(given, "file_path", str)
    if tool == "Write":
        content = _required(given, "content", str)
        return wm.Edit(path, lambda before: content, original)
    steps = _required(given, "edits", list) if tool == "MultiEdit" else [given]
    for step in steps:
        _required(step, "old_string", str)
        _required(step, "new_string", str)
    return wm.Edit(path, partial(_replace_each, steps), original)


def _replace_each(steps: list[Any], text: str | None) -> str | None:
    """Replace as the client does. Where the client would refuse, the text stays as it is."""
    for step in steps:
        old, new = (step[key].replace("\r\n", "\n") for key in ("old_string", "new_string"))
        if not old:
            text = text or new
            continue
        if text is None:
            return None
        if old not in text:
            start = text.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))
            if start < 0:
                return text
            old = text[start : start + len(old)]
        if not new and not old.endswith("\n") and f"{old}\n" in text:
            old += "\n"
        text = text.replace(old, new, -1 if step.get("replace_all") else 1)
    return text


def _required(payload: object, key: str, kind: type[T]) -> T:
    value = payload.get(key) if isinstance(payload, dict) else None
    if not isinstance(value, kind):
        raise wm.WmError(f"the hook's input has no valid `{key}`")
    return value
