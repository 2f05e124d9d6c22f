"""What C++ expressions denote: members, calls, pointers and templates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import wm
from wm import UNKNOWN, Container, Missing, Module, Op, Place, Value
from wm_plugins.languages.cpp import standard
from wm_plugins.languages.cpp.classes import ClassResolver
from wm_plugins.languages.cpp.forms import ADDRESS, ARROW, GLOBAL, POINTER, SCOPED, separator
from wm_plugins.languages.cpp.tables import joined, table_of

_MAX_ARROWS = 4
_MAX_BINDINGS = 16
_MAX_TEMPLATE_DEPTH = 24


class ValueResolver(ClassResolver):
    def lookup(self, expr: wm.Expr, at: Place, use: wm.Use = "value") -> wm.Answer:
        if not separator(expr) or not isinstance(expr, tuple):
            return super().lookup(expr, at, use)
        name = expr[2]
        owners = self.owners(expr, at)
        answers = [self._reach(owner, name, use, at) for owner in owners]
        if len(answers) == 1:
            return answers[0]
        return self.any_of(answers, name, owners) if all(answers) else UNKNOWN

    def owners(self, member: tuple[Any, ...], at: Place) -> wm.Values:
        how = separator(member)
        owners = self.evaluate(member[1], at, "type" if how == SCOPED else "value")
        return self.each(owners, lambda x: self._pointee(x, at)) if how == ARROW else owners

    def _reach(self, owner: wm.Thing, name: str, use: wm.Use, at: Place) -> wm.Answer:
        answer = self.member(owner, name, use, at)
        if isinstance(answer, Missing) and use == "type":
            # A template argument that looks like a type may be a constant.
            return UNKNOWN if wm.found(self.member(owner, name, "value", at)) else answer
        return answer

    def _pointee(self, thing: wm.Thing, at: Place, arrows: int = 0) -> wm.Values:
        if isinstance(thing, Container):
            return self.item(thing, "*", at)
        if arrows == _MAX_ARROWS:
            return UNKNOWN
        results = self._operate(thing, "operator->", at)
        return self.each(results, lambda result: self._pointee(result, at, arrows + 1))

    def _operate(self, thing: wm.Thing, operator: str, at: Place) -> wm.Values:
        if not isinstance(thing, Value):
            return UNKNOWN
        methods = wm.found(self.member(thing, operator, "call", at))
        followed = self.each(methods, lambda method: self.follow(method, "call"))
        return self.each(followed, lambda method: self.call(method, at))

    def member(self, owner: wm.Thing, name: str, use: wm.Use, at: Place) -> wm.Answer:
        if isinstance(owner, Container) and (contents := standard.member(owner, name)):
            return self._instances(contents)
        return super().member(owner, name, use, at)

    def item(self, container: wm.Thing, how: int | str, at: Place) -> wm.Values:
        if isinstance(container, Container):
            return self._instances(standard.item(container, how))
        if how == "each":
            iterators = self._operate(container, "begin", at)
            return self.each(iterators, lambda iterator: self.item(iterator, "*", at))
        return UNKNOWN if isinstance(how, int) else self._operate(container, f"operator{how}", at)

    def call(self, callee: wm.Thing, at: Place) -> wm.Values:
        if isinstance(callee, Container):
            return self._instances(standard.call(callee))
        if isinstance(callee, Value) and callee.is_instance:
            return self.once(("called", callee), lambda: self._operate(callee, "operator()", at))
        if isinstance(callee, Value) and callee.symbol.kind == "function":
            # The arguments can select a function of the same name in another namespace.
            groups = self.unit.named(callee.symbol.name).items()
            home = table_of(callee.symbol.source).paths.get(callee.symbol.definition.scope)
            others = [Value(x) for path, group in groups if path != home for x in group]
            functions = [callee, *(x for x in others if x.symbol.kind == "function")]
            return self.each(functions, self.result_of)
        return super().call(callee, at)

    def result_of(self, function: Value) -> wm.Values:
        # The standard library's result types lead through many headers of traits.
        is_standard = (
            function.symbol.source.is_dependency and "/c++/" in function.symbol.source.file
        )
        return UNKNOWN if is_standard else super().result_of(function)

    def follow(self, thing: wm.Thing, use: wm.Use = "value") -> wm.Values:
        if isinstance(thing, Value):
            source, definition = thing.symbol.source, thing.symbol.definition
            if definition.kind == "namespace":
                outer = table_of(source).paths.get(definition.scope, "")
                return (Module(joined(outer, definition.name)),)
            if "macro" in definition.traits:
                return UNKNOWN
        return super().follow(thing, use)

    def special(self, expr: tuple[Any, ...], at: Place, use: wm.Use) -> wm.Values:
        if expr[0] == POINTER:
            target = self.evaluate(expr[1], at, "type" if use == "type" else "value")
            return standard.holding(POINTER, target) if target else UNKNOWN
        if expr[0] == ADDRESS:
            target = self.evaluate(expr[1], at)
            objects = (x for x in target if isinstance(x, Value) and x.is_instance)
            is_overloaded = any(wm.found(self.member(x, "operator&", "call", at)) for x in objects)
            return standard.holding(POINTER, target) if target and not is_overloaded else UNKNOWN
        return (Module(""),) if expr[0] == GLOBAL else UNKNOWN

    def apply(self, generic: wm.Thing, arguments: Sequence[wm.Expr], at: Place) -> wm.Values:
        if self.open_questions > _MAX_TEMPLATE_DEPTH or isinstance(generic, Module):
            return UNKNOWN
        if isinstance(generic, Container):
            items = [self.evaluate(argument, at, "type") for argument in arguments]
            return standard.holding(generic.kind, *items) if not generic.items else UNKNOWN
        bindings = []
        parameters = self.type_parameters(generic.symbol)
        # The parameters of a specialisation are not in the order of the arguments.
        is_ordered = "specialisation" not in generic.symbol.definition.traits
        for position, parameter in enumerate(parameters):
            is_ordered = is_ordered and "pack" not in parameter.definition.traits
            is_given = is_ordered and position < len(arguments)
            value = self.evaluate(arguments[position], at, "type") if is_given else UNKNOWN
            bindings.append((parameter, value))
        outer = [each for each in generic.bindings if each[0] not in parameters]
        return (generic._replace(bindings=(*bindings, *outer)[:_MAX_BINDINGS]),)

    def bases(self, type: Value) -> Sequence[wm.Values]:
        at = self.header_of(type)
        bases = [self.evaluate(base, at, "type") for base in type.symbol.definition.bases]
        return [self.each(base, lambda x: self._defined(x, at.source)) for base in bases]

    def _defined(self, thing: wm.Thing, source: wm.Source) -> wm.Values:
        return self.container_type(thing, source) if isinstance(thing, Container) else (thing,)

    def container_type(self, container: Container, source: wm.Source) -> wm.Values:
        def define() -> wm.Values:
            if container.kind in standard.KNOWN:  # it may come through a header that is absent
                self._include_installed(f"<{container.kind.removeprefix('std::')}")
            symbols = self.complete(self.unit.externals.types(container.kind))
            types = self.each(symbols, lambda symbol: self.follow(Value(symbol), "type"))
            return self._instances(self.each(types, lambda x: self._defined(x, source)))

        if container.kind in (POINTER, standard.RESULT, standard.ITERATOR):
            return UNKNOWN
        return self.once((Op.WRAP, container.kind), define)

    def _instances(self, types: wm.Values) -> wm.Values:
        return self.each(types, self.instance_of)
