"""Reads a review comment as a correction."""

from __future__ import annotations

import re

import wm

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_SUGGESTION = re.compile(r"(?ms)^ {0,3}(`{3,}+|~{3,}+)suggestion[ \t]*\n(.*?)^ {0,3}\1[`~]*[ \t]*$")
_NOT_THEIR_WORDS = re.compile(r"(?m)^ {0,3}>.*$|<!--(?s:.*?)(?:-->|\Z)")


def is_by_a_bot(comment: wm.Json) -> bool:
    user = comment.get("user") or {}  # null for a deleted account
    return user.get("type") == "Bot" or bool(
        re.search(r"(?i)\[bot\]$|[-_](?:ro)?bot$", user.get("login", ""))
    )


def is_by_an_insider(comment: wm.Json) -> bool:
    return comment.get("author_association") in _INSIDERS


def as_correction(project: wm.Project, comment: wm.Json) -> wm.Correction:
    body = (comment.get("body") or "").replace("\r\n", "\n")
    suggestion = _SUGGESTION.search(body)
    words = _NOT_THEIR_WORDS.sub("", _SUGGESTION.sub("", body)).strip()
    try:
        path = project.relative(comment.get("path") or "")
    except wm.WmError:
        path = None
    after = suggestion[2].removesuffix("\n") if suggestion else ""
    return wm.Correction(path, _commented_lines(comment), after, words)


def _commented_lines(comment: wm.Json) -> str:
    """The hunk ends with them. `line` follows later commits, and the hunk does not."""
    if comment.get("side") == "LEFT" or comment.get("subject_type") == "file":
        return ""
    hunk = (comment.get("diff_hunk") or "").replace("\r\n", "\n").removesuffix("\n").split("\n")
    lines = [line[1:] for line in hunk if not line.startswith(("@@", "-", "\\"))]
    version = "original_" if comment.get("original_line") else ""
    last = comment.get(f"{version}line") or 0
    first = comment.get(f"{version}start_line") or last
    return "\n".join(lines[-(max(last - first, 0) + 1) :])
