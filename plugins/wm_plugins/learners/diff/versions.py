"""Puts the two sides of a correction into their context, and finds their calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent
from typing import NamedTuple

import wm

_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w$]+|[()\[\]{}]""")
_MAX_ARGUMENT_TOKENS = 200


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

    def __init__(self, project: wm.Project, path: str, text: str) -> None:
        code = project.code().with_texts({path: text})
        source = code.source(path)
        assert source
        self.source = source
        self.resolver = code.resolver(source.language)
        self.lines = text.split("\n")

    def calls(self, lines: range) -> list[Call]:
        wanted = (x for x in self.source.references if x.use == "call" and x.line - 1 in lines)
        return [self._call(reference) for reference in wanted]

    def place(self, call: Call) -> wm.Place:
        return wm.Place(self.source, call.reference.scope)

    def root(self, call: Call) -> str:
        return call.written.partition(".")[0]

    def is_global(self, call: Call) -> bool:
        is_own = self.resolver.spelled(self.root(call), self.place(call)) != self.root(call)
        return not is_own and self.resolver.is_global(self.root(call), self.source)

    def spelled(self, call: Call) -> str | None:
        return self.resolver.spelled(call.reference.expr, self.place(call))

    def identity(self, call: Call) -> dict[str, list[str]]:
        """How the call is recognised in other files, as in `Rule.match`; empty if it cannot be."""
        names = self.resolver.names_of(call.reference, self.source)
        is_bound = wm.found(self.resolver.name(self.root(call), self.place(call), "value"))
        if names and (is_bound or self.is_global(call)):
            return {"names": sorted(names)}
        is_local_function = is_bound and "." not in call.written
        if is_local_function or not wm.dotted(call.reference.expr):
            return {}
        return {"endings": [call.written]}

    def _call(self, reference: wm.Reference) -> Call:
        written, line = self.resolver.written(reference), self.lines[reference.line - 1]
        name = re.search(
            rf"(?:[\w$]+\s*(?:\??\.|::|->)\s*)*(?<![\w$]){re.escape(reference.name)}\s*[(<!]", line
        )
        start, end = (name.start(), name.end() - 1) if name else (0, 0)
        rest = "\n".join([line[end:], *self.lines[reference.line : reference.line + 30]])
        return Call(
            reference,
            written,
            line.strip(),
            "".join(line[:start].split()),
            frozenset(_arguments(rest)),
        )


def _arguments(text: str) -> Iterator[str]:
    depth = 0
    for token in _TOKEN.findall(text)[:_MAX_ARGUMENT_TOKENS]:
        depth += (token in "([{") - (token in ")]}")
        if depth <= 0 and token in ")]}":
            return
        if depth > 0 and token not in "()[]{}":
            yield from re.findall(r"[\w$]+", token)


def versions(project: wm.Project, correction: wm.Correction) -> Iterator[tuple[Version, Version]]:
    """Each way to read the correction, the best first: in its file, alone, in each language."""
    if path := correction.path:
        for before, after in (
            _readings(project, path, correction) if project.languages.of(path) else ()
        ):
            yield Version(project, path, before), Version(project, path, after)
        return
    used = {project.languages.of(path) for path in project.code().paths()}
    candidates = []
    for language in project.languages.all:
        path = f"correction{language.suffixes[0]}"
        old, new = (Version(project, path, dedent(text)) for text in correction[1:3])
        calls = old.calls(range(len(old.lines)))
        parses = not (old.source.declarations.open_scopes or new.source.declarations.open_scopes)
        candidates.append(
            ((bool(calls), parses, any(map(old.is_global, calls)), language in used), old, new)
        )
    best = max((rank for rank, _, _ in candidates), default=None)
    yield from ((old, new) for rank, old, new in candidates if rank == best)


def _readings(
    project: wm.Project, path: str, correction: wm.Correction
) -> Iterator[tuple[str, str]]:
    """A fragment means more inside its file, where the imports are."""
    before, after = correction.before.strip(), correction.after.strip()
    with suppress(wm.Unreadable):
        saved = project.read(path) or ""
        is_fragment = before and after and saved.strip() not in (before, after)
        for present in (after, before) if is_fragment else ():
            if present in saved:
                yield saved.replace(present, before), saved.replace(present, after)
    yield dedent(correction.before), dedent(correction.after)
