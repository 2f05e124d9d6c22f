"""Makes the guards of a fix."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import wm
from wm_plugins.features.regressions.aligning import Pair, changed_pairs
from wm_plugins.features.regressions.differing import Difference
from wm_plugins.features.regressions.guard import IMPORTS, Guard, is_local
from wm_plugins.features.regressions.pruning import pruned
from wm_plugins.features.regressions.units import File, Unit

CONTEXT = 12
NEIGHBOURS = 3
"""Hunks that are no further apart than this are also guarded as one."""
_MAX_TOKENS = 1500


def guards_for(project: wm.Project, change: wm.Change) -> list[Guard]:
    words = set(re.findall(r"[\w$]+", change.before or ""))
    before, after = (File(project, change.path, text) for text in pruned(project, change)[1:])
    # Seen from the fixed version, so that locals have the names that they keep.
    pairs = changed_pairs([(after, before)])[0]
    return [x for pair in pairs if not _is_test(pair.before.name) for x in _guards(pair, words)]


def _is_test(name: str) -> bool:
    return any(part in ("test", "tests") for part in name.split(".")[:-1])


def _guards(pair: Pair, old_words: set[str]) -> Iterator[Guard]:
    fixed, broken = pair.before, pair.after
    is_essential = not (fixed.is_absent or broken.is_absent or fixed.name == IMPORTS)
    parts = (x for x in pair.differences if _says_something(x, fixed, broken))
    hunks = [*_joined(pair.differences), *parts]
    for hunk in dict.fromkeys(hunks):
        start, end, old_start, old_end = _at_line_start(hunk, fixed, broken)
        new, old = fixed.tokens[start:end], broken.tokens[old_start:old_end]
        if len(new) + len(old) > _MAX_TOKENS:
            continue
        needs = {
            x for x in set(new) - set(old) if x in (broken.names if is_local(x) else old_words)
        }
        left, right = fixed.tokens[max(start - CONTEXT, 0) : start], fixed.tokens[end:][:CONTEXT]
        yield Guard(fixed.name, left, old, new, right, sorted(needs), is_essential)


def _says_something(part: Difference, fixed: Unit, broken: Unit) -> bool:
    """A bracket means nothing without the rest of its hunk."""
    tokens = fixed.tokens[part.start : part.end] + broken.tokens[part.new_start : part.new_end]
    return not set(tokens) <= set("()[]{}:.")


def _joined(parts: Sequence[Difference]) -> list[Difference]:
    joined: list[Difference] = []
    for part in parts:
        if joined and part.start - joined[-1].end <= NEIGHBOURS:
            joined[-1] = joined[-1]._replace(end=part.end, new_end=part.new_end)
        else:
            joined.append(part)
    return joined


def _at_line_start(part: Difference, fixed: Unit, broken: Unit) -> Difference:
    """An insertion that begins or ends like the code beside it can be read in several ways."""
    if part.new_start != part.new_end:
        return part
    for step in (-1, 1):
        start, end, old_at = part.start, part.end, part.new_start
        while start > 1 and old_at > 1 and end < len(fixed.tokens) and old_at < len(broken.tokens):
            if fixed.lines[start - 1] != fixed.lines[start]:
                return Difference(start, end, old_at, old_at)
            at = min(step, 0)
            if not fixed.tokens[start + at] == fixed.tokens[end + at] == broken.tokens[old_at + at]:
                break
            start, end, old_at = start + step, end + step, old_at + step
    return part
