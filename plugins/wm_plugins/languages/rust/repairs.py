"""Blanks out valid syntax that the grammar rejects. Most of it is the standard library's own."""

from __future__ import annotations

import re

_NEWER_SYNTAX = re.compile(
    rb"const(?= (?:unsafe )?(?:trait|impl)\b| [\w:]+(?:<[^{}\n]*>)?\s+for\b)"
    rb"|\[const\](?= \w)|~const(?= \w)|\$\{[\w$(), ]*\}"
    rb"|auto(?= trait )|safe(?<!\wsafe)(?= (?:fn|static) )|super(?= let )"
    rb'|unsafe(?= extern "[\w-]+" \{| extern \{)'
)
_MACRO_ITEM = re.compile(
    rb"^(([ \t]*)(?:pub(?:\(\w+\))? )?)macro( \w+)( ?[({].*(?:\n+\2[ )}].*)*)", re.MULTILINE
)


def repair(source: bytes) -> bytes:
    if b"macro " in source:
        source = _MACRO_ITEM.sub(_as_function, source)
    source = source.replace(b"try!", b"TRY!")  # a keyword only since 2018
    return _NEWER_SYNTAX.sub(lambda match: b" " * len(match[0]), source)


def _as_function(macro: re.Match[bytes]) -> bytes:
    """Keeps the name importable."""
    blank = re.sub(rb"[^\n]", b" ", macro[4])
    for mark in (b"(", b")", b";"):
        blank = blank.replace(b" ", mark, 1)
    return macro[1] + b"   fn" + macro[3] + blank
