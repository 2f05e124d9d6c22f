"""Blanks out valid TypeScript that the grammar rejects. Every offset stays where it was."""

from __future__ import annotations

import re

# The group `cut` becomes spaces. A match in a string or a comment does no harm.
_REJECTED = [
    (
        b"in",
        rb"[<,]\s*(?:(?:/\*.*?\*/|//.*)\s*)*(?P<cut>in\s+out|in)\s+[A-Z_]\w*\s*(?=[,>=]|extends\b)",
    ),
    (b"out", rb"[<,]\s*(?:(?:/\*.*?\*/|//.*)\s*)*(?P<cut>out)\s+[A-Z_]\w*\s*(?=[,>=]|extends\b)"),
    (b"export type *", rb"export (?P<cut>type) \*"),
    (b"import defer", rb"import (?P<cut>defer) \*"),
    (b">`", rb"\w(?P<cut><[\w.,\[\] |]+>)`"),
    (
        b"accessor ",
        rb"(?m)^[ \t]*(?:(?:public|private|protected|static|override) )*(?P<cut>accessor) [#\w]",
    ),
]
# import("a").B<T>: the grammar takes this type for an expression. It becomes an unknown name.
_IMPORTED_GENERIC = rb"import\([\"'][^\"'\n]+[\"']\)(?=(?:\.\w+)+(?:<|\[\]))"
# Generic call signatures on consecutive lines, with no semicolon between them.
_UNSEPARATED_SIGNATURE = (
    rb"(?<=[\w>\])}\"])[ \t]*\n(?:\s*/\*(?:[^*]++|\*(?!/))*+\*/)*+\s*? "
    rb"(?=<(?:\s*(?:const )?[A-Z_]))"
)


def repair(source: bytes, *, has_jsx: bool) -> bytes:
    for hint, pattern in _REJECTED:
        if hint in source:
            source = re.sub(pattern, _blanked, source)
    source = re.sub(_IMPORTED_GENERIC, lambda match: b"$" * len(match[0]), source)
    if not has_jsx and b" <" in source:
        source = re.sub(_UNSEPARATED_SIGNATURE, lambda match: match[0][:-1] + b";", source)
    return source


def _blanked(match: re.Match[bytes]) -> bytes:
    start, end = (offset - match.start() for offset in match.span("cut"))
    return match[0][:start] + re.sub(rb"[^\n]", b" ", match["cut"]) + match[0][end:]
