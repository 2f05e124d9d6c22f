"""Works out what an expression denotes, across files and on demand.

Every answer is yes, no or unknown, and "no" needs the whole type or module to have been seen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, TypeVar

from wm.code.language import Language
from wm.code.memo import Memo
from wm.code.outline import FORWARDING_KINDS, FUNCTION_KINDS, TYPE_KINDS, Expr, Op, Use
from wm.code.snapshot import Snapshot
from wm.code.source import Source, Symbol
from wm.code.values import (
    UNKNOWN,
    Answer,
    Container,
    Missing,
    Module,
    Place,
    Thing,
    Value,
    Values,
    found,
)

T = TypeVar("T")
_MAX_ALTERNATIVES = 24
_NOTHING = (Op.NOTHING,)
_FINAL_KINDS = TYPE_KINDS | FUNCTION_KINDS | {"namespace"}
_SELF_KINDS = TYPE_KINDS | {"extension"}


class Evaluator(Memo):
    """The methods under "Lookup rules" are those that a language is expected to override."""

    members_are_in_scope: ClassVar[bool] = False
    """Whether a method can name its type's members, inherited ones too, without `this`."""
    overloads_are_inherited: ClassVar[bool] = False
    """Whether a method leaves those of the same name in its bases visible."""

    def __init__(self, code: Snapshot, language: Language) -> None:
        super().__init__()
        self.code = code
        self.language = language

    # Lookup rules

    def find_module(self, specifier: str, source: Source) -> Answer:
        """What an import in `source` names. Missing only if it would have to be on disk."""
        return UNKNOWN

    def module_member(self, module: Module, name: str, use: Use) -> Answer:
        answers = [self.in_scope(Place(source), name, use) for source in module.sources]
        return self.any_of([*answers, UNKNOWN] if module.is_open else answers, name, (module,))

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        """A name that the file does not bind: a built-in, or one from the same package."""
        return UNKNOWN

    def fits(self, symbol: Symbol, use: Use) -> bool:
        """Whether a definition is meant when its name is used like this."""
        return True

    def bases(self, type: Value) -> Sequence[Values]:
        """What each direct base is, implicit ones included."""
        at = self.header_of(type)
        return [self.evaluate(base, at, "type") for base in type.symbol.definition.bases]

    def bodies(self, type: Value) -> Iterable[Place]:
        """The scopes that hold a type's own members. A language with extensions adds theirs."""
        body = type.symbol.definition.body
        return (Place(type.symbol.source, body, type.bindings),) if body else ()

    def is_open(self, type: Value) -> bool:
        """Whether this type, whatever its bases, may have members that no outline shows."""
        return False

    def type_parameters(self, symbol: Symbol) -> Sequence[Symbol]:
        source, definition = symbol.source, symbol.definition
        if not definition.body:
            return ()
        header = source.scopes[definition.body].parent
        scope = definition.body if header == definition.scope else header
        return [each for each in source.declared(scope) if each.kind == "type_parameter"]

    def container_type(self, container: Container, source: Source) -> Values:
        """The instance that gives a built-in container its members."""
        return UNKNOWN

    def instance_of(self, type: Thing) -> Values:
        if isinstance(type, Value) and type.symbol.kind in TYPE_KINDS and not type.is_instance:
            return (Value(type.symbol, True, False, type.bindings),)
        return (type,)

    def call(self, callee: Thing, at: Place) -> Values:
        if not isinstance(callee, Value) or callee.is_instance:
            return UNKNOWN
        if callee.symbol.kind in FUNCTION_KINDS:
            return self.result_of(callee)
        return (callee._replace(is_instance=True),) if callee.symbol.kind in TYPE_KINDS else UNKNOWN

    def item(self, container: Thing, how: int | str, at: Place) -> Values:
        if not isinstance(container, Container) or not container.items:
            return UNKNOWN
        if isinstance(how, str):
            return container.items[-1]
        return container.items[how] if how < len(container.items) else UNKNOWN

    def apply(self, generic: Thing, arguments: Sequence[Expr], at: Place) -> Values:
        if not isinstance(generic, Value):
            return (generic,)
        types = (self.evaluate(argument, at, "type") for argument in arguments)
        bindings = tuple(zip(self.type_parameters(generic.symbol), types, strict=False))
        return (generic._replace(bindings=bindings + generic.bindings),)

    def special(self, expr: tuple[Any, ...], at: Place, use: Use) -> Values:
        """An expression in a form of the language's own."""
        return UNKNOWN

    # Names

    def lookup(self, expr: Expr, at: Place, use: Use = "value") -> Answer:
        """The definitions that a name, member or import refers to, not yet followed."""
        if isinstance(expr, str):
            return self.name(expr, at, use)
        if expr and expr[0] == Op.MEMBER:
            owners = self.evaluate(expr[1], at, "type" if use == "type" else "value")
            answers = [self.member(owner, expr[2], use, at) for owner in owners]
            return answers[0] if len(answers) == 1 else self.any_of(answers, expr[2], owners)
        if expr and expr[0] == Op.IMPORT:
            return self.once(
                (Op.IMPORT, expr[1], at.source), lambda: self.find_module(expr[1], at.source)
            )
        return self.evaluate(expr, at, use)

    def name(self, name: str, at: Place, use: Use) -> Answer:
        source, scope, unsure = at.source, at.scope, False
        while scope >= 0:
            parent, owner = source.scopes[scope]
            answer: Answer | None = None
            if owner >= 0 and source.definitions[owner].kind in _SELF_KINDS:
                answer = self.name_in_type(name, at, scope, use)
            elif scope in source.names or source.may_hide(scope, name):
                answer = self.in_scope(Place(source, scope, at.bindings, at.receiver), name, use)
            if answer is not None and not isinstance(answer, Missing):
                if answer:
                    return answer
                unsure = True
            scope = parent
        answer = self.once((name, source, use), lambda: self.global_name(name, source, use))
        return found(answer) if unsure else answer

    def name_in_type(self, name: str, at: Place, body: int, use: Use) -> Answer:
        """A bare name, looked for in a type that encloses the place."""
        if not self.members_are_in_scope:
            return Missing(name)
        instances = self.self_at(at._replace(scope=body))
        return self.any_of([self.member(each, name, use, at) for each in instances], name, ())

    def in_scope(self, at: Place, name: str, use: Use) -> Answer:
        """Look in one scope and in what its wildcards bring."""
        source = at.source
        names = source.names.get(at.scope, {})
        if numbers := names.get(name):
            symbols = (Symbol(source, number) for number in numbers)
            fitting = tuple(
                Value(symbol, False, True, at.bindings, at.receiver)
                for symbol in symbols
                if self.fits(symbol, use)
            )
            if fitting:
                return fitting
        answer: Answer = Missing(name)
        if "*" in names:
            key = ("*", source, at.scope, name, use)
            answer = self.once(key, lambda: self.through_wildcards(at, name, use), answer)
        return found(answer) if source.may_hide(at.scope, name) else answer

    def through_wildcards(self, at: Place, name: str, use: Use) -> Answer:
        answers: list[Answer] = [Missing(name)]
        for wildcard in at.source.declared(at.scope, "*"):
            owners = self.evaluate(wildcard.definition.value, at)
            answers += [self.member(owner, name, use, at) for owner in owners] or [UNKNOWN]
        return self.any_of(answers, name, ())

    def any_of(self, answers: Sequence[Answer], name: str, owners: Values) -> Answer:
        """Yes if any says yes; no only if all say no."""
        things = tuple(dict.fromkeys(thing for answer in answers for thing in found(answer)))
        if things or not answers or not all(isinstance(each, Missing) for each in answers):
            return things
        return Missing(name, owners)

    # Members

    def member(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        if isinstance(owner, Module):
            return self.module_member(owner, name, use)
        if isinstance(owner, Container):
            types = self.container_type(owner, at.source)
            return self.any_of([self.member(type, name, use, at) for type in types], name, types)
        if owner.symbol.kind in FUNCTION_KINDS:
            return UNKNOWN
        return self.once((owner, name, use), lambda: self.type_member(owner, name, use))

    def type_member(self, owner: Value, name: str, use: Use) -> Answer:
        things: Values = ()
        unsure = False
        for type in self.lineage(owner):
            if type is None:
                unsure = True
                continue
            for body in self.bodies(type):
                answer = self.in_scope(body._replace(receiver=owner), name, use)
                things += found(answer)
                unsure = unsure or not answer
            if things and not (self.overloads_are_inherited and use == "call"):
                break
        if things or unsure or any(type and self.is_open(type) for type in self.lineage(owner)):
            return things
        return Missing(name, (owner,))

    def lineage(self, type: Value) -> Iterator[Value | None]:
        """The type, then its ancestors, each after all its heirs. None stands for unknown ones."""
        yield type
        plain = Value(type.symbol, bindings=type.bindings)
        yield from self.once(("lineage", plain), lambda: self._ancestors(plain), (None,))

    def _ancestors(self, type: Value) -> tuple[Value | None, ...]:
        ancestors: dict[Symbol | None, Value | None] = {}
        for base in self.bases(type):
            for thing in base or (None,):
                is_type = isinstance(thing, Value) and thing.symbol.kind in TYPE_KINDS
                for each in (
                    self.lineage(thing) if is_type and isinstance(thing, Value) else (None,)
                ):
                    if each is None:
                        ancestors.setdefault(None)
                    else:
                        ancestors[each.symbol] = ancestors.pop(each.symbol, each)
        return tuple(ancestors.values())

    def header_of(self, type: Value) -> Place:
        """Where a type's bases are written: its parameters are in scope, its members are not."""
        source, definition = type.symbol.source, type.symbol.definition
        scope = source.scopes[definition.body].parent if definition.body else definition.scope
        return Place(source, scope, type.bindings)

    # Values

    def evaluate(self, expr: Expr, at: Place, use: Use = "value") -> Values:
        if expr is None:
            return UNKNOWN
        return self.once((expr, at, use), lambda: self._evaluate(expr, at, use))

    def _evaluate(self, expr: str | tuple[Any, ...], at: Place, use: Use) -> Values:
        if at.source.declarations.narrowed and self._is_narrowed(expr, at):
            return UNKNOWN
        if isinstance(expr, str) or expr[0] in (Op.MEMBER, Op.IMPORT):
            return self.each(found(self.lookup(expr, at, use)), lambda x: self.follow(x, use))
        match expr[0]:
            case Op.CALL:
                return self.each(self.evaluate(expr[1], at, "call"), lambda x: self.call(x, at))
            case Op.INSTANCE:
                return self.each(self.evaluate(expr[1], at, "type"), self.instance_of)
            case Op.APPLY:
                return self._applied(expr[1], expr[2:], at, use)
            case Op.EITHER:
                options = [option for option in expr[1:] if option != _NOTHING]
                return self.each(options, lambda option: self.evaluate(option, at, use))
            case Op.NOTHING:
                return UNKNOWN
            case Op.SELF:
                return self.self_at(at)
            case Op.SELF_TYPE:
                selves = (each for each in self.self_at(at) if isinstance(each, Value))
                return tuple(each._replace(is_instance=False) for each in selves)
            case Op.SUPER:
                return self.each(self.self_at(at._replace(receiver=None)), self._as_bases)
            case Op.IN:
                return self.evaluate(expr[2], at._replace(scope=expr[1]), use)
            case Op.DEFINITION:
                return self.follow(Value(Symbol(at.source, expr[1]), False, True, *at[2:]), use)
            case Op.WRAP:
                return (Container(expr[1], tuple(self.evaluate(x, at) for x in expr[2:])),)
            case Op.ITEM:
                return self.each(self.evaluate(expr[1], at), lambda x: self.item(x, expr[2], at))
        return self.special(expr, at, use)

    def follow(self, thing: Thing, use: Use = "value") -> Values:
        """From a definition to what it stands for: a variable's value, an import's target."""
        if not isinstance(thing, Value):
            return (thing,)
        symbol = thing.symbol
        definition = symbol.definition
        if definition.kind in _FINAL_KINDS:
            if "property" in definition.traits:
                return self.result_of(thing)
            if definition.kind in FUNCTION_KINDS or thing.is_instance:
                return (thing,)
            return (Value(symbol, bindings=thing.bindings if definition.scope else ()),)
        if definition.kind == "type_parameter":
            bound = next((value for key, value in thing.bindings if key == symbol), None)
            if bound is not None:
                return bound
        if definition.scope or definition.body:
            at = Place(symbol.source, definition.body or definition.scope, *thing[3:])
        else:
            at = Place(symbol.source)
        if definition.kind in ("type", "type_parameter"):
            use = "type"
        elif definition.kind not in FORWARDING_KINDS:
            use = "value"
        return self.evaluate(definition.value, at, use)

    def result_of(self, function: Value) -> Values:
        definition = function.symbol.definition
        at = Place(function.symbol.source, definition.body or definition.scope, *function[3:])
        return self.evaluate(definition.value, at)

    def self_at(self, at: Place) -> Values:
        """The instance that `this` stands for."""
        type = next((x for x in at.source.enclosing(at.scope) if x.kind in _SELF_KINDS), None)
        if type is None:
            return UNKNOWN
        if at.receiver and (type.kind == "extension" or self.descends(at.receiver, type)):
            return (at.receiver._replace(is_instance=True),)
        if type.kind == "extension":
            header = self.header_of(Value(type, bindings=at.bindings))
            return self.evaluate((Op.INSTANCE, type.definition.value), header)
        return (Value(type, True, False, at.bindings),)

    def descends(self, type: Value, ancestor: Symbol) -> bool:
        return any(each and each.symbol == ancestor for each in self.lineage(type))

    def origins(self, thing: Thing, use: Use = "value") -> Values:
        """The definitions behind any chain of imports, exports and aliases of a type."""
        if not isinstance(thing, Value) or thing.symbol.kind not in FORWARDING_KINDS:
            return (thing,)
        definition = thing.symbol.definition

        def behind() -> Values:
            targets = self.lookup(
                definition.value, Place(thing.symbol.source, definition.scope), use
            )
            return self.each(found(targets), lambda target: self.origins(target, use))

        return self.once(("origins", thing.symbol, use), behind)

    def _applied(self, generic: Expr, arguments: Sequence[Expr], at: Place, use: Use) -> Values:
        # An alias must be bound before it is followed; anything else afterwards.
        def bind(thing: Thing) -> Values:
            if isinstance(thing, Value) and thing.symbol.kind == "type":
                return self.each(self.apply(thing, arguments, at), lambda x: self.follow(x, use))
            return self.each(self.follow(thing, use), lambda x: self.apply(x, arguments, at))

        if (isinstance(generic, tuple) and generic[0] != Op.MEMBER) or self._is_narrowed(
            generic, at
        ):
            return self.each(
                self.evaluate(generic, at, use), lambda x: self.apply(x, arguments, at)
            )
        named = self.each(found(self.lookup(generic, at, use)), lambda x: self.origins(x, use))
        return self.each(named, bind)

    def _as_bases(self, instance: Thing) -> Values:
        if not isinstance(instance, Value):
            return UNKNOWN
        return self.each(self.bases(instance), lambda base: self.each(base, self.instance_of))

    def _is_narrowed(self, expr: Expr, at: Place) -> bool:
        scope = at.scope
        while scope >= 0:
            if (scope, expr) in at.source.declarations.narrowed:
                return True
            scope = at.source.scopes[scope].parent
        return False

    @staticmethod
    def each(things: Iterable[T], step: Callable[[T], Values]) -> Values:
        """The union of a step over all alternatives: unknown as soon as one of them is."""
        union: Values = ()
        for thing in things:
            values = step(thing)
            if not values:
                return UNKNOWN
            union = tuple(dict.fromkeys(union + values)) if union else values
        return union if len(union) <= _MAX_ALTERNATIVES else UNKNOWN
