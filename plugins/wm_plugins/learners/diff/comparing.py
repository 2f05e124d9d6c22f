"""The two sides of a correction, the lines in which they differ, and their calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import wm
from wm.kit import Arguments, Excerpt, Import, tokens

if TYPE_CHECKING:
    from tree_sitter import Node

_LINES_OF_A_LONG_CALL = 12
_LINES_OF_A_SMALL_HUNK = 6
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w$]+|[()\[\]{}]""")
_MAX_ARGUMENT_TOKENS = 200
_NAME = re.compile(r"[\w$]+")


class Call(NamedTuple):
    reference: wm.Reference
    written: str
    line: str
    lead: str
    """What stands before the call on its line."""
    arguments: frozenset[str]
    """The words among its arguments."""


class Version:
    """One side of a correction, as a file."""

    def __init__(self, excerpt: Excerpt, renamed: dict[str, str]) -> None:
        self.excerpt, self._renamed = excerpt, renamed
        self.source, self.resolver, self.lines = excerpt.source, excerpt.resolver, excerpt.lines

    @property
    def imports(self) -> list[Import]:
        return self.excerpt.imports

    def calls(self, rows: range, uses: tuple[str, ...] = ("call",)) -> list[Call]:
        wanted = (x for x in self.source.references if x.use in uses and x.line - 1 in rows)
        return [self._call(reference) for reference in wanted]

    def calls_over(self, rows: range) -> list[Call]:
        """Calls and struct literals with an argument in these rows, or where they would be."""
        above = range(rows.start - _LINES_OF_A_LONG_CALL, max(rows.stop, rows.start))
        return [
            call
            for call in self.calls(above, ("call", "type"))
            if (given := self.excerpt.arguments_of(call.reference))
            and given.end.end_point[0] >= rows.start
        ]

    def whole(self, call: Call, given: Arguments) -> str:
        """The lines of a call, as one."""
        lines = self.lines[call.reference.line - 1 : given.end.end_point[0] + 1]
        return " ".join(line.strip() for line in lines)

    def tokens(self, rows: range) -> list[Node]:
        return [token for row in rows for token in self._tokens_by_row.get(row, ())]

    @cached_property
    def _tokens_by_row(self) -> dict[int, list[Node]]:
        by_row: dict[int, list[Node]] = {}
        for token in tokens(self.excerpt.tree) if self.excerpt.tree else ():
            by_row.setdefault(token.start_point[0], []).append(token)
        return by_row

    def as_renamed(self, text: str) -> str:
        """With the names that its variables have after the correction."""
        return _NAME.sub(lambda name: self._renamed.get(name[0], name[0]), text)

    def place(self, call: Call) -> wm.Place:
        return wm.Place(self.source, call.reference.scope)

    def root(self, call: Call) -> str:
        return call.written.partition(".")[0]

    def is_global(self, call: Call) -> bool:
        is_own = self.resolver.spelled(self.root(call), self.place(call)) != self.root(call)
        return not is_own and self.resolver.is_global(self.root(call), self.source)

    def is_foreign(self, call: Call) -> bool:
        """False for what the project itself is known to define."""
        targets = self.resolver.targets(call.reference, self.source)
        return all(target.source.is_dependency for target in targets)

    def is_known_only_here(self, call: Call) -> bool:
        """Whether it is private, or reached through a variable whose type is unknown."""
        is_private = any(part.startswith("_") and part != "_" for part in call.written.split("."))
        has_receiver = isinstance(call.reference.expr, tuple)
        is_on_a_variable = has_receiver and self.spelled(call) is None and self.root(call) != "this"
        return is_private or (is_on_a_variable and not self.excerpt.names_of(call.reference))

    def spelled(self, call: Call) -> str | None:
        return self.resolver.spelled(call.reference.expr, self.place(call))

    def identity(self, call: Call, *, by_member: bool = False) -> dict[str, Any]:
        """How the call is recognised in other files, as in `Rule.match`; empty if it cannot be.

        With `by_member`, a method of a value is known by its name, whatever the value's type.
        """
        names = self.excerpt.names_of(call.reference)
        is_bound = wm.found(self.resolver.name(self.root(call), self.place(call), "value"))
        is_on_a_value = isinstance(call.reference.expr, tuple) and self.spelled(call) is None
        if by_member and is_on_a_value and self.is_foreign(call):
            given = self.excerpt.arguments_of(call.reference)
            arity = {"arity": len(given.positional)} if given else {}
            return {"members": [call.reference.name], **arity}
        if names and (is_bound or self.is_global(call) or is_on_a_value):
            return {"names": sorted(names)}
        is_local_function = is_bound and "." not in call.written
        if is_local_function or not wm.dotted(call.reference.expr):
            return {}
        return {"endings": [call.written]}

    def _call(self, reference: wm.Reference) -> Call:
        written, line = self.resolver.written(reference), self.lines[reference.line - 1]
        name = re.search(
            rf"(?:[\w$]+\s*(?:\??\.|::|->)\s*)*(?<![\w$]){re.escape(reference.name)}(?![\w$])\s*",
            line,
        )
        start, end = (name.start(), name.end()) if name else (0, 0)
        rest = "\n".join([line[end:], *self.lines[reference.line : reference.line + 30]])
        return Call(
            reference,
            written,
            line.strip(),
            "".join(self.as_renamed(line[:start]).split()),
            frozenset(map(self.as_renamed, _arguments(rest))),
        )


def _arguments(text: str) -> Iterator[str]:
    depth = 0
    for token in _TOKEN.findall(text)[:_MAX_ARGUMENT_TOKENS]:
        depth += (token in "([{") - (token in ")]}")
        if depth <= 0 and token in ")]}":
            return
        if depth > 0 and token not in "()[]{}":
            yield from re.findall(r"[\w$]+", token)


class Hunk(NamedTuple):
    """Rows, counted from 0."""

    old: range
    new: range

    @property
    def is_small(self) -> bool:
        """In a longer one, what stands in the same place need not be related."""
        return max(len(self.old), len(self.new)) <= _LINES_OF_A_SMALL_HUNK


def _renamed(before: Excerpt, after: Excerpt) -> dict[str, str]:
    """Variables and parameters that are declared in the same order under another name."""
    old, new = (
        [x.name for x in side.source.definitions if x.kind in ("variable", "parameter")]
        for side in (before, after)
    )
    pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
    return {was: now for was, now in pairs if was != now and was not in new and now not in old}


class Comparison:
    def __init__(self, before: Excerpt, after: Excerpt, reason: str) -> None:
        self.before, self.after = Version(before, _renamed(before, after)), Version(after, {})
        self.reason = reason
        old, new = ([line.strip() for line in side.lines] for side in (before, after))
        self.hunks = [
            Hunk(range(*ends[:2]), range(*ends[2:]))
            for tag, *ends in SequenceMatcher(None, old, new).get_opcodes()
            if tag != "equal"
        ]
