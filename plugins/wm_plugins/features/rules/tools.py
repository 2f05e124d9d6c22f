"""The tools that teach and list rules."""

from __future__ import annotations

from typing import Annotated, Any

import wm
from wm_plugins.features.rules.book import Book
from wm_plugins.features.rules.matching import applies
from wm_plugins.features.rules.reconciling import Lesson

_MAX_CONSTRAINTS = 60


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
        _content(user_correction, "user_correction"),
        reasoning.strip(),
    )
    given = {"claude_action": claude_action, "user_correction": user_correction}
    lessons = Book(project).learn(correction, session_id, given)
    learned = [
        {
            "id": x.id,
            "rule": x.name,
            "type": x.type,
            "severity": x.severity,
            "description": x.description,
        }
        for outcome, x in lessons
        if outcome == "learned"
    ]
    nothing = "Recorded, but no rule was learned: it reads as a one-off fix, or swaps no call."
    return {
        "constraint_id": learned[0]["id"] if learned else None,
        "learned_pattern": learned[0] if learned else None,
        "learned": learned,
        "message": " ".join(_told(lesson, correction) for lesson in lessons) or nothing,
    }


def _told(lesson: Lesson, correction: wm.Correction) -> str:
    outcome, rule = lesson
    if outcome == "retired":
        return f"This reverses rule {rule.id} ({rule.name}), which is retired."
    if outcome == "narrowed":
        return f"{correction.path} is now an exception to rule {rule.id} ({rule.name})."
    force = "Enforced from now on." if rule.severity == "error" else "A warning until taught again."
    return f"{force} The user can undo it with `wm rules retire {rule.id}`."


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
) -> wm.Json:
    """List the user's rules that hold for a file."""
    path = project.relative(file_path)
    language = project.languages.of(path)
    is_one_kind = "." in path.rpartition("/")[2].lstrip(".") and not path.endswith(("*", "}"))
    book = Book(project)
    rules = [
        rule
        for rule in book.rules_in_force()
        if (not constraint_types or rule.type in constraint_types)
        and (not is_one_kind or applies(rule, path, language))
    ]
    constraints = [describe(rule, book) for rule in rules[:_MAX_CONSTRAINTS]]
    return {"file_path": file_path, "constraints": constraints, "total": len(rules)}


def describe(rule: wm.Rule, book: Book) -> wm.Json:
    return {
        "id": rule.id,
        "rule_name": rule.name,
        "type": rule.type,
        "description": rule.description,
        "reason": rule.reason,
        "language": rule.language,
        "scope": rule.scope,
        "severity": rule.severity,
        "violation_count": book.violation_count(rule),
        "examples": [{"incorrect": rule.wrong, "correct": rule.right}],
    }
