"""Decides when a Python name is really missing."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

import wm
from wm import Missing, Module, Op, Place, Reference, Source, Symbol, Thing, Value
from wm_plugins.languages.python.classes import is_stdlib, marked
from wm_plugins.languages.python.environment import typeshed
from wm_plugins.languages.python.keywords import KeywordResolver
from wm_plugins.languages.python.modules import serves_any_name
from wm_plugins.languages.python.outliner import DECLARED, DECORATOR, FIXTURE, METACLASS

# Special, mangled and enum names, and what a test's mock adds to anything that it replaces.
_IMPLICIT = re.compile(
    r"__\w+__|_\w+__\w+|_[a-z]\w*_|assert_(?:called|awaited|not|any|has)\w*|return_value"
    r"|side_effect|called|call_(?:count|args\w*)|await_(?:count|args\w*)|mock_calls|reset_mock"
)
_MADE_BY_AN_ORM = re.compile(r"get_\w+_display|get_(?:next|previous)_by_\w+|[gs]et_\w+_order")
_TEMPLATE = re.compile(r"""(?:["'](\w*)(?:%s|\{[^{}]*\}|["'] \+ \w+(?: \+ ["'])?)|\+ ["'])(\w*)""")
_SELDOM_SUBCLASSED = {"str", "bytes", "int", "float", "bool", "list", "set", "frozenset"}
_ABSTRACT_MODULES = {"builtins", "typing", "io", "_io", "os"}
_MAKES_A_CLASS = re.compile(r"\btype\([^,()]+,\s*[\w(]")
_MIXIN = re.compile(r"Mix[Ii]n")


class PythonResolver(KeywordResolver):
    is_dynamic = True

    def special(self, expr: tuple[Any, ...], at: Place, use: wm.Use) -> wm.Values:
        if expr[0] == DECLARED:
            return self._declared(expr[1], expr[2], at)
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

    def _declared(self, annotation: wm.Expr, value: wm.Expr, at: Place) -> wm.Values:
        declared, assigned = self.evaluate(annotation, at), self.evaluate(value, at)
        if not assigned and isinstance(value, tuple) and value[0] == Op.CALL:
            callees = self.evaluate(value[1], at, "call")
            if any(isinstance(x, Value) and x.symbol.kind == "class" for x in callees):
                return wm.UNKNOWN  # a proxy that only poses as the declared type
        return declared and tuple(dict.fromkeys(declared + assigned))

    def call(self, callee: Thing, at: Place) -> wm.Values:
        is_fixture = isinstance(callee, Value) and "fixture" in callee.symbol.definition.traits
        return wm.UNKNOWN if is_fixture else super().call(callee, at)

    def comes_with_language(self, module: str) -> bool:
        return module.partition(".")[0] in sys.stdlib_module_names

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        name = missing.name
        if missing.what == "keyword":
            return self.confirm_keyword(missing, at)
        if not missing.owners:
            return (
                None
                if self.is_assigned(name, self.evaluate((Op.IMPORT, "builtins"), at))
                else missing
            )
        implemented = [self._is_implemented(name, owner) for owner in missing.owners]
        if _IMPLICIT.fullmatch(name) or any(implemented):
            return None
        if None in implemented:
            missing = missing._replace(is_certain=False)
        is_import = missing.what == "module" or (reference and reference.use == "import")
        for module in missing.owners if is_import else ():
            could_hold = isinstance(module, Module) and (module.folders or missing.what == "module")
            if (
                could_hold
                and isinstance(module, Module)
                and self.may_appear(module, name, at.source)
            ):
                return None
        if any(self._is_set_by_its_package(name, owner) for owner in missing.owners):
            return None
        if reference and self._may_be_mixed_in(reference, at):
            return None
        confirmed = super().confirm(_allowing_for_recasts(missing), reference, at)
        if confirmed is None or reference is None:
            return confirmed
        is_call = reference.use == "call"
        owners = [x for x in missing.owners if isinstance(x, Value)]
        traits = (x.definition.traits for owner in owners for x in self._shapers(owner))
        if not is_call and any("patches instances" in each for each in traits):
            return None
        texts = (self.code.text(file) or "" for file in {x.symbol.source.file for x in owners})
        quoted = re.compile(rf"[\"']{re.escape(name)}[\"']\s*:")
        # As in `type(name, bases, {"limit": 3})`.
        if any(quoted.search(x) and (not is_call or _MAKES_A_CLASS.search(x)) for x in texts):
            return None
        return self._allowing_for_subclasses(confirmed, is_call)

    def must_be_written_somewhere(self, reference: Reference, source: Source) -> bool:
        """Also on a class that `setattr`, a decorator or a metaclass adds names to."""
        name, expr, at = reference.name, reference.expr, Place(source, reference.scope)
        is_made = _IMPLICIT.fullmatch(name) or _MADE_BY_AN_ORM.fullmatch(name)
        if is_made or not isinstance(expr, tuple):
            return False
        if not (owners := self.evaluate(expr[1], at)):
            return super().must_be_written_somewhere(reference, source)
        classes = [x for x in owners if isinstance(x, Value) and x.symbol.kind == "class"]
        if len(classes) < len(owners) or wm.found(self.lookup(expr, at, "call")):
            return False
        if any(None in self.lineage(each) for each in classes):
            return False
        shapers = [symbol for each in classes for symbol in self._shapers(each)]
        if any(serves_any_name(x.source, x.definition.body) for x in shapers):
            return False
        sources = {symbol.source for symbol in shapers if not is_stdlib(symbol)}
        return not any(self._could_spell(name, each) for each in sources)

    def _shapers(self, owner: Value) -> Iterator[Symbol]:
        """The classes, metaclasses and decorators that make an owner what it is."""
        for type in filter(None, self.lineage(owner)):
            yield type.symbol
            for expr in (*marked(type, METACLASS), *marked(type, DECORATOR)):
                callee = expr[1] if expr and expr[0] == Op.CALL else expr
                for shaper in self.evaluate(callee, self.header_of(type)):
                    if isinstance(shaper, Value):
                        yield from (each.symbol for each in self.lineage(shaper) if each)

    def _could_spell(self, name: str, source: Source) -> bool:
        """Whether a file builds names like this one, as `f"get_{field}"` does."""
        templates = _TEMPLATE.findall(self.code.text(source.file) or "")
        return any(
            len(start + end) > 2 and name.startswith(start) and name.endswith(end)
            for start, end in templates
        )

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

    def _is_implemented(self, name: str, owner: Thing) -> bool | None:
        """Stubs leave out private and undocumented names, so the real code has the last word.

        None if that code is too dynamic to tell, although it never mentions the name.
        """
        types = [x.symbol for x in self.lineage(owner) if x] if isinstance(owner, Value) else []
        sources = {x.source for x in types if x.name != "object"} if types else self._parts(owner)
        verdict: bool | None = False
        for stub in (x for x in sources if x.is_dependency and x.file.endswith(".pyi")):
            if name.startswith("_"):
                return True
            if (real := self.implementation(stub)) is None:
                continue
            classes = [x for type in types for x in real.symbols(type.name) if x.kind == "class"]
            twins: list[Thing] = (
                [Value(x, True) for x in classes] if types else [Module("", (real,))]
            )
            answers = [self.member(twin, name, "value", Place(real)) for twin in twins]
            if any(map(wm.found, answers)):
                return True
            if not all(answers) and not stub.file.startswith(typeshed()):
                if re.search(rf"\b{re.escape(name)}\b", self.code.text(real.file) or ""):
                    return True
                verdict = None
        return verdict

    def _parts(self, module: Thing) -> Iterator[Source]:
        """A module's files, and those that it takes every name from, as `os.path` does."""
        for source in wm.sources_of(module):
            yield source
            for wildcard in source.declared(0, "*"):
                brought = self.evaluate(wildcard.definition.value, Place(source))
                yield from (x for each in brought for x in wm.sources_of(each))

    def _is_set_by_its_package(self, name: str, owner: Thing) -> bool:
        """As in `pkg.version = ...` or `Frame.plot = ...`, from another file of a dependency."""
        sources = (x for x in wm.sources_of(owner) if x.is_dependency)
        packages = {self.package_of(source) for source in sources} - {typeshed()}
        word = re.escape(name)
        assigned = re.compile(rf"\.{word}(?<!self\.{word}) = |setattr\([\w.]+, [\"']{word}[\"']")
        libraries = wm.libraries_with(name, map(self.library_at, packages), self.code)
        files = (file for library in libraries for file in library.files())
        return any(assigned.search(self.code.text(file) or "") for file in files)

    def _allowing_for_subclasses(self, missing: Missing, is_call: bool) -> Missing | None:
        """A dependency's object may be of a subclass from there, or be given attributes there."""
        for owner in missing.owners:
            if not isinstance(owner, Value) or not owner.symbol.source.is_dependency:
                continue
            source = owner.symbol.source
            if owner.is_exact and (is_call or not owner.is_instance):
                continue
            if source is self.builtins and owner.symbol.name in _SELDOM_SUBCLASSED:
                continue
            library = self.library_at(self.package_of(source))
            is_heard_of = any(wm.libraries_with(missing.name, [library], self.code))
            # Anything can be an exception, a mapping or a stream without saying so.
            is_abstract = self.module_name(source) in _ABSTRACT_MODULES and not owner.is_exact
            if is_abstract and (is_heard_of or not is_call):
                return None
            if is_heard_of and not (is_call or is_stdlib(owner.symbol)):
                return None
            if is_heard_of and self._subclass_has(missing.name, owner.symbol, library):
                return None
            if is_abstract or not is_call:
                missing = missing._replace(is_certain=False)
        return missing

    def _subclass_has(self, name: str, type: Symbol, library: wm.Library) -> bool:
        definition = re.compile(rf"(?m)^ +(?:(?:async )?def )?{re.escape(name)}\b")
        files = (file for file in library.files() if definition.search(self.code.text(file) or ""))
        members = (
            x for source in filter(None, map(self.code.source, files)) for x in source.symbols(name)
        )
        return any(x.parent and self.descends(Value(x.parent), type) for x in members)


def _allowing_for_recasts(missing: Missing) -> Missing:
    """A class whose file says `obj.__class__ = cls` makes objects of its subclasses too."""

    def is_recast(owner: Value) -> bool:
        references = owner.symbol.source.references
        return any(x.name == "__class__" and x.use == "store" for x in references)

    owners = (
        x._replace(is_exact=False) if isinstance(x, Value) and is_recast(x) else x
        for x in missing.owners
    )
    return missing._replace(owners=tuple(owners))
