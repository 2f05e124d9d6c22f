"""Tries a new rule on the code that is there, to see where the project does otherwise."""

from __future__ import annotations

import posixpath
import re
import time
from collections import Counter
from typing import NamedTuple
from zlib import crc32

import wm
from wm.kit import Excerpt
from wm_plugins.features.rules.kinds import applies, hits, triggers
from wm_plugins.features.rules.kinds.kind import literal_pattern

_SECONDS = 1.0
_FILES_THAT_MAKE_A_HABIT = 2
_SHARE_THAT_MAKES_A_HABIT = 0.25
_EVERYWHERE = re.compile(r"(?i)\b(?:every|any)where\b|\bever\b|\b(?:repo|codebase|project)")


class Trial(NamedTuple):
    rule: wm.Rule
    breakers: int
    """Other files in its scope that break it already."""


def tried(project: wm.Project, rule: wm.Rule, origin: str | None) -> Trial:
    """A folder with a habit that the corrected file's own folder lacks is left out of the scope."""
    if rule.kind in ("advice", "command", "path"):
        return Trial(rule, 0)
    breaks = _survey(project, rule, origin)
    if origin is None or rule.scope or _EVERYWHERE.search(rule.reason):
        return Trial(rule, sum(breaks.values()))
    files = Counter(_branch(path, origin) for path in breaks)
    breakers = Counter(_branch(path, origin) for path, is_broken in breaks.items() if is_broken)
    habits = {
        branch
        for branch, count in breakers.items()
        if count >= max(_FILES_THAT_MAKE_A_HABIT, _SHARE_THAT_MAKES_A_HABIT * files[branch])
    }
    if not habits or "" in habits:
        return Trial(rule, breakers.total())
    scope = ("**", *(f"!{literal_pattern(branch)}" for branch in sorted(habits)))
    return Trial(rule._replace(scope=scope), breakers.total() - sum(breakers[x] for x in habits))


def _survey(project: wm.Project, rule: wm.Rule, origin: str | None) -> dict[str, bool]:
    """Whether each file breaks the rule; in a large project, an even sample."""
    code, words, breaks = project.code(), triggers(rule), {}
    deadline = time.monotonic() + min(_SECONDS, wm.current_operation().time_left() / 4)
    for path in sorted(code.paths(), key=lambda path: crc32(path.encode(errors="replace"))):
        if time.monotonic() > deadline:
            break
        if path != origin and applies(rule, path, project.languages.of(path)):
            text = code.text(code.file(path)) or ""
            may_break = bool(text) and any(word in text for word in words)
            breaks[path] = may_break and bool(hits(rule, Excerpt(code, path, text)))
    return breaks


def _branch(path: str, origin: str) -> str:
    """The folder at which a path leaves the way to the origin; empty if it never does."""
    folder = ""
    for part in posixpath.dirname(path).split("/"):
        folder += f"{part}/"
        if part and not origin.startswith(folder):
            return folder
    return ""
