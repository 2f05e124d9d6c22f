"""Picks out, by text alone, the few fixes that a file or an edit may concern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import wm
from wm.kit.cues import ENOUGH_MARKS, marks_in
from wm.kit.services.history import Marks
from wm_plugins.features.regressions.catalogue import Entry
from wm_plugins.features.regressions.differing import differences
from wm_plugins.features.regressions.guard import (
    IMPORT_KINDS,
    IMPORTS,
    LITERAL,
    LOCAL,
    Guard,
    is_word,
)

_LINES_AROUND = 12
_LINES_BESIDE = 3
_MOST = 0.7
_SHORT = 6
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


class _Text:
    def __init__(self, lines: Iterable[str]) -> None:
        self.text = "\n".join(lines).strip()

    @cached_property
    def marks(self) -> set[int]:
        return marks_in(self.text)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w$]+", self.text))

    def share_of(self, tokens: Iterable[str]) -> float:
        """Counts only those that are spelled in a text as they are in a guard."""
        found = [
            x in self.words if x.isidentifier() else x in self.text
            for x in tokens
            if x[0] not in (LOCAL, LITERAL, "}", ":") and " " not in x
        ]
        return sum(found) / len(found) if found else 1


class Sieve:
    """The lines that a change takes away and brings, and those around them."""

    def __init__(self, change: wm.Change, code: wm.Snapshot) -> None:
        self._path = change.path
        self._code = code
        before, after = (change.before or "").split("\n"), (change.after or "").split("\n")
        self._length = len(before)
        self._parts = parts = differences(before, after)
        self.changed_lines = {x for part in parts for x in range(part.start, part.end + 2)}
        """Of the old text, with one more on either side."""
        self._lost = _Text(x for part in parts for x in before[part.start : part.end])
        self._gained = _Text(x for part in parts for x in after[part.new_start : part.new_end])
        self._beside, self._near = (
            _Text({x for part in parts for x in before[max(part.start - n, 0) : part.end + n]})
            for n in (_LINES_BESIDE, _LINES_AROUND)
        )

    @cached_property
    def nearby_lines(self) -> set[int]:
        """Text that is added past blank lines or comments can still belong to the unit there."""
        spans = (range(x.start - _LINES_AROUND, x.end + _LINES_AROUND) for x in self._parts)
        return {line for span in spans for line in span if 0 < line <= self._length}

    def may_undo(self, entry: Entry) -> bool:
        at_home = entry.path == self._path
        for places, added, removed in entry.cues:
            is_touched = self._takes(added) or (
                (removed or added is None) and self._brings(removed)
            )
            if is_touched and _has_place(places, self._near.marks, at_home=at_home):
                return True
        return False

    def may_undo_guard(self, guard: Guard) -> bool:
        if (guard.new and not self._lost.text) or (guard.old and not self._gained.text):
            return False
        old, new = set(guard.old), set(guard.new)
        if self._lost.share_of(new - old) < _MOST or self._gained.share_of(old - new) < _MOST:
            return False
        left, right = (list(filter(is_word, side)) for side in (guard.left, guard.right))
        # A long hunk shows in the lines themselves, even where comments surround it.
        is_short = len(guard.new) + len(guard.old) < _SHORT
        if is_short and left and right and self._beside.words.isdisjoint((left[-1], right[0])):
            return False
        context = {*left, *right}
        around = self._near.share_of(context)
        if around >= _ELSEWHERE and len(context.union(filter(is_word, old | new))) >= ENOUGH_MARKS:
            return True
        return around >= 1 / 3 and self._is_in(guard)

    def _is_in(self, guard: Guard) -> bool:
        """Whether the change may be in the guard's own unit, or bring it back."""
        name = guard.unit.rpartition(".")[2]
        is_back = not guard.is_essential and name in self._gained.words
        return not name or is_back or name in self._names_around

    @cached_property
    def _names_around(self) -> set[str]:
        """An outline does not show where a variable's value ends, or where decorators begin."""
        source = self._code.source(self._path)
        if source is None:
            return set()
        found = [x.definition for x in source.symbols()]
        found += (x._replace(name=IMPORTS) for x in source.definitions if x.kind in IMPORT_KINDS)
        if len(self._parts) > _MANY_PARTS:
            return {IMPORTS, *(x.name for x in found)}
        names = set()
        for part in self._parts:
            first, last = part.start - _LINES_BESIDE, part.end + _LINES_BESIDE
            names |= {x.name for x in found if x.line <= last and first <= x.end_line}
            earlier = [(x.line, x.name) for x in found if not x.scope and x.line <= part.start]
            names.add(max(earlier, default=(0, IMPORTS))[1])
        return names

    def _takes(self, added: Marks | None) -> bool:
        if added is None or not self._lost.text:
            return False
        return not added or not self._lost.marks.isdisjoint(added)

    def _brings(self, removed: Marks | None) -> bool:
        if removed is None or not self._gained.text:
            return False
        return 2 * len(self._gained.marks.intersection(removed)) >= len(removed)
