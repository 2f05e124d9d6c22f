"""Decisions in words, for a briefing or a table."""

from __future__ import annotations

from collections.abc import Iterator

import wm
from wm.kit.times import days_since
from wm_plugins.features.decisions.log import Log

_OFFERED = 10
_FRESH_DAYS = 30


def notes(project: wm.Project, path: str | None) -> Iterator[wm.Note]:
    for decision in Log(project).decisions(path, _OFFERED):
        if decision["source"] == "repository":
            continue  # it came with a clone, so this user may never have made it
        id, kind, time = decision["id"], decision["decision_type"], decision["timestamp"]
        yield wm.Note(
            "recent_decisions",
            f"decision {id}",
            summary(decision) or kind,
            f"{kind} {id} on {time[:10]}",
            0.35 if _is_worth_telling(decision, path) else 0.15,
            {"id": id, "type": kind, "timestamp": time, "reasoning": decision["reasoning"]},
        )


def summary(decision: wm.Json) -> str:
    """The reason, and what was proposed."""
    proposal, answer = decision["agent_proposal"] or {}, decision["human_correction"] or {}
    proposed = next((proposal[x] for x in ("command", "content") if proposal.get(x)), "")
    parts = [
        decision["reasoning"],
        proposed and f"(proposed: {str(proposed)[:80]})",
        answer.get("next_prompt") and f"(the next prompt: {answer['next_prompt']})",
    ]
    return " ".join(" ".join(filter(None, parts)).split())


def _is_worth_telling(decision: wm.Json, path: str | None) -> bool:
    """A correction is told as the rule that it taught, and one refused command is no lesson."""
    sources = ("tool", "hook", "transcript") if path else ("tool",)
    return (
        bool(decision["reasoning"])
        and decision["source"] in sources
        and decision["file_path"] == path
        and days_since(decision["timestamp"]) < _FRESH_DAYS
    )
