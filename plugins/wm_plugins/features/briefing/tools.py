"""`get_context_for_action` and `get_injection_context`."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Any, Literal

import wm
from wm.kit import FactBook
from wm.kit.services.facts import fact_note
from wm_plugins.features.briefing.notes import UNASKED_WEIGHT, compose, gather, ranked

_SECTIONS = ("constraints", "recent_decisions", "recent_bugs", "co_edit_files", "related_facts")
_MAX_IN_SECTION = 15
_MAX_RANKED = 10


def get_context_for_action(
    project: wm.Project,
    file_path: str,
    action_type: Literal["edit", "create", "delete", "refactor"] = "edit",
) -> wm.Json:
    """Before changing a file, get its rules, past fixes, facts, decisions, co-edits and risk."""
    path = project.relative(file_path)
    notes = gather(project, path)
    risk = next((note.data for note in notes if note.section == "risk"), None) or {}
    notes = [note for note in notes if note.section != "risk"]
    sections: dict[str, list[Any]] = {name: [] for name in _SECTIONS}
    for note in notes:
        entry = note.data or {"text": note.text, "source": note.source}
        sections.setdefault(note.section, []).append(entry)
    own = {
        "file_path": path,
        "action_type": action_type,
        "risk_score": risk.get("risk_score"),
        "risk_level": risk.get("risk_level"),
        "factors": risk.get("factors", {}),
        "ranked": [_ranked_entry(note) for note in notes[:_MAX_RANKED]],
        "left_out": {
            name: len(entries) - _MAX_IN_SECTION
            for name, entries in sections.items()
            if len(entries) > _MAX_IN_SECTION
        },
    }
    bounded = {name: entries[:_MAX_IN_SECTION] for name, entries in sections.items()}
    return own | {name: entries for name, entries in bounded.items() if name not in own}


def get_injection_context(
    project: wm.Project,
    event_type: Literal["PostCompact", "UserPromptSubmit", "SessionStart"] = "SessionStart",
    project_hint: Annotated[str | None, "Words that choose the facts."] = None,
    max_constraints: int = 10,
    max_facts: int = 10,
) -> wm.Json:
    """Get the briefing that a session starts with. For clients without hooks."""
    if min(max_constraints, max_facts) < 0:
        raise wm.WmError("max_constraints and max_facts cannot be negative.")
    book = project.service(FactBook)
    hinted = book.search_facts(project_hint) if book and project_hint else []
    sought = [note._replace(weight=0.8) for note in map(fact_note, hinted)]
    notes = [x for x in ranked([*sought, *gather(project, None)]) if x.weight >= UNASKED_WEIGHT]
    limits = {"constraints": max_constraints, "related_facts": max_facts}
    seen: Counter[str] = Counter()
    kept = []
    for note in notes:
        seen[note.section] += 1
        if seen[note.section] <= limits.get(note.section, len(notes)):
            kept.append(note)
    briefing = compose(project, kept, "this project")
    told = Counter(note.section for note in briefing.told)
    return {
        "event_type": event_type,
        "injection": briefing.text,
        "rules_count": told["constraints"],
        "constraints_count": told["constraints"],
        "facts_count": told["related_facts"],
        "left_out": len(notes) - len(briefing.told),
    }


def _ranked_entry(note: wm.Note) -> wm.Json:
    where = {"section": note.section, "source": note.source}
    return where | {"text": note.text[:300], "weight": round(note.weight, 2)}
