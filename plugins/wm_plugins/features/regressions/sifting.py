"""Picks out, by text alone, the few fixes that a file or an edit may concern."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import wm
from wm.kit.cues import ENOUGH_MARKS, marks_in
from wm.kit.services.history import Marks
from wm_plugins.features.regressions.catalogue import Entry
from wm_plugins.features.regressions.differing import differences

_LINES_AROUND = 12
# The share of a place's marks that must be found: in the fix's own file, and in any other.
_AT_HOME, _ELSEWHERE = 0.5, 0.7


def _has_place(places: Iterable[Sequence[int]], marks: set[int], *, at_home: bool) -> bool:
    for place in places:
        if len(place) < ENOUGH_MARKS:
            if at_home:
                return True
        elif len(marks.intersection(place)) >= (_AT_HOME if at_home else _ELSEWHERE) * len(place):
            return True
    return False


def perhaps_in(entries: Iterable[Entry], path: str, text: str) -> Iterator[Entry]:
    marks = marks_in(text)
    for entry in entries:
        if any(_has_place(cue[0], marks, at_home=entry.path == path) for cue in entry.cues):
            yield entry


class Sieve:
    """The lines that a change takes away and brings, and those around them."""

    def __init__(self, change: wm.Change) -> None:
        self._path = change.path
        before, after = (change.before or "").split("\n"), (change.after or "").split("\n")
        parts = differences(before, after)
        self.lost = "\n".join(x for part in parts for x in before[part.start : part.end]).strip()
        self.gained = "\n".join(x for y in parts for x in after[y.new_start : y.new_end]).strip()
        near = {
            line
            for part in parts
            for line in before[max(part.start - _LINES_AROUND, 0) : part.end + _LINES_AROUND]
        }
        self._near = marks_in("\n".join(near))
        self._lost, self._gained = marks_in(self.lost), marks_in(self.gained)

    def may_undo(self, entry: Entry) -> bool:
        at_home = entry.path == self._path
        for places, added, removed in entry.cues:
            is_touched = self._takes(added) or self._brings(removed)
            if is_touched and _has_place(places, self._near, at_home=at_home):
                return True
        return False

    def _takes(self, added: Marks | None) -> bool:
        if added is None or not self.lost:
            return False
        return not added or not self._lost.isdisjoint(added)

    def _brings(self, removed: Marks | None) -> bool:
        if removed is None or not self.gained:
            return False
        return 2 * len(self._gained.intersection(removed)) >= len(removed)
