"""Blanks out valid C++ that the grammar rejects. Every offset stays where it was."""

from __future__ import annotations

import re

from wm_plugins.languages.cpp.preprocessor import blank

# The first group becomes spaces.
_REJECTED = [
    re.compile(pattern)
    for pattern in (
        rb"(typename)\s+(?=[\w:]+(?:<[^;{}()]*>)?::[\w:]+\s*[({])",
        rb"(=\s*\{\})(?=\s*[,)])",
        rb"(=\s*delete)(?=\s*;)",
        rb"(\*\**\s+=\s*(?:nullptr|NULL|0))(?=\s*[,>)])",
        rb"(->)\*",
        rb"(extern template[^;{]*;)",
        rb"(template (?:class|struct) [^;{]*;)",
        rb",\s*(struct|union)\s+\w+\s*,",
        rb"new [\w:<>]+\s*(\*+)\s*\[",
        rb"enum\s*(:[\w\s:]+)\{",
        rb"p(?:ublic|rotected|rivate)[ \t]+(\w+)[ \t]*:(?!:)",
    )
]
_MEMBER_POINTER = re.compile(rb"[\s(]((?:\w+::)++)\*")
_SIGNALS = re.compile(rb"\n[ \t]*(signals|Q_SIGNALS)[ \t]*:(?!:)")
_COMPUTED_BASE = re.compile(rb"(?:struct|class) \w+\s*:\s*(?:public )?(decltype\([^;]*\))\s*\{")
_CONDITION = re.compile(rb"enable_if\w*<")
_DECLTYPE = re.compile(rb"decltype\(")
_NESTING = re.compile(rb"->|<<|[<>()\[\]{},]")
_PUNCTUATION = re.compile(rb"->|[<>]=|[<>();]")


def repair(code: bytearray) -> None:
    for match in _CONDITION.finditer(bytes(code)):
        _cut(code, match.end(), _end_of_arguments(code, match.end()))
    for match in _DECLTYPE.finditer(bytes(code)):
        _cut(code, match.end(), _start_of_last_operand(code, match.end()))
    text = bytes(code)
    for pattern in [*_REJECTED, _MEMBER_POINTER] if b"::*" in text else _REJECTED:
        for match in pattern.finditer(text):
            _cut(code, *match.span(1))
    for match in _SIGNALS.finditer(text):
        code[match.start(1) : match.end(1)] = b"public".ljust(len(match[1]))
    for match in _COMPUTED_BASE.finditer(text) if b"decltype" in text else ():
        code[match.start(1) : match.end(1)] = b"_" + blank(match[1][1:])


def _end_of_arguments(code: bytearray, start: int) -> int:
    """Conditions of templates mix comparisons with brackets, and declare nothing."""
    angles = parentheses = 0
    for mark in _PUNCTUATION.finditer(code, start, start + 5000):
        parentheses += (mark[0] == b"(") - (mark[0] == b")")
        if mark[0] == b";" or parentheses < 0:
            break
        if not parentheses:
            angles += (mark[0] == b"<") - (mark[0] == b">")
        if angles < 0:
            return mark.start()
    return start


def _start_of_last_operand(code: bytearray, start: int) -> int:
    """In `decltype(a, b)`, only `b` gives the type."""
    last, depth, angles = start, 0, 0
    for mark in _NESTING.finditer(code, start, start + 5000):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        if depth < 0:
            return start if angles else last
        if not depth:
            angles += (mark[0] == b"<") - (mark[0] == b">")
            if mark[0] == b"," and not angles:
                last = mark.end()
    return start


def _cut(code: bytearray, start: int, end: int) -> None:
    code[start:end] = blank(code[start:end])
