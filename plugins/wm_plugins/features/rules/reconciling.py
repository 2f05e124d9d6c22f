"""Fits a newly taught rule in with those in force."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import wm
from wm_plugins.features.rules.matching import MATCH_KEYS


class Lesson(NamedTuple):
    outcome: Literal["learned", "narrowed", "retired"]
    rule: wm.Rule


def reconcile(rule: wm.Rule, in_force: Sequence[wm.Rule], path: str | None) -> Iterator[Lesson]:
    opposed = [old for old in in_force if old.id != rule.id and _forbids_what_is_wanted(old, rule)]
    if opposed and path and not rule.is_stated:
        # The user wants it in this file; nothing says that they changed their mind for the rest.
        exception = "!/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path)
        for old in opposed:
            yield Lesson("narrowed", old._replace(scope=(*(old.scope or ("**",)), exception)))
        return
    yield from (Lesson("retired", old) for old in opposed)
    if earlier := next((old for old in in_force if old.id == rule.id), None):
        match = {
            key: sorted({*earlier.match.get(key, ()), *rule.match.get(key, ())})
            for key in MATCH_KEYS
        }
        rule = rule._replace(
            match={**rule.match, **{key: names for key, names in match.items() if names}},
            scope=rule.scope if rule.is_stated else earlier.scope,
            severity="error",  # taught twice
            reason=rule.reason or earlier.reason,
            is_stated=rule.is_stated or earlier.is_stated,
        )
    yield Lesson("learned", rule)


def _forbids_what_is_wanted(old: wm.Rule, new: wm.Rule) -> bool:
    banned, wanted = (
        {name for key in MATCH_KEYS for name in match.get(key, ())}
        for match in (old.match, new.match.get("wanted", {}))
    )
    is_same = (_is_same_name(one, other) for one in banned for other in wanted)
    return old.language == new.language and any(is_same)


def _is_same_name(one: str, other: str) -> bool:
    """A dotted name may be written in full in one rule and by its ending in the other."""
    shorter, longer = sorted((one, other), key=len)
    return one == other or ("." in shorter and longer.endswith(f".{shorter}"))
