"""The regression check. Most edits come near no fix, and are passed without being parsed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import wm
from wm_plugins.features.regressions.catalogue import catalogue
from wm_plugins.features.regressions.sifting import Sieve


def regressions(project: wm.Project, changes: Sequence[wm.Change]) -> Iterator[wm.Finding]:
    known = catalogue(project)
    review = None
    for number, change in enumerate(changes):
        if not change.before or not known.entries:
            continue
        sieve = Sieve(change)
        for entry in filter(sieve.may_undo, known.entries):
            guards = known.guards_of(entry)
            if any(x.may_be_undone(sieve.lost, sieve.gained) for x in guards):
                from wm_plugins.features.regressions.reviewing import Review

                review = review or Review(project, changes, known)
                yield from review.findings(number, entry, guards)
