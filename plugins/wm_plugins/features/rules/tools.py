"""The tools that teach and list rules."""

from __future__ import annotations

from typing import Annotated, Any

import wm
from wm_plugins.features.rules.book import Book

_MAX_CONSTRAINTS = 40
_SHOWN = (
    *("id", "rule_name", "kind", "type", "description", "reason", "language", "scope"),
    *("severity", "violation_count", "examples", "conflicts"),
)


def record_correction(
    project: wm.Project,
    claude_action: Annotated[dict[str, Any], 'What you wrote: {"file_path": ..., "content": ...}.'],
    user_correction: Annotated[dict[str, Any], 'What the user wants instead: {"content": ...}.'],
    reasoning: Annotated[str, "The user's reason, in their words."] = "",
    session_id: str | None = None,
) -> wm.Json:
    """Call when the user corrects your code. A lesson that generalises becomes an enforced rule."""
    file_path = claude_action.get("file_path") or user_correction.get("file_path")
    correction = wm.Correction(
        project.relative(str(file_path)) if file_path else None,
        _content(claude_action, "claude_action"),
        _content(user_correction, "user_correction") or "\n",  # deleted, not absent
        reasoning.strip(),
    )
    given = {"claude_action": claude_action, "user_correction": user_correction}
    evidence = wm.Evidence("correction", "stated", correction.path or "", session_id)
    lessons = Book(project).learn(correction, evidence, given)
    learned = [
        {
            "id": x.id,
            "rule": x.name,
            "type": x.type,
            "severity": x.severity,
            "description": x.description,
        }
        for outcome, x, _ in lessons
        if outcome in ("learned", "repeated")
    ]
    nothing = "Recorded, but no rule was learned: it reads as a one-off fix."
    return {
        "constraint_id": learned[0]["id"] if learned else None,
        "learned_pattern": learned[0] if learned else None,
        "learned": learned,
        "message": " ".join(lesson.message for lesson in lessons) or nothing,
    }


def _content(action: wm.Json, argument: str) -> str:
    content = action.get("content")
    if not isinstance(content, str):
        raise wm.WmError(
            f"{argument} needs the code as text under `content`. Nothing was recorded."
        )
    try:
        return wm.normalise(content)
    except wm.Unreadable as reason:
        raise wm.WmError(f"{argument}.content is {reason}. Nothing was recorded.") from reason


def get_constraints(
    project: wm.Project,
    file_path: Annotated[str, "A file, a folder or a glob."],
    constraint_types: list[wm.RuleType] | None = None,
    offset: int = 0,
) -> wm.Json:
    """List the user's rules that hold for a file."""
    path = project.relative(file_path)
    is_one_kind = "." in path.rpartition("/")[2].lstrip(".") and not path.endswith(("*", "}"))
    book = Book(project)
    rules = [
        rule
        for rule in (book.rules_for(path) if is_one_kind else book.rules_in_force())
        if not constraint_types or rule.type in constraint_types
    ]
    end = max(offset, 0) + _MAX_CONSTRAINTS
    described = map(book.describe, rules[max(offset, 0) : end])
    constraints = [{key: each[key] for key in _SHOWN} for each in described]
    more = {"next_offset": end} if end < len(rules) else {}
    return {"file_path": file_path, "constraints": constraints, "total": len(rules), **more}
