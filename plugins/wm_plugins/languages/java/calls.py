"""What a call gives and what a lambda gets: overloads, type arguments and their inference.

A type that is worked out here may be narrower than the compiler's, never wider, so that it has
every member that the real one has.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import wm
from wm import UNKNOWN, Container, Expr, Op, Place, Symbol, Thing, Use, Value, Values
from wm_plugins.languages.java import forms
from wm_plugins.languages.java.names import NameResolver

_OBJECT_METHODS = ("equals", "hashCode", "toString")


class CallResolver(NameResolver):
    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        match expr[0]:
            case forms.INVOKE:
                return self._invoke(expr[1], expr[2], at)
            case forms.ARGUMENT:
                return self._expected(expr[1], expr[2], expr[3], at)
            case forms.LAMBDA_PARAMETER:
                return self.each(self.evaluate(expr[1], at), lambda x: self._given(x, expr[2]))
            case forms.BOUNDED:
                return self.evaluate(expr[2], at, "type")
            case forms.QUALIFIER:
                return self._qualifier(expr[1], at, use)
            case forms.ENUM:
                subjects = self.evaluate(expr[1], at)
                is_enum = all(isinstance(x, Value) and x.symbol.kind == "enum" for x in subjects)
                return subjects if is_enum else UNKNOWN
        return UNKNOWN

    def _qualifier(self, text: str, at: Place, use: Use) -> Values:
        first, *rest = text.split(".")
        if not wm.found(self.name(first, at, use)):
            return wm.found(self.lookup((Op.IMPORT, text), at))
        expr: Expr = first
        for name in rest:
            expr = (Op.MEMBER, expr, name)
        return self.evaluate(expr, at, use)

    def follow(self, thing: Thing, use: Use = "value") -> Values:
        if isinstance(thing, Value) and thing.receiver:
            thing = thing._replace(receiver=None)  # it changes nothing, and would split the cache
        return super().follow(thing, use)

    # Type arguments

    def apply(self, generic: Thing, arguments: Sequence[Expr], at: Place) -> Values:
        if not isinstance(generic, Value) or generic.is_instance:
            return (generic,)
        parameters = self.type_parameters(generic.symbol)
        unknown = tuple((each, UNKNOWN) for each in parameters)
        bindings = dict(unknown)
        for parameter, argument in zip(parameters, arguments, strict=False):
            values = self.evaluate(argument, at, "type")
            bound = parameter.definition.value
            is_bounded = isinstance(bound, tuple) and bound[0] == Op.EITHER
            if is_bounded and isinstance(argument, tuple) and argument[0] == forms.BOUNDED:
                # A wildcard keeps the bound that the parameter was declared with.
                header = Place(parameter.source, parameter.definition.scope, unknown)
                declared = self.evaluate(bound, header, "type")
                values = values + declared if declared and (values or not argument[1]) else UNKNOWN
            bindings[parameter] = values
        outer = () if "static" in generic.symbol.definition.traits else generic.bindings
        kept = tuple(pair for pair in outer if pair[0] not in bindings)
        return (generic._replace(bindings=(*bindings.items(), *kept)),)

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        if not isinstance(container, Value):
            return super().item(container, how, at)
        iterable = next(
            (x for x in self.lineage(container) if x and x.symbol.name == "Iterable"), None
        )
        elements = iterable.bindings[0][1] if iterable and iterable.bindings else UNKNOWN
        return self.each(elements, self.instance_of)

    # Overloads

    def _overloads(self, callee: Expr, count: int | None, at: Place) -> list[Value]:
        """The methods that a call may mean; none if it may mean one that was not seen."""
        if isinstance(callee, tuple):
            owners = self.evaluate(callee[1], at)
            answers = [self.member(owner, callee[2], "call", at) for owner in owners]
        else:
            answers = [self.name(str(callee), at, "call")]
        methods = [x for each in answers for x in wm.found(each) if isinstance(x, Value)]
        methods = [each for each in methods if _takes(each.symbol.definition, count)]
        if not methods or not all(answers):
            return []
        if isinstance(callee, str) and not self._is_only_meaning(callee, methods[0], at):
            return []
        # An unseen base may add overloads, but none to a type's own method without parameters.
        for receiver in {each.receiver for each in methods if each.receiver}:
            is_own = count == 0 and any(x.symbol.parent == receiver.symbol for x in methods)
            if not is_own and not self.is_whole(receiver):
                return []
        return methods

    def _is_only_meaning(self, name: str, method: Value, at: Place) -> bool:
        """Whether no nearer class, and no other static import, may have a method of this name."""
        for type in self.types_around(at):
            if method.receiver and method.receiver.symbol == type.symbol:
                return True
            if not self.is_whole(type):
                return False
        return all(self.static_imports(name, at.source, "call"))

    def _invoke(self, callee: Expr, arguments: tuple[Expr, ...] | None, at: Place) -> Values:
        if isinstance(callee, tuple) and callee[2] == "clone":
            owners = self.evaluate(callee[1], at)
            if any(isinstance(each, Container) for each in owners):
                return owners
        methods = self._overloads(callee, None if arguments is None else len(arguments), at)
        giving = [each for each in methods if each.symbol.definition.value != forms.NOTHING]
        return self.each(giving, lambda x: self.result_of(self._bound(x, arguments or (), at)))

    def _bound(self, method: Value, arguments: Sequence[Expr], at: Place) -> Value:
        """The method with its own type parameters inferred from the arguments, or else unknown."""
        parameters = {each.name: each for each in self.type_parameters(method.symbol)}
        if not parameters:
            return method._replace(receiver=None)
        bindings = dict.fromkeys(parameters.values(), UNKNOWN)
        for declared, argument in zip(_parameters(method.symbol), arguments, strict=False):
            for name, values in self._inferred(declared, argument, set(parameters), at):
                bindings[parameters[name]] = bindings[parameters[name]] or values
        return method._replace(bindings=(*bindings.items(), *method.bindings), receiver=None)

    def _inferred(
        self, parameter: Symbol, argument: Expr, names: set[str], at: Place
    ) -> Iterator[tuple[str, Values]]:
        """From a parameter of type `T`, `Class<T>`, `List<? extends T>` or `Supplier<T>`."""
        value = parameter.definition.value
        declared = value[1] if isinstance(value, tuple) else None
        if argument is None or declared is None:
            return
        if isinstance(declared, str):
            if declared in names:
                yield declared, self.evaluate(argument, at)
            return
        if declared[0] != Op.APPLY:
            return
        plain = [
            x[2] if isinstance(x, tuple) and x[:2] == (forms.BOUNDED, "extends") else x
            for x in declared[2:]
        ]
        if names.isdisjoint(plain):
            return
        generics = self.evaluate(
            declared[1], Place(parameter.source, parameter.definition.scope), "type"
        )
        for generic in (each for each in generics if isinstance(each, Value)):
            for slot, name in zip(self.type_parameters(generic.symbol), plain, strict=False):
                if name in names:
                    yield name, self._filling(slot, generic, argument, at)

    def _filling(self, slot: Symbol, generic: Value, argument: Expr, at: Place) -> Values:
        """What an argument puts in one type parameter of a generic type."""
        if isinstance(argument, tuple) and argument[0] == forms.LAMBDA:
            method = self._abstract_method(generic)
            is_result = method and method.symbol.definition.value == (Op.INSTANCE, slot.name)
            return self.evaluate(argument[1], at) if is_result else UNKNOWN

        def bound_in(thing: Thing) -> Values:
            lineage = self.lineage(thing) if isinstance(thing, Value) else ()
            matching = (x for x in lineage if x and x.symbol == generic.symbol)
            return next((dict(x.bindings).get(slot, UNKNOWN) for x in matching), UNKNOWN)

        return self.each(self.evaluate(argument, at), bound_in)

    # Lambdas

    def _expected(self, callee: Expr, count: int, position: int, at: Place) -> Values:
        def declared(method: Value) -> Values:
            parameters = _parameters(method.symbol)
            if position >= len(parameters):
                return UNKNOWN
            return self.follow(self._bound(method, (), at)._replace(symbol=parameters[position]))

        return self.each(self._overloads(callee, count, at), declared)

    def _given(self, interface: Thing, position: int) -> Values:
        method = self._abstract_method(interface) if isinstance(interface, Value) else None
        parameters = _parameters(method.symbol) if method else []
        if method is None or position >= len(parameters):
            return UNKNOWN
        return self.follow(method._replace(symbol=parameters[position]))

    def _abstract_method(self, interface: Value) -> Value | None:
        if interface.symbol.kind != "interface" or not self.is_whole(interface):
            return None
        implemented = set(_OBJECT_METHODS)
        for type in filter(None, self.lineage(interface)):
            members = type.symbol.source.declared(type.symbol.definition.body)
            methods = [each for each in members if each.kind == "method"]
            for method in methods:
                if "abstract" in method.definition.traits and method.name not in implemented:
                    return Value(method, bindings=type.bindings)
            implemented.update(each.name for each in methods)
        return None


def _takes(method: wm.Definition, count: int | None) -> bool:
    if count is None or method.keywords is None:
        return True
    if "varargs" in method.traits:
        return count >= len(method.keywords) - 1
    return count == len(method.keywords)


def _parameters(method: Symbol) -> list[Symbol]:
    body = method.definition.body
    return [x for x in method.source.declared(body) if x.kind == "parameter"] if body else []
