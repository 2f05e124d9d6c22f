"""Go's lookup rules: package scope, embedding, defined types and unexported names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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
from wm_plugins.languages.go.expressions import BUILT_IN, STRUCT
from wm_plugins.languages.go.outliner import TYPE_ARGUMENT
from wm_plugins.languages.go.packages import PackageResolver, is_marked, is_test, package_name

_BASIC_TYPES = {
    *("any", "bool", "byte", "comparable", "error", "rune", "string", "uintptr"),
    *(f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
}
_OTHER_BUILT_INS = {
    *("append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "make", "max"),
    *("min", "new", "panic", "print", "println", "real", "recover", "nil", "true", "false", "iota"),
}
_BUILT_INS = _BASIC_TYPES | _OTHER_BUILT_INS
_ERROR = Container("error", ())


class GoResolver(PackageResolver):
    # Names

    def name(self, name: str, at: Place, use: Use) -> Answer:
        source, scope = at.source, at.scope
        while scope > 0:
            parent, owner = source.scopes[scope]
            if name in source.names.get(scope, ()):
                symbols = source.declared(scope, name)
                if owner < 0 or symbols[0].kind == "type_parameter":
                    return (Value(symbols[0], bindings=at.bindings),)
            if scope in source.declarations.open_scopes:
                return UNKNOWN
            scope = parent
        is_call = use == "call"
        return self.once((name, source, is_call), lambda: self._in_file(name, source, use))

    def _in_file(self, name: str, source: Source, use: Use) -> Answer:
        symbols = [x for x in source.declared(0, name) if x.kind != "extension"]
        own = [x for x in symbols if self._is_meant(x)]
        return tuple(map(Value, own)) or self.global_name(name, source, use)

    def _is_meant(self, symbol: Symbol) -> bool:
        names = self.names_of_import(symbol) if "unnamed" in symbol.definition.traits else None
        return names is None or symbol.name in names

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        if use == "import":
            builtin = wm.found(self.find_module("builtin", source)) if name in _BUILT_INS else ()
            return self.each(builtin, lambda x: wm.found(self.member(x, name, use, Place(source))))
        answers = [self.module_member(self.package_of(source), name, use)]
        if wm.found(answers[0]):
            return answers[0]
        if name in _BASIC_TYPES:
            return (Container(name, ()),)
        if name in _OTHER_BUILT_INS or name.startswith(("_C", "_cgo")):
            return UNKNOWN
        if name[:1].isupper():
            answers.append(self.through_wildcards(Place(source), name, use))
        if use != "call":
            answers.append(self.import_named(name, source))
        return self.any_of(answers, name, ())

    def comes_with_language(self, module: str) -> bool:
        return "." not in module.partition("/")[0]

    def is_global(self, name: str, source: Source) -> bool:
        return name in _BUILT_INS

    def is_accessible(self, member: Value, at: Place) -> bool:
        home, here = member.symbol.source, at.source
        if home is here or member.symbol.name[:1].isupper():
            return True
        return home.folder == here.folder and package_name(home) in (package_name(here), "")

    def names_of(self, reference: Reference, source: Source) -> set[str]:
        names = super().names_of(reference, source)
        # With dots throughout too, so that `io/ioutil.ReadAll` ends in `.ioutil.ReadAll`.
        return names | {name.replace("/", ".") for name in names}

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        if reference and "/testdata/" in f"/{at.source.path}":
            return None  # The go command never builds these, and many are wrong on purpose.
        if reference and self.needs_newer_release(at.source):
            return None
        homes = [x for owner in missing.owners for x in wm.sources_of(owner)[:1]] or [at.source]
        for home in homes:
            sources = () if home.is_dependency else self.package_of(home).sources
            generates = any(is_marked(x, "generates") for x in sources)
            if generates and not any(is_marked(x, "generated") for x in sources):
                return missing._replace(is_certain=False)
        return missing

    # Members

    def member(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        if isinstance(owner, Module):
            return self.module_member(owner, name, use)
        if isinstance(owner, Value) and owner.symbol.kind not in wm.TYPE_KINDS:
            return UNKNOWN
        return self.once((owner, name, at.source), lambda: self._select(owner, name, at))

    def _select(self, owner: Value | Container, name: str, at: Place) -> Answer:
        """The shallowest field or method wins; another package's unexported ones hide nothing."""
        level: Sequence[Thing] = [owner]
        seen: set[Symbol] = set()
        hidden: Values = ()
        is_unsure = False
        while level:
            types = [x for x in level if isinstance(x, Value) and x.symbol not in seen]
            seen.update(x.symbol for x in types)
            members = [member for x in types for member in self._own_members(x, name, at)]
            if usable := tuple(x for x in members if self.is_accessible(x, at)):
                return usable
            hidden += tuple(members)
            is_error = name == "Error" and _ERROR in self._shapes(level)
            if is_error or is_unsure or any(self._may_have(x, name, at) for x in types):
                return UNKNOWN
            embedded = [base for type in types for base in self.bases(type)]
            is_unsure = not all(embedded)
            level = [thing for base in embedded for thing in base]
        return UNKNOWN if is_unsure else hidden or Missing(name, (owner,))

    def _own_members(self, type: Value, name: str, at: Place) -> Iterator[Value]:
        for body in self._bodies(type, at):
            for symbol in body.source.declared(body.scope, name):
                yield Value(symbol, bindings=body.bindings)

    def _may_have(self, type: Value, name: str, at: Place) -> bool:
        return (
            not self._underlying(type)
            or any(body.source.may_hide(body.scope, name) for body in self._bodies(type, at))
            or self.may_hide(self._package_for(type, at), name)
        )

    def bodies(self, type: Value) -> Iterable[Place]:
        return self._bodies(type, Place(type.symbol.source))

    def _bodies(self, type: Value, at: Place) -> list[Place]:
        """A type has the fields of the one that it is derived from, but not the methods."""
        shapes = (x for x in self._underlying(type) if isinstance(x, Value))
        bodies = [Place(x.symbol.source, x.symbol.definition.body, x.bindings) for x in shapes]
        receivers = [] if type.symbol.definition.scope else [type.symbol.name]
        for receiver in filter(None, receivers):
            for symbol in self.declared_in(self._package_for(type, at), receiver):
                definition = symbol.definition
                if definition.kind == "extension" and definition.body:
                    bodies.append(Place(symbol.source, definition.body, type.bindings))
                elif definition.kind == "extension" and definition.value not in receivers:
                    receivers.append(str(definition.value))  # an alias
        return bodies

    def _package_for(self, type: Value, at: Place) -> Module:
        home = type.symbol.source
        return self.package_of(
            home, has_tests=is_test(at.source) and at.source.folder == home.folder
        )

    def bases(self, type: Value) -> Sequence[Values]:
        embedded: list[Values] = []
        for shape in self._underlying(type):
            embedded += super().bases(shape) if isinstance(shape, Value) else ()
        return embedded

    def _underlying(self, type: Thing) -> Values:
        """The struct, interface or built-in type that a type is derived from."""
        if not isinstance(type, Value) or "derived" not in type.symbol.definition.traits:
            return (type,)
        definition = type.symbol.definition
        at = Place(type.symbol.source, definition.body or definition.scope, type.bindings)
        return self.once(
            ("underlying", at, type.symbol),
            lambda: self.each(self.evaluate(definition.value, at, "type"), self._underlying),
        )

    def _shapes(self, things: Iterable[Thing]) -> list[Thing]:
        return [shape for thing in things for shape in self._underlying(thing)]

    def members(self, owner: Thing) -> Iterator[Symbol]:
        if isinstance(owner, Module) and not owner.name:
            owner = self.package_of(owner.sources[0])
        elif isinstance(owner, Module) and owner.sources and owner.sources[0].is_dependency:
            owner = owner._replace(sources=self.importable(owner.sources[0].folder))
        return (symbol for symbol in super().members(owner) if symbol.kind != "import")

    # Values

    def call(self, callee: Thing, at: Place) -> Values:
        if isinstance(callee, Value) and callee.symbol.kind in wm.FUNCTION_KINDS:
            source, definition = callee.symbol.source, callee.symbol.definition
            if package_name(source) == "unsafe":
                return UNKNOWN  # Its signatures are placeholders, for documentation.
            # Type arguments that are left to inference are unknown, not their constraints.
            own = source.declared(definition.body) if definition.body else []
            inferred = tuple((x, UNKNOWN) for x in own if not _is_receivers(x))
            return self.result_of(callee._replace(bindings=callee.bindings + inferred))
        if isinstance(callee, Value) and not callee.is_instance:
            return self.instance_of(callee)
        if isinstance(callee, Container) and callee.kind != "func":
            return (callee,)
        return self.each(self._underlying(callee), lambda x: _part(x, "func", 0))

    def apply(self, generic: Thing, arguments: Sequence[Expr], at: Place) -> Values:
        if isinstance(generic, Value) and not generic.is_instance:
            return super().apply(generic, arguments, at)
        return self.item(generic, "value", at)

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        """`how` is a result's position, or the "key" or "value" that a range gives."""
        if isinstance(how, int):
            return _part(container, "tuple", how)
        return self.each(self._underlying(container), lambda x: self._ranged(x, how))

    def _ranged(self, shape: Thing, role: str) -> Values:
        position = 0 if role == "key" else 1
        match shape:
            case Container("slice", (element,)) if position:
                return element
            case Container("chan", (element,)):
                return element
            case Container("map", items):
                return items[position]
            case Container("func", (_, callbacks)):
                return self.each(self._shapes(callbacks), lambda x: _part(x, "func", position + 1))
        return UNKNOWN

    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        if expr[0] == BUILT_IN:
            is_redefined = bool(self.name(expr[1], at, "call"))
            return self.evaluate((Op.CALL, expr[1]) if is_redefined else expr[2], at)
        if expr[0] == STRUCT:
            values = self.evaluate(expr[1], at)
            shapes = self.each(values, self._underlying)
            are_structs = all(isinstance(x, Value) and x.symbol.kind == "class" for x in shapes)
            return values if shapes and are_structs else UNKNOWN
        if expr[0] == TYPE_ARGUMENT:
            types = self.evaluate(expr[1], Place(at.source), "type")
            return self.each(types, lambda type: self._type_argument(type, expr[2], at))
        return UNKNOWN

    def _type_argument(self, type: Thing, position: int, at: Place) -> Values:
        parameters = self.type_parameters(type.symbol) if isinstance(type, Value) else ()
        if position >= len(parameters):
            return UNKNOWN
        return self.follow(Value(parameters[position], bindings=at.bindings), "type")


def _is_receivers(type_parameter: Symbol) -> bool:
    value = type_parameter.definition.value
    return isinstance(value, tuple) and value[0] == TYPE_ARGUMENT


def _part(thing: Thing, kind: str, position: int) -> Values:
    if isinstance(thing, Container) and thing.kind == kind and position < len(thing.items):
        return thing.items[position]
    return UNKNOWN
