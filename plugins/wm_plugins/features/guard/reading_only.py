"""Tells the commands that surely change no file, around which the tree need not be walked."""

from __future__ import annotations

import re

_READER = re.compile(
    r"\s*(?:cd|ls|pwd|cat|head|tail|wc|grep|rg|echo|which|stat|du|diff|cut|true"
    r"|git (?:status|log|diff|show|blame|grep|ls-files|rev-parse))(?:\s|$)"
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`\\]*\"|2>(?:&1|/dev/null)(?=\s|$)")
# Redirections, substitutions, and the options with which a reader writes or runs something.
_MAY_WRITE = re.compile(r"[<>#`(\\\"']|--(?:output|pre|open-files)|\s-O")


def only_reads(line: str) -> bool:
    """No parser, whose loading would cost more than it saves: any doubt is a no."""
    plain = _QUOTED.sub("", line)
    parts = filter(str.strip, re.split(r"[;&|\n]", plain))
    return not _MAY_WRITE.search(plain) and all(map(_READER.match, parts))
