"""Runs the linters on a change and keeps what the change adds."""

from __future__ import annotations

import re
from collections.abc import Iterable

import wm


@wm.hookimpl
def wm_check(project: wm.Project, check: wm.Check) -> Iterable[wm.Finding]:
    for linter in project.plugins.collect(wm.hookspecs.wm_linters) if check.thorough else ():
        for change in check.changes:
            if change.after and change.path.endswith(linter.suffixes):
                with wm.contained(linter.name):
                    yield from _new_findings(project, linter, change)


def _new_findings(project: wm.Project, linter: wm.Linter, change: wm.Change) -> list[wm.Finding]:
    def lint(text: str | None) -> list[tuple[wm.Finding, str]]:
        lines = (text or "").split("\n")
        findings = linter.lint(project, change.path, text) if text else ()
        return [(each, "".join(lines[each.line - 1 : each.line]).strip()) for each in findings]

    after = lint(change.after)
    new = wm.introduced(
        lint(change.before) if after else (),
        after,
        lambda pair: (pair[0].rule, pair[1]),
        lambda pair: re.sub(r"\b\d+\b", "", pair[0].description),
    )
    return [finding._replace(holds=finding.severity == "error") for finding, _ in new]
