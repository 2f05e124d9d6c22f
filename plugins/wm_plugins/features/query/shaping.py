"""The parts of an answer, in the shape that world-model-mcp's users know."""

from __future__ import annotations

from typing import Any

import wm
from wm.kit.services.history import Milestone, told
from wm_plugins.features.query.finding import Verdict

MAX_FACTS = 10
MAX_CALLERS = 20


def answer_of(verdict: Verdict, sentence: str, facts: list[dict[str, Any]], total: int) -> wm.Json:
    callers = {x["location"]: x for fact in facts for x in fact["callers"]}
    return {
        "exists": verdict.exists,
        "answer": sentence,
        "facts": facts,
        "facts_total": total,
        "callers": list(callers.values())[:MAX_CALLERS],
        "alternatives": list(verdict.alternatives),
        "confidence": 0.0 if verdict.exists is None else 1.0,
    }


def sentence_on(name: str | None, verdict: Verdict) -> str:
    if name is None:
        return "These names share words with the text." if verdict.hits else "Nothing matches."
    if verdict.exists:
        return f"Yes: {name} exists."
    return f"{'Unknown' if verdict.exists is None else 'No'}: {verdict.reason}."


def record(
    text: str, evidence: str, evidence_type: str = "source_code", **more: Any
) -> dict[str, Any]:
    return {
        "id": wm.content_id(text)[:12],
        "fact_text": text,
        "location": evidence,
        "callers": [],
        **more,
        "status": "canonical",
        "confidence": 1.0,
        "evidence_type": evidence_type,
        "evidence_path": evidence,
        "entity_ids": [],
        **dict.fromkeys(("valid_at", "invalid_at", "derived_from", "session_id", "created_at")),
    }


def with_fate(answer: wm.Json, fate: list[Milestone]) -> wm.Json:
    first, successor = fate[0], fate[-1].new_name
    return {
        **answer,
        "answer": f"{answer['answer']} {told(fate)}",
        "alternatives": list(dict.fromkeys(filter(None, (successor, *answer["alternatives"])))),
        "removed": {
            "name": first.name,
            "file_path": first.path,
            "removed_at": first.time,
            "commit": first.commit,
            "message": first.subject,
            "replaced_by": successor,
        },
    }


def with_stored(answer: wm.Json, stored: list[wm.Json], *, is_free_text: bool) -> wm.Json:
    """Only the code can say that a name exists; a fact can answer free text."""
    own = answer["facts"][: max(MAX_FACTS - len(stored), MAX_FACTS // 2)]
    facts = [{"kind": "fact", "location": x["evidence_path"], "callers": [], **x} for x in stored]
    facts = facts[: MAX_FACTS - len(own)]
    more = {"facts": own + facts, "facts_total": answer["facts_total"] + len(stored)}
    if is_free_text:
        more["facts"] = facts + own
        if current := [x["confidence"] for x in stored if not x["stale"]]:
            more |= {"exists": True, "confidence": max(current), "answer": "Stored facts match."}
        else:
            more |= {"exists": None, "confidence": 0.0, "answer": "Only stale facts match."}
    return {**answer, **more}
