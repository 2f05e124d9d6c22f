"""Finds the subjects that meet a question's `fixed` and `type`."""

from __future__ import annotations

import math
import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import wm
from wm_plugins.features.wquestions import times
from wm_plugins.features.wquestions.drafting import as_number
from wm_plugins.features.wquestions.reading import Facts
from wm_plugins.features.wquestions.universe import Universe
from wm_plugins.features.wquestions.vocabulary import ENTITY_AXES, SUBJECT, SUBTYPE, TYPE

_COMMON_ENOUGH = 2000
_MEASURED = "axis IN ('N', 'T') AND axis = ?"  # spelled so that the partial index applies


class _Condition(NamedTuple):
    path: Sequence[wm.Role]
    values: set[int]


def matching(facts: Facts, fixed: wm.Json, type: str | None) -> set[int]:
    universe = facts.universe
    conditions = [
        _Condition(path := universe.path(name), _wanted(universe, path[-1], wanted))
        for name, wanted in fixed.items()
        if name != SUBJECT
    ]
    if type is not None:
        conditions.append(_Condition([universe.role(TYPE)], _with_subtypes(facts, type)))
    # The rarest condition gives the candidates, and the others only sift them.
    if len(conditions) > 1:
        conditions.sort(key=lambda x: facts.popularity(x.path[-1], x.values, _COMMON_ENOUGH))
    if SUBJECT in fixed:
        subjects = _named(universe, fixed[SUBJECT])
    else:
        subjects = facts.leading_to(*conditions[0]) if conditions else universe.keys()
    for condition in conditions:
        subjects = _meeting(facts, condition, subjects)
    return subjects


def _meeting(facts: Facts, condition: _Condition, subjects: set[int]) -> set[int]:
    found = facts.follow(condition.path, subjects, every=True)
    return {x for x, values in found.items() if not condition.values.isdisjoint(values)}


def _with_subtypes(facts: Facts, type: str) -> set[int]:
    path = [facts.universe.role(SUBTYPE)]
    types = new = facts.universe.keys("id = ?", type)
    while new:
        new = _meeting(facts, _Condition(path, new), facts.leading_to(path, new) - types)
        types = types | new
    return types


def _wanted(universe: Universe, role: wm.Role, wanted: object) -> set[int]:
    if universe.is_records and isinstance(wanted, str):
        if role.range == "L":
            return _places(universe, wanted)
        if role.range == "T" and times.named_by(wanted) is not None:  # a day holds its moments
            return universe.keys("axis = 'T' AND substr(id, 1, ?) = ?", len(wanted), wanted)
    if not isinstance(wanted, dict) or "id" in wanted:
        return _named(universe, wanted)
    if wanted and wanted.keys() <= {"from", "to"}:
        return _during(universe, wanted)
    if wanted and wanted.keys() <= {"min", "max", "unit"}:
        if role.range == "T":
            raise wm.WmError(
                f'{role.name} holds times, so its range has "from" and "to", '
                "such as 2025-01 and 2026-01."
            )
        return _between(universe, role, wanted)
    raise wm.WmError('A range has "min", "max" and "unit", or "from" and "to"; else give an id.')


def _named(universe: Universe, reference: object) -> set[int]:
    id = reference.get("id") if isinstance(reference, dict) else reference
    if not isinstance(id, str):
        raise wm.WmError(
            f'{reference!r:.80} is not an id. For a number, use a range: "min", "max" and "unit".'
        )
    if isinstance(reference, dict):
        if reference.get("axis") not in ENTITY_AXES:
            raise wm.WmError(f"The inline entity {id!r:.80} needs an axis. Or give just its id.")
        return universe.keys("id = ? AND axis = ?", id, reference["axis"])
    keys = universe.keys("id = ?", id)
    if not (keys or universe.is_records or replace(universe, known_at=times.EVER).entity(id)):
        raise wm.WmError(f"There is no entity {id!r:.80}. `ask` with no arguments lists them.")
    return keys


def _places(universe: Universe, place: str) -> set[int]:
    if universe.root and os.path.isabs(place):
        with suppress(ValueError):
            place = str(Path(os.path.realpath(place)).relative_to(os.path.realpath(universe.root)))
    path = posixpath.normpath(place.replace("\\", "/"))
    below = "" if path == "." else f"{path}/"
    return universe.keys("axis = 'L' AND (id = ? OR substr(id, 1, ?) = ?)", path, len(below), below)


def _during(universe: Universe, bounds: wm.Json) -> set[int]:
    start = times.required(bounds.get("from"), "`from`", times.EARLIEST, relative=True)
    end = times.required(bounds.get("to"), "`to`", times.LATEST, relative=True)
    return universe.keys(f"{_MEASURED} AND number >= ? AND number < ?", "T", start, end)


def _between(universe: Universe, role: wm.Role, bounds: wm.Json) -> set[int]:
    low, high = _bound(bounds, "min", -math.inf), _bound(bounds, "max", math.inf)
    within = f"{_MEASURED} AND number BETWEEN ? AND ?"
    if (unit := bounds.get("unit")) is not None:
        units = universe.entities(_named(universe, unit)).values()
        return universe.keys(
            f"{within} AND unit = ?", "N", low, high, next((x.id for x in units), "")
        )
    in_role = "EXISTS (SELECT 1 FROM facts WHERE value = key AND role = ?)"
    used = universe.entities(universe.keys(f"{_MEASURED} AND {in_role}", "N", role.name))
    require_one_unit(role.name, list(used.values()))
    return universe.keys(within, "N", low, high)


def _bound(bounds: wm.Json, name: str, default: float) -> float:
    number = default if bounds.get(name) is None else as_number(bounds[name])
    if number is None:
        raise wm.WmError(f'`{name}` must be a number. For times, use "from" and "to".')
    return number


def require_one_unit(role: str, magnitudes: Sequence[wm.Entity]) -> None:
    units = sorted({x.unit for x in magnitudes if x.unit})
    if len(units) > 1:
        raise wm.WmError(
            f"{role} has values in {', '.join(units)}, and units are never mixed. "
            f'Choose one: fixed: {{"{role}": {{"unit": "{units[0]}"}}}}, '
            f"or on the command line {role}=..@{units[0]}."
        )
