"""The tree of crates and modules: which file a `mod` loads, and which `mod` loads a file."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property

import wm
from wm import UNKNOWN, Answer, Missing, Module, Place, Source, Symbol, Thing, Value, Values
from wm.kit import join
from wm_plugins.languages.rust import known
from wm_plugins.languages.rust.cargo import Cargo, Package, table
from wm_plugins.languages.rust.catalogue import read_catalogue, version_of
from wm_plugins.languages.rust.toolchain import SKETCH, StandardLibrary, find_standard_library

_FOLDER_OWNERS = ("mod", "lib", "main")
_TARGET_FOLDERS = {
    "src/bin": "autobins",
    "tests": "autotests",
    "examples": "autoexamples",
    "benches": "autobenches",
}
_SAMPLE = 64
_LOADERS_TRIED = 8


def stem_of(file: str) -> str:
    return file.rpartition("/")[2].removesuffix(".rs")


def place_of(module: Thing) -> Place | None:
    """The scope that holds a module's items, or an enum's variants."""
    if isinstance(module, Module):
        return Place(module.sources[0]) if module.sources else None
    if isinstance(module, Value) and module.symbol.kind in ("namespace", "enum"):
        body = module.symbol.definition.body
        return Place(module.symbol.source, body) if body else None
    return None


def is_module_scope(source: Source, scope: int) -> bool:
    owner = source.scopes[scope].owner
    return scope == 0 or (owner >= 0 and source.definitions[owner].kind == "namespace")


def module_scope(source: Source, scope: int) -> int:
    while not is_module_scope(source, scope):
        scope = source.scopes[scope].parent
    return scope


class ModuleResolver(wm.Resolver):
    is_thorough = False
    """Whether to look at the whole project, as a "no" must, or only at what is indexed."""

    def __init__(self, code: wm.Snapshot, language: wm.Language) -> None:
        super().__init__(code, language)
        self.cargo = Cargo(code)
        self._loaded_by: dict[Source, Symbol] = {}
        self._shared_folders: set[str] = set()
        """Those reached through `#[path]`, which may belong to several crates."""

    def search(self, **terms: str) -> list[Source]:
        sample = None if self.is_thorough else _SAMPLE
        return self.once(
            ("search", *terms.items()),
            lambda: list(self.code.search(self.language, sample=sample, **terms)),
        )

    # Crates

    @cached_property
    def standard(self) -> StandardLibrary | None:
        return find_standard_library(self.code)

    def is_standard(self, source: Source) -> bool:
        library = self.standard
        return source.file == SKETCH or bool(library and source.file.startswith(library.folder))

    def package_of(self, source: Source) -> Package | None:
        if source.file == SKETCH:
            return None
        return self.once(
            ("package", source.folder), lambda: self.cargo.package_of(source.file), None
        )

    def find_module(self, specifier: str, source: Source) -> Answer:
        """A crate. One that is unknown may be about to be added, so it is never missing."""
        if specifier in (*known.STANDARD_CRATES, "proc_macro"):
            if self.standard and source.file != SKETCH:
                return self.module_in(f"{self.standard.folder}/{specifier}/src/lib.rs")
            return self.module_in(SKETCH)
        package = self.package_of(source)
        if package is None or self.is_standard(source):
            return UNKNOWN
        if specifier == package.crate_name and specifier not in package.requirements:
            return self.module_in(package.library)
        dependency = package.dependency(specifier)
        return self.module_in(dependency.library) if dependency else UNKNOWN

    def is_crate(self, name: str, source: Source) -> bool:
        package = self.package_of(source)
        return name in known.STANDARD_CRATES or bool(package and name in package.requirements)

    def crate_folders(self, source: Source) -> list[str]:
        """Where a dependency's types may have their impls."""
        if self.is_standard(source):
            return self.standard_folders()
        package = self.package_of(source)
        return [posixpath.dirname(package.library)] if package else []

    def standard_folders(self) -> list[str]:
        library = self.standard
        return [f"{library.folder}/{x}/src" for x in known.STANDARD_CRATES] if library else []

    def version_at(self, folder: str) -> str:
        def compute() -> str:
            package = self.cargo.package_of(f"{folder}/lib.rs")
            is_published = folder in self.standard_folders() or bool(
                package and package.is_published
            )
            return version_of(folder, is_published=is_published)

        return self.once(("version", folder), compute, "")

    def catalogued(self, folders: Iterable[str], *terms: str) -> Iterator[Source]:
        """The files of dependencies that have all of the terms."""
        for folder in folders:
            catalogue = read_catalogue(self.code, folder, self.version_at(folder))
            yield from catalogue.sources_with(*terms)

    # Downwards

    def module_in(self, file: str) -> Values:
        source = self.code.source(file) if self.code.is_file(file) else None
        return (self.module_of(source),) if source else UNKNOWN

    def module_of(self, source: Source) -> Module:
        return Module(self.module_name(source).replace(".", "::"), (source,))

    def module_name(self, source: Source) -> str:
        return self.once(("module name", source), lambda: self._module_name(source), "")

    def _module_name(self, source: Source) -> str:
        if source.file == SKETCH:
            return "std"
        package = self.package_of(source)
        if package is None:
            parts = source.path.removesuffix(".rs").split("/")
        else:
            path = source.file.removeprefix(f"{package.folder}/").removeprefix("src/")
            parts = [package.crate_name, *path.removesuffix(".rs").split("/")]
        return ".".join(parts[:-1] if parts[1:] and parts[-1] in _FOLDER_OWNERS else parts)

    def loaded(self, declaration: Symbol) -> Answer:
        """The module behind a `mod name;`: several if `cfg_attr` chooses its path."""
        modules: Values = ()
        for file in self._files_of(declaration):
            module = self.module_in(file)
            if not module:
                owner = self.module_of(declaration.source)
                is_plain = not declaration.definition.keywords
                return Missing(declaration.name, (owner,), "module") if is_plain else UNKNOWN
            self._loaded_by.setdefault(wm.sources_of(module[0])[0], declaration)
            if declaration.definition.keywords:
                self._shared_folders.add(posixpath.dirname(file))
            modules += module
        return modules

    def _files_of(self, declaration: Symbol) -> list[str]:
        source, definition = declaration.source, declaration.definition
        around = [x for x in source.enclosing(definition.scope) if x.kind == "namespace"]
        inline = [next(iter(x.definition.keywords or ()), "") or x.name for x in reversed(around)]
        files = []
        for path in definition.keywords or ("",):
            ends = [path] if path else [f"{definition.name}.rs", f"{definition.name}/mod.rs"]
            folders = [source.folder] if path and not inline else self._folders_of(source)
            options = (join(folder, *inline, end) for folder in folders for end in ends)
            files.append(next(filter(self.code.is_file, options), ""))
        return files

    def _folders_of(self, source: Source) -> Iterator[str]:
        """Where a file's submodules may be: beside it for a crate root or a `#[path]` file."""
        own = source.file.removesuffix(".rs")
        if stem_of(source.file) in _FOLDER_OWNERS:
            yield from (source.folder, own)
            return
        yield own
        loaders = self.loaders(source)
        if not loaders or any(x.definition.keywords for x in loaders):
            yield source.folder

    # Upwards

    def loaders(self, source: Source) -> tuple[Symbol, ...]:
        """The `mod` declarations that load a file."""
        if source.is_dependency and source in self._loaded_by:
            return (self._loaded_by[source],)
        return self.once(("loaders", source), lambda: self._loaders(source))

    def _loaders(self, source: Source) -> tuple[Symbol, ...]:
        package = self.package_of(source)
        if source.file == SKETCH or (package and source.file in package.roots):
            return ()
        stem = stem_of(source.file)
        name = stem_of(source.folder) if stem == "mod" else stem

        def among(parents: Iterable[Source]) -> tuple[Symbol, ...]:
            return tuple(
                symbol
                for parent in parents
                if parent is not source
                for symbol in _declarations(parent, name)
                if source.file in self._files_of(symbol)
            )

        loaders = among(self._usual_parents(source))
        if loaders or source.is_dependency:
            return loaders
        for terms in ({"defines": name}, {"stores": stem}):
            loaders += among(self.code.search(self.language, sample=_LOADERS_TRIED, **terms))
        return tuple(dict.fromkeys(loaders))

    def _usual_parents(self, source: Source) -> list[Source]:
        folder = source.folder
        if stem_of(source.file) == "mod":
            folder = posixpath.dirname(folder)
        files = [f"{folder}.rs", *(f"{folder}/{stem}.rs" for stem in _FOLDER_OWNERS)]
        package = self.package_of(source)
        if package and folder == posixpath.dirname(package.library):
            files.append(package.library)
        existing = (x for x in dict.fromkeys(files) if x != source.file and self.code.is_file(x))
        return list(filter(None, map(self.code.source, existing)))

    def is_root(self, source: Source) -> bool:
        package = self.package_of(source)
        if source.file == SKETCH or (package and source.file in package.roots):
            return True
        if self.loaders(source):
            return False
        if package is None or stem_of(source.file) == "main":
            return stem_of(source.file) in ("lib", "main")
        setting = _TARGET_FOLDERS.get(source.folder.removeprefix(f"{package.folder}/"))
        return bool(setting and table(package.manifest, "package").get(setting, True))

    def parents(self, source: Source) -> tuple[Place, ...] | None:
        """The modules that hold a file: none for a crate root, and None if that is unknown."""
        return self.once(("parents", source), lambda: self._parents(source), None)

    def _parents(self, source: Source) -> tuple[Place, ...] | None:
        if self.is_root(source):
            return ()
        if loaders := self.loaders(source):
            return tuple(Place(x.source, x.definition.scope) for x in loaders)
        # A new file is often written before the `mod` that will load it.
        return tuple(map(Place, self._usual_parents(source))) or None

    def ancestors(self, source: Source) -> tuple[Place, ...] | None:
        def climb() -> tuple[Place, ...] | None:
            places = self.parents(source)
            for parent in places or ():
                above = self.ancestors(parent.source)
                if places is None or above is None:
                    return None
                places += above
            return places and tuple(dict.fromkeys(places))

        return self.once(("ancestors", source), climb, None)

    def crate_roots(self, source: Source) -> tuple[Source, ...]:
        """Empty if unknown."""
        package = self.package_of(source)
        ancestors = None if package and source.is_dependency else self.ancestors(source)
        if ancestors is not None:
            sources = dict.fromkeys([source, *(x.source for x in ancestors)])
            return tuple(filter(self.is_root, sources))
        if package is None:
            return ()
        folder = posixpath.dirname(package.library)
        if not source.file.startswith(f"{folder}/") or source.file.startswith(f"{folder}/bin/"):
            return ()
        files = (
            [package.library] if source.is_dependency else [package.library, f"{folder}/main.rs"]
        )
        return tuple(x for file in files for m in self.module_in(file) for x in wm.sources_of(m))

    def relative_module(self, keyword: str, at: Place) -> Values:
        """What `self`, `super` or `crate` means at a place."""
        source, scope = at.source, module_scope(at.source, at.scope)
        if keyword == "crate":
            return self.once(
                ("crate", source), lambda: tuple(map(self.module_of, self.crate_roots(source)))
            )
        if keyword == "self":
            owner = source.owner(scope)
            return (Value(owner) if owner else self.module_of(source),)
        outer = [Place(source, source.scopes[scope].parent)] if scope else self.parents(source)
        return self.each(outer or (), lambda place: self.relative_module("self", place))

    def is_visible(self, symbol: Symbol, at: Place) -> bool:
        """True too where the module tree is unknown."""
        traits = symbol.definition.traits
        if "private" not in traits and "crate" not in traits:
            return True
        source = symbol.source
        if source is at.source and "crate" in traits:
            return True
        if source is not at.source and source.is_dependency != at.source.is_dependency:
            return False
        if "crate" in traits:
            own, other = self.crate_roots(source), self.crate_roots(at.source)
            is_shared = source.folder.startswith(tuple(self._shared_folders))
            return is_shared or not own or not other or not set(own).isdisjoint(other)
        home = module_scope(source, symbol.definition.scope)
        ancestors = () if source is at.source else self.ancestors(at.source)
        return ancestors is None or any(
            place.source is source and _is_within(place, home) for place in (at, *ancestors)
        )


def _declarations(source: Source, name: str) -> Iterator[Symbol]:
    """The `mod`s that could load a file of this name."""
    for symbol in source.symbols():
        definition = symbol.definition
        is_declaration = definition.kind == "namespace" and not definition.body
        if is_declaration and (definition.name == name or definition.keywords):
            yield symbol


def _is_within(place: Place, outer: int) -> bool:
    scope = place.scope
    while scope > outer:
        scope = place.source.scopes[scope].parent
    return scope == outer
