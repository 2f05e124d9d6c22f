"""Copies a rule to other projects on this machine."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

import wm
from wm.kit import RuleBook
from wm.kit.promoting import stated_rule
from wm_plugins.features.projects.registry import Entry, registered


def promote_constraint(
    project: wm.Project,
    constraint_id: str,
    target_projects: Annotated[list[str] | None, "Names; by default all others."] = None,
) -> wm.Json:
    """Copy a rule to the user's other registered projects, when they ask for it."""
    if (rule := stated_rule(project, constraint_id)) is None:
        raise wm.WmError(f"No rule is called {constraint_id[:60]}. See `wm rules list`.")
    entries = {entry.name: entry for entry in registered(project)}
    if target_projects is None:
        target_projects = [name for name, entry in entries.items() if not entry.is_of(project)]
    results = []
    for name in dict.fromkeys(target_projects):
        try:
            if name not in entries:
                raise wm.WmError("No project is registered by this name. See `wm projects`.")
            reason = _give(rule, project, entries[name])
            outcome = {"status": "skipped", "reason": reason} if reason else {"status": "success"}
        except (wm.WmError, OSError) as error:
            outcome = {"status": "error", "reason": str(error)}
        results.append({"project": name, **outcome})
    counts = Counter(result["status"] for result in results)
    return {
        "constraint_id": rule.id,
        "results": results,
        "promoted_count": counts["success"],
        "skipped_count": counts["skipped"],
        "error_count": counts["error"],
    }


def _give(rule: wm.Rule, source: wm.Project, entry: Entry) -> str | None:
    """Why the rule was not given, if so. What a person decided in that project stands."""
    target = entry.open(source)
    if (book := target.service(RuleBook)) is None:
        return "Its rules plugin is off."
    in_force = next((x for x in book.rules_in_force() if x.id == rule.id), None)
    if in_force and book.describe(in_force)["is_stated"]:
        return "It has this rule already."
    ended = (x for x in target.journal.about(rule.id) if x.type in ("rule.retired", wm.ERASED))
    if any(event.author == "human" for event in ended):
        return "The rule was retired there. `wm rules add` there brings it back."
    lessons = book.teach([rule], wm.Evidence("promotion", "stated"))
    last = [lesson for lesson in lessons if lesson.rule.id == rule.id][-1]
    return None if last.outcome in ("learned", "repeated") else last.message
