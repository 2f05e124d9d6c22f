"""Catches names that do not exist, and removals that other files still depend on."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import wm


@wm.hookimpl(tryfirst=True)  # the first edit waits for it
def wm_read_ahead(project: wm.Project) -> None:
    from wm_plugins.features.references.warming import warm_up

    with suppress(FileNotFoundError):  # a file that was deleted meanwhile
        warm_up(project)


@wm.hookimpl
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    from wm_plugins.features.references.invented import invented_names
    from wm_plugins.features.references.removed import removals_in_use
    from wm_plugins.features.references.unheard import unheard_of_calls

    findings: list[wm.Finding] = []
    for change in check.changes:
        language = project.languages.of(change.path)
        if language is None or project.index.is_dependency(check.after.file(change.path)):
            continue
        with wm.contained(language.name):
            try:
                reported = []
                for finding in invented_names(check, change):
                    reported.append(finding.rule.partition(":")[2])
                    findings.append(finding)
                findings += removals_in_use(check, change)
                findings += unheard_of_calls(check, change, reported)
            except wm.OutOfTime:
                wm.current_operation().report(
                    "some names were not checked in time; "
                    "wm is still reading the project or its dependencies"
                )
    if findings:
        from wm_plugins.features.references.former import with_history

        yield from with_history(project, findings)
