"""Ends facts that nobody has confirmed for a long time."""

from __future__ import annotations

from collections.abc import Iterable

import wm
from wm.kit import FactBook
from wm.kit.times import days_since


def aged(facts: Iterable[wm.Json], days: float, *, include_users: bool = False) -> list[wm.Json]:
    """A fact with an end of its own is left to reach it."""
    return [
        fact
        for fact in facts
        if days_since(fact["last_confirmed_at"]) >= days
        and (include_users or not (fact["is_users"] or fact["invalid_at"]))
    ]


def decay(book: FactBook, facts: list[wm.Json], days: float, author: wm.Author) -> None:
    if facts:
        book.end_facts([x["id"] for x in facts], "decayed", author=author, details={"days": days})
