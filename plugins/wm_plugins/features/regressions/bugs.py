"""Tells an agent what was fixed in a file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any

import wm
from wm.kit import FactBook, Fix, History, words_in
from wm.kit.paging import check_page, page

_MAX_BUGS = 20
_MAX_REGIONS = 10
_MAX_NOTES = 3
_MAX_WARNING = 200
_SECONDS_FOR_NOTES = 0.5
_RISK_PER_BUG, _MAX_RISK = 0.3, 0.9


def get_related_bugs(
    project: wm.Project,
    file_path: str,
    change_description: Annotated[str, "Bugs that share its words come first."] = "",
    offset: int = 0,
) -> wm.Json:
    """List the past fixes in a file and the lines that hold them today, before you rework it."""
    from wm_plugins.features.regressions.book import fixes_in

    check_page(_MAX_BUGS, offset)
    path, words = project.relative(file_path), set(words_in(change_description))
    fixes = [*fixes_in(project, path), *_told_fixes(project, path)]
    fixes.sort(key=lambda x: (x.is_minor, -len(words.intersection(words_in(x.description)))))
    history = project.service(History)
    warnings = [
        f"{_place(fix)} holds {_source(fix)}: {fix.description[:_MAX_WARNING]}" for fix in fixes[:3]
    ]
    if not (project.root / path).is_file():
        warnings.append(f"There is no file {path}.")
    warnings += history.limits() if history else ["The history plugin is off, so git is not read."]
    bugs, more = page(map(as_bug, fixes[offset:]), _MAX_BUGS, offset)
    weight = sum(1 / 3 if fix.is_minor else 1 for fix in fixes)
    return {
        "file_path": path,
        "bugs": bugs,
        "bugs_total": len(fixes),
        **more,
        "risk_score": round(min(_RISK_PER_BUG * weight, _MAX_RISK), 2),
        "warnings": warnings,
    }


def _told_fixes(project: wm.Project, path: str) -> Iterator[Fix]:
    """Facts that tell of a fix. Nothing guards them, and their lines are as they were told."""
    book = project.service(FactBook)
    for fact in book.facts_about(path) if book else ():
        if fact["evidence_type"] == "bug_fix":
            lines = re.search(r":(\d{1,9})(?:-(\d{1,9}))?$", fact["evidence_path"] or "")
            region = (path, int(lines[1]), int(lines[2] or lines[1])) if lines else (path, 1, 1)
            yield Fix(fact["id"], fact["fact_text"], fact["valid_at"], None, None, (region,))


def as_bug(fix: Fix) -> dict[str, Any]:
    regions = [{"file": path, "lines": [first, last]} for path, first, last in fix.regions]
    return {
        "bug_id": fix.id,
        "description": fix.description,
        "fixed_at": fix.time,
        "commit": fix.commit,
        "test": fix.test,
        "critical_regions": regions[:_MAX_REGIONS],
        "critical_regions_total": len(regions),
    }


def notes_on(project: wm.Project, path: str) -> Iterator[wm.Note]:
    from wm_plugins.features.regressions.book import fixes_in

    # A hook waits only briefly. The work is kept, so a later event tells the rest.
    left, fixes = wm.current_operation().time_left(), []
    seconds = left if math.isinf(left) else min(left, _SECONDS_FOR_NOTES)
    with suppress(wm.OutOfTime), wm.operation(seconds):
        for fix in islice((x for x in fixes_in(project, path) if not x.is_minor), _MAX_NOTES):
            fixes.append(fix)
    # A fact is told unasked as a fact, so here it is only for those who ask.
    told = [(fix, 0.2) for fix in islice(_told_fixes(project, path), _MAX_NOTES)]
    for fix, weight in [*((fix, 0.5) for fix in fixes), *told]:
        test = f" Test: {fix.test}" if fix.test else ""
        text = f"{_place(fix)} holds a fix: {fix.description.rstrip('.')}.{test}"
        yield wm.Note(
            "recent_bugs", f"fix {fix.id} {path}", text, _source(fix), weight, as_bug(fix)
        )


def _place(fix: Fix) -> str:
    path, first, last = max(fix.regions, key=lambda region: region[2] - region[1])
    return f"{path}:{first}" if first == last else f"{path}:{first}-{last}"


def _source(fix: Fix) -> str:
    return f"commit {fix.commit[:7]}" if fix.commit else f"fix {fix.id}"
