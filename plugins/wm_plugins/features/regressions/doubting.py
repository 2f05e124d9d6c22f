"""Judges whether new code could be doing a lost fix's work, in a way that syntax cannot show.

Such an edit is still a finding, but it is not denied.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import takewhile

from wm_plugins.features.regressions.guard import is_local
from wm_plugins.features.regressions.replacing import ADJUSTMENTS, Line, is_check, new_lines
from wm_plugins.features.regressions.undoing import Undone
from wm_plugins.features.regressions.units import Unit
from wm_plugins.features.regressions.vocabulary import PROTECTIONS, is_name

_SELF = frozenset({"self", "`self", "this"})
_TYPE_LENGTH = 4
_ACTIONS = PROTECTIONS | ADJUSTMENTS | {"=", "else"}


def is_in_doubt(case: Undone, cases: Collection[Undone]) -> bool:
    site, lines = case.site, list(new_lines(case.pair, case, cases))
    own = _on_line(site.unit, site.lines[0], site.start, site.end)
    whole = _on_line(site.unit, site.lines[0], 0, len(site.unit.tokens))
    if not is_check(case):
        subjects = {*filter(is_local, whole), *filter(is_name, own)}
        return any(_acts(x) for x in lines if subjects.intersection(x.tokens))
    subjects = set(filter(is_name, own)) or set(filter(is_local, whole))
    # A check protects nothing that comes before it.
    reach = _first_use(case, subjects) - case.line
    return any(
        _is_retyped(case, x, subjects) or _prepares(x, subjects)
        for x in lines
        if x.offset is not None and x.offset <= reach
    )


def _on_line(unit: Unit, line: int, start: int, end: int) -> list[str]:
    return [unit.tokens[at] for at in range(start, end) if unit.lines[at] == line]


def _acts(line: Line) -> bool:
    return bool(line.calls) or (not line.is_inert and not _ACTIONS.isdisjoint(line.written))


def _first_use(case: Undone, subjects: set[str]) -> int:
    """The line where the code that the check protected now is."""
    before, after = case.pair.before, case.pair.after
    uses = (x for x in range(case.site.end, len(before.tokens)) if before.tokens[x] in subjects)
    kept = (place for at in uses for place in case.pair.survivors(at, at + 1))
    return after.lines[next(kept, -1)]


def _prepares(line: Line, subjects: set[str]) -> bool:
    """It hands what was checked to a new call, or is a new step on it, or on the object."""
    tokens = line.tokens
    if line.is_inert:
        return False
    if any(subjects.intersection(tokens[tokens.index(x) + 1 :]) for x in line.calls):
        return True
    if any(_is_method_of(tokens, x, subjects | _SELF) for x in line.calls):
        return True
    return "else" in line.written and bool(subjects.intersection(tokens))


def _is_method_of(tokens: Sequence[str], method: str, owners: set[str]) -> bool:
    """In a chain that the line starts with, as in `s.once.Do(...)`."""
    chain = tokens[: tokens.index(method)]
    return bool(chain) and chain[0] in owners and set(chain[1::2]) <= {".", "->"}


def _is_retyped(case: Undone, line: Line, subjects: set[str]) -> bool:
    """A new type may rule out what was checked. A first annotation rules out nothing."""
    earlier = case.pair.before.tokens[: case.site.start]
    names = filter(is_local, subjects.intersection(line.tokens, earlier))
    types = ((_annotation(x, earlier), _annotation(x, line.tokens)) for x in names)
    return any(old and new and old[: len(new)] != new[: len(old)] for old, new in types)


def _annotation(name: str, tokens: Sequence[str]) -> list[str]:
    rest = list(takewhile(lambda x: not is_local(x), tokens[tokens.index(name) + 1 :]))
    return rest[1:_TYPE_LENGTH] if rest[:1] in ([":"], ["?"], ["*"]) else []
