"""Judges whether other code in a change does the work of a fix that it takes away.

Syntax cannot prove that, so anything that plausibly does counts: a wrong block costs more.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from wm_plugins.features.regressions.aligning import Pair
from wm_plugins.features.regressions.guard import LITERAL, is_local
from wm_plugins.features.regressions.locating import Site, occurrences
from wm_plugins.features.regressions.undoing import MOSTLY, Undone
from wm_plugins.features.regressions.units import Unit, shape_of, short_name
from wm_plugins.features.regressions.vocabulary import (
    CONDITIONS,
    PROTECTIONS,
    WRAPPERS,
    is_name,
    subjects_of,
    values_in,
)

_CHECKING = re.compile(
    r"(?i)check|valid|ensure|require|assert|guard|verify|expect|must|safe|default|null|or_?else"
    r"|clamp|^m(?:ax|in)$"
)
_INERT = re.compile(
    r"(?i)print|^log|^(?:debug|info|warn\w*|trace|error)f?$|^(?:str|int|float|len|list|number)$"
)
_ADJUSTMENTS = frozenset({"+", "-", "!", "not"})
_ASSIGNMENT = re.compile(r"[-+*/|&?:]{0,2}=")


class _Line(NamedTuple):
    """A line of the new text that the old text did not have."""

    tokens: list[str]
    written: list[str]
    """The tokens that are new, or left over from the fix."""
    offset: int | None
    """How many lines after the fix's place it is; None in another unit."""

    @property
    def calls(self) -> list[str]:
        called = (name for name, following in pairwise(self.tokens) if following == "(")
        return [name for name in called if name in self.written and not _INERT.search(name)]

    @property
    def target(self) -> str | None:
        """The name that it newly assigns to."""
        pairs = pairwise(self.tokens[:3])
        return next((x for x, y in pairs if _ASSIGNMENT.fullmatch(y) and y in self.written), None)


def is_replaced(case: Undone, cases: Collection[Undone], pairs: Collection[Pair]) -> bool:
    """`cases` are all that the change undoes of this fix, and `pairs` all that it changes."""
    site = case.site
    added = Counter(site.tokens) - Counter(site.renamed.get(x, x) for x in case.guard.old)
    lines = [line for pair in pairs for line in _new_lines(pair, case, cases)]
    if not added or not lines:
        return False
    written = Counter(token for line in lines for token in line.written)
    telling = {x for x in added if (is_name(x) and not is_local(x)) or x[0] == LITERAL}
    if telling and len(telling & written.keys()) >= MOSTLY * len(telling):
        return True
    is_check = not PROTECTIONS.isdisjoint(added)
    helpers = {short_name(x.after.name) for x in pairs if _is_helper(x, is_check)}
    if any(helpers.intersection(line.calls) for line in lines):
        return True
    subjects = subjects_of(site)
    about = [line for line in lines if subjects & values_in(line.tokens)]
    aliases = {line.target for line in about}
    about += [line for line in lines if aliases & (values_in(line.tokens) - {line.target})]
    if is_check:
        return any(map(_wraps, lines)) or any(map(_checks, about))
    if any(
        line.target in subjects and line.offset is not None and line.offset <= 0 for line in about
    ):
        return True
    if telling:
        return any(map(_checks, about))
    # An operator or a value is back, and what stands beside it may make up for that.
    beside = {token for line in about if line.offset == 0 for token in line.written}
    return not _ADJUSTMENTS.isdisjoint(beside) or (bool(about) and not added - written)


def writes_anything(cases: Sequence[Undone], pairs: Collection[Pair]) -> bool:
    """Besides the old code that is put back."""
    return any(any(_new_lines(pair, cases[0], cases)) for pair in pairs)


def rewrites_its_line(case: Undone, cases: Collection[Undone]) -> bool:
    return any(line.offset == 0 for line in _new_lines(case.pair, case, cases))


def _wraps(line: _Line) -> bool:
    """Such as a `try` around the code, or a call that checks the result before it."""
    if line.offset is None:
        return False
    is_checking = abs(line.offset) <= 1 and any(map(_CHECKING.search, line.calls))
    return is_checking or not WRAPPERS.isdisjoint(line.written)


def _checks(line: _Line) -> bool:
    if not PROTECTIONS.isdisjoint(line.written) or any(map(_CHECKING.search, line.calls)):
        return True
    return line.offset == 0 and bool(line.calls)


def _is_helper(pair: Pair, for_check: bool) -> bool:
    return pair.before.is_absent and not (for_check and CONDITIONS.isdisjoint(pair.after.names))


def _new_lines(pair: Pair, case: Undone, cases: Collection[Undone]) -> Iterator[_Line]:
    after, is_own = pair.after, pair is case.pair
    fresh = {at for x in pair.differences for at in range(x.new_start, x.new_end)}
    if is_own:
        fresh.update(pair.survivors(case.site.start, case.site.end))
    fresh -= {at for x in cases if x.pair is pair for at in x.restored or ()}
    for line, group in groupby(range(1, len(after.tokens) - 1), after.lines.__getitem__):
        places = list(group)
        tokens = [after.tokens[at] for at in places]
        written = [after.tokens[at] for at in places if at in fresh]
        if written and _count(tokens, after) > _count(tokens, pair.before):
            yield _Line(tokens, written, line - case.line if is_own else None)


def _count(tokens: list[str], unit: Unit) -> int:
    starts = occurrences(tokens, unit)
    return sum(unit.tokens[at : at + len(tokens)] == tokens for at in starts)


def has_gained(pair: Pair, site: Site) -> bool:
    """Whether other code now has the fix's own, as when a check goes to the caller."""
    shape = shape_of(site.tokens)
    return len(shape) >= 4 and pair.after.shape.count(shape) > pair.before.shape.count(shape)
