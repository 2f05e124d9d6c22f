"""The check, as a tool."""

from __future__ import annotations

from typing import Annotated, Literal

import wm
from wm_plugins.features.guard.log import Log

_MAX_VIOLATIONS = 50


def validate_change(
    project: wm.Project,
    file_path: str,
    proposed_content: Annotated[str, "The whole file as it would be."],
    change_type: Literal["edit", "create", "delete"] = "edit",
) -> wm.Json:
    """Check a change before making it: the user's rules, names that do not exist, and linters."""
    path = project.relative(file_path)
    try:
        after = None if change_type == "delete" else wm.normalise(proposed_content)
        change = wm.Change(path, project.read(path), after)
    except wm.Unreadable as reason:
        raise wm.WmError(f"{path} cannot be checked: it is {reason}.") from reason
    findings = wm.check(project, [change], thorough=True)
    Log(project).record(("validated", each) for each in findings if each.subject)
    violations = [
        {
            "source": each.source,
            "rule": each.rule,
            "type": each.source,
            "severity": each.severity,
            "line": each.line,
            "description": each.description,
            **(each.details or {}),
        }
        for each in findings[:_MAX_VIOLATIONS]
    ]
    suggestions = (each.suggestion for each in findings[:_MAX_VIOLATIONS] if each.suggestion)
    denies = any(each.denies for each in findings)
    return {
        "safe": not findings,
        "enforcement_decision": "deny" if denies else "warn" if findings else "proceed",
        "violations": violations,
        "violations_total": len(findings),
        "suggestions": list(dict.fromkeys(suggestions)),
        "confidence": 0.5 if wm.current_operation().problems else 1.0,
        "enforcement_history": {
            each["rule"]: each["violation_count"]
            for each in violations
            if "violation_count" in each
        },
    }
