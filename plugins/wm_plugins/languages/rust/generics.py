"""Binds type parameters. One that is bound to nothing is unknown; an unbound one is its bounds."""

from __future__ import annotations

from collections.abc import Sequence

from wm import UNKNOWN, Container, Place, Symbol, Thing, Value, Values

Bindings = tuple[tuple[Symbol, Values], ...]


def parameters_of(symbol: Symbol) -> list[Symbol]:
    source, body = symbol.source, symbol.definition.body
    parameters = []
    # They are defined right after their owner, so there is no need to look through its body.
    for number in range(symbol.number + 1, len(source.definitions) if body else 0):
        definition = source.definitions[number]
        if definition.kind != "type_parameter":
            break
        if definition.scope == body and "opaque" not in definition.traits:
            parameters.append(Symbol(source, number))
    return parameters


def bound_to(bindings: Bindings, parameter: Symbol) -> Values | None:
    return next((values for key, values in bindings if key == parameter), None)


def arguments_of(type: Value) -> list[Values]:
    return [bound_to(type.bindings, x) or UNKNOWN for x in parameters_of(type.symbol)]


def completed(symbol: Symbol, bindings: Bindings) -> Bindings:
    """With those of the symbol's parameters that were left out as unknown."""
    missing = (x for x in parameters_of(symbol) if bound_to(bindings, x) is None)
    return bindings + tuple((parameter, UNKNOWN) for parameter in missing)


def inside(value: Value) -> Place:
    """The body of a type, an alias or a function, as seen from one use of it."""
    symbol = value.symbol
    return Place(symbol.source, symbol.definition.body, completed(symbol, value.bindings))


class Unifier:
    """Learns what parameters stand for by laying written types over actual ones."""

    def __init__(self, parameters: Sequence[Symbol]) -> None:
        self._learned = dict.fromkeys(parameters, UNKNOWN)
        self.is_match = True

    @property
    def bindings(self) -> Bindings:
        return tuple(self._learned.items())

    def unify(self, written: Values, actual: Values) -> None:
        for pattern in written:
            if isinstance(pattern, Value) and pattern.symbol in self._learned:
                self._learned[pattern.symbol] = self._learned[pattern.symbol] or actual
            elif len(actual) == 1:
                self._unify_parts(pattern, actual[0])

    def _unify_parts(self, pattern: Thing, actual: Thing) -> None:
        if isinstance(pattern, Container) and isinstance(actual, Container):
            if pattern.kind == actual.kind:
                for pair in zip(pattern.items, actual.items, strict=False):
                    self.unify(*pair)
        elif isinstance(pattern, Value) and isinstance(actual, Value):
            if pattern.symbol != actual.symbol:
                self.is_match = False
                return
            for key, values in pattern.bindings:
                self.unify(values, bound_to(actual.bindings, key) or UNKNOWN)
