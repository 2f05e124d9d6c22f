"""Finds the members of classes, and decides who may use them."""

from __future__ import annotations

import wm
from wm import UNKNOWN, Missing, Place, Value
from wm_plugins.languages.cpp.forms import EXPANSION, FRIEND
from wm_plugins.languages.cpp.names import NameResolver
from wm_plugins.languages.cpp.tables import table_of


class ClassResolver(NameResolver):
    def type_member(self, owner: Value, name: str, use: wm.Use) -> wm.Answer:
        if owner.symbol.kind not in wm.TYPE_KINDS:
            return UNKNOWN
        if self.is_question:
            self.unit.add(owner.symbol.source)
        things = self._own_or_inherited(owner, owner, name, use, set())
        if things:
            return things
        for type in self.lineage(owner):
            if type is None or self._may_hide(type, name):
                return UNKNOWN
            if type.symbol.name == name:
                return (Value(type.symbol, bindings=type.bindings),)  # a class knows its own name
        is_guess = any(x and self.is_guessed(x.symbol.source) for x in self.lineage(owner))
        return Missing(name, (owner,), is_certain=not is_guess)

    def _own_or_inherited(
        self, type: Value, receiver: Value, name: str, use: wm.Use, seen: set[wm.Symbol]
    ) -> wm.Values:
        """A class hides its bases' members, but a base may be any of its specialisations."""
        source, body = type.symbol.source, type.symbol.definition.body
        if symbols := [each for each in source.declared(body, name) if self.fits(each, use)]:
            completed = self.complete(symbols) or symbols
            return tuple(Value(each, False, True, type.bindings, receiver) for each in completed)
        things: wm.Values = ()
        if type.symbol not in seen and type.symbol.definition.bases:
            seen.add(type.symbol)
            plain = Value(type.symbol, bindings=type.bindings)
            for options in self.once(("bases", plain), lambda: self.bases(plain)):
                for base in options:
                    if isinstance(base, Value) and base.symbol.kind in wm.TYPE_KINDS:
                        things += self._own_or_inherited(base, receiver, name, use, seen)
        return things

    def _may_hide(self, type: Value, name: str) -> bool:
        source, body = type.symbol.source, type.symbol.definition.body
        names = source.names.get(body, {})
        if source.may_hide(body, name) or "*" in names:
            return True
        if table_of(source).is_damaged and source.symbols(name):
            return True
        if self.type_parameters(type.symbol) and self.macros.may_specialise(type.symbol):
            return True
        # The system's C structures differ by platform, and a project may fill in for one.
        if not type.symbol.definition.scope:
            if self.is_guessed(source):
                return True
            if not source.is_dependency and self.unit.externals.has_type(type.symbol.name):
                return True
        return EXPANSION in names and self.macros.may_add_member(name, Place(source, body))

    def is_guessed(self, source: wm.Source) -> bool:
        """Whether it is a dependency's header that the build may not use as it was read."""
        return source.is_dependency and not self.unit.search.is_named_by_build(source.file)

    # Access

    def is_accessible(self, member: Value, at: Place) -> bool:
        traits, owner = member.symbol.definition.traits, member.symbol.parent
        if owner is None or not ("private" in traits or "protected" in traits):
            return True
        around = list(at.source.enclosing(at.scope))
        is_protected = "protected" in traits
        if any("expanded" in x.definition.traits for x in around) or not at.scope:
            return True
        if is_protected and any(x.kind in ("class", "extension") for x in around):
            return True
        names = {part for each in around for part in each.name.split(".")}
        # `void Alias::f() {}` is written under another name than its class has.
        names.update(x.symbol.name for x in self.self_at(at) if isinstance(x, Value))
        holders = [owner]
        if is_protected and member.receiver:
            holders = [each.symbol for each in self.lineage(member.receiver) if each]
        return bool(self.unit.macros("private")) or any(self._admits(x, names) for x in holders)

    def _admits(self, owner: wm.Symbol, names: set[str]) -> bool:
        source, body = owner.source, owner.definition.body
        if owner.name in names or not owner.name or body in source.declarations.open_scopes:
            return True
        if self.macros.may_change_access(Place(source, body)):
            return True
        friends = [each.definition.keywords or () for each in source.declared(body, FRIEND)]
        # `friend T;` may name a parameter or an alias, and an operator has no word to go by.
        return any(len(x) == 2 or "operator" in x or not names.isdisjoint(x) for x in friends)
