"""Finds the impls of a type, the traits that it has, and the traits that are in scope."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

import wm
from wm import Op, Place, Source, Symbol, Value, Values
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.expansion import is_macro
from wm_plugins.languages.rust.forms import PRIMITIVE, standard
from wm_plugins.languages.rust.generics import Unifier, inside, parameters_of
from wm_plugins.languages.rust.modules import is_module_scope
from wm_plugins.languages.rust.names import NameResolver, root_of
from wm_plugins.languages.rust.toolchain import SKETCH

T = TypeVar("T")
ABSTRACT_KINDS = ("interface", "type_parameter")
_NEGATIVE = re.compile(r"![\w:]+(?:<.*>)? for ")


class Impl(NamedTuple):
    symbol: Symbol
    body: Place
    """With the impl's parameters bound for the type that was asked about."""
    is_match: bool
    """False if it seems to be for other type arguments."""


class TraitsInScope(NamedTuple):
    traits: tuple[Value, ...] = ()
    modules: tuple[Place, ...] = ()
    """Those that were looked at; a macro may define further traits in them."""
    is_complete: bool = False


def _target_name(target: wm.Expr) -> str:
    if isinstance(target, tuple) and target[0] == Op.APPLY:
        target = target[1]
    if isinstance(target, tuple) and target[0] == PRIMITIVE:
        return str(target[1])
    return wm.last_name(target)


def _aliases(source: Source) -> dict[str, str]:
    return {
        each.name: wm.last_name(each.value)
        for each in source.definitions
        if each.kind in ("type", *wm.FORWARDING_KINDS)
    }


@lru_cache(2048)
def extensions_in(source: Source) -> dict[str, list[Symbol]]:
    """By the last name of the type that they are for, and of what that is an alias of."""
    aliases = _aliases(source)
    extensions: dict[str, list[Symbol]] = {}
    for number, each in enumerate(source.definitions):
        if each.kind == "extension" and not _NEGATIVE.search(each.signature):
            name = _target_name(each.value)
            for key in {name, aliases.get(name, name)}:
                extensions.setdefault(key, []).append(Symbol(source, number))
    return extensions


class ImplResolver(NameResolver):
    def homes(self, type: Symbol, name: str | None = None) -> Iterator[Source]:
        """The files that may hold impls for a type, or only those that may define `name`."""
        source = type.source
        if source.file != SKETCH or not self.standard or type.name == "array":
            yield source
        if self.is_thorough and name:
            yield from self.search(defines=name)
        if self.is_thorough or not source.is_dependency:
            yield from self.search(extends=type.name)
        if source.is_dependency:
            terms = [f"defines {name}"] if name else []
            # An impl may be written for an alias, so a thorough look goes by the name alone.
            terms += [] if name and self.is_thorough else [f"impl {type.name}"]
            yield from self.catalogued(self.crate_folders(source), *terms)

    def impls(self, type: Value, traits: Set[str] | None = None) -> Iterator[Impl | None]:
        """None stands for one that may or may not be for this type."""
        for extension in _unique(self._extensions_named_for(type.symbol)):
            bases = extension.definition.bases
            if traits is None or (bases and wm.last_name(bases[0]) in traits):
                yield from self.fitted(extension, type)

    def _extensions_named_for(self, type: Symbol) -> Iterator[Symbol]:
        for source in _unique(self.homes(type)):
            yield from extensions_in(source).get(type.name, ())
        if not self.is_thorough or type.source.is_dependency:
            return
        for source in self.search(stores=type.name):
            for alias in (x for x, target in _aliases(source).items() if target == type.name):
                for home in self.search(extends=alias):
                    yield from extensions_in(home).get(alias, ())

    def targets_of(self, extension: Symbol) -> Values:
        definition = extension.definition
        return self.evaluate(definition.value, Place(extension.source, definition.body), "type")

    def fitted(self, extension: Symbol, type: Value) -> Iterator[Impl | None]:
        targets = self.targets_of(extension)
        if not targets and extension.name == type.symbol.name:
            yield None
        for target in targets:
            if isinstance(target, Value) and target.symbol == type.symbol:
                unifier = Unifier(parameters_of(extension))
                unifier.unify((target,), (type,))
                body = Place(extension.source, extension.definition.body, unifier.bindings)
                yield Impl(extension, body, unifier.is_match)

    # Traits

    def bases(self, type: Value) -> Sequence[Values]:
        """The bounds of a parameter, or the supertraits of a trait."""
        symbol = type.symbol
        if symbol.kind not in ABSTRACT_KINDS:
            return ()
        at = inside(type)._replace(scope=symbol.definition.body or symbol.definition.scope)
        return [self.evaluate(base, at, "type") for base in symbol.definition.bases]

    def lineage(self, type: Value) -> Iterator[Value | None]:
        """The type, then its bounds and their supertraits. None stands for unknown ones."""
        pending, seen = [type], {type.symbol}
        for each in pending:
            yield each
            for base in self.bases(each):
                if not base:
                    yield None
                for trait in base:
                    if isinstance(trait, Value) and trait.symbol not in seen:
                        seen.add(trait.symbol)
                        # `Item = T` may be said of a supertrait's type.
                        carried = tuple(x for x in each.bindings if x[0].kind == "type")
                        pending.append(trait._replace(bindings=trait.bindings + carried))

    def traits_of(self, type: Value, names: Set[str] | None = None) -> Iterator[Value | None]:
        """Those that a concrete type implements by name. None stands for unknown ones."""
        if self.is_slice_iterator(type.symbol):
            iterator = self.evaluate(standard("iter::Iterator"), Place(type.symbol.source))
            yield from (x for x in iterator if isinstance(x, Value))
        for impl in self.impls(type, names):
            if impl is None:
                yield None
                continue
            for base in impl.symbol.definition.bases:
                if wm.last_name(base) not in known.MARKER_TRAITS:
                    traits = self.evaluate(base, impl.body, "type")
                    yield from (x if isinstance(x, Value) else None for x in traits or (None,))

    def is_slice_iterator(self, type: Symbol) -> bool:
        """The standard library writes their `Iterator` impls with a macro."""
        is_named = type.name in ("Iter", "IterMut") and type.source.file.endswith("/slice/iter.rs")
        return is_named and self.is_standard(type.source)

    def may_implement(self, type: Value, trait: Symbol) -> bool:
        key = ("implements", type.symbol, trait)
        return self.once(key, lambda: self._may_implement(type, trait), False)

    def _may_implement(self, type: Value, trait: Symbol) -> bool:
        own = self.lineage(type) if type.symbol.kind in ABSTRACT_KINDS else self.traits_of(type)
        if any(x and x.symbol == trait for x in own) or trait.source.file == SKETCH:
            return True
        if trait.name in (type.symbol.definition.keywords or ()):
            return True
        for macro in self.macros_mentioning(type.symbol):
            is_passed = not is_macro(macro) and trait.name in (macro.definition.keywords or ())
            if is_passed or self.may_make(macro, f"impl {trait.name}"):
                return True
        sources = [trait.source]
        sources += [] if trait.source.is_dependency else self.search(extends=trait.name)
        for source in _unique(sources):
            macros = () if self.is_standard(source) else self.macros_in(source)
            if any(f"impl {trait.name}" in (x.definition.keywords or ()) for x in macros):
                return True
            for extensions in extensions_in(source).values():
                for extension in extensions:
                    is_of_trait = trait.name in map(wm.last_name, extension.definition.bases)
                    if is_of_trait and self._may_cover(extension, type):
                        return True
        return False

    def _may_cover(self, extension: Symbol, type: Value) -> bool:
        for target in self.targets_of(extension):
            if isinstance(target, Value) and target.symbol.kind == "type_parameter":
                bounds = (x for base in self.bases(target) for x in base if isinstance(x, Value))
                return all(self.may_implement(type, bound.symbol) for bound in bounds)
        return any(True for _ in self.fitted(extension, type))

    def traits_in_scope(self, at: Place) -> TraitsInScope:
        """Apart from those of the prelude."""
        source, scope = at.source, at.scope
        places = []
        while True:
            names = source.names.get(scope, {})
            kinds = (source.definitions[numbers[0]].kind for numbers in names.values())
            if is_module_scope(source, scope) or any(x != "variable" for x in kinds):
                places.append(Place(source, scope))
            if is_module_scope(source, scope):
                break
            scope = source.scopes[scope].parent
        parts = [
            self.once(("traits", x), partial(self._traits_at, x), TraitsInScope()) for x in places
        ]
        return TraitsInScope(
            tuple(dict.fromkeys(trait for part in parts for trait in part.traits)),
            tuple(module for part in parts for module in part.modules),
            all(part.is_complete for part in parts),
        )

    def _traits_at(self, start: Place) -> TraitsInScope:
        traits: list[Value] = []
        is_complete = True
        pending, seen = [(start, start)], {start}
        for at, viewer in pending:
            for symbol in at.source.declared(at.scope):
                if _may_name_a_trait(symbol) and self.is_visible(symbol, viewer):
                    things = self.follow(Value(symbol), "type")
                    traits += (
                        x for x in things if isinstance(x, Value) and x.symbol.kind == "interface"
                    )
                    is_complete = is_complete and (bool(things) or self._is_harmless(symbol))
            for glob, target in self.globs(at, viewer):
                if target is None:
                    is_complete = is_complete and self._is_harmless(glob)
                elif target not in seen:
                    seen.add(target)
                    pending.append((target, at))
        modules = (x for x, _ in pending if is_module_scope(x.source, x.scope))
        return TraitsInScope(tuple(traits), tuple(modules), is_complete)

    def _is_harmless(self, unresolved: Symbol) -> bool:
        """Whether an import that leads nowhere surely adds no method to other types."""
        definition = unresolved.definition
        if "concrete" in definition.traits or wm.last_name(definition.value) in known.DERIVES:
            return True
        at = Place(unresolved.source, definition.scope)
        if not self.fits(unresolved, "type") and definition.name != "*":
            return True
        answer = self.lookup(definition.value, at, "type")
        if isinstance(answer, wm.Missing):
            return True
        if imports := [x.symbol for x in answer if isinstance(x, Value)]:
            key = ("harmless", unresolved)
            return self.once(key, lambda: all(map(self._is_harmless, imports)), False)
        roots = self.evaluate(root_of(definition.value), at, "type")
        return any(self.is_standard(x) for root in roots for x in wm.sources_of(root))


def _may_name_a_trait(symbol: Symbol) -> bool:
    definition = symbol.definition
    if definition.kind not in wm.FORWARDING_KINDS:
        return definition.kind == "interface"
    return wm.last_name(definition.value)[:1].isupper()


def _unique(items: Iterable[T]) -> Iterator[T]:
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
