"""Finds where a guard stands in today's code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from wm_plugins.features.regressions.guard import Guard, is_local, is_word
from wm_plugins.features.regressions.units import File, Unit, shape_of, short_name

# Tokens that must match, of the fix and around it: in its own unit, and in any other.
_AT_HOME, _ELSEWHERE = 10, 18
_SHORT = 4
_NEIGHBOUR = 3


class Matcher:
    """Compares a guard's tokens with a unit's. A local that the unit lacks may be a renamed one."""

    def __init__(self, unit: Unit, taken: Set[str], renamed: dict[str, str] | None = None) -> None:
        self._unit = unit
        self._taken = taken
        self.renamed = dict(renamed or {})

    def run(self, pattern: Iterable[str], at: int, step: int = 1) -> int:
        """How many tokens match from a position on."""
        count, tokens = 0, self._unit.tokens
        for wanted in pattern:
            if not 0 <= at < len(tokens) or not self._matches(wanted, tokens[at]):
                break
            count, at = count + 1, at + step
        return count

    def _matches(self, wanted: str, token: str) -> bool:
        if wanted in self._unit.names or not is_local(wanted):
            return wanted == token
        is_free = token not in self._taken and token not in self.renamed.values()
        if is_local(token) and is_free:
            self.renamed.setdefault(wanted, token)
        return self.renamed.get(wanted) == token


class Site(NamedTuple):
    unit: Unit
    start: int
    end: int
    context: int
    """How many of the tokens around it are still as the fix left them."""
    renamed: dict[str, str]

    @property
    def tokens(self) -> list[str]:
        return self.unit.tokens[self.start : self.end]

    @property
    def lines(self) -> tuple[int, int]:
        return self.unit.lines[self.start], self.unit.lines[max(self.end - 1, self.start)]


def occurrences(pattern: Sequence[str], unit: Unit) -> list[int]:
    taken = set(pattern)
    places = _places(pattern, unit)
    return [at for at in places if Matcher(unit, taken).run(pattern, at) == len(pattern)]


def _places(pattern: Sequence[str], unit: Unit) -> Iterator[int]:
    shape, at = shape_of(pattern), -1
    while (at := unit.shape.find(shape, at + 1)) >= 0:
        yield at


def locate(guard: Guard, unit: Unit, *, at_home: bool) -> Site | None:
    """`at_home` is for the unit that the fix was made in, where less proof is needed."""
    site = _best_site(guard, guard.new, unit)
    if site is None:
        return _in_changed_surroundings(guard, unit) if at_home else None
    whole = len(guard.left) + len(guard.new) + len(guard.right)
    needed = min(_AT_HOME, whole) if at_home else max(min(_ELSEWHERE, whole - 4), _AT_HOME)
    if len(guard.new) + site.context < needed:
        return _in_changed_surroundings(guard, unit) if at_home else None
    unfixed = _best_site(guard, guard.old, unit)
    return None if unfixed and unfixed.context > site.context + (not guard.new) * _SHORT else site


def _in_changed_surroundings(guard: Guard, unit: Unit) -> Site | None:
    """An argument or the like that the fix added, between the same neighbours and nowhere else."""
    if guard.old or len(guard.new) < _NEIGHBOUR or not any(map(is_word, guard.new)):
        return None
    for left, right in ((_NEIGHBOUR, 1), (1, _NEIGHBOUR)):
        pattern = [*guard.left[-left:], *guard.new, *guard.right[:right]]
        places = occurrences(pattern, unit)
        if len(places) == 1 and len(pattern) == len(guard.new) + left + right:
            start = places[0] + left
            return Site(unit, start, start + len(guard.new), left + right, {})
    return None


def _best_site(guard: Guard, middle: Sequence[str], unit: Unit) -> Site | None:
    """Where `middle` stands with the most of the guard's context around it."""
    left, right = (guard.left[-2:], guard.right[:2]) if len(middle) < _SHORT else ((), ())
    taken, sites = {*guard.left, *middle, *guard.right}, []
    for at in _places([*left, *middle, *right], unit):
        start, matcher = at + len(left), Matcher(unit, taken)
        if matcher.run(middle, start) == len(middle):
            end = start + len(middle)
            context = matcher.run(guard.right, end) + matcher.run(guard.left[::-1], start - 1, -1)
            sites.append(Site(unit, start, end, context, matcher.renamed))
    return max(sites, key=lambda site: site.context, default=None)


def is_home(guard: Guard, name: str, file: File, *, is_own_file: bool) -> bool:
    """Whether a unit is the guard's own, or has taken over its name in the same file."""
    if not is_own_file or name == guard.unit:
        return is_own_file
    return guard.unit not in file.texts and short_name(name) == short_name(guard.unit)


def may_hold(text: str, guard: Guard, *, at_home: bool = False) -> bool:
    tokens = guard.new if at_home else (*guard.left[-2:], *guard.new, *guard.right[:2])
    return all(x in text for x in tokens if is_word(x) and " " not in x)


def find_in(guard: Guard, file: File, *, is_own_file: bool) -> Site | None:
    if is_own_file and (site := locate(guard, file.unit(guard.unit), at_home=True)):
        return site
    if not guard.is_essential:
        return None
    names = [name for name, text in file.texts.items() if may_hold(text, guard)]
    for unit in file.units(names):
        at_home = is_home(guard, unit.name, file, is_own_file=is_own_file)
        if site := locate(guard, unit, at_home=at_home):
            return site
    return None
