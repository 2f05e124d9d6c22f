"""get_co_edit_suggestions: the files that change together with a file."""

from __future__ import annotations

import math
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import wm
from wm.kit import Commit

from .asking import absence_of, counted, file_in, logistic, topic_of
from .past import MAX_FILES, Stretch, commits_of, stretches_of

_HALF_LIFE = 300
_HALF_LIFE_OF_OWN_CHANGES = 4
_HALF_LIFE_OF_HABITS = 100
_CHANGES_FOR_A_HABIT = 30
_MAX_CANDIDATES = 50
_MAX_NAMESAKES = 5

Change = Commit | Stretch


class Signs(NamedTuple):
    """Each from 0 to 1."""

    together: float
    """The root of the share of this file's changes that had the other; old ones count less."""
    lately: float
    """The same for its last few changes."""
    habit: float
    """The same for all recent changes, whichever files they had, as with a changelog."""
    namesake: float
    same_suffix: float
    same_folder: float
    constant: float = 1


# Log-odds, from a logistic regression: see benchmarks/fit_predictions.py.
WEIGHTS = Signs(3.68, 1.16, 2.81, 1.43, 0.47, 0.52, -4.78)


class Partner(NamedTuple):
    path: str
    signs: Signs
    shared: Sequence[Change]
    """The changes that had both files, newest first."""

    @property
    def chance(self) -> float:
        return logistic(sum(a * b for a, b in zip(self.signs, WEIGHTS, strict=True)))

    @property
    def times(self) -> int:
        return len(self.shared)


def get_co_edit_suggestions(project: wm.Project, file_path: str, limit: int = 5) -> wm.Json:
    """Find the files that usually change together with a file, so that none is forgotten."""
    path = file_in(project, file_path)
    partners = partners_of(project, path)[: max(limit, 0)]
    nothing = [] if partners else ["No commit or session shows a file that changes with it."]
    return {
        "file_path": path,
        "suggestions": [described(path, partner) for partner in partners],
        "message": " ".join(absence_of(project, path) or nothing),
    }


def partners_of(project: wm.Project, path: str) -> list[Partner]:
    """The likeliest first."""
    commits = commits_of(project)
    everything: list[Change] = [*commits, *stretches_of(project)]
    changes = [x for x in everything if 1 < len(x.paths) <= MAX_FILES]
    changes.sort(key=lambda change: -change.time)
    own = [(age, x) for age, x in enumerate(changes) if path in x.paths]
    together = _shares(
        ((x, 0.5 ** (age / _HALF_LIFE) / math.sqrt(len(x.paths) - 1)) for age, x in own), doubt=0.5
    )
    newest = enumerate(change for _, change in own)
    lately = _shares(
        ((x, 0.5 ** (age / _HALF_LIFE_OF_OWN_CHANGES) / (len(x.paths) - 1)) for age, x in newest),
        doubt=0.3,
    )
    habitual = changes if len(changes) >= _CHANGES_FOR_A_HABIT else []
    habits = _shares((x, 0.5 ** (age / _HALF_LIFE_OF_HABITS)) for age, x in enumerate(habitual))
    namesakes = _namesakes(path, everything)
    shared = defaultdict(list)
    for _, change in own:
        for other in change.paths:
            shared[other].append(change)
    # Files are in the first commit together whether or not they belong together.
    related = [x for x in _top(together, _MAX_CANDIDATES) if shared[x] != commits[-1:]]
    partners = []
    for other in sorted({*related, *_top(habits, 3), *namesakes} - {path}):
        if os.path.lexists(f"{project.root}/{other}"):
            signs = Signs(
                together=math.sqrt(together.get(other, 0)),
                lately=math.sqrt(lately.get(other, 0)),
                habit=math.sqrt(habits.get(other, 0)),
                namesake=1 / len(namesakes) if other in namesakes else 0,
                same_suffix=posixpath.splitext(other)[1] == posixpath.splitext(path)[1],
                same_folder=posixpath.dirname(other) == posixpath.dirname(path),
            )
            partners.append(Partner(other, signs, shared[other]))
    return sorted(partners, key=lambda partner: -partner.chance)


def _shares(weighted: Iterable[tuple[Change, float]], doubt: float = 0) -> dict[str, float]:
    """Each file's part of the whole weight. `doubt` keeps one change from counting as always."""
    sums: defaultdict[str, float] = defaultdict(float)
    total = doubt
    for change, weight in weighted:
        total += weight
        for path in change.paths:
            sums[path] += weight
    return {path: weight / total for path, weight in sums.items()}


def _top(shares: dict[str, float], count: int) -> list[str]:
    return sorted(shares, key=shares.__getitem__, reverse=True)[:count]


def _namesakes(path: str, changes: Sequence[Change]) -> set[str]:
    """Such as its test or its header."""
    topic = topic_of(path)
    word = max(topic, key=len, default=None)
    similar = {x for change in changes for x in change.paths if word and word in x.lower()}
    namesakes = {other for other in similar - {path} if topic_of(other) == topic}
    return namesakes if len(namesakes) <= _MAX_NAMESAKES else set()


def described(path: str, partner: Partner) -> wm.Json:
    last = partner.shared and datetime.fromtimestamp(partner.shared[0].time, UTC)
    return {
        "file_path": partner.path,
        "co_edit_count": partner.times,
        "last_co_edited": last.isoformat(timespec="seconds") if last else None,
        "score": round(partner.chance, 2),
        "reason": _reason(path, partner),
    }


def _reason(path: str, partner: Partner) -> str:
    sessions = [x.paths for x in partner.shared if isinstance(x, Stretch)]
    commits = partner.times - len(sessions)
    following = sum(paths.index(partner.path) == paths.index(path) + 1 for paths in sessions)
    habit = partner.signs.habit**2
    reasons = {
        f"changed together in {counted(commits, 'commit')}": commits,
        f"edited together in {counted(len(sessions), 'session')}": sessions,
        f"edited next in {following} of them": following,
        "named alike": partner.signs.namesake,
        f"in {habit:.0%} of recent changes": habit > 0.2 or (habit and not partner.times),
    }
    return "; ".join(reason for reason, holds in reasons.items() if holds)
