"""Keeps what an agent is told within bounds."""

from __future__ import annotations

from collections.abc import Sequence

_MAX_ITEM = 700


def listed(items: Sequence[object], limit: int = 10) -> str:
    """A line each, and how many were cut."""
    texts = [" ".join(str(item).split()) for item in items[:limit]]
    lines = [f"- {text[:_MAX_ITEM]}{'…' if len(text) > _MAX_ITEM else ''}" for text in texts]
    if len(items) > limit:
        lines.append(f"- and {len(items) - limit} more")
    return "\n".join(lines)
