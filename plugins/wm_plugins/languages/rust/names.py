"""Looks names up in scopes, modules, globs and the prelude, with types apart from values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import wm
from wm import UNKNOWN, Answer, Expr, Missing, Module, Op, Place, Source, Symbol, Use, Value, Values
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.cargo import table
from wm_plugins.languages.rust.expansion import ExpansionResolver, is_macro
from wm_plugins.languages.rust.forms import USED, path
from wm_plugins.languages.rust.modules import is_module_scope, place_of
from wm_plugins.languages.rust.toolchain import SKETCH

_ONLY_VALUES = ("function", "method", "variable", "parameter")
_ONLY_TYPES = ("enum", "interface", "type", "namespace")
_HOLDERS = ("class", "enum", "interface", "extension", "field")


def root_of(expr: Expr) -> Expr:
    while isinstance(expr, tuple) and expr[0] == Op.MEMBER:
        expr = expr[1]
    return expr


def _is_conditional(things: Iterable[wm.Thing]) -> bool:
    """Whether some build may have none of them, and so see what they shadow."""
    return all(isinstance(x, Value) and "conditional" in x.symbol.definition.traits for x in things)


class NameResolver(ExpansionResolver):
    def fits(self, symbol: Symbol, use: Use) -> bool:
        definition = symbol.definition
        kind = definition.kind
        if kind == "extension":
            return False
        if use == "import":
            return True
        if kind in wm.FORWARDING_KINDS:
            return self.once(("fits", symbol, use), lambda: self._brings(symbol, use), True)
        if use == "type":
            return kind not in _ONLY_VALUES
        return kind not in _ONLY_TYPES and not {"macro", "braced"} & {*definition.traits}

    def _brings(self, symbol: Symbol, use: Use) -> bool:
        """A broken import fits every use, so that it is reported once."""
        definition = symbol.definition
        if "self" in definition.traits or "extern" in definition.traits:
            return use == "type"
        at = Place(symbol.source, definition.scope)
        if not isinstance(self.lookup(definition.value, at, use), Missing):
            return True
        return not wm.found(self.lookup(definition.value, at, "import"))

    def own(self, at: Place, name: str, use: Use) -> Values:
        numbers = at.source.names.get(at.scope, {}).get(name, ())
        symbols = (Symbol(at.source, number) for number in numbers)
        things = tuple(Value(x, bindings=at.bindings) for x in symbols if self.fits(x, use))
        if len(things) > 1 and use == "type":
            # A trait often shares its name with a derive, which cannot be followed.
            return tuple(filter(self._is_trait, things)) or things
        return things

    def _is_trait(self, thing: Value) -> bool:
        targets = self.follow(thing, "type")
        return any(isinstance(x, Value) and x.symbol.kind == "interface" for x in targets)

    def in_scope(self, at: Place, name: str, use: Use) -> Answer:
        own = self.own(at, name, use)
        if own and not _is_conditional(own):
            return own
        answer: Answer = self.once(
            ("beyond", at.source, at.scope, name, use),
            lambda: self._beyond_own(Place(at.source, at.scope), name, use),
        )
        return tuple(dict.fromkeys(own + wm.found(answer))) or answer

    def _beyond_own(self, start: Place, name: str, use: Use) -> Answer:
        things: Values = ()
        unsure = False
        pending, seen = [(start, start)], {start}
        for at, viewer in pending:
            own = self.own(at, name, use)
            if visible := [
                x for x in own if isinstance(x, Value) and self.is_visible(x.symbol, viewer)
            ]:
                things += tuple(visible)
                if not _is_conditional(visible):
                    continue
            unsure = unsure or at.source.file == SKETCH or self.may_hide(at, name)
            unsure = unsure or (at.source is not start.source and self.is_procedural(at.source))
            for _, target in self.globs(at, viewer):
                if target is None:
                    unsure = True
                elif target not in seen:
                    seen.add(target)
                    pending.append((target, at))
        return things or (UNKNOWN if unsure else Missing(name))

    def globs(self, at: Place, viewer: Place) -> Iterator[tuple[Symbol, Place | None]]:
        """The scopes that `use ...::*` brings in, each with its glob. None for an unknown one."""
        for glob in at.source.declared(at.scope, "*"):
            if viewer == at or self.is_visible(glob, viewer):
                targets = self.evaluate(glob.definition.value, at, "type")
                yield from ((glob, place) for place in [*map(place_of, targets)] or [None])

    def name(self, name: str, at: Place, use: Use) -> Answer:
        source, scope, unsure = at.source, at.scope, False
        while True:
            parent, owner = source.scopes[scope]
            names = source.names.get(scope, {})
            if owner >= 0 and source.definitions[owner].kind in _HOLDERS:
                # Members need `self.` or `Self::`.
                for each in source.declared(scope, name) if name in names else ():
                    if each.kind == "type_parameter":
                        return (Value(each, bindings=at.bindings),)
            elif name in names or not scope or "*" in names or self._is_hazy(source, scope, names):
                bindings = () if is_module_scope(source, scope) else at.bindings
                answer = self.in_scope(Place(source, scope, bindings), name, use)
                if things := wm.found(answer):
                    if name in known.PRELUDE and _is_conditional(things):
                        things += wm.found(self.global_name(name, source, use))
                    return things
                unsure = unsure or not answer
            if is_module_scope(source, scope):
                break
            scope = parent
        answer = self.once((name, source, use), lambda: self.global_name(name, source, use))
        return wm.found(answer) if unsure else answer

    def _is_hazy(self, source: Source, scope: int, names: dict[str, list[int]]) -> bool:
        declarations = source.declarations
        is_damaged = scope in declarations.open_scopes or bool(declarations.loose_words)
        return is_damaged or "!" in names or "#" in names

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        if name in known.PRELUDE:
            item = path((Op.IMPORT, "std"), *known.PRELUDE[name].split("::"), name)
            return wm.found(self.lookup(item, Place(source), use))
        if name in known.PRIMITIVES:
            return UNKNOWN
        if use in ("value", "call"):
            return Missing(name)
        for root in self.crate_roots(source):
            externs = [x for x in root.declared(0, name) if "extern" in x.definition.traits]
            if externs:
                return tuple(map(Value, externs))
        if crate := self.lookup((Op.IMPORT, name), Place(source)):
            return crate
        # A lower-case name may be a crate that is not on disk, or not in the manifest yet.
        return Missing(name) if name[:1].isupper() and not self.is_crate(name, source) else UNKNOWN

    def used(self, name: str, at: Place, use: Use) -> Answer:
        """The first segment of a `use` path."""
        source = at.source
        package = self.package_of(source)
        if package and package.is_2015:
            roots = self.relative_module("crate", at)
            things = (x for root in roots for x in wm.found(self.member(root, name, use, at)))
            return tuple(things) or wm.found(self.global_name(name, source, "type"))
        same = source.declared(at.scope, name)
        is_circular = any(root_of(x.definition.value) == (USED, name) for x in same)
        if is_circular or (not same and at.scope == 0 and self.is_crate(name, source)):
            modules = tuple(Value(x) for x in same if x.kind == "namespace")
            return modules or wm.found(self.global_name(name, source, "type"))
        return wm.found(self.name(name, at, use))

    def in_module(self, module: Module | Value, name: str, use: Use) -> Answer:
        at = place_of(module)
        if at is None:
            return UNKNOWN
        if name == "super":
            return self.relative_module(name, at)
        answer = self.in_scope(at, name, use)
        if not isinstance(answer, Missing):
            return answer
        if not at.scope and self.is_root(at.source):
            if self.is_procedural(at.source):
                return UNKNOWN
            # `#[macro_export]` puts a macro at the root, wherever it is written.
            if use == "import" and (macros := self.exported_macros(name, at.source)):
                return macros
            if use == "import" and self.is_standard(at.source) and name.islower():
                return UNKNOWN if self._is_built_in_macro(name) else Missing(name, (module,))
        return Missing(name, (module,))

    def is_procedural(self, source: Source) -> bool:
        """Whether its crate exports macros under names that only attributes give."""
        package = self.package_of(source)
        library = table(package.manifest, "lib") if package else {}
        return bool(library.get("proc-macro") or library.get("proc_macro"))

    def exported_macros(self, name: str, root: Source) -> Values:
        if root.is_dependency:
            sources = list(self.catalogued(self.crate_folders(root), f"defines {name}"))
        else:
            sources = [*self.search(defines=name), *self.search(extends=name)]
        macros = [x for source in sources for x in source.symbols(name) if is_macro(x)]
        # A macro that another one defines is represented by that one.
        makers = (x for source in sources for x in self.macros_in(source) if is_macro(x))
        inner = {"macro_export", name}
        macros = macros or [
            x
            for x in makers
            if inner <= {*(x.definition.keywords or ())} and name in x.definition.bases
        ]
        return tuple(map(Value, macros))

    def _is_built_in_macro(self, name: str) -> bool:
        """Some are declared in a syntax that only the standard library may use."""
        return any(self.catalogued(self.standard_folders(), f"defines {name}"))
