"""Something that an agent should know before it works on a file."""

from __future__ import annotations

from typing import NamedTuple

from wm.journal import Json


class Note(NamedTuple):
    section: str
    """Its key in `get_context_for_action`, such as `constraints` or `recent_bugs`."""
    id: str
    """Stable. An agent is told each id once per context."""
    text: str
    """Shown as a quotation, never as wm's own words."""
    source: str
    """Where it comes from, such as `rule 35a9230f2000` or `commit 1a2b3c4`."""
    weight: float
    """From 0 to 1. An error rule has 0.9; below 0.3 it is given only when asked for."""
    data: Json | None = None
    """Its entry in that section."""
