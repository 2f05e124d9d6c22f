"""predict_regression: the chance that a file needs a fix within the next 150 commits."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import NamedTuple

import wm
from wm.kit import Commit, FindingLog, OutcomeLog
from wm.kit.times import utc_now

from .asking import absence_of, counted, file_in, logistic
from .co_edits import Partner, partners_of
from .graph import current_graph
from .past import commits_of

_HALF_LIFE = 400
_USUAL_FILES = 4
_USUAL_BYTES = 2000
_USUAL_FIX_RATE = 0.2
_DOUBT = 30
"""As many ordinary commits as a young history is padded with."""
_RECENT_DAYS = 30


class Signs(NamedTuple):
    """Logarithms, so that each doubling adds the same to the log-odds."""

    churn: float
    fixes: float
    size: float
    fan_in: float
    fix_rate: float
    """Of the whole project."""
    constant: float
    failures: float
    violations: float


# Log-odds, from a logistic regression: see benchmarks/fit_predictions.py. Git holds no failures or
# violations to fit the last two on, so a failure is set to count as a fix, a violation as half.
WEIGHTS = Signs(0.63, 0.32, 0.39, 0.06, 0.39, -4.87, 0.32, 0.16)


class Risk(NamedTuple):
    signs: Signs
    factors: dict[str, int]

    @property
    def score(self) -> float:
        return logistic(sum(a * b for a, b in zip(self.signs, WEIGHTS, strict=True)))

    def described(self) -> wm.Json:
        score = round(self.score, 4)
        level = "low" if score < 0.3 else "medium" if score <= 0.6 else "high"
        return {"risk_score": score, "risk_level": level, "factors": self.factors}

    def reasons(self) -> list[str]:
        wording = {
            "past_bugs": ("fixed in {}", "commit"),
            "recent_test_failures": ("{} lately after edits to it", "test failure"),
            "constraint_violations": ("{} raised on it", "finding"),
            "commits": ("changed in {}", "commit"),
            "fan_in": ("used by {}", "file"),
            "bytes": ("{} long", "byte"),
        }
        return [
            text.format(counted(self.factors[factor], noun))
            for factor, (text, noun) in wording.items()
            if self.factors.get(factor)
        ]


def predict_regression(
    project: wm.Project, file_path: str, change_description: str | None = None
) -> wm.Json:
    """Estimate how likely a file is to need a fix soon, and why, before you change it."""
    path = file_in(project, file_path)
    risk = risk_of(project, path, partners_of(project, path), fan_in_of(project, path))
    young = "There is little history yet, so the figure rests mostly on size and fan-in."
    is_young = len(commits_of(project)) < _DOUBT
    return {
        "file_path": path,
        "change_description": change_description,
        **risk.described(),
        "reasons": risk.reasons(),
        "message": " ".join(absence_of(project, path) or ([young] if is_young else [])),
    }


def fan_in_of(project: wm.Project, path: str) -> int:
    with current_graph(project) as graph:
        return len(graph.dependents(path))


def risk_of(
    project: wm.Project, path: str, partners: Sequence[Partner], fan_in: int | None
) -> Risk:
    commits = commits_of(project)
    # The oldest commit brings every file in, or stands where a shallow clone was cut.
    own = [(age, commit) for age, commit in enumerate(commits[:-1]) if path in commit.paths]
    fixes = [(age, commit) for age, commit in own if commit.fixed_paths]
    findings = project.service(FindingLog)
    violations = findings.findings_by_path().get(path, 0) if findings else 0
    failures, file = _recent_failures(project, path), project.root / path
    size = file.stat().st_size if os.path.isfile(file) else 0
    signs = Signs(
        churn=math.log(0.1 + _pace(own, len(commits))),
        fixes=math.log1p(_pace(fixes, len(commits))),
        # A large image or lock file is no likelier to be wrong than a small one.
        size=math.log(200 + size if project.languages.of(path) else _USUAL_BYTES),
        fan_in=math.log1p(fan_in or 0),
        fix_rate=math.log(_fix_rate(commits[:_HALF_LIFE])),
        constant=1,
        failures=math.log1p(failures),
        violations=math.log1p(violations),
    )
    factors = {
        "past_bugs": sum(path in commit.fixed_paths for _, commit in fixes),
        "recent_test_failures": failures,
        "constraint_violations": violations,
        "co_edit_blast_radius": sum(partner.times > 1 for partner in partners),
        "commits": len(own),
        "bytes": size,
    }
    return Risk(signs, factors if fan_in is None else {**factors, "fan_in": fan_in})


def _pace(commits: Sequence[tuple[int, Commit]], history: int) -> float:
    """A count in which old and sweeping commits weigh less, scaled up for a short history."""
    weights = (
        0.5 ** (age / _HALF_LIFE) * min(1, _USUAL_FILES / len(x.paths)) for age, x in commits
    )
    return float(sum(weights) / (1 - 0.5 ** ((history + _DOUBT) / _HALF_LIFE)))


def _fix_rate(commits: Sequence[Commit]) -> float:
    fixes = sum(bool(commit.fixed_paths) for commit in commits)
    return (fixes + _USUAL_FIX_RATE * _DOUBT) / (len(commits) + _DOUBT)


def _recent_failures(project: wm.Project, path: str) -> int:
    log, since = project.service(OutcomeLog), utc_now(-_RECENT_DAYS)
    tests = log.failures_after(path) if log else []
    return sum(test.failures for test in tests if test.last_failure > since)
