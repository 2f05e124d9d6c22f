"""What the rules add to briefings, to `wm setup` and to `wm doctor`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import wm
from wm_plugins.features.rules.book import Book
from wm_plugins.features.rules.reconciling import rivals
from wm_plugins.features.rules.wording import described

_WEIGHTS = {"error": 0.9, "warning": 0.6, "info": 0.5}
_ALREADY_TOLD = 0.2
_MAX_NOTES = 100


def notes(project: wm.Project, path: str | None) -> Iterator[wm.Note]:
    book = Book(project)
    entries = book.entries_above(path)
    # The client itself gives the agent AGENTS.md and its like.
    in_prose = {x.rule.id for x in entries if x.file and ".md:" in x.file}
    rules = book.rules_for(path) if path else [x.rule for x in entries if x.is_in_force]
    for rule in sorted(rules, key=lambda rule: -_WEIGHTS[rule.severity])[:_MAX_NOTES]:
        data = {"rule": rule.name, "type": rule.type, "description": described(rule)}
        data |= {"severity": rule.severity, "id": rule.id}
        yield wm.Note(
            "constraints",
            rule.id,
            f"{described(rule)} Reason given: {rule.reason}"
            if _has_reason(rule)
            else described(rule),
            f"rule {rule.id}",
            _ALREADY_TOLD if rule.id in in_prose else _WEIGHTS[rule.severity],
            {**data, "violation_count": book.violation_count(rule)},
        )


def _has_reason(rule: wm.Rule) -> bool:
    return bool(rule.reason) and rule.kind != "advice"


def rules_from_files(project: wm.Project) -> Iterator[str]:
    entries = [x for x in Book(project).entries() if x.file and x.rule.kind != "advice"]
    for file, count in Counter(str(x.file).rpartition(":")[0] for x in entries).items():
        yield f"Rules: {count} from {file} will be checked. See `wm rules list`."


def diagnosis(project: wm.Project) -> wm.Diagnosis:
    with wm.operation() as reading:
        rules = Book(project).rules_in_force()
    if reading.problems:
        return wm.Diagnosis("rules", "FAIL", "; ".join(reading.problems), "Mend those lines.")
    if clashing := sorted(rivals(rules)):
        detail = f"these rules conflict: {', '.join(clashing)}"
        return wm.Diagnosis("rules", "WARN", detail, "End one of each pair with `wm rules retire`.")
    return wm.Diagnosis("rules", "PASS", f"{len(rules)} in force")
