"""Judges whether a change undoes a guard, or only says the same in another way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from wm_plugins.features.regressions.aligning import Pair
from wm_plugins.features.regressions.guards import NEIGHBOURS, Guard
from wm_plugins.features.regressions.locating import Site, occurrences
from wm_plugins.features.regressions.tokens import LITERAL, is_local, is_word
from wm_plugins.features.regressions.units import Unit, shape_of

_CONDITIONS = frozenset({"if", "elif", "assert", "require", "and", "&&", "or", "||", "??", "?."})
_PROTECTIONS = _CONDITIONS | {
    *("?", "while", "match", "switch", "case", "try", "except", "catch", "finally"),
    *("with", "using", "defer", "optional_chain"),
}
_KEYWORDS = _PROTECTIONS | {
    *("self", "this", "`self", "not", "is", "in", "None", "null", "nil", "undefined", "nullptr"),
    *("true", "false", "True", "False", "return", "else", "let", "const", "var", "typeof", "new"),
    *("raise", "throw", "continue", "break", "NULL"),
}
_CHECKING = re.compile(
    r"(?i)check|valid|ensure|require|assert|guard|verify|expect|must|safe|default|null|or_?else"
)
_LOGGING = re.compile(r"(?i)print|^log|^(?:debug|info|warn\w*|trace|error)f?$")
_MOSTLY = 0.7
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
    new = before.tokens[site.start : site.end]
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
        return ((2, 2), (1, 3), (3, 1))
    return ((NEIGHBOURS, NEIGHBOURS), (1, 5), (5, 1))


def _has_fewer(pattern: Sequence[str], pair: Pair) -> bool:
    return len(occurrences(pattern, pair.after)) < len(occurrences(pattern, pair.before))


def _is_dropped(site: Site, pair: Pair) -> bool:
    """A statement is gone, while what it looked at and the code after it are still there."""
    before, after = pair.before, pair.after
    fix = before.tokens[site.start : site.end]
    is_statement = len(fix) >= 4 and before.lines[site.start - 1] != before.lines[site.start]
    if not is_statement or not _has_fewer(fix, pair):
        return False
    if (Counter(_kept(site, pair)) & Counter(fix)).total() >= _MOSTLY * len(fix):
        return False
    # What any other statement did may be done in too many ways, unless nothing has its words.
    words = {x for x in fix if _is_name(x) and not is_local(x)}
    lost = Counter(before.tokens) - Counter(after.tokens)
    if fix[0] not in ("if", "assert", "require") and not (words and words <= lost.keys()):
        return False
    protected = set(filter(_is_name, before.tokens[site.end : site.end + _NEARBY]))
    protected = protected or set(filter(_is_name, before.tokens[: site.start][-_NEARBY:]))
    subjects = _subjects(site)
    is_used = any(after.tokens.count(x) > is_local(x) for x in subjects)
    return is_used and len(protected & after.names) >= _MOSTLY * len(protected) > 0


def _kept(site: Site, pair: Pair) -> list[str]:
    changed = {at for part in pair.differences for at in range(part.start, part.end)}
    return [pair.before.tokens[at] for at in range(site.start, site.end) if at not in changed]


def _is_name(token: str) -> bool:
    return (is_word(token) or is_local(token)) and token not in _KEYWORDS


def _values(tokens: Sequence[str]) -> set[str]:
    """The names that end a chain, as `b` in `a.b` and `a` in `a.b()`."""
    values, padded = set(), [*tokens, "", "", ""]
    for at, token in enumerate(tokens):
        is_receiver = padded[at + 1] in (".", "->")
        if _is_name(token) and padded[at + 1] != "(" and (not is_receiver or padded[at + 3] == "("):
            values.add(token)
    return values


def _subjects(site: Site) -> set[str]:
    """What the fix looks at: the values on its first line."""
    unit, line = site.unit, site.lines[0]
    on_line = [at for at, each in enumerate(unit.lines) if each == line]
    own = [unit.tokens[at] for at in range(site.start, site.end) if unit.lines[at] == line]
    return _values(own) or _values([unit.tokens[at] for at in on_line])


class _Line(NamedTuple):
    tokens: list[str]
    written: list[str]
    """The tokens that the change brought."""
    is_at_site: bool


def is_replaced(case: Undone, cases: Collection[Undone], pairs: Collection[Pair]) -> bool:
    """Whether what else the change writes may do the fix's work. `cases` are of the same fix."""
    guard, site = case.guard, case.site
    new = site.unit.tokens[site.start : site.end]
    lines = [line for pair in pairs for line in _written_lines(pair, case, cases)]
    if not new or not lines:
        return False
    subjects = _subjects(site)
    added = Counter(new) - Counter(site.renamed.get(x, x) for x in guard.old)
    written = Counter(token for line in lines for token in line.written)
    is_check = not _CONDITIONS.isdisjoint(added)
    telling = {x for x in added if (_is_name(x) and not is_local(x)) or x[0] == LITERAL}
    if telling and len(telling & written.keys()) >= _MOSTLY * len(telling):
        return True
    if not is_check and not telling and not added - written:
        return any(subjects.intersection(line.written) for line in lines)
    helpers = {x.after.name.rpartition(".")[2] for x in pairs if _is_helper(x, is_check)}
    for line in lines:
        calls = [x for x, after in zip(line.tokens, line.tokens[1:], strict=False) if after == "("]
        calls = [x for x in calls if x in line.written and not _LOGGING.search(x)]
        if helpers.intersection(calls):
            return True
        if subjects & _values(line.tokens) and (is_check or not guard.old):
            if _PROTECTIONS.intersection(line.written) or any(map(_CHECKING.search, calls)):
                return True
            if calls and line.is_at_site:
                return True
    return False


def _is_helper(pair: Pair, for_check: bool) -> bool:
    return pair.before.is_absent and not (for_check and _PROTECTIONS.isdisjoint(pair.after.names))


def _written_lines(pair: Pair, case: Undone, cases: Collection[Undone]) -> Iterator[_Line]:
    """The lines with tokens that are new, leaving aside the old code that is put back."""
    after, site = pair.after, case.site
    fresh = {at for x in pair.differences for at in range(x.new_start, x.new_end)}
    fresh -= {at for x in cases if x.pair is pair for at in x.restored or ()}
    here = [x for x in pair.differences if x.start < site.end and site.start < x.end]
    at_site = {at for x in here if pair is case.pair for at in range(x.new_start, x.new_end)}
    for _, group in groupby(range(len(after.tokens)), after.lines.__getitem__):
        places = list(group)
        if written := [after.tokens[at] for at in places if at in fresh]:
            tokens = [after.tokens[at] for at in places]
            yield _Line(tokens, written, not at_site.isdisjoint(places))


def has_gained(before: Unit, after: Unit, site: Site) -> bool:
    """Whether other code now has the fix's own, as when a check goes to the caller."""
    new = site.unit.tokens[site.start : site.end]
    shape = shape_of(new)
    return len(new) >= 4 and after.shape.count(shape) > before.shape.count(shape)
