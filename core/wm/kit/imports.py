"""What a file imports, in the same form for every language."""

from __future__ import annotations

import re
from typing import NamedTuple

from wm.code.outline import Expr, Op
from wm.code.resolver import Resolver
from wm.code.source import Source
from wm.code.values import Place, found, sources_of


class Import(NamedTuple):
    module: str
    """As written, without quotes."""
    name: str
    """The module with any name that is taken from it, as `module_key` spells it."""
    line: int
    expr: Expr
    place: Place

    def project_paths(self, resolver: Resolver) -> set[str]:
        """The project's own files that it leads to."""
        things = found(resolver.lookup(self.expr, self.place, "import"))
        return {x.path for thing in things for x in sources_of(thing) if not x.is_dependency}


def module_key(module: str) -> str:
    """One spelling for `a/b`, `a::b` and `a.b`."""
    return re.sub(r"::|/", ".", module.strip("<>\"'").removeprefix("node:"))


def is_within(name: str, module: str) -> bool:
    return f"{name}.".startswith(f"{module}.")


def imports_in(source: Source, resolver: Resolver) -> list[Import]:
    uses = [
        (x.expr, x.scope, x.line)
        for x in source.references
        if x.use == "import" or (x.use == "type" and isinstance(_root(x.expr), tuple))
    ]
    uses += [(x.value, x.scope, x.line) for x in source.definitions if x.kind == "wildcard"]
    imports = {}
    for expr, scope, line in uses:
        at, root = Place(source, scope), _root(expr)
        if isinstance(root, tuple) and isinstance(root[-1], str) and resolver.spelled(root, at):
            module = root[-1].strip('<"')
            name = module_key(".".join([module, *_members(expr)]))
            imports[name, line] = Import(module, name, line, expr, at)
    return list(imports.values())


def _root(expr: Expr) -> Expr:
    while isinstance(expr, tuple) and expr[0] == Op.MEMBER:
        expr = expr[1]
    return expr


def _members(expr: Expr) -> list[str]:
    is_member = isinstance(expr, tuple) and expr[0] == Op.MEMBER
    return [*_members(expr[1]), expr[2]] if is_member and expr else []
