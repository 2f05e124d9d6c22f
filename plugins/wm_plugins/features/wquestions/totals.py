"""Count, sum, least and greatest, for all matches or for each group of them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import product

import wm
from wm_plugins.features.wquestions.matching import require_one_unit
from wm_plugins.features.wquestions.reading import Facts, flattened

Group = tuple[int | None, ...]
_MAX_PLACES = 2_000_000


def grouped(
    facts: Facts, roles: Sequence[str], subjects: Collection[int]
) -> dict[Group, list[int]]:
    """A subject with several values is in several groups; one with none is under None."""
    found = [facts.follow(facts.universe.path(role), subjects, every=False) for role in roles]
    groups, room = defaultdict(list), _MAX_PLACES
    for subject in sorted(subjects):
        choices: list[Collection[int | None]] = [
            dict.fromkeys(values[subject]) if subject in values else [None] for values in found
        ]
        room -= math.prod(map(len, choices))
        if room < 0:
            raise wm.WmError(f"That makes over {_MAX_PLACES:,} places in groups. Group by less.")
        for group in product(*choices):
            groups[group].append(subject)
    return groups


class Totals:
    def __init__(self, facts: Facts, wanted: Mapping[str, str], subjects: Collection[int]) -> None:
        """`wanted` has the role for each of sum, min and max."""
        self._wanted = wanted
        self._values = {
            role: facts.follow(facts.universe.path(role), subjects, every=False)
            for role in wanted.values()
        }
        keys = flattened(keys for found in self._values.values() for keys in found.values())
        self._entities = facts.universe.entities(keys)

    def of(self, subjects: Iterable[int]) -> wm.Json:
        totals = {}
        for function, role in self._wanted.items():
            keys = [key for x in subjects for key in dict.fromkeys(self._values[role].get(x, ()))]
            entities = [self._entities[key] for key in keys]
            totals[function] = _total(function, role, entities) if entities else None
        return totals


def _total(function: str, role: str, entities: Sequence[wm.Entity]) -> wm.Json:
    axis = "T" if function != "sum" and entities[0].axis == "T" else "N"
    if odd := next((x for x in entities if x.axis != axis or x.value is None), None):
        needs = "an ISO 8601 time as its id or label" if axis == "T" else "a number"
        raise wm.WmError(f"Cannot take the {function} of {role}: {odd.id} does not have {needs}.")
    require_one_unit(role, entities)
    if function == "sum":
        # In decimal, so that 0.1 and 0.2 make 0.3.
        total = float(sum(Decimal(repr(x.value)) for x in entities))
        if not math.isfinite(total):
            raise wm.WmError(f"The sum of {role} is too large for a number.")
        return {"value": total, "unit": entities[0].unit, "of": len(entities)}
    best = (min if function == "min" else max)(entities, key=lambda x: x.value or 0)
    amount = {"value": best.value, "unit": best.unit} if axis == "N" else {}
    return {"id": best.id, **amount, "of": len(entities)}
