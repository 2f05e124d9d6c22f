"""Finds keyword arguments that the callee does not take."""

from __future__ import annotations

import wm
from wm import Answer, Missing, Place, Reference, Symbol, Thing, Value
from wm_plugins.languages.python.classes import ClassResolver, marked
from wm_plugins.languages.python.outliner import DECORATOR, METACLASS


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
            if decorators - {
                "dataclass",
                "final",
                "disjoint_base",
                "total_ordering",
            } or metaclasses - {"ABCMeta"}:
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
        for callee in (x for x in missing.owners if isinstance(x, Value)):
            symbol, receiver = callee.symbol, callee.receiver
            if symbol.source.file.endswith(".pyi") and (real := self.implementation(symbol.source)):
                same = [
                    x
                    for x in real.symbols(symbol.name)
                    if x.qualified_name == symbol.qualified_name
                ]
                if any(missing.name in (x.definition.keywords or ()) for x in same):
                    return None
                # Extra keywords may be passed on to something that takes this one.
                if any(x.definition.keywords is None for x in same):
                    is_certain = False
            if symbol.parent and self.is_assigned(symbol.name, [receiver or Value(symbol.parent)]):
                return None
            if receiver and not receiver.is_exact:
                is_certain = is_certain and not self._has_foreign_heirs(receiver, missing.name)
                for heir in self.subtypes(receiver.symbol):
                    for override in wm.found(
                        self.member(Value(heir, True), symbol.name, "call", at)
                    ):
                        keywords = (
                            override.symbol.definition.keywords
                            if isinstance(override, Value)
                            else None
                        )
                        if keywords is None or missing.name in keywords:
                            return None
        return missing._replace(is_certain=is_certain)

    def _has_foreign_heirs(self, receiver: Value, keyword: str) -> bool:
        """Whether a subclass in the same file of a dependency takes the keyword."""
        source = receiver.symbol.source
        return any(
            keyword in (x.definition.keywords or ())
            and x.parent
            and x.parent != receiver.symbol
            and self.descends(Value(x.parent), receiver.symbol)
            for x in source.symbols()
        )
