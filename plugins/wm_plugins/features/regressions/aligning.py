"""Compares two versions of some code, seeing through renamed locals and renamed units."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from wm_plugins.features.regressions.differing import Difference, differences
from wm_plugins.features.regressions.guard import LOCAL, is_local
from wm_plugins.features.regressions.units import File, Unit, short_name

_ALIKE = 0.6


def with_locals_of(model: Unit, unit: Unit) -> Unit:
    """The unit with its renamed locals called as they are in the model."""
    gone = set(filter(is_local, model.names - unit.names))
    come = set(filter(is_local, unit.names - model.names)) - {f"{LOCAL}self"}
    if not gone or not come:
        return unit
    old = [LOCAL if token in gone else token for token in model.tokens]
    new = [LOCAL if token in come else token for token in unit.tokens]
    votes: Counter[tuple[str, str]] = Counter()
    at = new_at = 0
    for part in [*differences(old, new), Difference(len(old), 0, len(new), 0)]:
        pairs = zip(model.tokens[at : part.start], unit.tokens[new_at:], strict=False)
        votes.update(pair for pair in pairs if pair[0] != pair[1])
        at, new_at = part.end, part.new_end
    names: dict[str, str] = {}
    for (old_name, new_name), _ in votes.most_common():
        if new_name not in names and old_name not in names.values():
            names[new_name] = old_name
    return Unit(unit.name, [names.get(x, x) for x in unit.tokens[1:-1]], unit.lines[1:-1])


class Pair:
    """A unit before and after a change."""

    def __init__(self, before: Unit, after: Unit, path: str) -> None:
        self.before = before
        self.path = path
        """Where the unit is afterwards."""
        self._after = after

    @cached_property
    def after(self) -> Unit:
        """With the locals' names of `before`."""
        return with_locals_of(self.before, self._after)

    @cached_property
    def differences(self) -> list[Difference]:
        return differences(self.before.tokens, self.after.tokens)

    def survivors(self, start: int, end: int) -> list[int]:
        """Where those of a range of tokens that stay are afterwards."""
        places, at, new_at = list[int](), 0, 0
        for part in [*self.differences, Difference(len(self.before.tokens), 0, 0, 0)]:
            places += (x + new_at - at for x in range(max(at, start), min(part.start, end)))
            at, new_at = part.end, part.new_end
        return places


def changed_pairs(files: Sequence[tuple[File, File]]) -> list[list[Pair]]:
    """For each file before and after, its units that differ. One may go to another file."""
    pairs: list[list[Pair]] = []
    for before, after in files:
        names = [x for x in before.texts | after.texts if before.texts.get(x) != after.texts.get(x)]
        versions = zip(before.units(names), after.units(names), strict=True)
        pairs.append(
            [Pair(old, new, after.path) for old, new in versions if old.tokens != new.tokens]
        )
    arrivals = [pair for group in pairs for pair in group if pair.before.is_absent]
    followed = []
    for group in pairs:
        for number, pair in enumerate(group):
            if pair._after.is_absent and (heir := _heir(pair.before, arrivals)):
                arrivals.remove(heir)
                followed.append(heir)
                group[number] = Pair(pair.before, heir.after, heir.path)
    return [[pair for pair in group if pair not in followed] for group in pairs]


def _heir(unit: Unit, arrivals: list[Pair]) -> Pair | None:
    own = Counter(unit.shape)

    def likeness(arrival: Pair) -> float:
        other = arrival.after
        shared = 2 * (own & Counter(other.shape)).total() / (len(unit.shape) + len(other.shape))
        return shared + (0.15 if short_name(unit.name) == short_name(other.name) else -0.15)

    best = max(arrivals, key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None
