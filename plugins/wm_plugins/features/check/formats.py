"""A report as compiler-style lines, as JSON and as SARIF 2.1.0."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import wm
from wm_plugins.features.check.judging import Report

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def as_lines(report: Report, root: Path, here: Path) -> Iterator[str]:
    for finding in report.findings:
        place = f"{os.path.relpath(root / finding.path, here)}:{finding.line}:{_column(finding)}"
        yield f"{place}: {finding.severity}: {_message(finding)} [{finding.rule}]"
    yield from (f"Skipped {name}: {reason}" for name, reason in report.skipped.items())
    errors, warnings = (_counted(report.tally(x), x) for x in ("error", "warning"))
    caveat = " The check is incomplete." if report.problems else ""
    yield f"Checked {_counted(report.files, 'file')}: {errors}, {warnings}.{caveat}"


def as_json(report: Report) -> wm.Json:
    findings = [
        {
            "path": each.path,
            "line": each.line,
            "column": _column(each),
            "severity": each.severity,
            "source": each.source,
            "rule": each.rule,
            "description": each.description,
            "suggestion": each.suggestion,
        }
        for each in report.findings
    ]
    return {
        "files": report.files,
        "errors": report.tally("error"),
        "warnings": report.tally("warning"),
        "findings": findings,
        "skipped": report.skipped,
        "problems": report.problems,
    }


def as_sarif(report: Report, root: Path) -> wm.Json:
    rules = [{"id": id} for id in sorted(set(map(_rule_id, report.findings)))]
    notifications = [
        *({"level": "error", "message": {"text": problem}} for problem in report.problems),
        *(
            {"level": "note", "message": {"text": f"Skipped {name}: {reason}"}}
            for name, reason in report.skipped.items()
        ),
    ]
    run = {
        "tool": {"driver": {"name": "wm", "version": wm.__version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not report.problems,
                "toolExecutionNotifications": notifications,
            }
        ],
        "originalUriBaseIds": {"%SRCROOT%": {"uri": f"{root.as_uri().rstrip('/')}/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in report.findings],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: wm.Finding) -> wm.Json:
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line, "startColumn": _column(finding)},
    }
    # SARIF reads `[text](target)` in a message as a link.
    text = _message(finding).replace("](", "\\](")
    return {
        "ruleId": _rule_id(finding),
        "level": _SARIF_LEVELS[finding.severity],
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def _rule_id(finding: wm.Finding) -> str:
    """A reference's rule ends in the missing name, which is no part of its kind."""
    rule = finding.rule.partition(":")[0] if finding.source == "reference" else finding.rule
    return f"{finding.source}/{rule}"


def _message(finding: wm.Finding) -> str:
    return " ".join(f"{finding.description} {finding.suggestion}".split())


def _column(finding: wm.Finding) -> int:
    return max(int((finding.details or {}).get("column", 1)), 1)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
