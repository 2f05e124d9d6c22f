"""The events behind the files of Anthropic's memory tool."""

from __future__ import annotations

from wm.journal import Stream

MEMORIES = Stream("memories")
"""The subject is a file's id, which it keeps through edits and renames until it is deleted."""
WRITTEN = "memory.written"
"""The body is `path`, such as `/memories/deploy.md`, and the whole `text`."""
MOVED = "memory.moved"
"""The body is the new `path`."""
DELETED = "memory.deleted"
