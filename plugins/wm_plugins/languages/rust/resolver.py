"""Judges Rust references, and says what they are called."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import wm
from wm import UNKNOWN, Answer, Expr, Missing, Module, Op, Place, Reference, Source, Symbol, Value
from wm_plugins.languages.rust import forms, known
from wm_plugins.languages.rust.cargo import Package
from wm_plugins.languages.rust.generics import inside
from wm_plugins.languages.rust.inference import InferenceResolver
from wm_plugins.languages.rust.members import values_in
from wm_plugins.languages.rust.modules import is_module_scope, place_of, stem_of
from wm_plugins.languages.rust.names import root_of
from wm_plugins.languages.rust.toolchain import SKETCH, names_a_toolchain

_UNNAMED_KINDS = ("wildcard", "parameter", "type_parameter", "extension")


class RustResolver(InferenceResolver):
    # Judging

    def verify(self, reference: Reference, source: Source) -> list[Missing]:
        if reference.name.endswith("!"):
            return []
        at = Place(source, reference.scope)
        answer = self.lookup(reference.expr, at, reference.use)
        if isinstance(answer, Missing):
            # The `N` of `Buffer<N>` is written like a type, but may be a constant.
            if reference.use == "type":
                constant = self.lookup(reference.expr, at)
                if wm.found(constant) or (reference.name.isupper() and constant == UNKNOWN):
                    return []
            return [answer]
        is_path = isinstance(reference.expr, tuple) and len(reference.expr) > 3
        if is_path and answer and not any(self.is_accessible(x, at) for x in answer):
            # Beside a private item, a glob or a macro may supply a public one of that name.
            hidden = values_in(answer)
            if not any(self._has_rivals(x.symbol) for x in hidden):
                return [Missing(reference.name, answer, "access")]
        return []

    def is_accessible(self, member: wm.Thing, at: Place) -> bool:
        return not isinstance(member, Value) or self.is_visible(member.symbol, at)

    def _has_rivals(self, symbol: Symbol) -> bool:
        at = Place(symbol.source, symbol.definition.scope)
        if at.source.declared(at.scope, "*") or self.may_hide(at, symbol.name):
            return True
        return not at.scope and (
            self.is_procedural(at.source) or bool(self.exported_macros(symbol.name, at.source))
        )

    @cached_property
    def _thorough(self) -> RustResolver:
        self.code.paths()
        resolver = type(self)(self.code, self.language)
        resolver.is_thorough = True
        resolver.cargo = self.cargo
        return resolver

    def confirm(self, missing: Missing, reference: Reference | None, at: Place) -> Missing | None:
        if not self.is_thorough:
            return self._thorough.confirm(missing, reference, at)
        name = missing.name
        if reference is None:
            answers = [self.member(x, name, "value", at) for x in missing.owners]
            if not all(isinstance(answer, Missing) for answer in answers):
                return None
        elif self.is_wrapped(at.source, reference.line, "ident") or self.is_taken_apart(at):
            return None  # the macro takes its arguments apart, so they only look like Rust
        elif (again := self.verify(reference, at.source)) and not self._is_pasted(at.source):
            missing = again[0]
        else:
            return None
        if missing.what == "module":
            files = (f"{x}/{name}.rs" for x in (at.source.folder, at.source.file[:-3]))
            return None if self.code.is_ignored(*files) else missing
        types = [x for x in values_in(missing.owners) if x.symbol.kind != "namespace"]
        if missing.what == "name" and types:
            if not _names_a_field(reference) and self._may_come_from_a_trait(types, name, at):
                return None
            missing = self._explained(missing, types, reference, at)
        hidden = values_in(missing.owners) if missing.what == "access" else []
        if any(self.is_wrapped(x.symbol.source, x.symbol.definition.line, "pub") for x in hidden):
            return None
        sources = (x for owner in missing.owners for x in wm.sources_of(owner))
        return missing._replace(is_certain=all(map(self._is_pinned, sources)))

    def _is_pasted(self, source: Source) -> bool:
        """Whether a file that no `mod` loads may be part of another, through `include!`."""
        if self.loaders(source):
            return False
        stem = stem_of(source.file)
        references = (x for each in self.search(stores=stem) for x in each.references)
        return any(x.use == "store" and x.name == stem for x in references)

    def _may_come_from_a_trait(self, types: list[Value], name: str, at: Place) -> bool:
        """Whether the member is real, and at worst lacks the import of its trait."""
        folders = [*self.standard_folders(), *self.dependency_folders(at.source)]
        for type in types:
            folders += (
                self.crate_folders(type.symbol.source) if type.symbol.source.is_dependency else []
            )
        sources = [
            *self.search(defines=name),
            *self.catalogued(dict.fromkeys(folders), f"trait {name}"),
        ]
        parents = (symbol.parent for source in sources for symbol in source.symbols(name))
        traits = [x for x in parents if x and x.kind == "interface"]
        levels = [x for type in types for x in self.derefs(type) if x]
        return any(self.may_implement(type, trait) for trait in traits for type in levels)

    def _explained(
        self, missing: Missing, types: list[Value], reference: Reference | None, at: Place
    ) -> Missing:
        """Tell a member that is private from one that does not exist."""
        for type in types:
            if _names_a_field(reference):
                symbols = type.symbol.source.declared(type.symbol.definition.body, missing.name)
            else:
                symbols = [x.symbol for x in self.written_items(type, missing.name)]
            if hidden := [Value(x) for x in symbols if not self.is_visible(x, at)]:
                return Missing(missing.name, tuple(hidden), "access")
        return missing

    def _is_pinned(self, source: Source) -> bool:
        if not source.is_dependency:
            return True
        if self.is_standard(source):
            return bool(self.standard and self.standard.is_pinned)
        package = self.package_of(source)
        return bool(package and package.is_pinned)

    def is_environment_known(self, source: Source) -> bool:
        """`confirm` has weighed the owners; here a folder may ask for a toolchain of its own."""
        folders = (x for x in self.code.folders_above(source.file) if x != self.code.root)
        return not any(names_a_toolchain(self.code, folder) for folder in folders)

    def has_unknown_receiver(self, reference: Reference, source: Source) -> bool:
        expr, at = reference.expr, Place(source, reference.scope)
        if reference.name.endswith("!") or not isinstance(expr, tuple) or expr[0] != Op.MEMBER:
            return False
        if self.lookup(expr, at, reference.use):
            return False
        # Where a derive or a macro makes names up, they need not occur anywhere.
        owners = self.evaluate(expr[1], at, "type" if len(expr) > 3 else "value")
        places = (inside(x) if isinstance(x, Value) else place_of(x) for x in owners)
        return not any(x and x.scope in x.source.declarations.open_scopes for x in places)

    def libraries(self, source: Source) -> Sequence[wm.Library] | None:
        package = self.package_of(source)
        if package is None or self.standard is None or not self.are_imports_found(source):
            return None
        folders = self.once(("libraries", package), lambda: self._library_folders(package), None)
        return [wm.Library(x, self.version_at(x), (".rs",)) for x in folders] if folders else None

    def _library_folders(self, package: Package) -> list[str] | None:
        """Cargo downloads no package that is optional and off, or for another platform."""
        if not all(map(package.dependency, package.essentials)):
            return None
        packages = [package]
        for each in packages:
            for dependency in filter(None, map(each.dependency, each.requirements)):
                if dependency not in packages and dependency.name != package.name:
                    packages.append(dependency)
        libraries = filter(self.code.project.index.is_dependency, (x.library for x in packages))
        return [*self.standard_folders(), *map(posixpath.dirname, libraries)]

    def are_imports_found(self, source: Source) -> bool:
        return all(map(source.guards_at, self._lines_needing_absent_crates(source)))

    def must_be_written_somewhere(self, reference: Reference, source: Source) -> bool:
        # Code for another platform may well use a crate that was never downloaded.
        if source.guards_at(reference.line) and self._lines_needing_absent_crates(source):
            return False
        is_required = super().must_be_written_somewhere(reference, source)
        return is_required and not self.may_be_generated(reference.name, source)

    def _lines_needing_absent_crates(self, source: Source) -> list[int]:
        def find() -> list[int]:
            starts = [
                (root, each.scope, each.line)
                for each in source.definitions
                if isinstance(root := root_of(each.value), tuple)
                and root[0] in (forms.USED, Op.IMPORT)
            ]
            starts += [
                ((forms.USED, each.name), each.scope, each.line)
                for each in source.references
                if each.use == "type" and each.expr == each.name and each.name.islower()
            ]
            return [
                line
                for root, scope, line in starts
                if root[1] not in known.PRIMITIVES
                and not self.evaluate(root, Place(source, scope), "type")
            ]

        return self.once(("absent crates", source), find, [])

    # Describing

    def modules_named(self, name: str) -> Answer:
        sources = {
            path.rpartition("/")[0]: path for path in self.code.paths() if path.endswith(".rs")
        }
        for source in filter(None, map(self.code.source, sources.values())):
            if crate := wm.found(self.lookup((Op.IMPORT, name.replace("-", "_")), Place(source))):
                return crate
        return UNKNOWN

    def members(self, owner: wm.Thing) -> Iterator[Symbol]:
        if isinstance(owner, Module) or (
            isinstance(owner, Value) and owner.symbol.kind == "namespace"
        ):
            places = self._with_globs(place_of(owner))
        elif isinstance(owner, Value):
            places = [body for type in self.derefs(owner) if type for body in self.bodies(type)]
        else:
            places = []
        for at in places:
            for symbol in at.source.declared(at.scope):
                is_associated_type = symbol.kind == "type" and not is_module_scope(*at[:2])
                if symbol.kind not in _UNNAMED_KINDS and not is_associated_type:
                    yield symbol

    def _with_globs(self, start: Place | None) -> list[Place]:
        places = [start] if start else []
        for at in places:
            places += [x for _, x in self.globs(at, places[0]) if x and x not in places]
        return places

    def bodies(self, type: Value) -> Iterable[Place]:
        for each in filter(None, self.lineage(type)):
            if each.symbol.definition.body:
                yield inside(each)
        yield from (impl.body for impl in self.impls(type) if impl)

    def comes_with_language(self, module: str) -> bool:
        return module in ("std", "core", "alloc")

    def is_global(self, name: str, source: Source) -> bool:
        return name in known.PRELUDE or name in known.STANDARD_CRATES or name.endswith("!")

    def spelled(self, expr: Expr, at: Place) -> str | None:
        if isinstance(expr, str):
            return self._spelled_name(expr, at, "value")
        if not isinstance(expr, tuple):
            return None
        if expr[0] == Op.MEMBER:
            is_named = len(expr) > 3 and isinstance(expr[1], str)
            owner = (
                self._spelled_name(expr[1], at, "type") if is_named else self.spelled(expr[1], at)
            )
            return owner and f"{owner}.{expr[2]}"
        if expr[0] == forms.MODULE:
            module = next(iter(self.relative_module(expr[1], at)), None)
            if isinstance(module, Value):
                return self.full_name(module.symbol)
            return module.name.replace("::", ".") if isinstance(module, Module) else None
        if expr[0] == Op.APPLY:
            return self.spelled(expr[1], at)
        return str(expr[1]) if expr[0] in (forms.USED, Op.IMPORT) else None

    def _spelled_name(self, name: str, at: Place, use: wm.Use) -> str | None:
        named = values_in(wm.found(self.name(name, at, use) or self.name(name, at, "import")))
        own = [x.symbol for x in named if x.symbol.source is at.source]
        if not own:
            return name
        if own[0].kind not in wm.FORWARDING_KINDS:
            return None
        return self.spelled(own[0].definition.value, Place(at.source, own[0].definition.scope))

    def names_of(self, reference: Reference, source: Source) -> set[str]:
        spelled = self.spelled(reference.expr, Place(source, reference.scope))
        targets = (x for x in self.targets(reference, source) if x.source.file != SKETCH)
        shared = (x for x in targets if not x.parent or x.parent.kind not in wm.FUNCTION_KINDS)
        return {*filter(None, [spelled]), *map(self.full_name, shared)}


def _names_a_field(reference: Reference | None) -> bool:
    if reference is None or not isinstance(reference.expr, tuple):
        return False
    return len(reference.expr) == 3 and reference.use != "call"
