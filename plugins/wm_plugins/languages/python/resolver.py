"""Decides when a Python name or keyword is really missing."""

from __future__ import annotations

import re
from itertools import chain
from typing import Any

import wm
from wm import Answer, Missing, Module, Op, Place, Reference, Source, Symbol, Thing, Value
from wm_plugins.languages.python.classes import ClassResolver, is_stdlib, marked
from wm_plugins.languages.python.environment import typeshed
from wm_plugins.languages.python.outliner import DECLARED, DECORATOR, FIXTURE, METACLASS

# Special, mangled and enum names, and what a test's mock adds to anything that it replaces.
_IMPLICIT = re.compile(
    r"__\w+__|_\w+__\w+|_[a-z]\w*_|assert_(?:called|awaited|not|any|has)\w*|return_value"
    r"|side_effect|called|call_(?:count|args\w*)|await_(?:count|args\w*)|mock_calls|reset_mock"
)
_MIXIN = re.compile(r"Mix[Ii]n")


class PythonResolver(ClassResolver):
    is_dynamic = True

    def special(self, expr: tuple[Any, ...], at: Place, use: wm.Use) -> wm.Values:
        if expr[0] == DECLARED:
            declared = self.evaluate(expr[1], at)
            return declared and tuple(dict.fromkeys(declared + self.evaluate(expr[2], at)))
        if expr[0] != FIXTURE:
            return super().special(expr, at, use)
        asking = at.source.owner(at.scope)
        conftests = (
            self.code.source(f"{x}/conftest.py") for x in self.code.folders_above(at.source.file)
        )
        for source in filter(None, chain([at.source], conftests)):
            fixtures = [
                x
                for x in source.symbols(expr[1])
                if "fixture" in x.definition.traits and x != asking
            ]
            if fixtures:
                return self.each(map(Value, fixtures), self.result_of)
        return wm.UNKNOWN

    def call(self, callee: Thing, at: Place) -> wm.Values:
        is_fixture = isinstance(callee, Value) and "fixture" in callee.symbol.definition.traits
        return wm.UNKNOWN if is_fixture else super().call(callee, at)

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        name = missing.name
        if missing.what == "keyword":
            return self._confirm_keyword(missing, at)
        if not missing.owners:
            return (
                None
                if self.is_assigned(name, self.evaluate((Op.IMPORT, "builtins"), at))
                else missing
            )
        if _IMPLICIT.fullmatch(name) or any(self._is_implemented(name, x) for x in missing.owners):
            return None
        is_import = missing.what == "module" or (reference and reference.use == "import")
        for module in missing.owners if is_import else ():
            could_hold = isinstance(module, Module) and (module.folders or missing.what == "module")
            if (
                could_hold
                and isinstance(module, Module)
                and self.may_appear(module, name, at.source)
            ):
                return None
        if reference and self._may_be_mixed_in(reference, at):
            return None
        confirmed = super().confirm(missing, reference, at)
        return confirmed and self._allowing_for_subclasses(confirmed) if reference else confirmed

    def _may_be_mixed_in(self, reference: Reference, at: Place) -> bool:
        """Whether `self.x` or `super().x` could come from a class that is mixed with this one."""
        type = next((x for x in at.source.enclosing(at.scope) if x.kind == "class"), None)
        if type is None or not isinstance(reference.expr, tuple):
            return False
        if reference.expr[1] == (Op.SUPER,):
            is_root = len(list(self.lineage(Value(type)))) <= 2
            if is_root or any(len(self.bases(Value(heir))) > 1 for heir in self.subtypes(type)):
                return True
        elif not self.is_on_self(reference, at):
            return False
        own = [x for x in self.lineage(Value(type)) if x and not is_stdlib(x.symbol)]
        is_mixin = all(_MIXIN.search(x.symbol.name) for x in own)
        return is_mixin and not any(True for _ in self.subtypes(type))

    def _is_implemented(self, name: str, owner: Thing) -> bool:
        """Stubs leave out private and undocumented names, so the real code has the last word."""
        if isinstance(owner, Value):
            stubs = [
                (x.symbol.source, True)
                for x in self.lineage(owner)
                if x and x.symbol.name != "object"
            ]
        else:
            stubs = [(source, False) for source in wm.sources_of(owner)]
        for stub, is_member in stubs:
            if not stub.file.endswith(".pyi") or not stub.is_dependency:
                continue
            real = self.implementation(stub)
            if name.startswith("_"):
                return True
            if real is None:
                continue
            if not stub.file.startswith(typeshed()) and real.may_hide(0, name):
                return True
            if is_member and self._class_has(real, name, owner):
                return True
            if not is_member and self._module_has(real, name, stub):
                return True
        return False

    def _class_has(self, real: Source, name: str, owner: Thing) -> bool:
        assert isinstance(owner, Value)
        classes = [
            x for each in self.lineage(owner) if each for x in real.symbols(each.symbol.name)
        ]
        for type in (Value(x, True) for x in classes if x.kind == "class"):
            answer = self.type_member(type, name, "value")
            if wm.found(answer) or (not answer and not is_stdlib(owner.symbol)):
                return True
        return False

    def _module_has(self, real: Source, name: str, stub: Source) -> bool:
        answer = self.module_member(Module("", (real,)), name, "value")
        return bool(wm.found(answer)) or (not answer and not stub.file.startswith(typeshed()))

    def _allowing_for_subclasses(self, missing: Missing) -> Missing | None:
        """A value that is only declared as a dependency's class may be of a subclass from there."""
        for owner in missing.owners:
            if (
                not isinstance(owner, Value)
                or owner.is_exact
                or not owner.symbol.source.is_dependency
            ):
                continue
            source = owner.symbol.source
            if source is self.builtins and not owner.symbol.name.endswith(("Error", "Exception")):
                continue
            if any(
                self.descends(Value(x.parent), owner.symbol)
                for x in source.symbols(missing.name)
                if x.parent and x.parent.kind == "class"
            ):
                return None
            library = self.library_at(self.package_of(source))
            if any(wm.libraries_with(missing.name, [library], self.code)):
                is_abstract = source is self.builtins or self.module_name(source) in (
                    "typing",
                    "io",
                    "_io",
                )
                return None if is_abstract else missing._replace(is_certain=False)
        return missing

    # Keyword arguments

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

    def _confirm_keyword(self, missing: Missing, at: Place) -> Missing | None:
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
