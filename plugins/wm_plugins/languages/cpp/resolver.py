"""Judges C++ references: what may be called missing, and what is accessible."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import wm
from wm import UNKNOWN, Missing, Module, Op, Place, Value
from wm.kit import mentions
from wm_plugins.languages.cpp import SOURCES
from wm_plugins.languages.cpp.forms import GLOBAL, SCOPED, separator
from wm_plugins.languages.cpp.includes import C_HEADERS, is_standard
from wm_plugins.languages.cpp.tables import table_of
from wm_plugins.languages.cpp.unit import Unit
from wm_plugins.languages.cpp.values import ValueResolver

_INCLUDERS_TRIED = 6
_NAMESAKES_READ = 50
_STRANGERS_OF_ANOTHER_PLATFORM = 3
_PLATFORM = re.compile(
    r"(?i)(?<![a-z])(?:win|windows|msvc|mac|macos|osx|ios|darwin|apple|android|linux|[a-z]*bsd|aix"
    r"|sunos|solaris|os390|cygwin|fuchsia|haiku|qnx|wasm|emscripten)(?![a-z])"
)
# The C library makes `sinf` and its kin by joining tokens.
_PRECISIONS = ("f", "l", "f16", "f32", "f64", "f128", "f32x", "f64x")


class CppResolver(ValueResolver):
    # Includes

    def find_module(self, specifier: str, source: wm.Source) -> wm.Answer:
        search, name = self.unit.search, specifier[1:]
        files = search.find(specifier, source.folder, is_needed=False)
        if files:
            return (Module(name),)
        if is_standard(specifier) or not specifier.startswith('"'):
            return UNKNOWN
        # With no folder in its name it could be any library's, unless the flags say where to look.
        folders = search.folders_of(specifier, source.folder)
        if not folders or not ("/" in name or search.flags):
            return UNKNOWN
        owner = Module(name.rpartition("/")[0] or ".", folders=folders)
        return Missing(name, (owner,), "module", is_certain=False)

    def _may_be_generated(self, missing: Missing, source: wm.Source) -> bool:
        file = missing.name.rpartition("/")[2]
        stem = file.partition(".")[0]
        if (
            file.count(".") != 1
            or stem.startswith(("ui_", "moc_"))
            or not file.endswith(self.language.suffixes)
        ):
            return True
        folders = [
            x for owner in missing.owners if isinstance(owner, Module) for x in owner.folders
        ]
        if self.code.is_ignored(*(f"{folder}/{file}" for folder in folders)):
            return True
        others = [
            x
            for x in self.code.all_files()
            if not self.code.project.languages.of(x) or x.endswith(".py")
        ]
        if any(x.rpartition("/")[2].partition(".")[0] == stem for x in others):
            return True  # such as `config.h.in`
        return any(mentions(self.code, file, others))

    # Judging

    def verify(self, reference: wm.Reference, source: wm.Source) -> list[Missing]:
        expr = reference.expr
        if isinstance(expr, str) and reference.use == "value":
            return []  # too often a macro's argument, or declared by one
        if isinstance(expr, str) and self.unit_of(source).named(expr):
            return []
        if isinstance(expr, str) and reference.use == "type" and source.symbols(expr):
            return []
        with self.within(source):
            at = Place(source, reference.scope)
            answer = self.lookup(expr, at, reference.use)
            if isinstance(answer, Missing):
                is_optional = not answer.is_certain and source.guards_at(reference.line)
                return [] if is_optional or self._is_renamed(answer) else [answer]
            if not answer or not separator(expr) or reference.use == "type" or reference.keywords:
                return []
            if any(not isinstance(x, Value) or self.is_accessible(x, at) for x in answer):
                return []
            return [Missing(reference.name, answer, "access")]

    def _is_renamed(self, missing: Missing) -> bool:
        """A macro can stand for a member, as `st_mtime` does."""
        if missing.what != "name" or not missing.owners:
            return False
        if self.unit.macros(missing.name):
            return True
        is_external = any(x.is_dependency for y in missing.owners for x in wm.sources_of(y))
        return is_external and self.unit.externals.has_macro(missing.name)

    def confirm(
        self, missing: Missing, reference: wm.Reference | None, at: Place
    ) -> Missing | None:
        if missing.what == "module":
            return None if self._may_be_generated(missing, at.source) else missing
        if missing.what == "access":
            return missing
        with self.within(at.source) as unit:
            classes = [owner for owner in missing.owners if isinstance(owner, Value)]
            if unit.externals.has_gained(missing.name):
                return None
            if classes:
                return None if self._has_variant_with(missing.name, classes) else missing
            if self._is_declared_elsewhere(missing, reference):
                return None
            if not missing.is_certain or not missing.owners:
                # A header that is not included may have it, in some version of the library.
                libraries = unit.externals.libraries()[:1] if missing.owners else []
                if any(wm.libraries_with(missing.name, libraries, self.code)):
                    return None
            return None if reference and self._is_excused(reference, at.source) else missing

    def _has_variant_with(self, name: str, classes: Sequence[Value]) -> bool:
        """Another platform's version of a class, or a specialisation, may have the member."""
        types = {x.symbol for each in classes for x in self.lineage(each) if x}
        paths = {each.qualified_name for each in types}
        for source in self.code.search(self.language, defines=name):
            for symbol in (*source.symbols(name),):
                owner = symbol.parent
                if owner and owner.kind in wm.TYPE_KINDS and owner.qualified_name in paths:
                    is_private = source.path.endswith(SOURCES) and source not in self.unit.tables
                    if owner not in types and not is_private:
                        return True
        return False

    def _is_declared_elsewhere(self, missing: Missing, reference: wm.Reference | None) -> bool:
        """A header can rely on what its includer has included, and a build on a forced header."""
        name = missing.name
        paths = [x.name for x in missing.owners if isinstance(x, Module)]
        for source in self.code.search(self.language, defines=name):
            if name in source.declarations.loose_words:
                return True
            declared = table_of(source).names.get(name, ())
            if declared and not (paths and source in self.unit.tables):
                return True
            for symbol in source.symbols(name) if not paths else ():
                if symbol.kind not in ("method", "field") or (reference and reference.keywords):
                    return True
        return False

    def _is_excused(self, reference: wm.Reference, source: wm.Source) -> bool:
        """Whether a name outside any class could come from somewhere that wm cannot see."""
        name, unit = reference.name, self.unit
        if (unit.search.flags and name in unit.search.flags.macros) or self.macros.mention(name):
            return True
        if isinstance(reference.expr, tuple) and reference.expr[1] != (GLOBAL,):
            has_optional = any(header[:1] != "<" for header in unit.absent_elsewhere)
            return has_optional and bool(source.guards_at(reference.line))
        stems = [name.removesuffix(each) for each in _PRECISIONS if name.endswith(each)]
        if unit.externals.has_word("HUGE_VAL") and any(map(unit.externals.has_word, stems)):
            return True
        if any(x.name == name and x.keywords and x.use != "call" for x in source.references):
            return True  # a macro may have declared it
        return self._is_from_includer(name, source) or self._is_out_of_place(reference, source)

    def _is_from_includer(self, name: str, source: wm.Source) -> bool:
        for includer in islice(self._includers(source), _INCLUDERS_TRIED):
            with self.within(includer) as unit:
                is_fragment = not table_of(source).includes
                is_partial = unit.absent or unit.lacks_standard_library
                if unit.externals.has_word(name) or (is_partial and is_fragment):
                    return True
                if self.macros.may_declare(name):
                    return True
        return False

    def _includers(self, source: wm.Source) -> Iterator[wm.Source]:
        file = source.path.rpartition("/")[2]
        for other in self.code.search(self.language, uses=file.partition(".")[0]):
            headers = (str(each.value)[1:] for each in table_of(other).includes)
            if other.file != source.file and any(f"/{x}".endswith(f"/{file}") for x in headers):
                yield other

    def _is_out_of_place(self, reference: wm.Reference, source: wm.Source) -> bool:
        """Whether the code seems written for headers other than those that were read.

        Even the standard ones declare other names on another platform. A file that the build picks
        for one, or that relies on its includer, is full of such names.
        """
        guards = source.guards_at(reference.line)
        length = max((each.end_line for each in source.definitions), default=0)
        if any(2 * (each.last_line - each.first_line) < length for each in guards):
            return True
        if _PLATFORM.search(source.path):
            return True
        if not (guards or self.unit.absent_elsewhere) and source.path.endswith(SOURCES):
            return False
        return self.once(("foreign", *guards), lambda: self._has_strangers(source, guards), True)

    def _has_strangers(self, source: wm.Source, guards: list[wm.Guard]) -> bool:
        bare = {x.name: x for x in source.references if isinstance(x.expr, str)}
        nearby = (x for x in bare.values() if source.guards_at(x.line) == guards)
        strangers = [each for each in nearby if self._is_stranger(each, source)]
        is_foreign_type = any(x.name.isupper() and x.use == "type" for x in strangers)
        return is_foreign_type or len(strangers) >= _STRANGERS_OF_ANOTHER_PLATFORM

    def _is_stranger(self, reference: wm.Reference, source: wm.Source) -> bool:
        name = reference.name
        if name.startswith("_") or self.unit.named(name) or self.unit.externals.has_word(name):
            return False
        answer = self.name(name, Place(source, reference.scope), reference.use)
        return isinstance(answer, Missing) or (name.isupper() and not answer)

    # Questions about a file

    def targets(self, reference: wm.Reference, source: wm.Source) -> list[wm.Symbol]:
        """With the definitions that go with the declarations that were found."""
        with self.within(source):
            declared = super().targets(reference, source)
        own = [x for x in declared if x.kind in wm.FUNCTION_KINDS and not x.source.is_dependency]
        names = {x.qualified_name for x in own if not x.source.path.endswith(SOURCES)}
        others = self._namesakes(reference.name) if names else ()
        return [*dict.fromkeys([*declared, *(x for x in others if x.qualified_name in names)])]

    def _namesakes(self, name: str) -> list[wm.Symbol]:
        def search() -> list[wm.Symbol]:
            sources = self.code.search(self.language, sample=_NAMESAKES_READ, defines=name)
            return [symbol for source in sources for symbol in source.symbols(name)]

        return self.once(("namesakes", name), search)

    def has_unknown_receiver(self, reference: wm.Reference, source: wm.Source) -> bool:
        if not isinstance(reference.expr, tuple) or not separator(reference.expr):
            return False
        with self.within(source):
            return not self.owners(reference.expr, Place(source, reference.scope))

    def must_be_written_somewhere(self, reference: wm.Reference, source: wm.Source) -> bool:
        """Also true of a bare call, and where the receiver is known but one of its bases is not."""
        expr, name = reference.expr, reference.name
        if name.isupper() or name.startswith("_") or self.unit_of(source).named(name):
            return False
        with self.within(source) as unit:
            if self.lookup(expr, Place(source, reference.scope), reference.use):
                return False
            if unit.externals.has_word(name) or self.once(
                ("defined", name), lambda: self._is_defined(name)
            ):
                return False
            if separator(expr) in ("", SCOPED) and self._is_excused(reference, source):
                return False
            if not source.path.endswith(SOURCES) and self._is_from_includer(name, source):
                return False
            if unit.absent_elsewhere and self._is_out_of_place(reference, source):
                return False
            return not self.once(("made", name), lambda: self.macros.may_make_anywhere(name), True)

    def _is_defined(self, name: str) -> bool:
        return any(x.symbols(name) for x in self.code.search(self.language, sample=2, defines=name))

    def libraries(self, source: wm.Source) -> Sequence[wm.Library] | None:
        with self.within(source) as unit:
            return (
                None if unit.absent or unit.lacks_standard_library else unit.externals.libraries()
            )

    def is_environment_known(self, source: wm.Source) -> bool:
        with self.within(source) as unit:
            return unit.search.flags is not None

    def comes_with_language(self, module: str) -> bool:
        return is_standard(f"<{module}")

    def is_global(self, name: str, source: wm.Source) -> bool:
        with self.within(source) as unit:
            return not unit.named(name) and unit.externals.has_word(name)

    # Describing

    def modules_named(self, name: str) -> wm.Answer:
        if name == "std":
            self._include_installed("<bits/stdc++.h", "<string")
        else:
            self._prepare_question(name)
        return (Module(name),) if self._is_external(name) else UNKNOWN

    def global_name(self, name: str, source: wm.Source, use: wm.Use) -> wm.Answer:
        """Only questions come here."""
        self.unit.add(source)
        self._include_installed(*(f"<{each}.h" for each in sorted(C_HEADERS)))
        self._prepare_question(name)
        return tuple(map(Value, self.unit.externals.definitions(name)))

    def members(self, owner: wm.Thing) -> Iterator[wm.Symbol]:
        if isinstance(owner, wm.Container):
            return
        if isinstance(owner, Value):
            symbols = super().members(owner)
            yield from (x for x in symbols if x.name.isidentifier() and self.fits(x, "value"))
            return
        for source in owner.sources:
            with self.within(source) as unit:
                yield from self._in_sight(unit if not owner.name else None, source, owner.name)

    def _in_sight(self, unit: Unit | None, source: wm.Source, path: str) -> Iterator[wm.Symbol]:
        for each in unit.tables if unit else [source]:
            for name, entries in table_of(each).names.items():
                if name.isidentifier():
                    yield from (wm.Symbol(each, n) for where, n in entries if unit or where == path)

    def full_name(self, symbol: wm.Symbol) -> str:
        return symbol.qualified_name

    def spelled(self, expr: wm.Expr, at: Place) -> str | None:
        if isinstance(expr, tuple) and expr[0] == Op.MEMBER and expr[1] == (GLOBAL,):
            return str(expr[2])
        with self.within(at.source):
            return super().spelled(expr, at)
