"""Adds to an answer what the code no longer shows: its past, and the facts that were stored."""

from __future__ import annotations

import re

import wm
from wm.kit import FactBook, History
from wm.kit.services.history import Milestone, Past
from wm_plugins.features.query.finding import find
from wm_plugins.features.query.reading import parts_of


def _dotted(project: wm.Project, name: str) -> str:
    return name if "/" in name or project.languages.of(name) else ".".join(parts_of(name))


def fate_of(project: wm.Project, name: str) -> list[Milestone]:
    history = project.service(History)
    return history.fate(_dotted(project, name), thorough=True) if history else []


def history_limits(project: wm.Project) -> list[str]:
    history = project.service(History)
    return history.limits(thorough=True) if history else []


def past_of(project: wm.Project, name: str | None, as_of: str) -> Past:
    history = project.service(History)
    if history is None:
        raise wm.WmError("`as_of` needs the history plugin: `wm plugins enable history`.")
    past = history.past(name and _dotted(project, name), as_of)
    if name and past.exists is False and past.commit and _is_foreign(project, name):
        return past._replace(exists=None, reason="history covers only the project's own code")
    return past


def _is_foreign(project: wm.Project, name: str) -> bool:
    """Whether a dependency has it today, and the project never did."""
    hits = find(project.code(), name).hits
    is_own = any(not x.is_dependency for hit in hits for x in wm.sources_of(hit.thing))
    return bool(hits) and not is_own and not fate_of(project, name)


def stored_facts(
    project: wm.Project, query: str, name: str | None, limit: int, as_of: str | None
) -> list[wm.Json]:
    """For a name, only those that have the name itself and not just its words."""
    book = project.service(FactBook)
    facts = book.search_facts(name or query, limit, as_of) if book else []
    if name is None or name.isalpha():
        return facts
    own_name = re.compile(rf"(?i)\b{re.escape(parts_of(name)[-1])}\b")
    return [x for x in facts if own_name.search(f"{x['fact_text']} {x['entity_ids']}")]
