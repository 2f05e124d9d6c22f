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
        {f".{name}" for key in MATCH_KEYS for name in match.get(key, ())}
        for match in (old.match, new.match.get("wanted", {}))
    )
    is_same = (
        a.endswith(b) or b.endswith(a) if min(a.count("."), b.count(".")) > 1 else a == b
        for a in banned
        for b in wanted
    )
    return old.language == new.language and any(is_same)
