"""Bounds what macros may define: only the words of a call, and of the macros that it reaches."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from wm import ANY_NAME, Place, Source, Symbol, last_name
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.forms import EXPANSION, GENERATOR, TAKES_CALLS_APART
from wm_plugins.languages.rust.modules import ModuleResolver, is_module_scope
from wm_plugins.languages.rust.toolchain import SKETCH


def is_macro(symbol: Symbol) -> bool:
    return "macro" in symbol.definition.traits


def _squashed(name: str) -> str:
    return name.replace("_", "").lower()


class ExpansionResolver(ModuleResolver):
    def may_hide(self, at: Place, name: str) -> bool:
        """Whether a scope could hold a name that its outline does not show."""
        source = at.source
        if source.may_hide(at.scope, name):
            return True
        # Around a syntax error, an item can end up in the wrong scope.
        if source.declarations.loose_words and not source.is_dependency and source.symbols(name):
            return True
        names = source.names.get(at.scope, {})
        for generator in source.declared(at.scope, GENERATOR) if GENERATOR in names else ():
            if name[:1].isupper() or _squashed(str(generator.definition.value)) in _squashed(name):
                return True
        return EXPANSION in names and any(
            self.may_make(call, name) for call in source.declared(at.scope, EXPANSION)
        )

    def may_be_generated(self, name: str, source: Source) -> bool:
        """Whether a procedural macro may have built it from a member's name, as `set_x` of `x`."""
        for crate, prefix in known.GENERATED_PREFIXES.items():
            if name.startswith(prefix) and self.is_crate(crate, source):
                return True
        stems = {name.partition("_")[2], name.rpartition("_")[0]} - {""}
        stems |= {stem.title().replace("_", "") for stem in stems}  # of a variant
        return any(
            symbol.definition.scope in home.declarations.open_scopes
            for stem in stems
            for home in self.search(defines=stem)
            for symbol in home.symbols(stem)
            if symbol.kind in ("field", "method")
        )

    def may_make(self, macro: Symbol, name: str) -> bool:
        """Takes a macro's call or its definition."""
        words = self.once(("words", macro), lambda: self._words(macro), None)
        # Without the call, the names that it passes are unknown.
        return words is None or name in words or (is_macro(macro) and ANY_NAME in words)

    def _words(self, start: Symbol) -> set[str] | None:
        """None if there is no telling, as with a procedural macro."""
        if start.source.file == SKETCH:
            return None
        words: set[str] = set()
        seen: set[str] = set()
        pending = [start]
        for symbol in pending:
            definition = symbol.definition
            words.update(definition.keywords or ())
            calls = {word[:-1] for word in definition.keywords or () if word[-1] == "!"}
            calls -= known.INERT_MACROS
            if definition.name == EXPANSION:
                calls.add(str(definition.value))
            for name in calls - seen:
                seen.add(name)
                if name in known.DECLARING_MACROS:
                    words |= known.DECLARING_MACROS[name]
                elif macros := self.macros_named(name, symbol.source):
                    pending += macros
                elif name == "include" or not self.is_standard(symbol.source):
                    return None  # the standard library has no macro that makes names up
        if "ident" in words and not is_macro(start):
            # It takes its items apart, so any name in them may become one of another kind.
            first, last = start.definition.line, start.definition.end_line
            words.update(x.name for x in start.source.definitions if first <= x.line <= last)
        return words

    def is_wrapped(self, source: Source, line: int, word: str) -> bool:
        """Whether a line is among the items given to a macro that may have this word in it."""
        return any(
            each.line <= line <= each.end_line and self.may_make(Symbol(source, number), word)
            for number, each in enumerate(source.definitions)
            if "wraps" in each.traits
        )

    def is_taken_apart(self, at: Place) -> bool:
        """Whether a place is among the arguments of a macro in which a call only looks like one."""
        source, scope = at.source, at.scope
        while not is_module_scope(source, scope):
            is_arguments = scope in source.declarations.open_scopes
            for call in source.declared(scope, EXPANSION) if is_arguments else ():
                macros = self.macros_named(str(call.definition.value), source)
                if any(TAKES_CALLS_APART in (x.definition.keywords or ()) for x in macros):
                    return True
            scope = source.scopes[scope].parent
        return False

    def macros_named(self, name: str, source: Source) -> list[Symbol]:
        """The `macro_rules!` that a call may mean. They are found by name alone."""

        def find() -> list[Symbol]:
            groups = (
                [x for each in sources for x in each.symbols(name) if is_macro(x)]
                for sources in self._macro_homes(name, source)
            )
            return next(filter(None, groups), [])

        return self.once(("macros", name, source), find, [])

    def _macro_homes(self, name: str, source: Source) -> Iterator[Iterable[Source]]:
        yield [source]
        term = f"defines {name}"
        if source.is_dependency:
            yield self.catalogued(self.crate_folders(source), term)
        else:
            yield self.search(defines=name)
        if self.is_thorough:
            yield self.catalogued(self.dependency_folders(source), term)

    def dependency_folders(self, source: Source) -> list[str]:
        """The source of the direct dependencies that are on disk and not part of the project."""
        package = self.package_of(source)
        if package is None or self.is_standard(source):
            return []
        libraries = (x.library for x in map(package.dependency, package.requirements) if x)
        return [posixpath.dirname(x) for x in libraries if self.code.project.index.is_dependency(x)]

    def macros_mentioning(self, type: Symbol) -> list[Symbol]:
        """The calls and definitions of macros that could add to a type."""

        def find() -> list[Symbol]:
            sources = [type.source]
            aliases = (x for x in type.source.declared(type.definition.scope) if x.kind == "type")
            names = {x.name for x in aliases if last_name(x.definition.value) == type.name}
            names.add(type.name)
            # Another crate can add only a trait's methods, and then the trait must be in scope.
            if not type.source.is_dependency:
                mentions = self.search(extends=type.name)
                sources += [x for x in mentions if self._is_built_with(type.source, x)]
            elif self.is_thorough:
                sources += self.catalogued(self.crate_folders(type.source), f"macro {type.name}")
            return [
                macro
                for source in dict.fromkeys(sources)
                for macro in self.macros_in(source)
                if not names.isdisjoint(macro.definition.bases)
            ]

        return self.once(("macros mentioning", type), find, [])

    def _is_built_with(self, source: Source, other: Source) -> bool:
        """False if the other file is surely of a package that this one does not depend on."""
        package, other_package = self.package_of(source), self.package_of(other)
        if package is None or other_package in (None, package):
            return True
        if other_package in map(package.dependency, package.requirements):
            return True
        # `#[path]` can load a file from the folder of another package.
        roots, other_roots = self.crate_roots(source), self.crate_roots(other)
        return not roots or not other_roots or not set(roots).isdisjoint(other_roots)

    def macros_in(self, source: Source) -> list[Symbol]:
        def find() -> list[Symbol]:
            return [
                Symbol(source, number)
                for number, each in enumerate(source.definitions)
                if each.bases and (each.name == EXPANSION or "macro" in each.traits)
            ]

        return self.once(("macros in", source), find, [])
