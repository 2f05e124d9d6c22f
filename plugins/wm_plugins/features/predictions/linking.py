"""Resolves one file's references to the definitions that they need."""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import Literal, NamedTuple
from zlib import crc32

import wm
from wm.kit.repository import is_test

Node = tuple[str, str]
"""A path and a name such as `User.save`. With no name it is the file; with no path, every member
of that name."""
Kind = Literal["calls", "uses", "imports", "overrides", "names"]
Link = tuple[Node, Node, Kind]
"""The first depends on the second."""


class FileLinks(NamedTuple):
    digest: int
    shapes: dict[str, int]
    """For each name that the file offers, a mark of what other files can learn from it."""
    links: list[Link]


def node_of(symbol: wm.Symbol) -> Node:
    """Anything inside a function counts as that function."""
    chain = [*reversed(list(symbol.source.enclosing(symbol.definition.scope))), symbol]
    names = []
    for each in chain:
        names.append(each.name)
        if each.kind in wm.FUNCTION_KINDS and each.name:
            break
    return symbol.source.path, ".".join(filter(None, names))


def is_constructor(node: Node) -> bool:
    *owners, member = node[1].split(".")
    return bool(owners) and member in ("__init__", "__new__", "constructor", owners[-1])


def is_operator(node: Node) -> bool:
    """Such as `__eq__`: it runs where its type is used, without being named."""
    return "." in node[1] and node[1].endswith("__")


def shapes_of(source: wm.Source) -> dict[str, int]:
    exported = (x for x in source.declared(0) if x.kind in (*wm.FORWARDING_KINDS, "wildcard"))
    shapes: dict[str, int] = {}
    for symbol in (*source.symbols(), *exported):
        definition = symbol.definition
        brought = "" if definition.signature else wm.last_name(definition.value)
        shape = f"{symbol.qualified_name} {definition.signature} {brought}".encode(errors="replace")
        shapes[symbol.name] = crc32(shape, shapes.get(symbol.name, 0))
    return shapes


class Linker:
    def __init__(self, code: wm.Snapshot, source: wm.Source, defined: Set[str]) -> None:
        self._code = code
        self._source = source
        self._defined = defined
        self._imported = {x.name for x in source.definitions if x.kind == "import"}
        self._resolver = code.resolver(source.language)

    def links(self) -> list[Link]:
        kinds: dict[tuple[Node, Node], Kind] = {}
        for user, used, kind in (*self._references(), *self._overrides(), *self._fixtures()):
            if user != used and kinds.get((user, used)) != "calls":
                kinds[user, used] = kind
        return [(user, used, kind) for (user, used), kind in kinds.items()]

    def _references(self) -> Iterator[Link]:
        source, seen = self._source, set()
        variables = {
            line: symbol
            for symbol in source.symbols()
            if symbol.kind in ("variable", "field") and not symbol.parent
            for line in range(symbol.definition.line, symbol.definition.end_line + 1)
        }
        for reference in source.references:
            owner = next(source.enclosing(reference.scope), None)
            user = node_of(owner) if owner else (source.path, "")
            if not user[1] and reference.line in variables:
                user = node_of(variables[reference.line])
            if (key := (user, reference.scope, reference.expr, reference.use)) not in seen:
                seen.add(key)
                yield from ((user, used, kind) for used, kind in self._needs(reference))

    def _needs(self, reference: wm.Reference) -> Iterator[tuple[Node, Kind]]:
        source, resolver = self._source, self._resolver
        is_import = reference.use == "import"
        if not (is_import or reference.name in self._defined or reference.name in self._imported):
            return
        kind: Kind = "imports" if is_import else "calls" if reference.use == "call" else "uses"
        place = wm.Place(source, reference.scope)
        things = wm.found(resolver.lookup(reference.expr, place, reference.use))
        for thing in (x for each in things for x in resolver.origins(each, reference.use)):
            if isinstance(thing, wm.Value):
                symbol = thing.symbol
                if not symbol.source.is_dependency and symbol.kind != "parameter":
                    yield node_of(symbol), kind
            elif is_import and len(files := wm.sources_of(thing)) == 1:
                yield from (((x.path, ""), kind) for x in files if not x.is_dependency)
        if not things and resolver.has_unknown_receiver(reference, source):
            yield ("", reference.name), "names"

    def _overrides(self) -> Iterator[Link]:
        """Whoever calls a base's method may get the one that replaces it."""
        for type in self._source.symbols():
            if type.kind not in wm.TYPE_KINDS or not type.definition.bases:
                continue
            methods = [x for x in self._source.declared(type.definition.body) if x.kind == "method"]
            methods = [x for x in methods if not is_constructor(node_of(x))]
            for base in list(self._resolver.lineage(wm.Value(type)))[1:]:
                if base is None or base.symbol.source.is_dependency:
                    continue
                source, body = base.symbol.source, base.symbol.definition.body
                for method in methods:
                    for replaced in source.declared(body, method.name):
                        yield node_of(replaced), node_of(method), "overrides"

    def _fixtures(self) -> Iterator[Link]:
        """pytest passes a test the fixtures that its parameters name."""
        source = self._source
        if not source.path.endswith(".py") or not is_test(source.path):
            return
        above = (
            self._code.source(f"{x}/conftest.py") for x in self._code.folders_above(source.file)
        )
        providers = [source, *filter(None, above)]
        for number, definition in enumerate(source.definitions):
            if definition.kind == "parameter":
                named = (x for each in providers for x in each.declared(0, definition.name))
                if fixture := next((x for x in named if x.kind == "function"), None):
                    yield node_of(wm.Symbol(source, number)), node_of(fixture), "calls"
