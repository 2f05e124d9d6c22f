"""Judges whether other code in a change does the work of a fix that it takes away.

Syntax cannot prove that, so anything that plausibly does counts: a wrong block costs more.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from wm_plugins.features.regressions.aligning import Pair
from wm_plugins.features.regressions.guard import LITERAL, LOCAL, is_local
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
_LOGGING = re.compile(r"(?i)print|^log|^(?:debug|info|warn\w*|trace|error)f?$")
_INERT = re.compile(rf"{_LOGGING.pattern}|^(?:str|int|float|len|list|number)$")
ADJUSTMENTS = frozenset({"+", "-", "!", "not"})
_ASSIGNMENT = re.compile(r"[-+*/|&?:]{0,2}=")


class Line(NamedTuple):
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
    def is_inert(self) -> bool:
        """Such as a line that only logs."""
        return any(_LOGGING.search(x) for x in self.tokens[:3] if not is_local(x))

    @property
    def target(self) -> str | None:
        """The name that it newly assigns to."""
        pairs = pairwise(self.tokens[:3])
        return next((x for x, y in pairs if _ASSIGNMENT.fullmatch(y) and y in self.written), None)


def is_replaced(case: Undone, cases: Collection[Undone], pairs: Collection[Pair]) -> bool:
    """`cases` are all that the change undoes of this fix, and `pairs` all that it changes."""
    site = case.site
    added = _added(case)
    telling = {x for x in added if (is_name(x) and not is_local(x)) or x[0] == LITERAL}
    # A check with no word of its own is only known to stay if everything does.
    own = added if telling else case.pair.before.tokens
    if (telling or is_check(case)) and _keeps({x for x in own if not is_local(x)}, case, cases):
        return True
    lines = list(_unmoved_lines(case, cases, pairs))
    if not added or not lines:
        return False
    written = Counter(token for line in lines for token in line.written)
    if telling and len(telling & written.keys()) >= MOSTLY * len(telling):
        return True
    helpers = {short_name(x.after.name) for x in pairs if _is_helper(x, is_check(case))}
    if any(helpers.intersection(line.calls) for line in lines):
        return True
    subjects = subjects_of(site)
    about = [line for line in lines if subjects & values_in(line.tokens)]
    aliases = {line.target for line in about}
    about += [line for line in lines if aliases & (values_in(line.tokens) - {line.target})]
    if is_check(case):
        return any(map(_wraps, lines)) or any(map(_checks, about))
    if any(
        line.target in subjects and line.offset is not None and line.offset <= 0 for line in about
    ):
        return True
    if telling:
        return any(map(_checks, about))
    # An operator or a value is back, and what stands beside it may make up for that.
    beside = {token for line in about if line.offset == 0 for token in line.written}
    return not ADJUSTMENTS.isdisjoint(beside) or (bool(about) and not added - written)


def _keeps(words: set[str], case: Undone, cases: Collection[Undone]) -> bool:
    """Whether the unit says each as often as before, as when its statements change places."""
    before, after = case.pair.before.tokens, case.pair.after.tokens
    restored = (after[at] for x in cases if x.pair is case.pair for at in x.restored or ())
    return words.isdisjoint(Counter(before) + Counter(restored) - Counter(after))


def _unmoved_lines(
    case: Undone, cases: Collection[Undone], pairs: Collection[Pair]
) -> Iterator[Line]:
    """Code that only goes from one other unit to another does nothing for the fix."""
    others = [pair for pair in pairs if pair is not case.pair]
    before = _spelled(token for pair in others for token in pair.before.tokens)
    after = _spelled(token for pair in others for token in pair.after.tokens)
    yield from new_lines(case.pair, case, cases)
    for line in (line for pair in others for line in new_lines(pair, case, cases)):
        if after.count(text := _spelled(line.tokens)) > before.count(text):
            yield line


def _spelled(tokens: Iterable[str]) -> str:
    return "".join(f"<{token.removeprefix(LOCAL)}>" for token in tokens)


def _added(case: Undone) -> Counter[str]:
    return Counter(case.site.tokens) - Counter(case.site.renamed.get(x, x) for x in case.guard.old)


def is_check(case: Undone) -> bool:
    return not PROTECTIONS.isdisjoint(_added(case))


def writes_anything(cases: Sequence[Undone], pairs: Collection[Pair]) -> bool:
    """Besides the old code that is put back."""
    return any(any(new_lines(pair, cases[0], cases)) for pair in pairs)


def rewrites_its_line(case: Undone, cases: Collection[Undone]) -> bool:
    return any(line.offset == 0 for line in new_lines(case.pair, case, cases))


def _wraps(line: Line) -> bool:
    """Such as a `try` around the code, or a call that checks the result before it."""
    if line.offset is None:
        return False
    is_checking = abs(line.offset) <= 1 and any(map(_CHECKING.search, line.calls))
    return is_checking or not WRAPPERS.isdisjoint(line.written)


def _checks(line: Line) -> bool:
    if not PROTECTIONS.isdisjoint(line.written) or any(map(_CHECKING.search, line.calls)):
        return True
    return line.offset in (-1, 0) and bool(line.calls)


def _is_helper(pair: Pair, for_check: bool) -> bool:
    return pair.before.is_absent and not (for_check and CONDITIONS.isdisjoint(pair.after.names))


def new_lines(pair: Pair, case: Undone, cases: Collection[Undone]) -> Iterator[Line]:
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
            yield Line(tokens, written, line - case.line if is_own else None)


def _count(tokens: list[str], unit: Unit) -> int:
    starts = occurrences(tokens, unit)
    return sum(unit.tokens[at : at + len(tokens)] == tokens for at in starts)


def has_gained(pair: Pair, site: Site) -> bool:
    """Whether other code now has the fix's own, as when a check goes to the caller."""
    shape = shape_of(site.tokens)
    return len(shape) >= 4 and pair.after.shape.count(shape) > pair.before.shape.count(shape)
