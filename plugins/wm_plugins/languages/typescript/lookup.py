"""TypeScript's lookup rules: exports, merged declarations, and separate names for types."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import wm
from wm import (
    UNKNOWN,
    Answer,
    Container,
    Expr,
    Missing,
    Module,
    Op,
    Place,
    Reference,
    Source,
    Symbol,
    Thing,
    Use,
    Value,
    Values,
)
from wm_plugins.languages.typescript.expressions import NEW
from wm_plugins.languages.typescript.modules import TYPINGS, ModuleResolver
from wm_plugins.languages.typescript.outliner import EXPORT_ALL, EXPORT_WHOLE
from wm_plugins.languages.typescript.types import (
    CALL_SIGNATURE,
    CALLBACK,
    CONSTRUCT_SIGNATURE,
    GLOBAL,
    JAVASCRIPT,
    NAMESPACE,
)

# What every object and every function has.
_UNIVERSAL = {
    *("constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty", "isPrototypeOf"),
    *("propertyIsEnumerable", "__proto__", "__esModule"),
}
_OF_FUNCTIONS = {"name", "length", "prototype", "call", "apply", "bind", "arguments", "caller"}
_WELL_KNOWN = {
    *("console", "window", "document", "globalThis", "process", "navigator", "localStorage"),
    *("fetch", "alert", "eval", "setTimeout", "setInterval", "parseInt", "parseFloat", "isNaN"),
    *("Math", "JSON", "Date", "Object", "Array", "Number", "String", "Promise", "Buffer", "crypto"),
}
_STRING_KEY = re.compile(
    r"[a-z ]*\[(?![^\]]*(?:[sS]ymbol|SYM|TypeId))(?:[A-Z_]+\]|[A-Z]\w*\.[A-Z]|[\"'`])"
)
_ONLY_TYPES = ("interface", "type", "type_parameter")
_ONLY_VALUES = ("variable", "function", "parameter")


class Lookup(ModuleResolver):
    def fits(self, symbol: Symbol, use: Use) -> bool:
        if symbol.kind == "export":
            return bool(symbol.parent and symbol.parent.kind in wm.TYPE_KINDS)
        return use == "import" or symbol.kind not in (
            _ONLY_VALUES if use == "type" else _ONLY_TYPES
        )

    def name(self, name: str, at: Place, use: Use) -> Answer:
        # `export default X` and `export { X }` do not say whether X is a type.
        return super().name(name, at, use) or (
            super().name(name, at, "import") if use == "type" else UNKNOWN
        )

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        things = self._standard(name, source, use)
        # The first interface stands for all that merge with it.
        interfaces = [x for x in things if isinstance(x, Value) and x.symbol.kind == "interface"]
        return tuple(thing for thing in things if thing not in interfaces[1:])

    def _standard(self, name: str, source: Source, use: Use) -> Values:
        sources = self.standard_sources(name, source.file)
        return tuple(x for each in sources for x in wm.found(self.in_scope(Place(each), name, use)))

    def is_global(self, name: str, source: Source) -> bool:
        return name in _WELL_KNOWN or super().is_global(name, source)

    def spelled(self, expr: Expr, at: Place) -> str | None:
        text = super().spelled(expr, at)
        return text and re.sub(
            r"^(?:node:)?(?:buffer\.(?=Buffer)|window\.|globalThis\.)?|\.default\b", "", text
        )

    def has_unknown_receiver(self, reference: Reference, source: Source) -> bool:
        if isinstance(reference.expr, str):
            return not self.name(reference.expr, Place(source, reference.scope), "import")
        return super().has_unknown_receiver(reference, source)

    # Exports

    def module_member(self, module: Module, name: str, use: Use) -> Answer:
        answers = [self._exported(Place(source), name, use, module) for source in module.sources]
        return self.any_of([*answers, UNKNOWN] if module.is_open else answers, name, (module,))

    def _exported(self, at: Place, name: str, use: Use, owner: Thing) -> Answer:
        key = ("exported", at, name, use)
        return self.once(key, lambda: self._find_export(at, name, use, owner), Missing(name))

    def _find_export(self, at: Place, name: str, use: Use, owner: Thing) -> Answer:
        source = at.source
        named = source.declared(at.scope, name)
        exported = [x for x in named if x.kind == "export" or "exported" in x.definition.traits]
        if exported:
            return tuple(Value(x) for x in exported if x.kind == "export" or self.fits(x, use))
        wholes = source.declared(at.scope, EXPORT_WHOLE)
        if name == "default" and wholes:
            return tuple(map(Value, wholes))
        if name == "default" and source.file.endswith((*TYPINGS, ".cjs")):
            return (owner,)
        # The files of a CommonJS package add to each other's exports.
        is_untyped = source.is_dependency and source.file.endswith(JAVASCRIPT)
        is_open = source.may_hide(at.scope, name) or (
            is_untyped and "exports" in (self.code.text(source.file) or "")
        )
        answers: list[Answer] = [UNKNOWN if is_open else Missing(name)]
        forwarded = [*wholes, *(source.declared(at.scope, EXPORT_ALL) if name != "default" else ())]
        for each in forwarded:
            for meaning in (
                ("value", "type") if each in wholes and source.file.endswith("ts") else ("value",)
            ):
                owners = self.evaluate(each.definition.value, at, meaning)
                answers += [self.member(x, name, use, at) for x in owners] or [UNKNOWN]
        is_commonjs = name == "default" and source.file.endswith(".js") and not wholes
        if is_commonjs and "exports." in (self.code.text(source.file) or ""):
            return (owner,)
        return self.any_of(answers, name, (owner,))

    def member(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        answer = super().member(owner, name, use, at)
        if not isinstance(answer, Missing):
            return answer
        if name in _UNIVERSAL:
            return UNKNOWN
        sources = owner.sources if isinstance(owner, Module) else ()
        # A CommonJS package's typings often call `module.exports` its default export.
        has_default = any(x.is_dependency and x.declared(0, "default") for x in sources)
        return UNKNOWN if has_default and self.uses_require(at.source) else answer

    def uses_require(self, source: Source) -> bool:
        return source.file.endswith(JAVASCRIPT) and self.once(
            ("requires", source), lambda: "require(" in (self.code.text(source.file) or "")
        )

    # Types

    def type_member(self, owner: Value, name: str, use: Use) -> Answer:
        symbol = owner.symbol
        if symbol.kind == "namespace":
            return self._exported(Place(symbol.source, symbol.definition.body), name, use, owner)
        if symbol.kind == "enum" and owner.is_instance:
            return UNKNOWN
        answer = super().type_member(owner, name, use)
        if isinstance(answer, Missing) and name in _OF_FUNCTIONS:
            signatures = (
                self.type_member(owner, x, "call") for x in (CALL_SIGNATURE, CONSTRUCT_SIGNATURE)
            )
            if not owner.is_instance or any(map(wm.found, signatures)):
                return UNKNOWN
        return answer

    def _declarations(self, type: Value) -> list[Value]:
        """A class or interface, and those of the same name that merge with it."""
        return self.once(
            ("merged", type.symbol, type.bindings), partial(self._merged, type), [type]
        )

    def _merged(self, type: Value) -> list[Value]:
        symbol = type.symbol
        same = symbol.source.declared(symbol.definition.scope, symbol.name) if symbol.name else ()
        others = [x for x in same if x != symbol and x.kind in (*wm.TYPE_KINDS, "namespace")]
        if (
            symbol.source.is_dependency
            and not symbol.definition.scope
            and "/lib/lib." in symbol.source.file
        ):
            standard = self._standard(symbol.name, symbol.source, "type")
            others = [x.symbol for x in standard if isinstance(x, Value) and x.symbol != symbol]
        bound = dict(type.bindings)
        arguments = (
            [bound.get(parameter, UNKNOWN) for parameter in self.type_parameters(symbol)]
            if others
            else []
        )
        return [
            type,
            *(
                Value(x, bindings=tuple(zip(self.type_parameters(x), arguments, strict=False)))
                for x in others
            ),
        ]

    def bodies(self, type: Value) -> Iterable[Place]:
        return [
            body for each in self._declarations(type) for body in super(Lookup, self).bodies(each)
        ]

    def bases(self, type: Value) -> Sequence[Values]:
        bases = []
        for each in self._declarations(type):
            at = self.header_of(each)
            for base in each.symbol.definition.bases:
                is_class = each.symbol.kind == "class"
                things = self.evaluate(base, at, "value" if is_class else "type")
                if is_class:
                    things = self.each(things, partial(self._constructed, at=at))
                things = self.each(things, partial(self._as_type, source=at.source))
                bases.append(tuple(x for x in things if not self._is_namespace(x)))
        return bases

    def _as_type(self, thing: Thing, source: Source) -> Values:
        return self.container_type(thing, source) if isinstance(thing, Container) else (thing,)

    def _is_namespace(self, thing: Thing) -> bool:
        return isinstance(thing, Value) and thing.symbol.kind == "namespace"

    def _constructed(self, constructor: Thing, at: Place) -> Values:
        """A base that is a constructor value, as `Error` is, passes on both of its sides."""
        if isinstance(constructor, Value) and constructor.is_instance:
            made = self._signature_result(constructor, CONSTRUCT_SIGNATURE, at)
            return made and (*made, constructor)
        return (constructor,)

    def is_open(self, type: Value) -> bool:
        symbol = type.symbol
        is_universal = symbol.name in ("Object", "Function")
        return symbol.source.is_dependency and (is_universal or self.has_constant_keys(symbol))

    def has_constant_keys(self, type: Symbol) -> bool:
        """A computed name is nearly always a symbol, but a constant may hold a string."""
        unnamed = type.source.declared(type.definition.body, "")
        return any(_STRING_KEY.match(each.signature) for each in unnamed)

    def follow(self, thing: Thing, use: Use = "value") -> Values:
        if not isinstance(thing, Value):
            return (thing,)
        # Seen from outside, a type parameter is whatever was inferred for it, not its bound.
        is_parameter = thing.symbol.kind == "type_parameter"
        if is_parameter and thing.receiver and thing.symbol not in dict(thing.bindings):
            return UNKNOWN
        return super().follow(thing, "value" if use == "import" else use)

    def result_of(self, function: Value) -> Values:
        return super().result_of(self._as_called(function))

    def _as_called(self, function: Value) -> Value:
        inferred = tuple((each, UNKNOWN) for each in self.type_parameters(function.symbol))
        return function._replace(bindings=inferred + function.bindings)

    def _parameter_types(self, functions: Values, position: int) -> Values:
        """What any of the overloads takes at a position."""
        parameters = []
        for function in functions:
            if not isinstance(function, Value) or function.symbol.kind not in wm.FUNCTION_KINDS:
                return UNKNOWN
            declared = function.symbol.source.declared(function.symbol.definition.body)
            matching = [x for x in declared if str(position) in x.definition.traits]
            if not matching:
                return UNKNOWN
            parameters.append(self._as_called(function)._replace(symbol=matching[0]))
        return self.each(parameters, self.follow)

    def container_type(self, container: Container, source: Source) -> Values:
        types = [
            x
            for x in wm.found(self.global_name(container.kind, source, "type"))
            if isinstance(x, Value)
        ]
        return tuple(
            Value(
                x.symbol,
                True,
                False,
                tuple(zip(self.type_parameters(x.symbol), container.items, strict=False)),
            )
            for x in types
        )

    def call(self, callee: Thing, at: Place) -> Values:
        if isinstance(callee, Value) and callee.is_instance:
            return self._signature_result(callee, CALL_SIGNATURE, at)
        return (
            UNKNOWN
            if isinstance(callee, Value) and callee.symbol.kind == "class"
            else super().call(callee, at)
        )

    def _signature_result(self, callee: Value, signature: str, at: Place) -> Values:
        signatures = self.each(wm.found(self.member(callee, signature, "call", at)), self.follow)
        return self.each(
            signatures, lambda x: self.result_of(x) if isinstance(x, Value) else UNKNOWN
        )

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        if isinstance(container, Container):
            is_right = container.kind == ("Promise" if how == "await" else "Array")
            return container.items[0] if is_right else (container,) if how == "await" else UNKNOWN
        is_thenable = how != "await" or not isinstance(
            self.member(container, "then", "value", at), Missing
        )
        return UNKNOWN if is_thenable else (container,)

    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        if expr[0] == GLOBAL:
            return wm.found(self.global_name(expr[1], at.source, "type"))
        if expr[0] == NAMESPACE:
            things = wm.found(self.name(expr[1], at, "value"))
            spaces = [
                x for x in things if isinstance(x, Value) and x.symbol.kind not in _ONLY_VALUES
            ]
            return self.each(spaces, lambda x: self.follow(x, "type"))
        if expr[0] == CALLBACK:
            callbacks = self._parameter_types(self.evaluate(expr[1], at, "call"), expr[2])
            return self._parameter_types(callbacks, expr[3])
        if expr[0] != NEW:
            # `typeof x`. INSTANCE would turn a class into its instance, so that stays unknown.
            things = self.evaluate(expr[1], at)
            return (
                UNKNOWN
                if any(
                    isinstance(x, Value) and not x.is_instance and x.symbol.kind in wm.TYPE_KINDS
                    for x in things
                )
                else things
            )

        def construct(constructor: Thing) -> Values:
            if not isinstance(constructor, Value) or constructor.symbol.kind == "function":
                return UNKNOWN
            if constructor.is_instance:
                made = self._signature_result(constructor, CONSTRUCT_SIGNATURE, at)
            elif self._returns_another(constructor):
                return UNKNOWN
            else:
                made = (constructor._replace(is_instance=True),)
            return self.each(made, lambda x: self.apply(x, expr[2:], at))

        constructors = [x for x in self.evaluate(expr[1], at) if not self._is_namespace(x)]
        return self.each(constructors, construct)

    def _returns_another(self, type: Value) -> bool:
        """In JavaScript a constructor can return something else, such as a Proxy."""
        constructors = (
            x
            for each in self.lineage(type)
            if each and each.symbol.source.file.endswith(JAVASCRIPT)
            for x in each.symbol.source.declared(each.symbol.definition.body, "constructor")
        )
        return any(
            x.definition.value not in (None, (Op.EITHER, (Op.NOTHING,))) for x in constructors
        )
