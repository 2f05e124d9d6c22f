"""The regression check. Most edits come near no fix, and are passed without being parsed."""

from __future__ import annotations

from collections.abc import Iterator

import wm
from wm.kit.repository import is_test
from wm_plugins.features.regressions.catalogue import Entry, catalogue
from wm_plugins.features.regressions.guard import IMPORTS, Guard
from wm_plugins.features.regressions.sifting import Sieve


def regressions(project: wm.Project, check: wm.Check) -> Iterator[wm.Finding]:
    known = catalogue(project)
    changes = [x for x in check.changes if project.languages.of(x.path)]
    review = None
    for number, change in enumerate(changes):
        if not change.before or not known.entries or is_test(change.path):
            continue
        sieve = Sieve(change, check.before)
        for entry in filter(sieve.may_undo, known.entries):
            guards = known.guards_of(entry)
            suspects = filter(sieve.may_undo_guard, guards)
            if any(_is_touched(project, change, sieve, entry, guard) for guard in suspects):
                from wm_plugins.features.regressions.reviewing import Review

                review = review or Review(project, changes, known)
                yield from review.findings(number, entry, guards)


def _is_touched(
    project: wm.Project, change: wm.Change, sieve: Sieve, entry: Entry, guard: Guard
) -> bool:
    """Whether the guard stands on or beside a changed line. Only the old text is parsed."""
    from wm_plugins.features.regressions.locating import is_home, locate, may_hold
    from wm_plugins.features.regressions.units import file_of

    file, is_own_file = file_of(project, change.path, change.before), entry.path == change.path
    if is_own_file and not guard.is_essential and guard.unit not in file.texts:
        return not guard.new
    names = file.names_on(sieve.changed_lines)
    is_scattered = guard.unit in ("", IMPORTS)
    if is_scattered or (guard.old and guard.unit in file.names_on(sieve.nearby_lines)):
        names.add(guard.unit)
    for name in names:
        at_home = is_home(guard, name, file, is_own_file=is_own_file)
        if not may_hold(file.texts.get(name, ""), guard, at_home=at_home):
            continue
        if site := locate(guard, file.unit(name), at_home=at_home):
            lines = site.unit.lines
            # Old code that belongs at either end of a unit may come back some lines away.
            if guard.old and (site.start == 1 or lines[site.end] == lines[-1]):
                return True
            if sieve.changed_lines.intersection(range(lines[site.start - 1], lines[site.end] + 1)):
                return True
    return False
