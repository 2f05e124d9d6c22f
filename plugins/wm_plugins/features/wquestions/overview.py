"""A universe as a whole: for `show_model`, and as a diagram."""

from __future__ import annotations

import re
from pathlib import Path

import wm
from wm_plugins.features.wquestions import times
from wm_plugins.features.wquestions.asking import Page
from wm_plugins.features.wquestions.universe import Universe

_LISTED = 20
_LEGEND = (
    "Each fact joins a subject to a value by a role, in recorded order and with corrected facts "
    "included. `entities` explains the ids."
)
_SHAPES = {"Q": "([{}])", "O": "[{}]", "L": "[/{}/]", "T": "(({}))", "N": ">{}]", "K": "{{{{{}}}}}"}


def overview(universe: Universe, page: Page) -> wm.Json:
    page.check()
    counts = "SELECT entities, facts FROM universes WHERE number = ?"
    entity_count, fact_count = universe.db.execute(counts, (universe.number,)).fetchone() or (0, 0)
    rows = universe.db.execute(
        "SELECT subject, role, value, valid_from, valid_to FROM facts"
        f" WHERE universe = ? AND {universe.known} ORDER BY number LIMIT ? OFFSET ?",
        (universe.number, *page),
    ).fetchall()
    entities = universe.entities({key for row in rows for key in (row[0], row[2])})
    facts = [
        {"subject": entities[subject].id, "role": role, "value": entities[value].id}
        | times.written(valid_from=start, valid_to=end)
        for subject, role, value, start, end in rows
    ]
    return {
        "summary": f"{entity_count} entities and {fact_count} facts.",
        "entity_count": entity_count,
        "fact_count": fact_count,
        "facts": facts,
        **page.rest(fact_count),
        "entities": universe.described(entities.values()),
        "legend": _LEGEND,
    }


def universes(universe: Universe, limit: int = _LISTED) -> list[wm.Json]:
    """The newest first, without those that were left empty."""
    rows = universe.db.execute(
        "SELECT number, example, entities, facts, started FROM universes"
        " WHERE entities OR number = ? OR number IN (SELECT universe FROM verbs)"
        " ORDER BY number DESC LIMIT ?",
        (universe.number, limit),
    )
    return [
        {
            "number": number,
            "current": number == universe.number,
            "example": example,
            "entity_count": entities,
            "fact_count": facts,
            **times.written(started=started),
        }
        for number, example, entities, facts, started in rows
    ]


def persistence(universe: Universe, path: Path | None) -> wm.Json:
    if path is None:
        return {"enabled": False}
    events = universe.db.execute("SELECT total(events) FROM universes").fetchone()[0]
    skipped = universe.db.execute("SELECT line, reason FROM skipped").fetchall()
    report = {"path": str(path), "replayed_events": int(events), "skipped_lines": len(skipped)}
    if skipped:
        report["skipped"] = [{"line": line, "reason": why} for line, why in skipped[:_LISTED]]
    return report


def mermaid(model: wm.Json) -> list[str]:
    """A flowchart of an overview, with one shape for each axis."""
    nodes = {id: f"n{number}" for number, id in enumerate(model["entities"])}
    lines = ["flowchart LR"]
    for id, entity in model["entities"].items():
        lines.append(f"  {nodes[id]}{_SHAPES[entity['axis']].format(_quoted(entity['label']))}")
    for fact in model["facts"]:
        label = _quoted(f"{fact['role']} {validity(fact)}".strip())
        lines.append(f"  {nodes[fact['subject']]} -->|{label}| {nodes[fact['value']]}")
    return lines


def validity(fact: wm.Json) -> str:
    start, end = fact.get("valid_from", ""), fact.get("valid_to", "")
    return f"{start}..{end}" if start or end else ""


def _quoted(text: str) -> str:
    """As character codes, a label's signs cannot become markup or a directive."""
    return '"{}"'.format(re.sub(r"[^\w .,/-]", lambda sign: f"#{ord(sign[0])};", text) or " ")
