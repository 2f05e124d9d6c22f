"""Works out the type of a value: of calls, patterns, closure parameters, `?` and `.await`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import wm
from wm import UNKNOWN, Answer, Container, Expr, Op, Place, Symbol, Thing, Use, Value, Values
from wm_plugins.languages.rust import forms, known
from wm_plugins.languages.rust.generics import (
    Bindings,
    Unifier,
    arguments_of,
    bound_to,
    completed,
    inside,
    parameters_of,
)
from wm_plugins.languages.rust.impls import extensions_in
from wm_plugins.languages.rust.members import MemberResolver, is_from_trait, values_in
from wm_plugins.languages.rust.modules import place_of
from wm_plugins.languages.rust.toolchain import SKETCH

_SEQUENCES = ("Vec", "VecDeque", "slice", "array", "Iter", "IterMut")
_MAPS = ("HashMap", "BTreeMap")
_PROJECTION = "projection"


def _is_variant(symbol: Symbol) -> bool:
    return "variant" in symbol.definition.traits


def _inputs(callee: Symbol) -> list[Symbol]:
    """A function's parameters, or the fields of a tuple struct, in order."""
    declared = callee.source.declared(callee.definition.body)
    return sorted((x for x in declared if x.kind == "parameter"), key=lambda x: x.number)


class InferenceResolver(MemberResolver):
    def lookup(self, expr: Expr, at: Place, use: Use = "value") -> Answer:
        if isinstance(expr, tuple):
            if expr[0] == Op.MEMBER:
                return self.once(("lookup", expr, at, use), lambda: self._member_of(expr, at, use))
            if expr[0] == forms.USED:
                return self.used(expr[1], at, use)
            if expr[0] == forms.FILE:
                return self.loaded(Symbol(at.source, expr[1]))
        return super().lookup(expr, at, use)

    def _member_of(self, expr: tuple[Any, ...], at: Place, use: Use) -> Answer:
        name, is_path = expr[2], len(expr) > 3
        owners = self.evaluate(expr[1], at, "type" if is_path else "value")
        if is_path and name == "Target" and self._is_type_parameter(expr[1], at):
            # With references erased, `P::Target` may be `P` itself; its `Deref` does the rest.
            return owners
        answers: list[Answer] = []
        for owner in owners:
            if is_path:
                answers.append(self.associated(owner, name, use, at))
            elif isinstance(owner, Value):
                find = self.method if use == "call" else self.field
                answers.append(find(owner, name, at))
            else:
                answers.append(self._part_of(owner, name, at) if use != "call" else UNKNOWN)
        if is_path and expr[1] in known.PRIMITIVES and not any(map(wm.found, answers)):
            return UNKNOWN  # after `use std::str`, `str::len` still means the type
        if len(answers) == 1:
            return answers[0]
        # Modules are alternatives only under `cfg`, where each offers the same items.
        is_whole = all(answers) or all(map(place_of, owners))
        return self.any_of(answers, name, owners) if is_whole else UNKNOWN

    def _is_type_parameter(self, expr: Expr, at: Place) -> bool:
        named = values_in(wm.found(self.name(expr, at, "type"))) if isinstance(expr, str) else []
        return any(x.symbol.kind == "type_parameter" for x in named)

    def _part_of(self, container: Thing, name: str, at: Place) -> Values:
        if not isinstance(container, Container):
            return UNKNOWN
        if container.kind == "tuple" and name.isdecimal() and len(name) < 4:
            return container.items[int(name)] if int(name) < len(container.items) else UNKNOWN
        if container.kind == _PROJECTION:
            types = values_in(container.items[0])
            fields = values_in(x for type in types for x in wm.found(self.field(type, name, at)))
            return self.each(fields, lambda field: self._projected(field, at))
        return UNKNOWN

    def _projected(self, field: Value, at: Place) -> Values:
        values = self.follow(field)
        if "pin" not in field.symbol.definition.traits:
            return values
        pins = values_in(self.evaluate(forms.standard("pin::Pin"), Place(at.source)))
        return tuple(
            Value(x.symbol, bindings=((parameters_of(x.symbol)[0], values),)) for x in pins
        )

    # From definitions to values

    def follow(self, thing: Thing, use: Use = "value") -> Values:
        if not isinstance(thing, Value):
            return (thing,)
        symbol = thing.symbol
        source, definition = symbol.source, symbol.definition
        match definition.kind:
            case "import" | "export":
                return self.evaluate(definition.value, Place(source, definition.scope), use)
            case "namespace" if not definition.body:
                return wm.found(self.once(("loaded", symbol), lambda: self.loaded(symbol)))
            case "type" | "type_parameter" if (
                bound := bound_to(thing.bindings, symbol)
            ) is not None:
                return bound
            case "type_parameter":
                return (thing if "opaque" in definition.traits else Value(symbol),)
            case "type" if definition.value is None:
                return self._assigned_type(thing)
            case "type":
                return self.evaluate(definition.value, inside(thing), "type")
            case "field" if _is_variant(symbol):
                return self._enum_of(thing) if use == "value" else (thing,)
            case "variable" if "item" not in definition.traits:
                return self.evaluate(
                    definition.value, Place(source, source.scopes[definition.scope].parent)
                )
            case "variable" | "field" | "parameter":
                return self.evaluate(
                    definition.value, Place(source, definition.scope, thing.bindings)
                )
        return (thing,)

    def _enum_of(self, variant: Value) -> Values:
        enum = variant.symbol.parent
        return (Value(enum, bindings=variant.bindings),) if enum else UNKNOWN

    def _assigned_type(self, associated: Value) -> Values:
        """What the type that stands for `Self` makes of a trait's associated type."""
        trait = associated.symbol.parent
        types = values_in((trait and bound_to(associated.bindings, trait)) or ())

        def assigned(type: Value) -> Values:
            if type.symbol.kind in ("class", "enum"):
                return self._associated_type(type, associated.symbol.name)
            return UNKNOWN

        return self.each(types, assigned)

    def _associated_type(self, type: Value, name: str) -> Values:
        symbol = type.symbol
        if name == "Item" and symbol.name in _SEQUENCES and self.is_standard(symbol.source):
            # The standard library writes these impls with macros.
            arguments = arguments_of(type)
            is_of_slice = symbol.source.file == SKETCH or self.is_slice_iterator(symbol)
            if arguments and (is_of_slice or not symbol.name.startswith("Iter")):
                return arguments[0]
        if symbol.kind in ("class", "enum"):
            items: Values = tuple(self.written_items(type, name))
        else:
            items = wm.found(self.associated(type, name, "type", Place(symbol.source)))
        return self.each(items, lambda x: self.follow(x, "type"))

    def self_at(self, at: Place) -> Values:
        for owner in at.source.enclosing(at.scope):
            if owner.kind == "extension":
                header = at._replace(scope=owner.definition.body)
                return self.evaluate(owner.definition.value, header, "type")
            if owner.kind in wm.TYPE_KINDS:
                bound = bound_to(at.bindings, owner)
                return (Value(owner, bindings=at.bindings),) if bound is None else bound
        return UNKNOWN

    def instance_of(self, type: Thing) -> Values:
        return (type,)

    def type_parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        return parameters_of(symbol)

    def apply(self, generic: Thing, arguments: Sequence[Expr], at: Place) -> Values:
        if not isinstance(generic, Value):
            return (generic,)
        symbol = generic.symbol
        owner = symbol.parent if _is_variant(symbol) and symbol.parent else symbol
        named = [x for x in arguments if isinstance(x, tuple) and x[0] == forms.BINDING]
        types = (self.evaluate(x, at, "type") for x in arguments if x not in named)
        bindings = tuple(zip(parameters_of(owner), types, strict=False))
        for _, name, type in named:
            for trait in filter(None, self.lineage(generic)):
                declared = trait.symbol.source.declared(trait.symbol.definition.body, name)
                bindings += tuple((x, self.evaluate(type, at, "type")) for x in declared)
        return (Value(symbol, bindings=bindings + generic.bindings),)

    # Rust's own forms

    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        match expr[0]:
            case forms.INVOKE:
                return self._invoked(expr[1], expr[2:], at)
            case forms.MODULE:
                return self.relative_module(expr[1], at)
            case forms.USED:
                named = wm.found(self.used(expr[1], at, use))
                return self.each(named, lambda x: self.follow(x, use))
            case forms.FIRST:
                return self._of_branches(expr[1:], at)
            case forms.PRIMITIVE:
                sketch = self.code.source(SKETCH)
                types = sketch.symbols(expr[1]) if sketch else ()
                return tuple(Value(x) for x in types if x.kind == "class")
            case forms.PAYLOAD:
                shapes = values_in(self.evaluate(expr[1], at, "call"))
                return self.each(shapes, lambda x: self._payload(x, expr[2], expr[3], at))
            case forms.CLOSURE_INPUT:
                callees = values_in(self.evaluate(expr[1], at, "call"))
                is_method = _is_method_call(expr[1])
                return self.each(callees, lambda x: self._input(x, expr[2] + is_method, expr[3]))
        return UNKNOWN

    def _of_branches(self, branches: Sequence[Expr], at: Place) -> Values:
        typed = filter(None, (self.evaluate(x, at) for x in branches))
        first = next(typed, UNKNOWN)
        if not self.is_thorough:
            return first
        # The first may be coerced to the trait object of a later one.
        later = (x for values in typed for x in values_in(values))
        return (*first, *(x for x in later if x.symbol.kind == "interface" and x not in first))

    def _invoked(self, callee: Expr, arguments: Sequence[Expr], at: Place) -> Values:
        if isinstance(callee, tuple) and callee[0] == Op.MEMBER and len(callee) == 3:
            if callee[2] == "clone" and not self._is_inherent(callee, at):
                return self.evaluate(callee[1], at)
            if callee[2] in ("project", "project_ref") and not self.lookup(callee, at, "call"):
                return (Container(_PROJECTION, (self.evaluate(callee[1], at),)),)
        return self.each(
            self.evaluate(callee, at, "call"), lambda x: self._result(x, arguments, at)
        )

    def _is_inherent(self, method: tuple[Any, ...], at: Place) -> bool:
        types = values_in(self.evaluate(method[1], at))
        own = (x for x in types if not self.is_standard(x.symbol.source))
        return not all(
            is_from_trait(x) for type in own for x in self.written_items(type, method[2])
        )

    def _result(self, callee: Thing, arguments: Sequence[Expr], at: Place) -> Values:
        if not isinstance(callee, Value):
            is_function = isinstance(callee, Container) and callee.kind == "function"
            return callee.items[-1] if is_function and isinstance(callee, Container) else UNKNOWN
        symbol = callee.symbol
        if symbol.kind == "type_parameter":
            signatures = [
                x for base in self.bases(callee) for x in base if isinstance(x, Container)
            ]
            return self.each(signatures, lambda x: self._result(x, (), at))
        if symbol.kind not in ("class", "field", *wm.FUNCTION_KINDS):
            return UNKNOWN
        callee = Value(symbol, bindings=self._inferred(callee, arguments, at))
        if symbol.kind in wm.FUNCTION_KINDS:
            return self.evaluate(symbol.definition.value, inside(callee))
        return self._enum_of(callee) if _is_variant(symbol) else (callee,)

    def _inferred(self, callee: Value, arguments: Sequence[Expr], at: Place) -> Bindings:
        """The callee's bindings, with those that are unknown learned from the arguments."""
        symbol = callee.symbol
        owners = [symbol, *([symbol.parent] if symbol.kind != "function" and symbol.parent else [])]
        parameters = [x for owner in owners for x in parameters_of(owner)]
        unknown = [x for x in parameters if not bound_to(callee.bindings, x)]
        unifier = Unifier(unknown)
        for parameter, argument in zip(_inputs(symbol) if unknown else (), arguments, strict=False):
            unifier.unify(self.follow(Value(parameter)), self.evaluate(argument, at))
        return unifier.bindings + tuple(x for x in callee.bindings if x[0] not in unknown)

    def _payload(self, shape: Value, subject: Expr, name: str, at: Place) -> Values:
        symbol = shape.symbol
        type = symbol.parent if _is_variant(symbol) and symbol.parent else symbol
        subjects = values_in(self.evaluate(subject, at)) if parameters_of(type) else []
        levels = (x for each in subjects for x in self.derefs(each) if x and x.symbol == type)
        options = [next(levels, shape)] if len(subjects) < 2 else list(levels)
        fields = symbol.source.declared(symbol.definition.body, name)
        candidates = (
            Value(x, bindings=completed(type, o.bindings)) for o in options for x in fields
        )
        return self.each(candidates, self.follow)

    def _input(self, callee: Value, argument: int, position: int) -> Values:
        inputs = _inputs(callee.symbol) if callee.symbol.kind in wm.FUNCTION_KINDS else []
        if argument >= len(inputs):
            return UNKNOWN
        bindings = inside(callee).bindings
        written = self.follow(Value(inputs[argument]))
        if len(written) == 1 and isinstance(written[0], Value):
            types = [
                x for base in self.bases(Value(written[0].symbol, bindings=bindings)) for x in base
            ]
        else:
            types = list(self.follow(Value(inputs[argument], bindings=bindings)))
        for each in types:
            if isinstance(each, Container) and position < len(each.items) - 1:
                return each.items[position]
        return UNKNOWN

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        if isinstance(container, Container):
            if (container.kind, how) == ("pointer", "deref"):
                return container.items[0]
            return (container,) if how == "deref" else UNKNOWN
        if not isinstance(container, Value):
            return UNKNOWN
        if how == "deref":
            # The `*` may have been spent on a reference, so both stay possible.
            targets = self.deref(container)
            return (container,) if targets is None else targets and (container, *targets)
        if how in ("await", "each"):
            return self._associated_type(container, "Output" if how == "await" else "Item")
        name, arguments = container.symbol.name, arguments_of(container)
        if not self.is_standard(container.symbol.source):
            return UNKNOWN
        if how == "range":
            return (container,) if name in ("String", "str", *_SEQUENCES) else UNKNOWN
        if not arguments:
            return UNKNOWN
        if (name, how) in (("Option", "try"), ("Result", "try"), ("Poll", "ready")):
            return arguments[0]
        if how == "index" and self.is_thorough and self._has_custom_index(name):
            return UNKNOWN
        if how in ("element", "index") and name in _MAPS:
            return arguments[1] if arguments[1:] else UNKNOWN
        if how in ("element", "index") and name in _SEQUENCES:
            # An index that is not a literal may be a range.
            return arguments[0] and arguments[0] + ((container,) if how == "index" else ())
        return UNKNOWN

    def _has_custom_index(self, name: str) -> bool:
        """Whether the project lets a key of its own index this standard collection."""
        sources = self.search(extends="Index")
        impls = (x for source in sources for x in extensions_in(source).get(name, ()))
        return any("Index" in map(wm.last_name, x.definition.bases) for x in impls)


def _is_method_call(callee: Expr) -> bool:
    if isinstance(callee, tuple) and callee[0] == Op.APPLY:
        callee = callee[1]
    return isinstance(callee, tuple) and callee[0] == Op.MEMBER and len(callee) == 3
