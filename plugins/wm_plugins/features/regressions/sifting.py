"""Picks out, by text alone, the few fixes that a file or an edit may concern."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import wm
from wm.kit.cues import ENOUGH_MARKS, marks_in
from wm.kit.services.history import Marks
from wm_plugins.features.regressions.catalogue import Entry
from wm_plugins.features.regressions.differing import differences
from wm_plugins.features.regressions.guard import LITERAL, LOCAL, Guard, is_word

_LINES_AROUND = 12
_EDGE = 40
_MANY_PARTS = 30
# The share of a place's marks that must be found: in the fix's own file, and in any other.
_AT_HOME, _ELSEWHERE = 0.5, 0.7


def _has_place(places: Iterable[Sequence[int]], marks: set[int], *, at_home: bool) -> bool:
    for place in places:
        found = len(marks.intersection(place))
        if at_home and found >= _AT_HOME * len(place):
            return True
        if len(place) >= ENOUGH_MARKS and found >= _ELSEWHERE * len(place):
            return True
    return False


def perhaps_in(entries: Iterable[Entry], path: str, text: str) -> Iterator[Entry]:
    marks = marks_in(text)
    for entry in entries:
        if any(_has_place(cue[0], marks, at_home=entry.path == path) for cue in entry.cues):
            yield entry


def _share_in(tokens: set[str], text: str) -> float:
    """Of those tokens that are spelled in the text as they are here."""
    spelled = [x for x in tokens if x[0] not in (LOCAL, LITERAL, "}", ":")]
    return sum(x in text for x in spelled) / len(spelled) if spelled else 1


class Sieve:
    """The lines that a change takes away and brings, and those around them."""

    def __init__(self, change: wm.Change, code: wm.Snapshot) -> None:
        self._path = change.path
        self._code = code
        before, after = (change.before or "").split("\n"), (change.after or "").split("\n")
        self._parts = parts = differences(before, after)
        self._lost_text = "\n".join(
            x for part in parts for x in before[part.start : part.end]
        ).strip()
        self._gained_text = "\n".join(
            x for y in parts for x in after[y.new_start : y.new_end]
        ).strip()
        near = {
            line
            for part in parts
            for line in before[max(part.start - _LINES_AROUND, 0) : part.end + _LINES_AROUND]
        }
        self._near_text = "\n".join(near)
        self._near = marks_in(self._near_text)
        self._lost, self._gained = marks_in(self._lost_text), marks_in(self._gained_text)

    def may_undo(self, entry: Entry) -> bool:
        at_home = entry.path == self._path
        for places, added, removed in entry.cues:
            is_touched = self._takes(added) or (
                self._brings(removed) and (removed or added is None)
            )
            if is_touched and _has_place(places, self._near, at_home=at_home):
                return True
        return False

    def may_undo_guard(self, guard: Guard) -> bool:
        if (guard.new and not self._lost_text) or (guard.old and not self._gained_text):
            return False
        old, new = set(guard.old), set(guard.new)
        around = set(filter(is_word, (*guard.left, *guard.new[:_EDGE], *guard.right)))
        return (
            _share_in(new - old, self._lost_text) >= 1 / 2
            and _share_in(old - new, self._gained_text) >= 1 / 2
            and _share_in(around, self._near_text) >= (1 / 3 if self._is_in(guard) else _ELSEWHERE)
        )

    def _is_in(self, guard: Guard) -> bool:
        """Whether the change may be in the guard's own unit."""
        name = guard.unit.rpartition(".")[2]
        return not is_word(name or "<") or name in self._names_around or name in self._gained_text

    @cached_property
    def _names_around(self) -> set[str]:
        """An outline does not show where a variable's value ends, or where decorators begin."""
        source = self._code.source(self._path)
        found = [x.definition for x in source.symbols()] if source else []
        if len(self._parts) > _MANY_PARTS:
            return {x.name for x in found}
        names = set()
        for part in self._parts:
            last = part.end + _LINES_AROUND
            names |= {x.name for x in found if x.line <= last and part.start <= x.end_line}
            earlier = [(x.line, x.name) for x in found if not x.scope and x.line <= part.start]
            names |= {max(earlier, default=(0, ""))[1]}
        return names

    def _takes(self, added: Marks | None) -> bool:
        if added is None or not self._lost_text:
            return False
        return not added or not self._lost.isdisjoint(added)

    def _brings(self, removed: Marks | None) -> bool:
        if removed is None or not self._gained_text:
            return False
        return 2 * len(self._gained.intersection(removed)) >= len(removed)
