"""Finds keyword arguments that the callee does not take."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import wm
from wm import Answer, Missing, Place, Reference, Symbol, Thing, Value
from wm_plugins.languages.python.classes import ClassResolver, marked
from wm_plugins.languages.python.outliner import DECORATOR, METACLASS

_KEEP_THE_CONSTRUCTOR = {"dataclass", "final", "disjoint_base", "total_ordering"}


class KeywordResolver(ClassResolver):
    def unknown_keywords(self, callees: Answer, reference: Reference, at: Place) -> list[Missing]:
        accepted: set[str] = set()
        owners: list[Thing] = []
        for callee in self.evaluate(reference.expr, at, "call"):
            signatures = self._signatures(callee)
            if signatures is None:
                return []
            for signature in signatures:
                accepted.update(self.keywords_of(signature.symbol))
            owners += signatures
        unknown = [word for word in reference.keywords if word not in accepted] if owners else []
        return [Missing(word, tuple(owners), "keyword") for word in unknown]

    def keywords_of(self, symbol: Symbol) -> tuple[str, ...]:
        if symbol.kind != "class":
            return symbol.definition.keywords or ()
        return tuple(x.name for x in self.members(Value(symbol)) if x.kind == "field")

    def _signatures(self, callee: Thing) -> list[Value] | None:
        """The functions, or the record class, whose keywords apply; None if any could be taken."""
        if not isinstance(callee, Value) or callee.is_instance:
            return None
        if callee.symbol.kind == "class":
            functions = self._constructors(callee)
        else:
            receiver = callee.receiver
            for type in self.lineage(receiver) if receiver else ():
                if type is None or self.is_open(type):
                    return None  # what is not seen may override it
                if type.symbol == callee.symbol.parent:
                    break
            functions = [callee]
        closed = all(
            x.symbol.kind == "class" or x.symbol.definition.keywords is not None for x in functions
        )
        return functions if functions and closed else None

    def _constructors(self, callee: Value) -> list[Value]:
        types = [each for each in self.lineage(callee) if each]
        if not callee.is_exact or len(types) != len(list(self.lineage(callee))):
            return []
        for type in types:
            decorators = {wm.last_name(x) for x in marked(type, DECORATOR)}
            metaclasses = {wm.last_name(x) for x in marked(type, METACLASS)}
            if decorators - _KEEP_THE_CONSTRUCTOR or metaclasses - {"ABCMeta"}:
                return []
        constructors: list[Value] = []
        for name in ("__init__", "__new__"):
            for type in types:
                symbols = type.symbol.source.declared(type.symbol.definition.body, name)
                is_record = "dataclass" in map(wm.last_name, marked(type, DECORATOR))
                if name == "__init__" and (is_record or type.symbol.name == "NamedTuple"):
                    constructors.append(callee)
                    symbols = symbols if is_record else []
                elif not symbols:
                    continue
                if any(symbol.kind != "method" for symbol in symbols):
                    return []
                constructors += [Value(symbol) for symbol in symbols if self.fits(symbol, "call")]
                break
        return constructors

    def confirm_keyword(self, missing: Missing, at: Place) -> Missing | None:
        is_certain = True
        for callee in (owner for owner in missing.owners if isinstance(owner, Value)):
            symbol, receiver = callee.symbol, callee.receiver
            real = self._behind_stub(symbol)
            if any(missing.name in (each.definition.keywords or ()) for each in real):
                return None
            if symbol.parent and self.is_assigned(symbol.name, [receiver or Value(symbol.parent)]):
                return None
            if any(_takes(each, missing.name) for each in self._overrides(callee, at)):
                return None
            # The real code may pass extra keywords on to something that takes this one.
            is_certain = is_certain and not any(_takes(each, missing.name) for each in real)
        return missing._replace(is_certain=is_certain)

    def _behind_stub(self, symbol: Symbol) -> list[Symbol]:
        real = self.implementation(symbol.source) if symbol.source.file.endswith(".pyi") else None
        same_name = real.symbols(symbol.name) if real else []
        return [each for each in same_name if each.qualified_name == symbol.qualified_name]

    def _overrides(self, method: Value, at: Place) -> Iterator[Symbol]:
        """Those in the project, and those beside a dependency's class."""
        name, receiver = method.symbol.name, method.receiver
        if receiver is None or receiver.is_exact:
            return
        nearby = filter(None, (each.parent for each in receiver.symbol.source.symbols(name)))
        heirs = [each for each in nearby if self.descends(Value(each), receiver.symbol)]
        for heir in chain(heirs, self.subtypes(receiver.symbol)):
            members = wm.found(self.member(Value(heir, True), name, "call", at))
            yield from (member.symbol for member in members if isinstance(member, Value))


def _takes(function: Symbol, keyword: str) -> bool:
    keywords = function.definition.keywords
    return keywords is None or keyword in keywords
