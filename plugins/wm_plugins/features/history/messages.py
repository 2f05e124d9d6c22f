"""Tells from its message whether a commit is a fix."""

from __future__ import annotations

import re
from typing import Literal

Kind = Literal["", "minor", "fix"]

_FEW_COMMITS = 3
_NEVER = re.compile(r"(?i)^(?:revert|reapply|fixup!|squash!|amend!|merge)")
_SAYS_FIX = re.compile(
    r"(?i)(?<![a-z])(?:(?:bug|hot)?fix(?:e[sd]|ing|up)?(?![a-z]|[- ](?:width|size|point|length)\b)"
    r"|bugs?\b(?! ?(?:report|track|template)))"
)
_IMPLIES_FIX = re.compile(
    r"(?i)^(?:[\w./()!-]+: *)*(?:prevent|correct|repair|guard against|protect against)(?:e?s|ed)?\b"
    r"|\b(?:avoid|handle|resolve|address|stop|don't|do not|no longer)\w*\b.*"
    r"\b(?:crash|panic|segfault|leak|deadlock|race|overflow|hang|null|nil|npe|regression)\w{0,3}\b"
    r"|\b(?:CVE-\d+|off[- ]by[- ]one|use[- ]after[- ]free)\b"
)
_CLOSES_BUG = re.compile(
    r"(?im)\bfix(?:e[sd])?:? +(?:issue +|bug +)?(?:[\w./-]*#\d|https?://|gh-\d)"
)
_OTHER_WORK = re.compile(
    r"(?i)^(?:feat|feature|docs?|tests?|chore|ci|build|style|refactor|perf|release|deps|v?\d+\.\d+)\b"
    r"|^(?:[\w./()-]+: *)?(?:add|implement|introduce|support|deprecate|remove|rename|update)"
)
_OTHER_TYPE = re.compile(r"(?i)^(?:feat|docs?|tests?|chore|ci|build|style|refactor)(?:\(.*?\))?!?:")
_OF_FORM = re.compile(
    r"(?i)\b(?:typos?|spelling|grammar|wording|(?:es|go|py)?lint\w*|flake8|pep ?8|mypy|pyright"
    r"|ruff|gofmt|go vet|staticcheck|line[- ]too[- ]long|clippy|codespell|typing"
    r"|type (?:hint|annotation|coverage)s?|(?:compiler|build) warnings?)\b"
    r"|\bfix\w*:? +(?:\S+ +)?(?:docs|docstrings?|comments?)(?: and (?:changelog|readme))?"
    r"\W*\d*\W*$"
    r"|\bfix\w*:? +(?:code +)?(?:style|formatting|whitespace|indentation|warnings?)\W*\d*\W*$"
)


def kind_of(subject: str, body: str) -> Kind:
    """`minor` is a fix of form, or one made in passing."""
    if _NEVER.match(subject):
        return ""
    is_squash = len(re.findall(r"(?m)^\* ", body)) > _FEW_COMMITS
    is_implied = _IMPLIES_FIX.search(subject) or (_CLOSES_BUG.search(body) and not is_squash)
    if _SAYS_FIX.search(subject) or (is_implied and not _OTHER_WORK.match(subject)):
        return "minor" if _OF_FORM.search(subject) or _OTHER_TYPE.match(subject) else "fix"
    return ""


def reverted_by(body: str) -> str | None:
    match = re.search(r"This reverts commit ([0-9a-f]{40,64})", body)
    return match[1] if match else None
