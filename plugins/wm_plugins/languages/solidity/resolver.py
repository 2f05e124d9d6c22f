"""Solidity's lookup rules: inheritance, visibility, getters and `using ... for`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import wm
from wm import (
    UNKNOWN,
    Answer,
    Container,
    Expr,
    Missing,
    Module,
    Place,
    Reference,
    Source,
    Symbol,
    Thing,
    Use,
    Value,
    Values,
)
from wm_plugins.languages.solidity import builtins
from wm_plugins.languages.solidity.expressions import BASES, COMPUTED
from wm_plugins.languages.solidity.modules import ModuleResolver
from wm_plugins.languages.solidity.outliner import ANY_TYPE, LEGACY, USING

_NAME_TYPES = wm.TYPE_KINDS | {"import"}


class SolidityResolver(ModuleResolver):
    members_are_in_scope = True
    overloads_are_inherited = True

    # Names

    def fits(self, symbol: Symbol, use: Use) -> bool:
        return symbol.kind in _NAME_TYPES if use == "type" else symbol.kind != "extension"

    def name_in_type(self, name: str, at: Place, body: int, use: Use) -> Answer:
        inside = Place(at.source, body)
        return self.once((inside, name, use), lambda: self._in_contract(name, inside, use))

    def _in_contract(self, name: str, at: Place, use: Use) -> Answer:
        type = at.source.owner(at.scope)
        if type is None or not _has(type, "contract"):
            return Missing(name)
        answer = super().member(Value(type), name, use, at)
        things = [x for x in wm.found(answer) if isinstance(x, Value)]
        # What cannot be named from here hides nothing outside the contract.
        if things and all(
            _has(x.symbol, "external") or not self.is_accessible(x, at) for x in things
        ):
            outer = self.name(name, Place(at.source), use)
            return answer if isinstance(outer, Missing) else outer
        return answer

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        type = builtins.GLOBALS.get(name, builtins.elementary(name))
        if type is None:
            return Missing(name)
        return UNKNOWN if use == "import" else builtins.value_of(type)

    def is_global(self, name: str, source: Source) -> bool:
        return name in builtins.GLOBALS

    def is_accessible(self, member: Value, at: Place) -> bool:
        symbol = member.symbol
        return not _has(symbol, "private") or symbol.parent in [*at.source.enclosing(at.scope)]

    def spelled(self, expr: Expr, at: Place) -> str | None:
        if isinstance(expr, str) and expr not in builtins.GLOBALS:
            # A name from a base or a plain import is spelled as if it had been imported by name.
            things = [x for x in wm.found(self.name(expr, at, "value")) if isinstance(x, Value)]
            if things and things[0].symbol.source is not at.source:
                return self.full_name(things[0].symbol)
        return super().spelled(expr, at)

    def has_unknown_receiver(self, reference: Reference, source: Source) -> bool:
        is_built_in = reference.name in builtins.MEMBER_NAMES
        return not is_built_in and super().has_unknown_receiver(reference, source)

    def unknown_keywords(self, callees: Answer, reference: Reference, at: Place) -> list[Missing]:
        origins = self.each(wm.found(callees), lambda x: self.origins(x, "call"))
        accepted = [x.symbol.definition.keywords if isinstance(x, Value) else None for x in origins]
        if not accepted or None in accepted:
            return []
        known = {word for words in accepted for word in words or ()}
        return [Missing(x, origins, "keyword") for x in reference.keywords if x not in known]

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        if not at.source.declared(0, LEGACY):
            return missing
        # Variables were visible in their whole function, and a contract was an address too.
        is_local = not missing.owners and any(x.name == missing.name for x in at.source.definitions)
        return None if is_local or missing.name in builtins.members_of("address") else missing

    # Members

    def member(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        if isinstance(owner, Value) and owner.symbol.kind in wm.FUNCTION_KINDS:
            return builtins.value_of(builtins.NUMBER) if name == "selector" else UNKNOWN
        if isinstance(owner, Module) or (isinstance(owner, Value) and not owner.is_instance):
            return super().member(owner, name, use, at)
        key = ("of a value", owner, name, use, at.source, *self._contract_at(at))
        return self.once(key, lambda: self._of_value(owner, name, use, at))

    def _of_value(self, owner: Value | Container, name: str, use: Use, at: Place) -> Answer:
        own = self._own_member(owner, name, use, at)
        if isinstance(own, Missing) and name in ("selector", "address"):
            return UNKNOWN  # What looks like a value may be its getter.
        attached = self._attached(owner, name, at)
        if isinstance(attached, Missing):
            return own
        if isinstance(own, Missing) or not own:
            return attached if own else UNKNOWN
        return own + attached

    def type_member(self, owner: Value, name: str, use: Use) -> Answer:
        answer = super().type_member(owner, name, use)
        things = [x for x in wm.found(answer) if isinstance(x, Value)]
        hidden = [
            x for x in things if _has(x.symbol, "private") and x.symbol.parent != owner.symbol
        ]
        if not hidden:
            return answer
        # One base's private member does not hide what another base offers.
        types = [*self.lineage(owner)]
        bodies = (body for type in types if type for body in self.bodies(type))
        others = (x for body in bodies for x in wm.found(self.in_scope(body, name, use)))
        shared = (x for x in others if isinstance(x, Value) and not _has(x.symbol, "private"))
        usable = (*(x for x in things if x not in hidden), *shared)
        return usable if usable or None in types else answer

    def _own_member(self, owner: Value | Container, name: str, use: Use, at: Place) -> Answer:
        if isinstance(owner, Container):
            type = builtins.members_of(owner.kind).get(name)
            return Missing(name, (owner,)) if type is None else builtins.value_of(type)
        answer = super().member(owner, name, use, at)
        if not _has(owner.symbol, "contract") or not wm.found(answer):
            return answer
        things = [x for x in wm.found(answer) if isinstance(x, Value)]
        offered = tuple(x for x in things if _has(x.symbol, "public") or _has(x.symbol, "external"))
        if offered or None in self.lineage(owner):
            return offered
        return Missing(name, tuple(things), "access")

    def _attached(self, owner: Value | Container, name: str, at: Place) -> Answer:
        """The functions that `using ... for` gives to a value at this place."""
        # Before 0.7 a contract inherited these directives.
        types = [x for contract in self._contract_at(at) for x in self.lineage(contract)]
        places = [Place(at.source), *(body for type in types if type for body in self.bodies(type))]
        directives = [x for place in places for x in place.source.declared(place.scope, USING)]
        if isinstance(owner, Value):
            places.append(Place(owner.symbol.source))
            directives += [x for x in owner.symbol.source.declared(0, USING) if _has(x, "global")]
        is_unsure = None in types or any(x.source.may_hide(x.scope, name) for x in places)
        answers: list[Answer] = [UNKNOWN if is_unsure else Missing(name)]
        for directive in directives:
            place = Place(directive.source, directive.definition.scope)
            assert isinstance(directive.definition.value, tuple)
            _, target, *attachments = directive.definition.value
            targets = UNKNOWN if target == ANY_TYPE else self.evaluate(target, place, "type")
            if not targets or any(self._is_a(owner, type) for type in targets):
                answers += [self._offered_by(attachment, name, place) for attachment in attachments]
        return self.any_of(answers, name, (owner,))

    def _offered_by(self, attachment: Expr, name: str, at: Place) -> Answer:
        things = self.evaluate(attachment, at)
        if things and all(isinstance(x, Value) and x.symbol.kind in wm.TYPE_KINDS for x in things):
            return self.any_of([self.member(x, name, "call", at) for x in things], name, ())
        return things if not things or wm.last_name(attachment) == name else Missing(name)

    def _is_a(self, value: Value | Container, type: Thing) -> bool:
        if isinstance(value, Value):
            # By name, since a project can hold two copies of one library.
            ancestors = (x.symbol.name for x in self.lineage(value) if x)
            return isinstance(type, Value) and type.symbol.name in ancestors
        if not isinstance(type, Container):
            return False
        is_any_number = value.kind == builtins.NUMBER and builtins.is_number(type.kind)
        return is_any_number or value.kind == type.kind

    def _contract_at(self, at: Place) -> list[Value]:
        scopes, scope = at.source.scopes, at.scope
        while scopes[scope].parent > 0:
            scope = scopes[scope].parent
        outermost = at.source.owner(scope)
        return [Value(outermost)] if outermost and _has(outermost, "contract") else []

    def members(self, owner: Thing) -> Iterator[Symbol]:
        return (x for x in super().members(owner) if x.name not in ("constructor", "function"))

    # Values

    def call(self, callee: Thing, at: Place) -> Values:
        if isinstance(callee, Container) and callee.kind == "function":
            return callee.items[0]
        if isinstance(callee, Container) or (isinstance(callee, Value) and callee.is_instance):
            return self._gotten(callee)
        return super().call(callee, at)

    def _gotten(self, value: Thing) -> Values:
        """A public variable's getter takes every key and index, and takes a struct apart."""
        if isinstance(value, Container) and value.items:
            return UNKNOWN if value.kind == "function" else self.each(value.items[0], self._gotten)
        return UNKNOWN if _is_struct(value) else (value,)

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        # Anything else may be a type, as in `abi.decode(data, (uint256[]))`.
        is_indexed = isinstance(container, Container) and container.kind in ("array", "mapping")
        return super().item(container, how, at) if is_indexed else UNKNOWN

    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        if expr[0] == BASES:
            # A contract that did not parse may have lost a base.
            damaged = at.source.declarations.open_scopes
            whole = (x for x in self._contract_at(at) if x.symbol.definition.body not in damaged)
            return self.each([base for x in whole for base in self.bases(x)], lambda base: base)
        if expr[0] == COMPUTED:
            # An operator on a user-defined type keeps it; any other may widen its operand.
            number = builtins.value_of(builtins.NUMBER)
            operands = self.evaluate(expr[1], at)
            return self.each(operands, lambda x: number if isinstance(x, Container) else (x,))
        return UNKNOWN


def _has(symbol: Symbol, trait: str) -> bool:
    return trait in symbol.definition.traits


def _is_struct(thing: Thing) -> bool:
    return isinstance(thing, Value) and _has(thing.symbol, "struct")
