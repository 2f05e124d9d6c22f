"""`find_contradictions` and `resolve_contradiction`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Literal

import wm
from wm.kit import FactBook
from wm.kit.paging import check_page, page
from wm.kit.times import days_since, utc_now
from wm_plugins.features.health.claims import Claim, claim_of, clash

_MAX_PAIRS = 50
_MAX_MATCHES = 1000
_MAX_TEXT = 300
_MAX_TOPIC_WORDS = 40

Strategy = Literal[
    "auto",
    "keep_higher_confidence",
    "keep_higher_confidence_decayed",
    "keep_most_recent",
    "keep_most_sources",
    "supersede_a",
    "supersede_b",
    "manual",
]
Pair = tuple[wm.Json, wm.Json, str]

_MEASURES: dict[str, Callable[[wm.Json], float]] = {
    "keep_users": lambda fact: fact["is_users"],
    "keep_higher_confidence": lambda fact: fact["stated_confidence"],
    "keep_higher_confidence_decayed": lambda fact: fact["confidence"],
    "keep_most_sources": lambda fact: fact["source_count"],
    "keep_most_recent": lambda fact: -days_since(fact["last_confirmed_at"]),
    "keep_unstale": lambda fact: not fact["stale"],
}
# In order, each with the lead that it needs to decide.
_AUTO = {
    "keep_users": 1,
    "keep_unstale": 1,
    "keep_higher_confidence_decayed": 0.05,
    "keep_most_sources": 1,
    "keep_higher_confidence": 0.1,
    "keep_most_recent": 2,
}


def fact_book(project: wm.Project) -> FactBook:
    book = project.service(FactBook)
    if book is None:
        raise wm.WmError("This needs the facts plugin: `wm plugins enable facts`.")
    return book


def find_contradictions(
    project: wm.Project, query: str | None = None, limit: int = 20, offset: int = 0
) -> wm.Json:
    """Find pairs of current facts that cannot both be true."""
    check_page(limit, offset)
    book = fact_book(project)
    pairs = list(clashing(book.current_facts()))
    if query and query.strip():
        matching = {fact["id"] for fact in book.search_facts(query, _MAX_MATCHES)}
        pairs = [pair for pair in pairs if matching & {pair[0]["id"], pair[1]["id"]}]
    shown, more = page((describe(*x) for x in pairs[offset:]), min(limit, _MAX_PAIRS), offset)
    counts = {"count": len(shown), "total": len(pairs)}
    return {"query": query, "contradictions": shown, **counts, **more}


def contradicting(project: wm.Project, fact: wm.Json) -> list[wm.Json]:
    claim = claim_of(fact["fact_text"])
    topic = " ".join(word.written for word in claim.words.values()) if claim else ""
    pairs = clashing(fact_book(project).search_facts(topic, _MAX_PAIRS))
    both_ways = (each for a, b, _ in pairs for each in ((a, b), (b, a)))
    return [other for one, other in both_ways if one["id"] == fact["id"]]


def clashing(facts: Sequence[wm.Json]) -> Iterator[Pair]:
    """The older fact, the newer one and the reason. What wm derives are events, and never clash."""
    stated = sorted((x for x in facts if x["author"] != "wm"), key=lambda x: x["created_at"])
    claims = {n: claim for n, x in enumerate(stated) if (claim := claim_of(x["fact_text"]))}
    for first, second in sorted(_alike(claims), key=lambda pair: (-pair[1], pair[0])):
        a, b = stated[first], stated[second]
        reason = clash(claims[first], claims[second])
        if reason and not _are_about_other_code(a, b, claims[first]):
            yield a, b, reason


def _alike(claims: dict[int, Claim]) -> set[tuple[int, int]]:
    """Pairs whose topics differ by at most a word on each side. No others can clash."""
    groups = defaultdict(list)
    for number, claim in claims.items():
        topic = claim.topic
        groups[topic].append(number)
        for word in topic if len(topic) <= _MAX_TOPIC_WORDS else ():
            groups[topic - {word}].append(number)
    return {pair for group in groups.values() for pair in combinations(group, 2)}


def _are_about_other_code(a: wm.Json, b: wm.Json, claim: Claim) -> bool:
    """`The timeout is 30` names no subject, and so means the code that it is about."""
    if {*a["entity_ids"]} & {*b["entity_ids"]}:
        return False
    is_tied = not (a["is_general"] or b["is_general"])
    is_pointing = re.match(r"(?i)(this|it)\b(?! project| repo| app)", a["fact_text"])
    return bool(is_pointing) or (is_tied and len(claim.words) < 2)


def describe(a: wm.Json, b: wm.Json, reason: str) -> wm.Json:
    from rapidfuzz import fuzz

    return {
        "fact_a_id": a["id"],
        "fact_b_id": b["id"],
        "fact_a_text": a["fact_text"][:_MAX_TEXT],
        "fact_b_text": b["fact_text"][:_MAX_TEXT],
        "similarity_score": round(fuzz.ratio(a["fact_text"], b["fact_text"]) / 100, 2),
        "both_valid": True,
        "reason": reason,
        "confidence_a": a["confidence"],
        "confidence_b": b["confidence"],
        "source_count_a": a["source_count"],
        "source_count_b": b["source_count"],
    }


def resolve_contradiction(
    project: wm.Project,
    fact_a_id: str,
    fact_b_id: str,
    strategy: Strategy = "auto",
    notes: str | None = None,
) -> wm.Json:
    """End the weaker of two facts, which stays on record. A tie changes nothing."""
    return resolve(project, fact_a_id, fact_b_id, strategy, notes, "agent")


def resolve(
    project: wm.Project, a_id: str, b_id: str, strategy: str, notes: str | None, author: wm.Author
) -> wm.Json:
    book = fact_book(project)
    a, b = book.fact(a_id), book.fact(b_id)
    if a["id"] == b["id"]:
        raise wm.WmError("Those are one and the same fact.")
    for fact in (a, b):
        if fact["status"] in ("superseded", "expired"):
            raise wm.WmError(f"Nothing to resolve: fact {fact['id']} is {fact['status']} already.")
    strategy, lead = _decide(a, b, strategy)
    winner, loser = (a["id"], b["id"]) if lead > 0 else (b["id"], a["id"])
    if lead:
        details = {"by": winner, "strategy": strategy, "notes": notes}
        book.end_facts([loser], "superseded", author=author, details=details)
    return {
        "fact_a_id": a["id"],
        "fact_b_id": b["id"],
        "strategy": strategy,
        "winner_id": winner if lead else None,
        "loser_id": loser if lead else None,
        "resolved_at": utc_now() if lead else None,
        "notes": notes,
    }


def _decide(a: wm.Json, b: wm.Json, strategy: str) -> tuple[str, float]:
    """The strategy that decided, and the lead of the first fact; 0 for a tie."""
    if strategy == "auto":
        for name, needed in _AUTO.items():
            lead, lesser = _lead(a, b, name), min(a["source_count"], b["source_count"])
            # Sources decide only when there are twice as many.
            if abs(lead) >= (lesser if name == "keep_most_sources" else needed):
                return name, lead
        return "manual", 0
    if strategy not in _MEASURES:
        return strategy, {"supersede_a": -1, "supersede_b": 1, "manual": 0}[strategy]
    lead = _lead(a, b, strategy)
    is_close = strategy == "keep_higher_confidence_decayed" and abs(lead) < _AUTO[strategy]
    return strategy, 0 if is_close else lead


def _lead(a: wm.Json, b: wm.Json, measure: str) -> float:
    return round(_MEASURES[measure](a) - _MEASURES[measure](b), 9)
