"""`record_decision` and `get_decision_log`."""

from __future__ import annotations

import os
from typing import Any

import wm
from wm.kit.paging import check_page, page
from wm_plugins.features.decisions.log import DECISIONS, MADE, DecisionType, Log

_MAX_DECISIONS = 500


def record_decision(
    project: wm.Project,
    decision_type: DecisionType,
    session_id: str | None = None,
    tool_name: str | None = None,
    agent_proposal: dict[str, Any] | None = None,
    human_correction: dict[str, Any] | None = None,
    file_path: str | None = None,
    reasoning: str | None = None,
) -> wm.Json:
    """Record that the user approved, rejected or corrected a proposal, and why."""
    body = {
        "decision_type": decision_type,
        "tool_name": tool_name,
        "agent_proposal": agent_proposal,
        "human_correction": human_correction,
        "file_path": file_path and project.relative(file_path),
        "reasoning": reasoning,
        "source": "tool",
    }
    id = os.urandom(6).hex()
    project.journal.append(DECISIONS.event(MADE, id, body, author="agent", session=session_id))
    return {"decision_id": id, "decision_type": decision_type}


def get_decision_log(
    project: wm.Project,
    session_id: str | None = None,
    file_path: str | None = None,
    decision_type: DecisionType | None = None,
    limit: int = 50,
    offset: int = 0,
) -> wm.Json:
    """See what the user approved, rejected and corrected before, newest first."""
    check_page(limit, offset)
    path, limit = file_path and project.relative(file_path), min(limit, _MAX_DECISIONS)
    rest = Log(project).decisions(
        path, limit + 1, offset=offset, session=session_id, type=decision_type
    )
    kept, more = page(rest, limit, offset)
    return {"decisions": kept, "count": len(kept), **more}
