"""Java's rules for what a name means: scopes, imports, inheritance and access."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import wm
from wm import (
    UNKNOWN,
    Answer,
    Missing,
    Module,
    Place,
    Source,
    Symbol,
    Thing,
    Use,
    Value,
    Values,
)
from wm_plugins.languages.java import forms, jdk
from wm_plugins.languages.java.forms import package_of
from wm_plugins.languages.java.packages import Classpath, root_of

_TYPES = wm.TYPE_KINDS | {"type_parameter"}


class NameResolver(wm.Resolver):
    members_are_in_scope = True
    overloads_are_inherited = True

    def __init__(self, code: wm.Snapshot, language: wm.Language) -> None:
        super().__init__(code, language)
        self._by_root: dict[str, Classpath] = {}
        self._by_source: dict[Source, Classpath] = {}
        self._blocks: dict[Source, tuple[set[str], list[int]]] = {}

    def classpath(self, source: Source) -> Classpath:
        """A dependency's file is read with the classpath that first led to it."""
        if source not in self._by_source:
            root = root_of(source)
            if source.is_dependency or not f"{root}/".startswith(f"{self.code.root}/"):
                root = self.code.root
            if root not in self._by_root:
                self._by_root[root] = Classpath(self.code, self.language, root)
            self._by_source[source] = self._by_root[root]
        return self._by_source[source]

    # Packages

    def find_module(self, specifier: str, source: Source) -> Answer:
        classpath = self.classpath(source)
        package = self.once((classpath, specifier), lambda: classpath.package(specifier), None)
        if package is None:
            return UNKNOWN
        parent, _, last = specifier.rpartition(".")
        is_empty = not classpath.folders(specifier) and not classpath.archives_with(specifier)
        # A class may be named like a package.
        lowercase = self.top_level(parent, last, classpath) if is_empty else None
        return (package,) if lowercase is None else lowercase

    def top_level(self, package: str, name: str, classpath: Classpath) -> Values | None:
        """None if no such class was seen."""

        def find() -> Values | None:
            symbols = classpath.find(package, name)
            for symbol in symbols or ():
                if symbol.source.is_dependency:
                    self._by_source.setdefault(symbol.source, classpath)
            return None if symbols is None else tuple(map(Value, symbols))

        return self.once((classpath, package, name), find)

    def member(self, owner: Thing, name: str, use: Use, at: Place) -> Answer:
        if not isinstance(owner, Module):
            return super().member(owner, name, use, at)
        if owner.sources and owner.name == self.module_name(owner.sources[0]):
            types = map(Value, owner.sources[0].declared(0, owner.name.rpartition(".")[2]))
            return self.any_of([self.member(x, name, use, at) for x in types], name, (owner,))
        classpath = self.classpath(at.source)
        if (classes := self.top_level(owner.name, name, classpath)) is not None:
            return classes
        if classpath.exists(subpackage := f"{owner.name}.{name}"):
            return self.find_module(subpackage, at.source)
        return UNKNOWN if owner.is_open or not name[:1].isupper() else Missing(name, (owner,))

    # Bare names

    def fits(self, symbol: Symbol, use: Use) -> bool:
        kind = symbol.kind
        if kind == "import":
            # Static imports of one name add up, and may bring a field, a method or a class.
            return use != "call" and "static" not in symbol.definition.traits
        if use == "call":
            return kind == "method"
        if use == "type":
            return kind in _TYPES
        return use == "import" or kind != "method"

    def name(self, name: str, at: Place, use: Use) -> Answer:
        source = at.source
        if source not in self._blocks:
            self._blocks[source] = _blocks_of(source)
        local_names, type_bodies = self._blocks[source]
        if name not in local_names:
            # It means the same throughout a class.
            body = Place(source, type_bodies[at.scope], at.bindings)
            return self.once((body, name, use), lambda: wm.Resolver.name(self, name, body, use))
        answer = super().name(name, at, use)
        first = answer[0] if answer else None
        if isinstance(first, Value) and "pattern" in first.symbol.definition.traits:
            # Where the pattern has not matched, its name means what it did before.
            outer = at.source.scopes[first.symbol.definition.scope].parent
            return (*wm.found(answer), *wm.found(self.name(name, at._replace(scope=outer), use)))
        return answer

    def name_in_type(self, name: str, at: Place, body: int, use: Use) -> Answer:
        type = Value(Symbol(at.source, at.source.scopes[body].owner), True)
        answer = self._inherited(type, name, use)
        if at.bindings and wm.found(answer):
            return self._inherited(type._replace(bindings=at.bindings), name, use)
        return answer

    def _inherited(self, type: Value, name: str, use: Use) -> Answer:
        """The members that a type declares or inherits, which a base's private ones are not."""

        def look() -> Answer:
            body = Place(type.symbol.source, type.symbol.definition.body, type.bindings)
            answers = [self.in_scope(body, name, use)]
            if use == "call" or not wm.found(answers[0]):
                answers += [from_base(base) for base in self._direct_bases(type)]
            answer = self.any_of(answers, name, ())
            if isinstance(answer, Missing):
                return UNKNOWN if self.is_open(type) else answer
            return tuple(x._replace(receiver=type) for x in answer if isinstance(x, Value))

        def from_base(base: Value | None) -> Answer:
            answer = self._inherited(base, name, use) if base else UNKNOWN
            heritable = tuple(x for x in wm.found(answer) if _is_heritable(x, type))
            return heritable or (answer and Missing(name))

        return self.once(("inherited", type, name, use), look)

    def _direct_bases(self, type: Value) -> list[Value | None]:
        def look() -> list[Value | None]:
            things = (thing for base in self.bases(type) for thing in base or (None,))
            return [
                x if isinstance(x, Value) and x.symbol.kind in wm.TYPE_KINDS else None
                for x in things
            ]

        return self.once(("bases", type), look, [None])

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        if use == "call":
            return self.any_of([Missing(name), *self.static_imports(name, source, use)], name, ())
        classpath = self.classpath(source)
        answers = self._single_static_imports(name, source, use)
        if not all(isinstance(each, Missing) for each in answers):
            return self.any_of(answers, name, ())
        package = package_of(source)
        if (classes := self.top_level(package, name, classpath)) is not None:
            return classes
        at = Place(source)
        for wildcard in source.declared(0, forms.ON_DEMAND):
            owners = self.evaluate(wildcard.definition.value, at, "type")
            answers += [self._on_demand(x, wildcard, name, use) for x in owners] or [UNKNOWN]
        if name in jdk.JAVA_LANG:
            answers.append(self.top_level("java.lang", name, classpath) or UNKNOWN)
        answer = self.any_of([Missing(name), *answers], name, ())
        if not isinstance(answer, Missing) or not name[:1].isupper():
            return answer
        if classpath.may_be_split(package):
            return UNKNOWN
        return self.top_level("java.lang", name, classpath) or answer

    def static_imports(self, name: str, source: Source, use: Use) -> list[Answer]:
        """What each static import has of this name."""
        answers = self._single_static_imports(name, source, use)
        for wildcard in source.declared(0, forms.ON_DEMAND):
            if "static" in wildcard.definition.traits:
                owners = self.evaluate(wildcard.definition.value, Place(source), "type")
                answers += [self._on_demand(x, wildcard, name, use) for x in owners] or [UNKNOWN]
        return answers

    def _single_static_imports(self, name: str, source: Source, use: Use) -> list[Answer]:
        answers: list[Answer] = []
        for symbol in source.declared(0, name):
            if symbol.kind == "import" and "static" in symbol.definition.traits:
                target, at = symbol.definition.value, Place(source)
                is_broken = isinstance(self.lookup(target, at, "import"), Missing)
                answers.append(UNKNOWN if is_broken else self.lookup(target, at, use))
        return answers

    def _on_demand(self, owner: Thing, wildcard: Symbol, name: str, use: Use) -> Answer:
        at = Place(wildcard.source)
        if isinstance(owner, Module):
            classes = self.top_level(owner.name, name, self.classpath(at.source))
            if classes is None:
                is_unsure = owner.is_open and name[:1].isupper()
                return UNKNOWN if is_unsure else Missing(name)
            answer: Answer = classes
        else:
            is_static = "static" in wildcard.definition.traits
            answer = super().member(owner, name, use if is_static else "type", at)
        usable = tuple(
            x for x in wm.found(answer) if isinstance(x, Value) and self.is_accessible(x, at)
        )
        return usable or (answer and Missing(name))

    # Members

    def bases(self, type: Value) -> Sequence[Values]:
        bases = list(super().bases(type))
        if type.symbol.name != "Object" or package_of(type.symbol.source) != "java.lang":
            classpath = self.classpath(type.symbol.source)
            bases.append(self.top_level("java.lang", "Object", classpath) or UNKNOWN)
        return bases

    def self_at(self, at: Place) -> Values:
        # Names are bound where they are written, whatever subclass a member is reached through.
        return super().self_at(at._replace(receiver=None))

    def container_type(self, container: wm.Container, source: Source) -> Values:
        symbols = self.classpath(source).stand_in("java.lang", jdk.ARRAY)
        self._by_source.setdefault(symbols[0].source, self.classpath(source))
        return (Value(symbols[0], True),)

    def is_open(self, type: Value) -> bool:
        if "lombok" not in type.symbol.definition.traits:
            return False
        source = type.symbol.source
        settings = (f"{folder}/lombok.config" for folder in self.code.folders_above(source.file))
        return source.is_dependency or any(self.code.manifest(x, _renames) for x in settings)

    def is_whole(self, type: Value) -> bool:
        """Whether every member of a type was seen."""
        return all(
            each is not None
            and each.symbol.definition.body not in each.symbol.source.declarations.open_scopes
            and not self.is_open(each)
            for each in self.lineage(type)
        )

    def types_around(self, at: Place) -> Iterator[Value]:
        return (Value(x) for x in at.source.enclosing(at.scope) if x.kind in wm.TYPE_KINDS)

    def is_accessible(self, member: Value, at: Place) -> bool:
        symbol, traits = member.symbol, member.symbol.definition.traits
        if (
            symbol.source is at.source
            or "public" in traits
            or symbol.source.declarations.loose_words
        ):
            return True
        if symbol.source.file == at.source.file or symbol.kind == "import":
            return True
        if "private" not in traits and package_of(symbol.source) == package_of(at.source):
            return True
        owner = symbol.parent
        if "private" not in traits and owner and "lombok" in owner.definition.traits:
            return True  # Lombok may have changed the level
        if member.receiver and not self.is_whole(member.receiver) and symbol.kind == "method":
            return True  # there may be another overload
        if "protected" in traits and owner:
            around = list(self.types_around(at))
            return not around or any(
                self.descends(x, owner) or not self.is_whole(x) for x in around
            )
        return False


def _blocks_of(source: Source) -> tuple[set[str], list[int]]:
    """The names that any block declares, and for each scope the nearest that is no plain block."""
    nearest: list[int] = []
    for scope, (parent, owner) in enumerate(source.scopes):
        is_type = owner >= 0 and source.definitions[owner].kind in wm.TYPE_KINDS
        is_block = scope and not is_type and scope not in source.declarations.open_scopes
        nearest.append(nearest[parent] if is_block else scope)
    names = {each.name for each in source.definitions if nearest[each.scope] != each.scope}
    return names, nearest


def _is_heritable(member: Thing, heir: Value) -> bool:
    assert isinstance(member, Value)
    symbol, traits = member.symbol, member.symbol.definition.traits
    owner = symbol.parent or symbol
    if owner.kind == "interface" and symbol.kind == "method" and "static" in traits:
        return False
    if "public" in traits or "protected" in traits:
        return True
    is_near = package_of(symbol.source) == package_of(heir.symbol.source)
    return "private" not in traits and (is_near or "lombok" in owner.definition.traits)


def _renames(settings: str) -> bool:
    """Whether a `lombok.config` changes what generated members are called."""
    names = r"fluent|prefix|capitalization|noIsPrefix|fieldName|className|TypeName|^\s*import "
    return re.search(names, settings, re.MULTILINE) is not None
