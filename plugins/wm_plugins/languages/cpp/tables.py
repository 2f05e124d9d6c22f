"""One file's names by the namespace that holds them, worked out once per outline."""

from __future__ import annotations

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import wm
from wm_plugins.languages.cpp.forms import INCLUDE

MACROS = "#"
"""The namespace of macros. The global one is the empty string."""


def joined(outer: str, name: str) -> str:
    return f"{outer}::{name}" if outer else name


def outwards(path: str) -> Iterator[str]:
    """`a::b`, `a` and the global namespace."""
    while path:
        yield path
        path = path.rpartition("::")[0]
    yield ""


class Table:
    def __init__(self, source: wm.Source) -> None:
        self.paths = {0: ""}
        """The full name of each namespace's scope."""
        self.names: dict[str, list[tuple[str, int]]] = {}
        """The namespace and the number of each definition. Inline namespaces are under `*` too."""
        self.outlying: dict[str, list[int]] = {}
        """Classes that are defined outside their owner, as in `class A::B {}`."""
        self.includes: list[wm.Definition] = []
        for number, definition in enumerate(source.definitions):
            name, path = definition.name, self.paths.get(definition.scope)
            if path is None:
                if definition.kind in wm.TYPE_KINDS:
                    owner = source.owner(definition.scope)
                    if owner and owner.kind == "extension":
                        self.outlying.setdefault(name, []).append(number)
            elif name == INCLUDE:
                self.includes.append(definition)
            elif definition.kind != "extension":
                if definition.kind == "namespace":
                    self.paths[definition.body] = joined(path, name)
                    if "inline" in definition.traits:
                        self.names.setdefault("*", []).append((path, number))
                path = MACROS if "macro" in definition.traits else path
                self.names.setdefault(name, []).append((path, number))
        self.is_damaged = not source.declarations.open_scopes.isdisjoint(self.paths)
        """Whether a definition may have landed in the wrong scope."""


_tables: WeakKeyDictionary[wm.Source, Table] = WeakKeyDictionary()


def table_of(source: wm.Source) -> Table:
    table = _tables.get(source)
    if table is None:
        table = _tables[source] = Table(source)
    return table


def full_name(symbol: wm.Symbol) -> str:
    return symbol.qualified_name.replace(".", "::")
