"""Learns from what the user types: a prompt, or the words with a rejection."""

from __future__ import annotations

from contextlib import suppress

import wm
from wm.kit import announcement
from wm_plugins.features.rules.book import Book


def listen(project: wm.Project, event: wm.AgentEvent) -> wm.Reply:
    correction = wm.Correction(None, event.rejected_command, "", event.text)
    if event.edits and project.contains(event.edits[0].path):
        with suppress(wm.Unreadable):
            change = project.change(event.edits[0])
            correction = correction._replace(path=change.path, before=change.after or "")
    key = f"{event.session} {event.tool_use}" if event.tool_use else None
    evidence = wm.Evidence(event.step, "stated", session=event.session, cause=event.cause, key=key)
    return announcement(Book(project).learn(correction, evidence))
