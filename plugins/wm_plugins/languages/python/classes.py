"""Python's classes: bases, generics, descriptors, and what makes one open."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import wm
from wm import (
    UNKNOWN,
    Answer,
    Container,
    Expr,
    Missing,
    Op,
    Place,
    Symbol,
    Thing,
    Use,
    Value,
    Values,
)
from wm_plugins.languages.python.environment import typeshed
from wm_plugins.languages.python.expressions import SUBSCRIPT, builtin
from wm_plugins.languages.python.modules import ModuleResolver, serves_any_name
from wm_plugins.languages.python.outliner import DECORATOR, METACLASS, PARAMETERS

_PLAIN_METACLASSES = {"ABCMeta", "EnumMeta", "EnumType", "type", "_ProtocolMeta"}
_PLAIN_DECORATORS = {
    *("dataclass", "total_ordering", "final", "runtime_checkable", "unique", "verify"),
    *("deprecated", "type_check_only", "disjoint_base", "skip", "skipIf", "skipUnless"),
    *("parametrize", "skipif", "usefixtures", "django_db", "xfail", "expectedFailure"),
}
# A value declared as one of these can be anything.
_SAYS_NOTHING = {"Any", "object", "type", "super", "NewType", "function", "Incomplete"}
# Stubs do not say which classes are abstract, so any of them may have `register`.
_ABC_META = (Op.MEMBER, (Op.IMPORT, "abc"), "ABCMeta")
_MARKERS = (DECORATOR, METACLASS, PARAMETERS)


def marked(type: Value, marker: str) -> list[Expr]:
    bases = type.symbol.definition.bases
    return [x for base in bases if isinstance(base, tuple) and base[0] == marker for x in base[1:]]


def is_stdlib(symbol: Symbol) -> bool:
    return symbol.source.file.startswith(typeshed())


class ClassResolver(ModuleResolver):
    def fits(self, symbol: Symbol, use: Use) -> bool:
        traits = symbol.definition.traits
        if not traits:
            return True
        minor = self.environment().minor
        for trait in traits if minor is not None else ():
            if trait[0] in "<>" and (trait[0] == "<") != ((minor or 0) < int(trait.lstrip("<>="))):
                return False
        return (
            "accessor" not in traits
            or len(symbol.source.declared(symbol.definition.scope, symbol.name)) == 1
        )

    def name_in_type(self, name: str, at: Place, body: int, use: Use) -> Answer:
        """A class's names are visible in its body, but not in its methods."""
        if next(at.source.enclosing(at.scope)) != at.source.owner(body):
            return Missing(name)
        answer = self.in_scope(at._replace(scope=body), name, use)
        own = [x for x in wm.found(answer) if isinstance(x, Value)]
        if own and all("instance" in x.symbol.definition.traits for x in own):
            return Missing(name)
        # Until the class binds it, the name is the outer one.
        outer = (
            self.name(name, at._replace(scope=at.source.scopes[body].parent), use) if own else ()
        )
        return (*own, *wm.found(outer)) or answer

    def bases(self, type: Value) -> Sequence[Values]:
        at = self.header_of(type)
        written = [x for x in type.symbol.definition.bases if not x or x[0] not in _MARKERS]
        if not written and not (type.symbol.name == "object" and is_stdlib(type.symbol)):
            written = [builtin("object")]
        return [self.each(self.evaluate(base, at, "type"), self._as_base) for base in written]

    def _as_base(self, base: Thing) -> Values:
        if isinstance(base, Container) and base.kind == "tuple":
            return self.container_type(base, self.builtins)
        is_class = isinstance(base, Value) and not base.is_instance and base.is_exact
        return (base,) if is_class and not self._is_any(base) else UNKNOWN

    def _is_any(self, thing: Thing) -> bool:
        return isinstance(thing, Value) and thing.symbol.name == "Any" and is_stdlib(thing.symbol)

    def is_open(self, type: Value) -> bool:
        source, definition = type.symbol.source, type.symbol.definition
        if is_stdlib(type.symbol) and definition.name in ("object", "type"):
            return definition.name == "type"  # a metaclass's instance is some class
        if serves_any_name(source, definition.body):
            return True
        if source.declared(definition.body, "__getattribute__"):
            return not is_stdlib(type.symbol) or definition.name.endswith(
                ("Namespace", "local", "Type")
            )
        return not self._has_plain_shape(type)

    def _has_plain_shape(self, type: Value) -> bool:
        """Whether its metaclass and decorators add nothing that the project does not name."""
        at = self.header_of(type)
        for expr in marked(type, METACLASS):
            if wm.last_name(expr) not in _PLAIN_METACLASSES and not self._is_harmless(expr, at):
                return False
        for expr in marked(type, DECORATOR):
            callee = expr[1] if expr and expr[0] == Op.CALL else expr
            if wm.last_name(expr) not in _PLAIN_DECORATORS and not self._is_harmless(callee, at):
                return False
        return True

    def _is_harmless(self, expr: Expr, at: Place) -> bool:
        def is_harmless(symbol: Symbol) -> bool:
            if symbol.source.is_dependency:
                return is_stdlib(symbol) and symbol.name in {"object", *_PLAIN_METACLASSES}
            body = symbol.definition.body
            # One that holds a class of its own probably returns that instead.
            replaces = any(x.kind == "class" for x in symbol.source.declared(body))
            dynamic = "patches" in symbol.definition.traits or symbol.source.declared(
                body, "__getattr__"
            )
            return not (replaces or dynamic)

        def all_harmless(thing: Thing) -> bool:
            if not isinstance(thing, Value) or thing.is_instance:
                return False
            types = self.lineage(thing) if thing.symbol.kind == "class" else (thing,)
            return all(each and is_harmless(each.symbol) for each in types)

        things = self.evaluate(expr, at)
        return bool(things) and all(map(all_harmless, things))

    def metaclasses(self, type: Value) -> Values:
        return tuple(
            metaclass
            for each in self.lineage(type)
            if each
            for expr in marked(each, METACLASS)
            for metaclass in self.evaluate(expr, self.header_of(each))
        )

    def type_member(self, owner: Value, name: str, use: Use) -> Answer:
        answer = super().type_member(owner, name, use)
        if isinstance(answer, Missing) and not owner.is_instance:
            for metaclass in (
                *self.metaclasses(owner),
                *self.evaluate(_ABC_META, Place(self.builtins)),
            ):
                for type in self.lineage(metaclass) if isinstance(metaclass, Value) else ():
                    for body in self.bodies(type) if type else ():
                        if things := wm.found(self.in_scope(body, name, use)):
                            return things
        return answer

    def follow(self, thing: Thing, use: Use = "value") -> Values:
        values = super().follow(thing, use)
        if not isinstance(thing, Value) or not values:
            return values
        definition = thing.symbol.definition
        if "property" in definition.traits and not (thing.receiver and thing.receiver.is_instance):
            return UNKNOWN  # the property itself, as in `@name.setter`
        if definition.kind == "class" and not self._has_plain_shape(thing):
            # A decorator can hand back anything in the class's place.
            return (
                values
                if not marked(thing, DECORATOR) or use != "value"
                else (thing._replace(is_exact=False),)
            )
        if definition.kind != "field" or "instance" in definition.traits or not thing.receiver:
            return values
        # What a class body assigns is not what comes back through a descriptor or a metaclass.
        receiver = thing.receiver
        if any(self._is_descriptor(value) for value in values):
            return UNKNOWN
        if "typed" in definition.traits and (receiver.is_instance or is_stdlib(thing.symbol)):
            return values
        if definition.value == (Op.CALL, builtin("tuple")) and not receiver.is_exact:
            return UNKNOWN  # the usual placeholder for what a subclass or an instance will set
        metaclasses = {x.symbol.name for x in self.metaclasses(receiver) if isinstance(x, Value)}
        is_plain = metaclasses <= {"ABCMeta"} and all(
            each and self._has_plain_shape(each) and "__init_subclass__" not in self._own(each)
            for each in self.lineage(receiver)
        )
        return values if is_plain else UNKNOWN

    def _own(self, type: Value) -> dict[str, list[int]]:
        symbol = type.symbol
        return {} if is_stdlib(symbol) else symbol.source.names.get(symbol.definition.body, {})

    def _is_descriptor(self, thing: Thing) -> bool:
        if not isinstance(thing, Value) or not thing.is_instance:
            return False
        types = list(self.lineage(thing))
        return any(
            not each or each.symbol.source.declared(each.symbol.definition.body, "__get__")
            for each in types
        )

    def instance_of(self, type: Thing) -> Values:
        if isinstance(type, Container):
            if type.kind != "type":
                return (type,)
            classes = (
                x for x in type.items[0] if isinstance(x, Value) and not self._says_nothing(x)
            )
            inexact = tuple(each._replace(is_exact=False) for each in classes)
            return inexact if len(inexact) == len(type.items[0]) else UNKNOWN
        if not isinstance(type, Value) or type.is_instance or type.symbol.kind != "class":
            return UNKNOWN
        return UNKNOWN if self._says_nothing(type) else super().instance_of(type)

    def _says_nothing(self, type: Value) -> bool:
        return type.symbol.name in _SAYS_NOTHING and is_stdlib(type.symbol)

    def call(self, callee: Thing, at: Place) -> Values:
        if isinstance(callee, Value) and callee.symbol.kind == "class":
            if callee.is_instance:
                methods = wm.found(self.member(callee, "__call__", "call", at))
                return self.each(methods, self._result_of_method)
            if self._says_nothing(callee) or self._builds_something_else(callee):
                return UNKNOWN
        return super().call(callee, at)

    def _result_of_method(self, member: Thing) -> Values:
        if isinstance(member, Value) and member.symbol.kind == "method":
            return self.result_of(member)
        return UNKNOWN

    def _builds_something_else(self, type: Value) -> bool:
        """`__new__`, `self.__class__ = ...` or a metaclass can give an object of any class."""
        for metaclass in self.metaclasses(type):
            if isinstance(metaclass, Value) and metaclass.symbol.name != "ABCMeta":
                own = (x for x in self.lineage(metaclass) if x and x.symbol.name != "type")
                if any(x.symbol.source.declared(x.symbol.definition.body, "__call__") for x in own):
                    return True
        return any(
            each and {"__new__", "__class__"} & self._own(each).keys()
            for each in self.lineage(type)
        )

    def container_type(self, container: Container, source: wm.Source) -> Values:
        if container.kind != "tuple":
            return UNKNOWN
        return self.evaluate((Op.INSTANCE, "tuple"), Place(self.builtins))

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        expected = "awaitable" if how == "await" else "tuple"
        is_right = isinstance(container, Container) and container.kind == expected
        return super().item(container, how, at) if is_right else UNKNOWN

    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        def subscripted(thing: Thing) -> Values:
            if not isinstance(thing, Value):
                return UNKNOWN
            if thing.is_instance:
                methods = wm.found(self.member(thing, "__getitem__", "call", at))
                return self.each(methods, self._result_of_method)
            is_enum = any(
                isinstance(x, Value) and "Enum" in x.symbol.name for x in self.metaclasses(thing)
            )
            return UNKNOWN if is_enum else self.apply(thing, expr[2:], at)

        return (
            self.each(self.evaluate(expr[1], at, use), subscripted)
            if expr[0] == SUBSCRIPT
            else UNKNOWN
        )

    def type_parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        """Those in brackets, or else the type variables that the bases mention."""
        if written := super().type_parameters(symbol):
            return written
        type = Value(symbol)
        applied = (x for x in symbol.definition.bases if isinstance(x, tuple) and x[0] == Op.APPLY)
        mentioned = marked(type, PARAMETERS) or [x for base in applied for x in base[2:]]
        at = self.header_of(type)
        named = (
            x
            for expr in mentioned
            if isinstance(expr, str)
            for x in wm.found(self.name(expr, at, "type"))
        )
        origins = (x.symbol for each in named for x in self.origins(each) if isinstance(x, Value))
        variables = list(dict.fromkeys(x for x in origins if x.kind == "type_parameter"))
        is_simple = all(isinstance(expr, str) for expr in mentioned)
        return variables if is_simple else ()
