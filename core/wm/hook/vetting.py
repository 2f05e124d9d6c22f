"""Holds a client's event to the types that plugins count on, whichever client decoded it."""

from __future__ import annotations

import os
from pathlib import Path

from wm.agents import AgentEvent
from wm.errors import WmError

_LONGEST_NAME, _LONGEST_PATH = 255, 4000


def require_sound(event: AgentEvent) -> None:
    for key in ("tool_use", "agent", "transcript"):
        if not isinstance(getattr(event, key), str | None):
            raise WmError(f"the hook's input has no valid {key.replace('_', ' ')}")
    if not all(isinstance(edit.original, str | None) for edit in event.edits):
        raise WmError("the hook's input has no valid text from before the edit")
    edited = (edit.path for edit in event.edits)
    for path in (event.folder, Path(event.transcript or ""), *event.read, *edited):
        name = os.fsencode(path)
        is_long = len(name) > _LONGEST_PATH or any(len(x) > _LONGEST_NAME for x in path.parts)
        if is_long or b"\0" in name:
            raise WmError(f"the hook's input names an impossible path, {str(path)[:80]!r}")
