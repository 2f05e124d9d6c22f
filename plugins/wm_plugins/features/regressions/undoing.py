"""Judges whether a change takes a fix away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from wm_plugins.features.regressions.aligning import Pair
from wm_plugins.features.regressions.guard import Guard, is_local
from wm_plugins.features.regressions.locating import Site, occurrences
from wm_plugins.features.regressions.making import NEIGHBOURS
from wm_plugins.features.regressions.vocabulary import CHECKS, CONDITIONS, is_name, subjects_of

MOSTLY = 0.7
_LONG = 8
_NEARBY = 20


class Undone(NamedTuple):
    guard: Guard
    site: Site
    pair: Pair
    restored: range | None
    """Where the old code is back in `pair.after`; None if the fix is gone from rewritten code."""

    @property
    def line(self) -> int:
        """In the new text."""
        if self.restored is not None:
            return self.pair.after.lines[self.restored.start]
        nearby = (x.new_start for x in self.pair.differences if x.end >= self.site.start)
        return self.pair.after.lines[next(nearby, -1)]


def undone(guard: Guard, site: Site, pair: Pair) -> Undone | None:
    """Whether the fix is gone. Something else may yet have taken its place: see `is_replaced`."""
    before, after = pair.before, pair.after
    if after.is_absent and guard.is_essential:
        return None
    new = site.tokens
    old = [site.renamed.get(token, token) for token in guard.old]
    for to_left, to_right in _context_widths(guard):
        left = before.tokens[max(site.start - to_left, 0) : site.start]
        right = before.tokens[site.end : site.end + to_right]
        places = occurrences([*left, *old, *right], after)
        is_back = len(places) > len(occurrences([*left, *old, *right], before))
        # Code that is put back may begin like the code after it, so that the fix seems to stay.
        if is_back and (not new or _has_fewer([*left, *new, *right], pair)):
            start = min(places, key=lambda at: abs(at - site.start)) + len(left)
            return Undone(guard, site, pair, range(start, start + len(old)))
    if guard.is_essential and not old and _is_dropped(site, pair):
        return Undone(guard, site, pair, None)
    return None


def _context_widths(guard: Guard) -> Sequence[tuple[int, int]]:
    """How much must be unchanged to the left and right. Longer old code needs less to be sure."""
    if len(guard.old) >= _LONG:
        return ((1, 1), (0, 2), (2, 0))
    if guard.old and guard.new:
        return ((2, 2), (1, 2), (2, 1))
    return ((NEIGHBOURS, NEIGHBOURS), (1, 5), (5, 1))


def _has_fewer(pattern: Sequence[str], pair: Pair) -> bool:
    return len(occurrences(pattern, pair.after)) < len(occurrences(pattern, pair.before))


def _is_dropped(site: Site, pair: Pair) -> bool:
    """A statement is gone, while what it looked at and the code after it are still there."""
    before, after = pair.before, pair.after
    fix = site.tokens
    is_statement = len(fix) >= 4 and before.lines[site.start - 1] != before.lines[site.start]
    if not is_statement or not _has_fewer(fix, pair):
        return False
    if len(pair.survivors(site.start, site.end)) >= MOSTLY * len(fix):
        return False
    # What any other statement did may be done in too many ways, unless nothing has its words.
    words = {x for x in fix if is_name(x) and not is_local(x)}
    lost = Counter(before.tokens) - Counter(after.tokens)
    if fix[0] not in CHECKS and not (words and words <= lost.keys()):
        return False
    protected = set(filter(is_name, before.tokens[site.end : site.end + _NEARBY]))
    protected = protected or set(filter(is_name, before.tokens[: site.start][-_NEARBY:]))
    subjects = subjects_of(site)
    is_used = any(after.tokens.count(x) > is_local(x) for x in subjects)
    return is_used and len(protected & after.names) >= MOSTLY * len(protected) > 0


def is_groundwork(case: Undone) -> bool:
    """Whether the hunk only sets up a new local. The hunks that use it are the fix."""
    site, tokens = case.site, case.site.unit.tokens
    target = next((x for x, y in pairwise(site.tokens[:3]) if y in ("=", ":=")), None)
    if case.guard.old or target is None or not is_local(target) or target in tokens[: site.start]:
        return False
    is_used_later = target in tokens[site.end :] and target not in case.pair.after.names
    return is_used_later and CONDITIONS.isdisjoint(site.tokens)
