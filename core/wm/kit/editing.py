"""Reads edits from the `sessions` stream."""

from __future__ import annotations

from wm.journal import Event

_REPORTED_EDITS = ("file_edit", "file_create", "file_delete")


def edit_in(event: Event) -> str | None:
    """The file that a hook saw an agent change, or that `record_event` says was changed."""
    body = event.body
    if event.type == "file.edited":
        return str(body["path"])
    if event.type != "event.reported" or body["event_type"] not in _REPORTED_EDITS:
        return None
    tool_input = body["evidence"].get("tool_input")
    given = tool_input.get("file_path") if isinstance(tool_input, dict) else None
    path = body.get("path") or given or next(iter(body["entities"]), None)
    return path if isinstance(path, str) else None
