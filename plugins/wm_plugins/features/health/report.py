"""`get_health_report`: what in the memory needs a person's attention."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import wm
from wm.kit import FactBook, RuleBook
from wm.kit.times import days_since, utc_now, utc_time
from wm_plugins.features.health.contradictions import clashing, describe
from wm_plugins.features.health.decay import aged

_QUIET_DAYS = 30
MAX_LISTED = 20


def get_health_report(project: wm.Project) -> wm.Json:
    """See stale and conflicting facts, idle and conflicting rules, and the memory's size."""
    fact_book, rule_book = project.service(FactBook), project.service(RuleBook)
    facts = fact_book.current_facts() if fact_book else []
    rules = [rule_book.describe(x) for x in rule_book.rules_in_force()] if rule_book else []
    orphans, stale = list(_orphans(facts)), list(_stale(facts))
    pairs, idle, rivals = list(clashing(facts)), list(_idle(rules)), list(_rivals(rules))
    sizes = _sizes(project)
    return {
        "orphaned_entities": orphans[:MAX_LISTED],
        "stale_facts": stale[:MAX_LISTED],
        "conflicting_facts": [describe(*pair) for pair in pairs[:MAX_LISTED]],
        "constraint_decay_candidates": idle[:MAX_LISTED],
        "conflicting_rules": rivals[:MAX_LISTED],
        "db_sizes": sizes,
        "generated_at": utc_now(),
        "summary": {
            "fact_count": len(facts),
            "rule_count": len(rules),
            "orphan_count": len(orphans),
            "stale_fact_count": len(stale),
            "contradiction_count": len(pairs),
            "decay_candidate_count": len(idle),
            "rule_conflict_count": len(rivals),
            "total_db_bytes": sum(sizes.values()),
        },
    }


def _orphans(facts: list[wm.Json]) -> Iterator[wm.Json]:
    """The index never holds what is gone, so only facts can leave a name behind."""
    ids: dict[str, list[str]] = {}
    for fact in facts:
        for name in fact["missing"]:
            ids.setdefault(name, []).append(fact["id"])
    return ({"name": name, "fact_ids": each[:MAX_LISTED]} for name, each in ids.items())


def _stale(facts: list[wm.Json]) -> Iterator[wm.Json]:
    reasons = {x["id"]: f"{', '.join(x['missing'])} is gone" for x in facts if x["stale"]}
    for fact in aged(facts, _QUIET_DAYS):
        days = days_since(fact["last_confirmed_at"])
        reasons.setdefault(fact["id"], f"not confirmed for {days:.0f} days")
    by_id = {fact["id"]: fact for fact in facts}
    for id, reason in reasons.items():
        yield {"id": id, "fact_text": by_id[id]["fact_text"][:300], "reason": reason}


def _idle(rules: list[wm.Json]) -> Iterator[wm.Json]:
    """Rules that wm inferred and that nothing has broken lately. None is ever retired unasked."""
    for rule in rules:
        last = rule.get("last_violated") or rule.get("created_at")
        if last and not rule.get("is_stated") and days_since(utc_time(last)) >= _QUIET_DAYS:
            keys = ("id", "rule_name", "description", "violation_count", "last_violated")
            yield {key: rule.get(key) for key in keys}


def _rivals(rules: list[wm.Json]) -> Iterator[wm.Json]:
    for rule in rules:
        if rule.get("conflicts"):
            yield {key: rule[key] for key in ("id", "description", "conflicts")}


def _sizes(project: wm.Project) -> dict[str, int]:
    """By file, with its write-ahead log, and by folder."""
    sizes: dict[str, int] = {}
    for file in sorted(project.data.rglob("*")):
        name = file.relative_to(project.data).parts[0].removesuffix("-wal").removesuffix("-shm")
        with suppress(FileNotFoundError):  # a log goes when its last reader leaves
            if file.is_file() and (size := file.stat().st_size):
                sizes[name] = sizes.get(name, 0) + size
    return sizes
