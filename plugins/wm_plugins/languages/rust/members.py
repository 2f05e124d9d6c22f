"""Looks up fields, methods and associated items, through impls, traits and `Deref`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import wm
from wm import UNKNOWN, Answer, Container, Missing, Module, Place, Symbol, Thing, Use, Value, Values
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.generics import inside
from wm_plugins.languages.rust.impls import ABSTRACT_KINDS, Impl, ImplResolver, extensions_in
from wm_plugins.languages.rust.toolchain import SKETCH

_MAX_DEREFS = 6
_BY_VALUE = re.compile(r"\(\s*(?:mut )?self\s*[,)]")
# Which impl these pick depends on the type that is wanted, not on the receiver.
_CONVERSIONS = ("into", "try_into", "borrow", "borrow_mut")


def takes_self(symbol: Symbol) -> bool:
    return bool(symbol.source.declared(symbol.definition.body, "self"))


def _consumes_self(method: Value) -> bool:
    return bool(_BY_VALUE.search(method.symbol.definition.signature))


def is_from_trait(member: Value) -> bool:
    parent = member.symbol.parent
    return bool(parent and (parent.kind == "interface" or parent.definition.bases))


def _trait_name(member: Value) -> str:
    parent = member.symbol.parent
    assert parent is not None
    return parent.name if parent.kind == "interface" else wm.last_name(parent.definition.bases[0])


def values_in(things: Iterable[Thing]) -> list[Value]:
    return [thing for thing in things if isinstance(thing, Value)]


class MemberResolver(ImplResolver):
    def member(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        """For a question that does not say whether `.` or `::` is meant."""
        if isinstance(owner, Value) and owner.symbol.kind != "namespace":
            use = "value"
        if isinstance(owner, Value) and owner.symbol.kind in ("class", "field"):
            answers = [self.field(owner, name, at), self.associated(owner, name, use, at)]
            if not any(map(wm.found, answers)):
                answers.append(self.method(owner, name, at))
            return self.any_of(answers, name, (owner,))
        return self.associated(owner, name, use, at)

    def derefs(self, type: Value) -> Iterator[Value | None]:
        """The type, and all that it dereferences to. None stands for an unknown rest."""
        pending = [type]
        for each in pending:
            yield each
            targets = self.deref(each)
            if targets is not None:
                if not values_in(targets) or len(pending) > _MAX_DEREFS:
                    yield None
                    return
                pending += values_in(targets)

    def deref(self, type: Value) -> Values | None:
        """None if the type has no `Deref`."""

        def find() -> Values | None:
            if type.symbol.kind in ABSTRACT_KINDS:
                is_pointer = any(x and x.symbol.name == "Deref" for x in self.lineage(type))
                return UNKNOWN if is_pointer else None
            targets = [x for x in self.written_items(type, "Target") if self._is_of_deref(x)]
            return self.each(targets, lambda x: self.follow(x, "type")) if targets else None

        return self.once(("deref", type), find)

    def _is_of_deref(self, item: Value) -> bool:
        impl = item.symbol.parent
        if impl is None or not impl.definition.bases:
            return False
        trait = impl.definition.bases[0]
        if wm.last_name(trait) == "Deref":
            return True
        renamed = self.evaluate(trait, inside(Value(impl)), "type")
        return any(x.symbol.name == "Deref" for x in values_in(renamed))

    # One type

    def written_items(self, type: Value, name: str) -> list[Value]:
        """The items of this name in a type's impls."""

        def find() -> list[Value]:
            items: dict[Value, bool] = {}
            for source in self.homes(type.symbol, name):
                for impl in self._impls_defining(source, type, name):
                    for symbol in source.declared(impl.body.scope, name):
                        items[Value(symbol, bindings=impl.body.bindings)] = impl.is_match
                is_settled = name == "Target" or not all(map(is_from_trait, items))
                if is_settled and any(items.values()):
                    break
            return [x for x, is_match in items.items() if is_match] or list(items)

        return self.once(("items", type, name), find, [])

    def _impls_defining(self, source: wm.Source, type: Value, name: str) -> Iterator[Impl]:
        if self.is_thorough:
            parents = (x.parent for x in source.symbols(name))
            extensions = [x for x in parents if x and x.kind == "extension"]
        else:
            extensions = extensions_in(source).get(type.symbol.name, [])
        for extension in extensions:
            if name in source.names.get(extension.definition.body, ()):
                yield from filter(None, self.fitted(extension, type))

    def _of_trait(self, trait: Value, name: str, type: Value) -> list[Value]:
        """A trait's own items, with `Self` standing for a type."""
        body = inside(trait)
        bindings = ((trait.symbol, (type,)), *body.bindings)
        symbols = body.source.declared(body.scope, name)
        return [Value(x, bindings=bindings) for x in symbols if x.kind != "type_parameter"]

    def _provided(self, type: Value, name: str) -> Answer:
        """What the traits of a type declare."""
        is_abstract = type.symbol.kind in ABSTRACT_KINDS
        unsure, names = False, None
        if not is_abstract and not self.is_thorough and self._is_large(type.symbol):
            names = self.standard_traits_with(name)
            if not names:
                return Missing(name)
        for trait in self.lineage(type) if is_abstract else self.traits_of(type, names):
            if trait is None:
                unsure = True
            elif trait.symbol.kind == "interface":
                if items := self._of_trait(trait, name, type):
                    return tuple(items)
                unsure = unsure or self.may_hide(inside(trait), name)
        return UNKNOWN if unsure else Missing(name)

    def _is_large(self, type: Symbol) -> bool:
        """Whether it has so many impls that reading all of them is left to a thorough look."""
        return bool(self.standard) and self.is_standard(type.source)

    def standard_traits_with(self, name: str) -> set[str]:
        sources = self.catalogued(self.standard_folders(), f"trait {name}")
        parents = (symbol.parent for source in sources for symbol in source.symbols(name))
        return {x.name for x in parents if x and x.kind == "interface"}

    def _derived(self, type: Value, name: str) -> Values | None:
        for derive in type.symbol.definition.keywords or ():
            if name in known.DERIVES.get(derive, ()):
                traits = wm.found(self.global_name(derive, type.symbol.source, "type"))
                traits = self.each(traits, lambda x: self.follow(x, "type"))
                return tuple(x for t in values_in(traits) for x in self._of_trait(t, name, type))
        return None

    def may_gain(self, type: Value, name: str) -> bool:
        """Whether a macro, or text that did not parse, could give the type such a member."""
        symbol = type.symbol
        if symbol.kind == "type_parameter":
            return not symbol.definition.bases
        if symbol.source.may_hide(symbol.definition.body, name):
            return True
        # The impl of a trait brings methods that the macro never spells out.
        words, macros = [name, "for"], self.macros_mentioning(symbol)
        if self.is_standard(symbol.source):
            # There, only trait impls are written away from their type.
            words, macros = [name], [x for x in macros if x.source is symbol.source]
        if any(self.may_make(macro, word) for macro in macros for word in words):
            return True
        if self.is_thorough:
            homes = self.homes(symbol, name)
            if any(name in x.declarations.loose_words for x in homes if x.file != SKETCH):
                return True
        elif self._is_large(symbol):
            return False
        return any(impl is None or self.may_hide(impl.body, name) for impl in self.impls(type))

    # The three ways to name a member

    def field(self, owner: Value, name: str, at: Place) -> Answer:
        seen = []
        for type in self.derefs(owner):
            if type is None:
                return UNKNOWN
            symbol = type.symbol
            if symbol.kind in ("class", "field"):
                body = inside(type)
                fields = [
                    x for x in body.source.declared(body.scope, name) if self.is_visible(x, at)
                ]
                if fields:
                    return tuple(Value(x, bindings=body.bindings) for x in fields)
            elif symbol.kind not in ("enum", *ABSTRACT_KINDS):
                return UNKNOWN
            if not self.is_standard(symbol.source) and self._may_gain_field(type, name):
                return UNKNOWN
            seen.append(type)
        return self._missing(name, seen)

    def _may_gain_field(self, type: Value, name: str) -> bool:
        symbol = type.symbol
        if symbol.kind in ABSTRACT_KINDS:
            return not symbol.definition.bases or None in self.lineage(type)
        macros = self.macros_mentioning(symbol)
        return symbol.source.may_hide(symbol.definition.body, name) or any(
            self.may_make(macro, word) for macro in macros for word in (name, "Target")
        )

    def method(self, owner: Value, name: str, at: Place) -> Answer:
        answer = self._method(owner, name, at)
        hits = values_in(wm.found(answer))
        if not hits or not all(map(is_from_trait, hits)) or name in known.UNIVERSAL_METHODS:
            return answer
        traits = {_trait_name(hit) for hit in hits}
        if owner.symbol.kind in ABSTRACT_KINDS or not traits.isdisjoint(known.PRELUDE):
            return answer
        # A trait that is not in scope gives way to one that is, as `BufRead` to its async twin.
        scope = self.traits_in_scope(at)
        if any(trait.symbol.name in traits for trait in scope.traits):
            return answer
        rivals = (x for trait in scope.traits for x in self._of_trait(trait, name, owner))
        return (*hits, *rivals) if scope.is_complete else UNKNOWN

    def _method(self, owner: Value, name: str, at: Place) -> Answer:
        seen: list[Value] = []
        from_traits: list[Value] = []
        for type in self.derefs(owner):
            if type is None or type.symbol.kind not in ("class", "enum", *ABSTRACT_KINDS):
                return UNKNOWN
            items = [x for x in self.written_items(type, name) if takes_self(x.symbol)]
            inherent = [x for x in items if not is_from_trait(x) and self.is_visible(x.symbol, at)]
            if inherent:
                # A trait's method that takes `self` comes before an inherent one that borrows it.
                consuming = [x for x in items if is_from_trait(x) and _consumes_self(x)]
                rivals = [] if any(map(_consumes_self, inherent)) else consuming
                return (*inherent, *rivals, *from_traits)
            if name not in _CONVERSIONS:
                from_traits += filter(is_from_trait, items)
            if name in known.UNIVERSAL_METHODS and name not in _CONVERSIONS:
                return tuple(from_traits)
            # A pointer has a trait only if its target does, so the target is asked first.
            if self.is_standard(type.symbol.source) and type.symbol.kind not in ABSTRACT_KINDS:
                if type.symbol.source.file == SKETCH and self.may_gain(type, name):
                    return self._through_open(type, name, at)
            elif from_traits:
                return tuple(from_traits)
            elif not isinstance(answer := self._unwritten(type, name), Missing):
                return answer
            seen.append(type)
        return tuple(from_traits) or self._last_resort(owner, name, at, seen)

    def _through_open(self, type: Value, name: str, at: Place) -> Values:
        """What the sketch shows of a type's target is shadowed by nothing that it leaves out."""
        targets = [x for x in values_in(self.deref(type) or ()) if x.symbol.source.file == SKETCH]
        if targets:
            return wm.found(self.method(targets[0], name, at))
        return wm.found(self._provided(type, name))

    def associated(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        if isinstance(owner, Container):
            return UNKNOWN
        if isinstance(owner, Module) or owner.symbol.kind == "namespace":
            return self.in_module(owner, name, use)
        symbol = owner.symbol
        if symbol.kind not in ("class", "enum", *ABSTRACT_KINDS):
            return UNKNOWN
        if symbol.kind == "enum":
            declared = symbol.source.declared(symbol.definition.body, name)
            if variants := [x for x in declared if x.kind == "field"]:
                return tuple(Value(x, bindings=owner.bindings) for x in variants)
        items = [
            x
            for x in self.written_items(owner, name)
            if self.fits(x.symbol, use) or x.symbol.kind == "type"
            if self.is_visible(x.symbol, at)
        ]
        if items:
            return tuple([x for x in items if not is_from_trait(x)] or items)
        answer = self._unwritten(owner, name)
        if symbol.kind == "interface" and use != "type" and wm.found(answer):
            # `Default::default()` is of a type that only its context tells.
            return tuple(
                Value(x.symbol, bindings=((x.symbol.parent or symbol, UNKNOWN), *x.bindings))
                for x in values_in(wm.found(answer))
            )
        if not isinstance(answer, Missing):
            return answer
        if use == "type" and symbol.kind != "enum":
            return UNKNOWN
        return self._last_resort(owner, name, at, [owner])

    def _unwritten(self, type: Value, name: str) -> Answer:
        """A member that none of the type's impls spells out."""
        derived = self._derived(type, name)
        if derived is not None:
            return derived
        answer = self._provided(type, name)
        return UNKNOWN if isinstance(answer, Missing) and self.may_gain(type, name) else answer

    def _last_resort(self, owner: Value, name: str, at: Place, types: list[Value]) -> Answer:
        """What blanket impls may supply."""
        if name in known.UNIVERSAL_METHODS:
            return UNKNOWN
        for type in types if self.is_standard(types[-1].symbol.source) else ():
            if not isinstance(answer := self._unwritten(type, name), Missing):
                return answer
        scope = self.traits_in_scope(at)
        items = [x for trait in scope.traits for x in self._of_trait(trait, name, owner)]
        if items:
            return tuple(items)
        places = (*scope.modules, *map(inside, scope.traits))
        may_hide = (self.may_hide(x, name) for x in places if not self.is_standard(x.source))
        return self._missing(name, types) if scope.is_complete and not any(may_hide) else UNKNOWN

    def _missing(self, name: str, types: list[Value]) -> Answer:
        """The innermost type comes first, since a pointer is seldom what was meant."""
        owners = [x for x in types if x.symbol.source.file != SKETCH]
        if not owners and not (self.standard and types[-1].symbol.name in ("str", "slice")):
            return UNKNOWN
        own = [x for x in owners if not self.is_standard(x.symbol.source)]
        return Missing(name, tuple(own or owners or types))
