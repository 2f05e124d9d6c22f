"""Narrows a check to the part of a file whose meaning a change could have altered."""

from __future__ import annotations

from collections.abc import Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from wm.checking import Change, Check
from wm.code.outline import FUNCTION_KINDS, Reference
from wm.code.source import Source


class Affected(NamedTuple):
    lines: range
    """Those that changed, with the functions and statements that they are in."""
    references: list[Reference]
    """Those on these lines, and those that depend on a changed name."""


@lru_cache(1)  # several checkers ask in turn
def affected(check: Check, change: Change, source: Source) -> Affected:
    """`source` is the outline of the text after the change."""
    whole = Affected(range(1, (change.after or "").count("\n") + 2), source.references)
    if not change.before or not change.after or len(check.changes) > 1:
        return whole
    earlier = check.before.source(change.path)
    if earlier is None or _frame(earlier) != _frame(source):
        return whole
    old, new = change.before.split("\n"), change.after.split("\n")
    same_start = _equal_lines(old, new)
    same_end = _equal_lines(old[same_start:][::-1], new[same_start:][::-1])
    # A statement can begin before the changed line and end after it.
    first, last = _widened(source, same_start, len(new) - same_end + 1)
    names = {
        *_defined_in(source, first, last),
        *_defined_in(earlier, first, last + len(old) - len(new)),
    }
    others = [(x.name, x.value) for x in source.definitions if x.value and x.name not in names]
    while names and (
        more := {x for x, value in others if x not in names and _mentions(value, names)}
    ):
        names |= more
    lines = range(max(first, 1), min(last, len(new)) + 1)
    return Affected(
        lines, [x for x in source.references if x.line in lines or _mentions(x.expr, names)]
    )


def _equal_lines(old: list[str], new: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _frame(source: Source) -> tuple[object, ...]:
    """What bears on every name in a file: bases, wildcards, and what is open."""
    declarations = source.declarations
    return (
        [(x.name, x.bases) for x in source.definitions if x.bases],
        [x.value for x in source.definitions if x.kind in ("wildcard", "extension")],
        len(declarations.open_scopes),
        declarations.loose_words,
    )


def _widened(source: Source, first: int, last: int) -> tuple[int, int]:
    functions = (x for x in source.definitions if x.kind in FUNCTION_KINDS)
    touched = [x for x in functions if x.line <= last and first <= x.end_line]
    started = max((x.line for x in source.definitions if x.line <= first), default=first)
    return min([started, *(x.line for x in touched)]), max([last, *(x.end_line for x in touched)])


def _defined_in(source: Source, first: int, last: int) -> Iterator[str]:
    """Without locals, since everything that can use one is in the same lines."""
    for definition in source.definitions:
        if first <= definition.line <= last:
            owner = next(source.enclosing(definition.scope), None)
            if owner is None or owner.kind not in FUNCTION_KINDS:
                yield definition.name


def _mentions(expr: object, names: Set[str]) -> bool:
    if isinstance(expr, tuple):
        return any(_mentions(part, names) for part in expr[1:])
    return expr in names
