"""The regression check. Most edits come near no fix, and are passed without being parsed."""

from __future__ import annotations

from collections.abc import Iterator

import wm
from wm.kit.repository import is_test
from wm_plugins.features.regressions.catalogue import catalogue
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
            if any(map(sieve.may_undo_guard, guards)):
                from wm_plugins.features.regressions.reviewing import Review

                review = review or Review(project, changes, known)
                yield from review.findings(number, entry, guards)
