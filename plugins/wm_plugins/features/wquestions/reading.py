"""Which facts stand at some time, and where they lead. Entities go by their keys here."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import wm
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import TYPE

Values = dict[int, list[int]]
"""The values that each subject has. One that has none is left out."""


class Fact(NamedTuple):
    subject: int
    value: int
    order: int
    valid_from: int
    valid_to: int
    recorded: int
    replaced: int


class Facts:
    def __init__(self, universe: Universe, at: int | None, *, ended: bool = False) -> None:
        """With None for `at`, a fact stands if it holds at any time. With `ended`, a situation
        that is over by then keeps the facts of its last moment."""
        self.universe = universe
        self._at = at
        self._valid = "1" if at is None else f"valid_from <= {at:d} AND valid_to > {at:d}"
        if ended:
            self._valid = f"""({self._valid} OR (
                SELECT max(valid_to) BETWEEN facts.valid_from + 1 AND min(facts.valid_to, {at:d})
                FROM facts AS own INDEXED BY facts_by_subject
                WHERE subject = facts.subject AND role = '{TYPE}' AND {universe.known}
            ))"""

    def follow(self, path: Sequence[wm.Role], subjects: Collection[int], *, every: bool) -> Values:
        """Over time a single-valued role can have several values: `every` one, or the last."""
        found = self._values(path[0], subjects, every=every)
        if len(path) == 1:
            return found
        further = self.follow(path[1:], flattened(found.values()), every=every)
        joined = {
            x: [z for y in dict.fromkeys(ys) for z in further.get(y, ())] for x, ys in found.items()
        }
        return {subject: list(dict.fromkeys(ends)) for subject, ends in joined.items() if ends}

    def trails(self, path: Sequence[wm.Role], subjects: Collection[int]) -> dict[int, list[Fact]]:
        """All that was ever recorded for the last role, retracted or not, oldest first."""
        *way, last = path
        holders = self.follow(way, subjects, every=False) if way else {x: [x] for x in subjects}
        recorded = f"recorded <= {self.universe.known_at:d}"
        facts = self._by_subject(last, flattened(holders.values()), recorded)
        trails = {x: [z for y in ys for z in facts.get(y, ())] for x, ys in holders.items()}
        return {subject: trail for subject, trail in trails.items() if trail}

    def leading_to(self, path: Sequence[wm.Role], values: Collection[int]) -> set[int]:
        """The subjects that may have one of the values; `follow` says which do."""
        for role in reversed(path):
            rows = self.universe.db.execute(f"SELECT subject {_BY_VALUE}", _keyed(values, role))
            values = {subject for (subject,) in rows}
        return set(values)

    def popularity(self, role: wm.Role, values: Collection[int], enough: int) -> int:
        """How many facts have one of the values, counted no further than `enough`."""
        count = f"SELECT count(*) FROM (SELECT 1 {_BY_VALUE} LIMIT {enough:d})"
        return int(self.universe.db.execute(count, _keyed(values, role)).fetchone()[0])

    def _values(self, role: wm.Role, subjects: Collection[int], *, every: bool) -> Values:
        held = self._by_subject(role, subjects, self.universe.known)
        if not role.single_valued:
            return {subject: in_order(facts) for subject, facts in held.items()}
        if every and self._at is None:
            return {subject: in_order(_ever_shown(facts)) for subject, facts in held.items()}
        return {subject: [facts[-1].value] for subject, facts in held.items()}

    def _by_subject(
        self, role: wm.Role, subjects: Collection[int], known: str
    ) -> dict[int, list[Fact]]:
        rows = self.universe.db.execute(
            "SELECT subject, facts.value, coalesce(origin, number) AS place, valid_from, valid_to,"
            " recorded, replaced FROM json_each(?) AS wanted CROSS JOIN facts"
            " INDEXED BY facts_by_subject ON subject = wanted.value AND role = ?"
            f" WHERE {known} AND {self._valid} ORDER BY place, number",
            _keyed(subjects, role),
        )
        facts = defaultdict(list)
        for fact in map(Fact._make, rows):
            facts[fact.subject].append(fact)
        return facts


_BY_VALUE = (
    "FROM json_each(?) AS wanted CROSS JOIN facts INDEXED BY facts_by_value"
    " ON facts.value = wanted.value AND role = ?"
)


def flattened(lists: Iterable[Iterable[int]]) -> set[int]:
    return {key for keys in lists for key in keys}


def in_order(facts: Sequence[Fact]) -> list[int]:
    """Each fact's value once, even if a retraction cut the fact in two."""
    return list({fact.order: fact.value for fact in facts}.values())


def _ever_shown(facts: Sequence[Fact]) -> list[Fact]:
    """Leaves out what later facts replace for the whole of its interval."""
    shown: list[Fact] = []
    for fact in reversed(facts):
        moment = fact.valid_from
        for start, end in sorted((x.valid_from, x.valid_to) for x in shown):
            if start <= moment:
                moment = max(moment, end)
        if moment < fact.valid_to:
            shown.append(fact)
    return shown[::-1]


def _keyed(keys: Collection[int], role: wm.Role) -> tuple[str, str]:
    return json.dumps(sorted(keys)), role.name
