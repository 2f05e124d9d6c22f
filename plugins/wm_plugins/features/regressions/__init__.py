"""Keeps fixes fixed: an edit that undoes one is a finding."""

from __future__ import annotations

from collections.abc import Iterable

import wm


@wm.hookimpl(trylast=True)  # a first read of the history may use up a hook's time
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    changes = [x for x in check.changes if project.languages.of(x.path)]
    if not any(x.before for x in changes):
        return
    from wm_plugins.features.regressions.checking import regressions

    try:
        yield from regressions(project, changes)
    except wm.OutOfTime:
        wm.current_operation().report(
            "this edit was not checked against all past fixes; wm is still reading the history, "
            "and goes on with the next edit"
        )
