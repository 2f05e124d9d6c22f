"""Looks names up in blocks, classes and namespaces, within one translation unit at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import wm
from wm import UNKNOWN, Missing, Module, Place, Value
from wm_plugins.languages.cpp import standard
from wm_plugins.languages.cpp.forms import EXPANSION, word_set
from wm_plugins.languages.cpp.macros import Macros
from wm_plugins.languages.cpp.tables import MACROS, full_name, joined, outwards, table_of
from wm_plugins.languages.cpp.unit import Unit

_TYPE_LIKE = wm.TYPE_KINDS | wm.FORWARDING_KINDS | {"type", "type_parameter", "namespace"}
_BUILT_IN = word_set("asm defined typeid typeof static_assert alignof noexcept sizeof")


class NameResolver(wm.Resolver):
    members_are_in_scope = True

    def __init__(self, code: wm.Snapshot, language: wm.Language) -> None:
        super().__init__(code, language)
        self._units: dict[wm.Source, Unit] = {}
        self.unit = self._questions = Unit(code, language, f"{code.root}/")
        """Outside of `within`, this is a unit that grows by whatever is asked about."""
        self.answers = self.unit.answers

    def unit_of(self, source: wm.Source) -> Unit:
        unit = self._units.get(source)
        if unit is None:
            unit = Unit(self.code, self.language, source.file)
            unit.add(source)
            self._units[source] = unit
        return unit

    @contextmanager
    def within(self, source: wm.Source) -> Iterator[Unit]:
        """Judge names as the compiler would while it compiles this file."""
        unit = self.unit_of(source)
        outer, self.unit, self.answers = self.unit, unit, unit.answers
        try:
            yield unit
        finally:
            self.unit, self.answers = outer, outer.answers

    @property
    def is_question(self) -> bool:
        return self.unit is self._questions

    @property
    def macros(self) -> Macros:
        if Macros not in self.answers:
            self.answers[Macros] = Macros(self.unit)
        macros: Macros = self.answers[Macros]
        return macros

    def fits(self, symbol: wm.Symbol, use: wm.Use) -> bool:
        definition = symbol.definition
        if definition.kind == "extension" or "constructor" in definition.traits:
            return False
        return use != "type" or definition.kind in _TYPE_LIKE

    def complete(self, symbols: Sequence[wm.Symbol]) -> list[wm.Symbol]:
        """Forward declarations give way to definitions, and one namespace stands for all."""
        defined = [each for each in symbols if "forward" not in each.definition.traits]
        if symbols and not defined:
            name, path = symbols[0].name, full_name(symbols[0])
            defined = [each for each in self.unit.outlying(name) if full_name(each) == path]
        if defined and all(each.kind == "namespace" for each in defined):
            return defined[:1]
        if all("specialisation" in each.definition.traits for each in defined):
            # They are all there is only if the file that declares the template specialises it.
            declared = [each for each in symbols if each not in defined]
            homes = {each.source for each in declared} & {each.source for each in defined}
            return defined if homes else declared
        return defined

    # Bare names

    def name(self, name: str, at: Place, use: wm.Use) -> wm.Answer:
        if name == "std" and use == "type":
            return (Module(name),)
        if self.is_question:
            self.unit.add(at.source)
        answer = self._bare_name(name, at, use)
        if isinstance(answer, Missing) and use == "type":
            # An argument that looks like a type may be a value.
            return answer if isinstance(self._bare_name(name, at, "value"), Missing) else UNKNOWN
        return answer

    def _bare_name(self, name: str, at: Place, use: wm.Use) -> wm.Answer:
        source, scope, is_sure = at.source, at.scope, True
        paths = table_of(source).paths
        while scope not in paths:
            parent, owner = source.scopes[scope]
            definition = source.definitions[owner] if owner >= 0 else None
            answer: wm.Answer | None = None
            if definition and definition.kind in ("class", "extension"):
                answer = self.name_in_type(name, at, scope, use)
            elif (names := source.names.get(scope)) and (name in names or "*" in names):
                answer = self.in_scope(Place(source, scope, at.bindings, at.receiver), name, use)
            if not wm.found(answer or UNKNOWN) and definition and "expanded" in definition.traits:
                answer = self._from_fixture(name, definition, source, use)
            if answer and not isinstance(answer, Missing):
                return answer
            is_hidden = scope in source.declarations.open_scopes or (
                EXPANSION in source.names.get(scope, ())
                and self.macros.may_spell(name, Place(source, scope))
            )
            if answer == UNKNOWN or is_hidden:
                is_sure = False
            scope = parent
        key = (name, paths[scope], use, source.is_dependency and source)
        answer = self.once(key, lambda: self._from_namespace(name, paths[scope], use, source))
        if is_sure:
            return answer
        # A member of an unknown base may hide it, which seldom happens but to a variable.
        things = wm.found(answer)
        is_firm = any(isinstance(x, Value) and x.symbol.kind != "variable" for x in things)
        return things if use == "type" or is_firm else UNKNOWN

    def _from_fixture(
        self, name: str, body: wm.Definition, source: wm.Source, use: wm.Use
    ) -> wm.Values:
        """The body after `MACRO(Class, ...)` is most likely that of a subclass's method."""
        at = Place(source, body.scope)
        types = self.evaluate(body.keywords[0], at, "type") if body.keywords else UNKNOWN
        classes = (x._replace(is_instance=True) for x in types if isinstance(x, Value))
        return self.each(classes, lambda x: wm.found(self.member(x, name, use, at)))

    def name_in_type(self, name: str, at: Place, body: int, use: wm.Use) -> wm.Answer:
        return self.once(
            ("in type", name, at.source, body, use, at.bindings, at.receiver),
            lambda: self._name_in_type(name, at._replace(scope=body), use),
        )

    def _name_in_type(self, name: str, at: Place, use: wm.Use) -> wm.Answer:
        owner = at.source.owner(at.scope)
        assert owner is not None
        selves = self.self_at(at)
        answers = [self.member(each, name, use, at) for each in selves]
        if owner.kind == "extension" and not any(map(wm.found, answers)):
            # The body of `A::B::f` also sees what is around `A::B`.
            for each in selves:
                if isinstance(each, Value):
                    answers.append(self._bare_name(name, self.header_of(each), use))
                elif isinstance(each, Module):
                    answers.append(self._from_namespace(name, each.name, use, at.source))
        return self.any_of(answers, name, ())

    def _from_namespace(self, name: str, path: str, use: wm.Use, source: wm.Source) -> wm.Answer:
        if source.is_dependency:
            return self._from_dependency(name, path, use, source)
        if macros := self.unit.macros(name):
            return tuple(map(Value, macros))
        things: wm.Values = ()
        for outer in outwards(path):
            things += self._declared(outer, name, use)
            if not all(_is_late(each, source) for each in things):
                break
        return things or self._undeclared(name, path, use)

    def _from_dependency(self, name: str, path: str, use: wm.Use, source: wm.Source) -> wm.Answer:
        own = table_of(source).names.get(name, ())
        for outer in outwards(path):
            symbols = [wm.Symbol(source, number) for where, number in own if where == outer]
            symbols = [x for x in symbols if self.fits(x, use) and x.kind != "import"]
            if symbols := symbols or self.unit.externals.types(joined(outer, name)):
                return tuple(map(Value, self.complete(symbols)))
        return UNKNOWN

    def _undeclared(self, name: str, path: str, use: wm.Use) -> wm.Answer:
        """A bare name that the project's namespaces around it do not declare."""
        unit = self.unit
        elsewhere = [x for group in unit.named(name).values() for x in group if self.fits(x, use)]
        if use == "call" and elsewhere and all(x.kind == "function" for x in elsewhere):
            return tuple(map(Value, elsewhere))  # found through the arguments' namespaces
        if use == "type" and unit.externals.has_namespace(name):
            return (Module(name),)
        used = [x for outer in outwards(path) for x in self._searched(outer)]
        if "std" in used and f"std::{name}" in standard.KNOWN:
            return standard.holding(f"std::{name}")
        if unit.externals.has_word(name):
            is_clear = use == "type" and not elsewhere and not any(map(self._is_external, used))
            return standard.holding(name) if is_clear else UNKNOWN
        if elsewhere or None in used or unit.absent or unit.lacks_standard_library:
            return UNKNOWN
        # A build can define any macro, and the compiler has its own names.
        is_special = name.isupper() or name.startswith("_") or name in _BUILT_IN
        return UNKNOWN if is_special or self.may_be_hidden(name) else Missing(name)

    def may_be_hidden(self, name: str) -> bool:
        """Whether something in the unit that has no outline could declare it in a namespace."""
        for source, table in self.unit.tables.items():
            if name in source.declarations.loose_words:
                return True
            if table.is_damaged and (source.symbols(name) or not source.definitions):
                return True
        return self.macros.may_declare(name)

    # Namespaces

    def _searched(self, path: str) -> Sequence[str | None]:
        """A namespace and all that it takes names from. None stands for an unknown one."""
        return self.once(("searched", path), lambda: self._nominated(path), (path,))

    def _nominated(self, path: str) -> Sequence[str | None]:
        paths: list[str | None] = [path]
        for symbol in self.unit.named("*").get(path, ()):
            if symbol.kind == "namespace":
                paths += self._searched(joined(path, symbol.name))
                continue
            for target in self._namespaces_of(symbol, path):
                paths += self._searched(target) if target is not None else [None]
        return list(dict.fromkeys(paths))

    def _namespaces_of(self, directive: wm.Symbol, path: str) -> Sequence[str | None]:
        """Found by spelling alone, since the lookup of any other name depends on the answer."""
        written = (wm.dotted(directive.definition.value) or "").replace(".", "::")
        outer, _, name = written.rpartition("::")
        holders = self.unit.named(name)
        for around in outwards(path):
            holder = joined(around, outer) if outer else around
            if any(each.kind == "namespace" for each in holders.get(holder, ())):
                return [joined(holder, name)]
        return [written if written and self._is_external(written) else None]

    def _is_external(self, path: str | None) -> bool:
        """Whether headers from outside the project declare names in this namespace."""
        root = (path or "").partition("::")[0]
        return root == "std" or bool(root and self.unit.externals.has_namespace(root))

    def _declared(self, path: str, name: str, use: wm.Use) -> wm.Values:
        groups = self.unit.named(name)
        if not groups:
            return UNKNOWN
        symbols = [
            x for each in self._searched(path) if each is not None for x in groups.get(each, ())
        ]
        return tuple(map(Value, self.complete([x for x in symbols if self.fits(x, use)])))

    def module_member(self, module: Module, name: str, use: wm.Use) -> wm.Answer:
        if self.is_question:
            self._prepare_question(name)
        key = (module.name, name, use, "in namespace")
        answer = self.once(key, lambda: self._in_namespace(module.name, name, use))
        files = [x for x in module.sources if self.module_name(x) == module.name]
        symbols = (symbol for x in files for symbol in x.symbols(name))
        return tuple(Value(x) for x in symbols if self.fits(x, use)) or answer

    def _in_namespace(self, path: str, name: str, use: wm.Use) -> wm.Answer:
        unit, searched, full = self.unit, self._searched(path), joined(path, name)
        if path != "std" and (things := self._declared(path, name, use)):
            return things
        if not path:
            return self._undeclared(name, path, use)
        if use == "type" and self._is_external(path) and unit.externals.has_namespace(name):
            return (Module(full),)
        if self.is_question and (symbols := unit.externals.definitions(full)):
            return tuple(map(Value, symbols))
        if full in standard.KNOWN and not self.is_question:
            return standard.holding(full)
        is_external = any(map(self._is_external, searched))
        if is_external and unit.externals.has_word(name):
            is_clear = use != "value" and len(searched) == 1 and not self.is_question
            return standard.holding(full) if is_clear else UNKNOWN
        if is_external and name.startswith("_"):
            return UNKNOWN  # private to some implementation
        if None in searched or unit.may_lack_part_of(path, is_external=is_external):
            return UNKNOWN
        if self.may_be_hidden(name) or any(self._may_have_moved(name, use, searched)):
            return UNKNOWN
        holders = unit.named(path.rpartition("::")[2]).get(path.rpartition("::")[0], ())
        sources = () if is_external else tuple(dict.fromkeys(each.source for each in holders))
        return Missing(name, (Module(path, sources),), is_certain=not is_external)

    def _may_have_moved(
        self, name: str, use: wm.Use, searched: Sequence[str | None]
    ) -> Iterator[bool]:
        """For each definition of the name, whether it could be in one of these namespaces."""
        for path, symbols in self.unit.named(name).items():
            yield path == MACROS or path in searched
            yield from (self.macros.may_open_namespace(each.source) for each in symbols)
            yield any(table.is_damaged for table in self.unit.tables.values())

    def _prepare_question(self, name: str) -> None:
        """Bring in the files that could answer, and through them their headers."""
        for source in self.code.search(self.language, defines=name):
            self.unit.add(source)
        for source in self.code.search(self.language, sample=8, uses=name):
            self.unit.add(source)
        self._include_installed(f"<{name}")

    def _include_installed(self, *headers: str) -> None:
        for header in headers:
            if self.unit.search.find(header, "", is_needed=False):
                self.unit.include(header, "")


def _is_late(thing: wm.Thing, source: wm.Source) -> bool:
    """Whether it is a type that this file defines after it has used the name."""
    if not isinstance(thing, Value):
        return False
    return thing.symbol.source is source and "late" in thing.symbol.definition.traits
