"""Rewrites valid TypeScript that the grammar rejects. Every offset stays where it was.

A match inside a string or a comment does no harm.
"""

from __future__ import annotations

import re

_COMMENTS = rb"(?:\s*+(?:/\*(?:[^*]++|\*(?!/))*+\*/|//.*+))*+"
_VARIANCE = rb"[<,]" + _COMMENTS + rb"\s*(?P<cut>in\s+out|in|out)\s+[A-Z_]\w*\s*(?=[,>=]|extends\b)"
# Each has a hint that spares most files the search. The group `cut` becomes spaces.
_BLANKED = [
    (b"", _VARIANCE),
    (b"export type *", rb"export (?P<cut>type) \*"),
    (b"import defer", rb"import (?P<cut>defer) \*"),
    (b"keyof readonly", rb"keyof (?P<cut>readonly) "),
    (b">`", rb"\w(?P<cut><[\w.,\[\] |]+>)`"),
    (b"\\`", rb"(?<!\\)(?P<cut>\\`)"),
    (b"accessor ", rb"(?m)^[ \t]*(?:[a-z]+ )*(?P<cut>accessor) [#\w]"),
]
# import("a").B<T>: the grammar takes this type for an expression. It becomes an unknown name.
_IMPORTED_GENERIC = rb"import\([\"'][^\"'\n]+[\"']\)(?=(?:\.\w+)+(?:<|\[\]))"
# A generic call signature that only a line break parts from the member before it.
_UNSEPARATED = rb"\n" + _COMMENTS + rb"\s*? (?=<\s*(?:const )?[A-Z_])"


def repair(source: bytes, *, has_jsx: bool) -> bytes:
    for hint, pattern in _BLANKED:
        if hint in source:
            source = re.sub(pattern, _blanked, source)
    source = re.sub(_IMPORTED_GENERIC, lambda match: b"$" * len(match[0]), source)
    source = source.replace(b"  global {", b"module $ {")
    if not has_jsx and b" <" in source:
        source = re.sub(_UNSEPARATED, _separated, source)
    return source


def _blanked(match: re.Match[bytes]) -> bytes:
    start, end = (offset - match.start() for offset in match.span("cut"))
    return match[0][:start] + re.sub(rb"[^\n]", b" ", match["cut"]) + match[0][end:]


def _separated(match: re.Match[bytes]) -> bytes:
    line = match.string[match.string.rfind(b"\n", 0, match.start()) + 1 : match.start()]
    code = line.partition(b"//")[0].rstrip()
    if not re.search(rb"[\w>\])}\"]$", code[-1:]) or code.endswith((b"=>", b"return", b"default")):
        return match[0]
    # As early as there is room: the grammar gives up on a semicolon that follows a comment.
    return match[0].replace(b" ", b";", 1) if match[0][1:2] == b" " else match[0][:-1] + b";"
