"""Finds Go packages and the names in them.

Files for every platform and build tag count, so a name is missing only if no build has it.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

import wm
from wm import UNKNOWN, Answer, Missing, Module, Op, Place, Source, Symbol, Use, Value
from wm_plugins.languages.go.builds import Build
from wm_plugins.languages.go.catalogue import Catalogue
from wm_plugins.languages.go.manifests import release
from wm_plugins.languages.go.outliner import PACKAGE, likely_name

_IMPORTERS_TRIED = 8
_NOT_IMPORTED = ("main", "documentation")
# What a generator reads, and how the name of what it writes ends.
_GENERATED_FROM = {".proto": ".pb.go", ".templ": "_templ.go", ".qtpl": ".qtpl.go", ".swig": "/"}


def package_name(source: Source) -> str:
    first = source.definitions[0] if source.definitions else None
    return first.signature if first and first.name == PACKAGE else ""


def is_marked(source: Source, trait: str) -> bool:
    return bool(package_name(source)) and trait in source.definitions[0].traits


def is_test(source: Source) -> bool:
    return source.file.endswith("_test.go")


class PackageResolver(wm.Resolver):
    def __init__(self, code: wm.Snapshot, language: wm.Language) -> None:
        super().__init__(code, language)
        # What a dependency imports is decided by the module that imported it.
        self._builds: dict[str, Build] = {}
        self._import_paths: dict[str, str] = {}
        # Not through `once`, which gives up when it is deep: an empty list here would be a "no".
        self._packages: dict[tuple[str, str, bool], Module] = {}
        self._files = cache(self._read_files)
        self._catalogue = cache(lambda folder: Catalogue(code, folder, self._listed(folder, "")))
        self.declared_in = cache(self._find_declared)

    def build_in(self, folder: str) -> Build:
        if folder not in self._builds:
            above = self.code.folders_above(f"{folder}/go.mod")
            home = next((x for x in above if self.code.is_file(f"{x}/go.mod")), None)
            is_own = home is None or home == folder
            self._builds[folder] = Build(self.code, home) if is_own else self.build_in(str(home))
        return self._builds[folder]

    def is_environment_known(self, source: Source) -> bool:
        return self.build_in(source.folder).is_exact

    def needs_newer_release(self, source: Source) -> bool:
        """Whether a build tag keeps a file for a later Go than the one that is read."""
        toolchain = self.build_in(source.folder).toolchain
        installed = release(toolchain.version) if toolchain else ()
        tags = source.definitions[0].traits if package_name(source) else ()
        return bool(installed) and any(release(tag) > installed for tag in tags)

    def module_name(self, source: Source) -> str:
        folder = source.folder
        if folder in self._import_paths:
            return self._import_paths[folder]
        build = self.build_in(folder)
        rest = folder.removeprefix(build.folder or self.code.root)
        module = "" if build.manifest.module == "std" else build.manifest.module
        return f"{module}{rest}".strip("/") or package_name(source)

    # Imports

    def find_module(self, specifier: str, source: Source) -> Answer:
        if specifier.startswith("."):
            folder = posixpath.normpath(f"{source.folder}/{specifier}")
            return self._imported(specifier, folder, has_tests=False)
        tested = source.folder if is_test(source) else None
        return self._find(specifier, self.build_in(source.folder), tested)

    def _find(self, path: str, build: Build, tested: str | None = None) -> Answer:
        is_well_formed = path != "C" and {"", ".", ".."}.isdisjoint(path.split("/"))
        place = build.locate(path) if is_well_formed else None
        if place is None:
            return UNKNOWN
        folder, home = place
        if self.code.entries(folder):
            if self.code.project.index.is_dependency(f"{folder}/"):
                self._builds.setdefault(folder, build)
                self._import_paths[folder] = path
            return self._imported(path, folder, has_tests=folder == tested)
        # Under another module's path there may be a module that is not required yet.
        is_standard = build.toolchain is not None and home == build.toolchain.folder
        parent = folder.rpartition("/")[0]
        if home in build.main or (is_standard and parent != home and self.code.entries(parent)):
            owner = Module(path.rpartition("/")[0], folders=(parent,))
            is_generated = home in build.main and self.code.is_ignored(f"{folder}/doc.go")
            if not is_generated:
                return Missing(path.rpartition("/")[2], (owner,), "module")
        return UNKNOWN

    def _imported(self, path: str, folder: str, *, has_tests: bool) -> Answer:
        if self.code.project.index.is_dependency(f"{folder}/"):
            sources = self._sample(folder)
        else:
            sources = self.importable(folder)
            names = set(map(package_name, sources))
            tests = self._files(folder, "_test") if has_tests else ()
            sources += tuple(x for x in tests if package_name(x) in names)
        is_open = self.awaits_generation(folder)
        return (Module(path, sources, is_open=is_open),) if sources else UNKNOWN

    def modules_named(self, name: str) -> Answer:
        code = self.code
        folders = {code.file(x).rpartition("/")[0] for x in code.paths() if x.endswith(".go")}
        answers: list[Answer] = []
        for folder in sorted(x for x in folders if likely_name(x) == name):
            for source in self._files(folder, "")[:1]:
                answers.append(self._imported(self.module_name(source), folder, has_tests=False))
        imports = (
            (symbol.definition.value, Place(source))
            for source in code.search(self.language, uses=name)
            for symbol in source.declared(0, name)
            if symbol.kind == "import"
        )
        answers += [self.evaluate(*each) for each in islice(imports, _IMPORTERS_TRIED)]
        for build in dict.fromkeys(map(self.build_in, sorted(folders))):
            paths = [name, *(x for x in build.modules if likely_name(x) == name)]
            answers += [self._find(path, build) for path in paths]
            if not any(map(wm.found, answers)):
                answers += [self._find(x, build) for x in self._standard_paths(name, build)]
        return wm.found(self.any_of(answers, name, ()))

    def _standard_paths(self, name: str, build: Build) -> Iterator[str]:
        root = build.toolchain.folder if build.toolchain else None
        for parent in self.code.entries(root) if root else ():
            if parent not in ("cmd", "internal") and self.code.is_folder(f"{root}/{parent}/{name}"):
                yield f"{parent}/{name}"

    def libraries(self, source: Source) -> Sequence[wm.Library] | None:
        build = self.build_in(source.folder)
        if not build.toolchain or not self.are_imports_found(source):
            return None
        # A module that has not been downloaded is one that no build has needed.
        versions = {build.modules[name]: version for name, version in build.required.items()}
        versions[build.toolchain.folder] = build.toolchain.version
        # A library's `test` folders are passed over, but a Go package may well have that name.
        versions |= {x: wm.stamp(x) or "" for x in self._import_paths if "/test/" in f"{x}/"}
        return [
            wm.Library(folder, version, (".go",))
            for folder, version in versions.items()
            if self.code.project.index.is_dependency(f"{folder}/") and self.code.entries(folder)
        ]

    # The files of a package

    def _listed(self, folder: str, kind: str) -> list[str]:
        """`kind` is "_test" for the tests, and empty for the rest."""
        names = (name for name, is_folder in self.code.entries(folder).items() if not is_folder)
        built = (name for name in names if name.endswith(".go") and name[0] not in "._")
        return sorted(f"{folder}/{x}" for x in built if x.endswith("_test.go") == bool(kind))

    def _read_files(self, folder: str, kind: str) -> list[Source]:
        operation, sources = wm.current_operation(), []
        for file in self._listed(folder, kind):
            operation.check_time()
            sources.append(self.code.source(file))
        return [source for source in sources if source]

    def importable(self, folder: str) -> tuple[Source, ...]:
        """Without the generators and examples that share a package's folder."""
        sources = [x for x in self._files(folder, "") if not is_marked(x, "ignored")]
        return tuple(x for x in sources if package_name(x) not in _NOT_IMPORTED) or tuple(sources)

    def _sample(self, folder: str) -> tuple[Source, ...]:
        """A dependency's package is stood for by one file; its catalogue finds the others."""
        for source in filter(None, map(self.code.source, self._listed(folder, ""))):
            is_built = not is_marked(source, "ignored")
            if is_built and package_name(source) not in ("", *_NOT_IMPORTED):
                return (source,)
        return ()

    def package_of(self, source: Source, *, has_tests: bool = False) -> Module:
        """The package as one of its own files sees it."""
        folder, name = source.folder, package_name(source)
        has_tests = has_tests or is_test(source)
        key = (folder, name, has_tests)
        if key not in self._packages:
            own = [source]
            if not source.is_dependency:
                tests = self._files(folder, "_test") if has_tests else []
                own = [x for x in self._files(folder, "") + tests if package_name(x) in (name, "")]
            is_open = not name or source not in own or self.awaits_generation(folder)
            self._packages[key] = Module(self.module_name(source), tuple(own), is_open=is_open)
        return self._packages[key]

    def awaits_generation(self, folder: str) -> bool:
        """Whether a folder holds a generator's input but not its output."""
        names = self.code.entries(folder)
        inputs = {x[x.rfind(".") :] for x in names if not x.endswith(".go")}
        outputs = (_GENERATED_FROM[suffix] for suffix in inputs & _GENERATED_FROM.keys())
        return any(not any(x.endswith(output) for x in names) for output in outputs)

    # The names of a package

    def _candidates(self, package: Module, name: str) -> Iterable[Source]:
        if not package.sources or not package.sources[0].is_dependency:
            return package.sources
        names = ("", package_name(package.sources[0]))
        sources = self._catalogue(package.sources[0].folder).sources_with(name)
        return (x for x in sources if package_name(x) in names and not is_marked(x, "ignored"))

    def _find_declared(self, package: Module, name: str) -> list[Symbol]:
        """Everything of this name at the top of the files, sets of methods included."""
        symbols: list[Symbol] = []
        for source in self._candidates(package, name):
            if name in source.names.get(0, ()):
                symbols += source.declared(0, name)
                # Dozens of platforms can each have a huge file of the same constants.
                if source.is_dependency and symbols[-1].signature.startswith("const "):
                    break
        return symbols

    def may_hide(self, package: Module, name: str) -> bool:
        return package.is_open or any(x.may_hide(0, name) for x in self._candidates(package, name))

    def module_member(self, module: Module, name: str, use: Use) -> Answer:
        symbols = self.declared_in(module, name)
        if things := tuple(Value(x) for x in symbols if x.kind not in ("import", "extension")):
            return things
        return UNKNOWN if self.may_hide(module, name) else Missing(name, (module,))

    def import_named(self, name: str, source: Source) -> Answer:
        """Only its own files say what a package is called, so an absent one may have any name."""
        answer: Answer = Missing(name)
        for symbol in source.declared(0):
            if "unnamed" in symbol.definition.traits:
                names = self.names_of_import(symbol)
                if names is None:
                    answer = UNKNOWN
                elif name in names:
                    return (Value(symbol),)
        return answer

    def names_of_import(self, symbol: Symbol) -> set[str] | None:
        """What an import without an alias is called; None if that cannot be known."""
        expr = symbol.definition.value
        assert isinstance(expr, tuple) and expr[0] == Op.IMPORT
        for module in self.evaluate(expr, Place(symbol.source)):
            return {package_name(x) for x in wm.sources_of(module)[:1]} - {""} or None
        is_standard = (
            "." not in expr[1] and expr[1].count("/") < 2 and expr[1].endswith(symbol.name)
        )
        own = self.build_in(symbol.source.folder).modules
        return {symbol.name} if is_standard and expr[1].partition("/")[0] not in own else None
