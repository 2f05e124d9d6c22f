"""Finds Python modules: in the project's layouts, the standard library and site-packages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

import wm
from wm import UNKNOWN, Answer, Missing, Module, Op, Place, Source, Use, Value, Values
from wm_plugins.languages.python.environment import (
    Environment,
    declares_dependencies,
    find_environment,
    linked_folders,
    manifests,
    typeshed,
)

_PROJECT_FILES = {"pyproject.toml", "setup.py", "requirements.txt"}
_GENERATED = re.compile(r"_?version|.*_pb2(?:_grpc)?|__.*|.*local.*settings.*|.*settings.*local.*")
_IMPORT_TRICKS = re.compile(r"sys\.modules|meta_path|__path__|declare_namespace")


def serves_any_name(source: Source, scope: int) -> bool:
    return any("closed" not in x.definition.traits for x in source.declared(scope, "__getattr__"))


def _has_compiled(entries: Iterable[str], name: str) -> bool:
    listing = "/".join(("", *entries, ""))
    compiled = rf"/{re.escape(name)}\.(?:[^/]*\.)?(?:so|pyd|pyx|pyc|c|cpp|in)/"
    return f"/{name}." in listing and bool(re.search(compiled, listing))


class ModuleResolver(wm.Resolver):
    def environment(self, source: Source | None = None) -> Environment:
        """A dependency is read in the environment of the project file that led to it."""
        if source is None or source.is_dependency:
            return self.once(
                "environment", lambda: find_environment(self.code, self.code.root), _NONE
            )
        folder = source.folder
        found = self.once(
            ("environment", folder), lambda: find_environment(self.code, folder), _NONE
        )
        self.once("environment", lambda: found, _NONE)
        return found

    def is_environment_known(self, source: Source) -> bool:
        environment = self.environment(source)
        return environment.minor is not None and environment.is_the_projects

    def find_module(self, specifier: str, source: Source) -> Answer:
        self.environment(source)
        names = specifier.lstrip(".")
        level = len(specifier) - len(names)
        parts = names.split(".") if names else []
        if level:
            folder = source.file.rsplit("/", level)[0]
            modules: Values = (self._package(self._dotted_name(folder), [folder]),)
        else:
            first = parts.pop(0)
            modules = self.once(("top", first, source), partial(self._top_level, first, source))
        return self._descend(modules, parts)

    def modules_named(self, name: str) -> Answer:
        first, *rest = name.split(".")
        modules = self._top_level(first, None)
        if not modules:
            roots = {
                self._root_of(self.code.file(path)) for path in self.code.paths() if first in path
            }
            modules = tuple(self._in_folders(first, first, sorted(roots)))
        return self._descend(modules, rest)

    def module_name(self, source: Source) -> str:
        stem = source.file.removesuffix(self.language.suffix_of(source.file))
        return self._dotted_name(stem.removesuffix("/__init__"))

    def module_member(self, module: Module, name: str, use: Use) -> Answer:
        answer = super().module_member(module, name, use)
        submodules = self._submodules(module, name)
        own = tuple(
            x for x in wm.found(answer) if not (submodules and self._imports_itself(x, module))
        )
        if submodules and module.sources and module.sources[0].file.startswith(typeshed()):
            own = tuple(x for x in own if isinstance(x, Value) and x.symbol.kind != "variable")
        if own or submodules:
            return (*own, *submodules)
        is_lazy = any(serves_any_name(source, 0) for source in module.sources)
        return UNKNOWN if is_lazy else answer

    @property
    def builtins(self) -> wm.Source:
        source = self.code.source(f"{typeshed()}/builtins.pyi")
        assert source
        return source

    def global_name(self, name: str, source: Source, use: Use) -> Answer:
        things = wm.found(self.in_scope(Place(self.builtins), name, use))
        if name.startswith("__") or name in ("_", "reveal_type", "get_ipython", "display"):
            return UNKNOWN
        real = tuple(
            x
            for x in things
            if isinstance(x, Value) and x.symbol.kind != "import" and name[0] != "_"
        )
        return real or Missing(name)

    def libraries(self, source: Source) -> Sequence[wm.Library] | None:
        environment = self.environment(source)
        if not environment.site_packages and declares_dependencies(self.code, source.file):
            return None
        if not self.are_imports_found(source):
            return None
        folders = [typeshed(), environment.stdlib]
        for site in environment.site_packages:
            entries = self.code.entries(site)
            folders += [f"{site}/{n}" for n in entries if n.endswith(".py") or "." not in n]
        return [self.library_at(folder) for folder in folders]

    def are_imports_found(self, source: Source) -> bool:
        """Tests often reach a module of the project through `sys.path`, which is as good."""
        imports = (
            x for x in source.references if isinstance(x.expr, tuple) and x.expr[0] == Op.IMPORT
        )
        return all(
            self.lookup(x.expr, Place(source))
            or source.guards_at(x.line)
            or self.modules_named(x.expr[1].partition(".")[0])
            for x in imports
            if x.expr and not x.scope
        )

    def library_at(self, location: str) -> wm.Library:
        # Installers replace a package's files, which changes its folder.
        return wm.Library(location, wm.stamp(location) or "", (".py", ".pyi"))

    def package_of(self, source: Source) -> str:
        """The folder or file of the top-level package that a dependency's file belongs to."""
        if source.file.startswith(typeshed()):
            return typeshed()
        top = re.match(r".*/(?:site|dist)-packages/[^/]+", source.file)
        return top[0] if top else source.file

    def implementation(self, stub: Source) -> Source | None:
        """The real code behind a stub; None for a compiled module."""
        file = stub.file.replace(typeshed(), self.environment().stdlib).replace("-stubs/", "/")
        stem = file.removesuffix(".pyi")
        plain = stem.removesuffix("/__init__")
        candidates = (f"{stem}.py", f"{plain}.py", f"{plain}/__init__.py")
        return next(filter(None, map(self.code.source, candidates)), None)

    def may_appear(self, module: Module, name: str, source: Source) -> bool:
        """Whether a submodule that is not on disk could be built, generated or faked."""
        if _GENERATED.fullmatch(name):
            return True
        tops = (self.code.source(f"{self.package_of(x)}/__init__.py") for x in module.sources)
        for each in (*module.sources, *tops, source):
            if each and _IMPORT_TRICKS.search(self.code.text(each.file) or ""):
                return True
        folders = [x for x in module.folders if not self.code.project.index.is_dependency(f"{x}/")]
        if not folders:
            return False
        files = (f"{folder}/{name}{end}" for folder in folders for end in (".py", "/__init__.py"))
        mention = re.search(
            rf"[./\"']{re.escape(name)}(?:\.py)?[\"']", manifests(self.code, source.file)
        )
        return bool(mention) or self.code.is_ignored(*files)

    def _descend(self, modules: Values, names: Iterable[str]) -> Answer:
        for name in names:
            parents = [module for module in modules if isinstance(module, Module)]
            modules = tuple(each for parent in parents for each in self._submodules(parent, name))
            if not modules:
                if not parents or any(
                    wm.found(self.module_member(x, name, "value")) for x in parents
                ):
                    return UNKNOWN
                is_open = any(parent.is_open for parent in parents)
                return UNKNOWN if is_open else Missing(name, tuple(parents), "module")
        return modules

    def _submodules(self, module: Module, name: str) -> Values:
        if not module.folders:
            return UNKNOWN
        full = f"{module.name}.{name}".lstrip(".")
        found = self.once(
            ("submodule", full, module.folders),
            lambda: self._in_folders(full, name, module.folders),
            [],
        )
        return tuple(found[:1])

    def _top_level(self, name: str, source: Source | None) -> Values:
        """Every candidate, since which comes first depends on how the program is started."""
        if source and source.file.startswith(typeshed()):
            return tuple(self._in_folders(name, name, [typeshed()]))
        environment = self.environment(source)
        roots = [] if source and source.is_dependency else self._project_roots(source)
        own = self._in_folders(name, name, roots)
        modules = [x for x in own if not source or source not in x.sources or x.folders]
        modules += self._in_folders(name, name, [typeshed(), environment.stdlib])[:1]
        for site in environment.site_packages:
            modules += [
                *self._in_folders(name, f"{name}-stubs", [site]),
                *self._in_folders(name, name, [site]),
            ][:1]
        regular = [module for module in modules if module.sources or not module.folders]
        if regular:
            # An installed copy of the project's own package is older than the project.
            packages = [x for x in regular if x in own and x.folders and x.sources]
            is_stdlib = any(x.sources and x.sources[0].file.startswith(typeshed()) for x in regular)
            return tuple(packages if packages and not is_stdlib else regular)
        if not modules:
            return UNKNOWN
        folders = tuple(folder for module in modules for folder in module.folders)
        # Another distribution can add to a namespace package, or just share a folder's name.
        declared = source and re.search(
            rf"(?im)(?:^|[\"']){name}\b", manifests(self.code, source.file)
        )
        is_inside = source and any(source.file.startswith(f"{folder}/") for folder in folders)
        has_code = any(x.endswith(".py") for folder in folders for x in self.code.entries(folder))
        if declared and all(_PROJECT_FILES & self.code.entries(x).keys() for x in folders):
            return UNKNOWN  # an example that is named for a dependency which is not installed
        is_open = any(x.is_open for x in modules) or bool(declared and not (is_inside and has_code))
        return (Module(name, (), folders, is_open),)

    def _project_roots(self, source: Source | None) -> list[str]:
        file = source.file if source else f"{self.code.root}/"

        def roots() -> list[str]:
            above = [
                x
                for x in self.code.folders_above(file)
                if x == self.code.root or not self._is_package(x)
            ]
            nested = [
                f"{x}/{name}"
                for x in above
                for name in ("src", "lib")
                if self.code.entries(x).get(name)
            ]
            sites = self.environment(source).site_packages
            linked = [folder for site in sites for folder in linked_folders(self.code, site)]
            outer = [self.code.root.rpartition("/")[0]] if self._is_package(self.code.root) else []
            return list(dict.fromkeys([*above, *nested, *linked, *outer]))

        return self.once(("roots", file.rpartition("/")[0]), roots, [])

    def _in_folders(self, full_name: str, name: str, folders: Sequence[str]) -> list[Module]:
        regular, portions = [], []
        for folder in folders:
            entries = self.code.entries(folder)
            if entries.get(name) and self._is_package(f"{folder}/{name}"):
                regular.append(self._package(full_name, [f"{folder}/{name}"]))
            elif sources := self._sources(folder, name):
                regular.append(Module(full_name, sources))
            elif _has_compiled(entries, name):
                regular.append(Module(full_name, is_open=True))
            elif entries.get(name):
                portions.append(f"{folder}/{name}")
        return regular or ([self._package(full_name, portions)] if portions else [])

    def _package(self, name: str, folders: list[str]) -> Module:
        folder = folders[0]
        sources = self._sources(folder, "__init__")
        real = folder.replace(typeshed(), self.environment().stdlib).replace("-stubs", "")
        has_code = any(x.endswith(".py") for each in folders for x in self.code.entries(each))
        is_open = not sources and (
            self.code.project.index.is_dependency(f"{folder}/") or not has_code
        )
        return Module(name, sources, tuple(dict.fromkeys([*folders, real])), is_open)

    def _sources(self, folder: str, stem: str) -> tuple[Source, ...]:
        """A project's module is its code and its stub; a dependency's is its stub if it has one."""
        entries = self.code.entries(folder)
        files = [
            f"{folder}/{stem}{end}" for end in (".py", ".pyi") if entries.get(stem + end) is False
        ]
        if files and self.code.project.index.is_dependency(files[0]):
            files = files[-1:]
        return tuple(filter(None, map(self.code.source, files)))

    def _is_package(self, folder: str) -> bool:
        entries = self.code.entries(folder)
        return "__init__.py" in entries or "__init__.pyi" in entries

    def _root_of(self, path: str) -> str:
        """The folder that a file or package is imported from."""
        above = list(self.code.folders_above(path)) or [path.rpartition("/")[0]]
        marked = (x for x in above if x == typeshed() or x.endswith(("-packages", "/src")))
        packages = [folder for folder in above if self._is_package(folder)]
        if root := next((x for x in marked if not self._is_package(x)), None):
            return root
        return (
            packages[-1].rpartition("/")[0]
            if packages and packages[-1] != self.code.root
            else above[-1]
        )

    def _dotted_name(self, path: str) -> str:
        return (
            path.removeprefix(self._root_of(path))
            .strip("/")
            .replace("-stubs", "")
            .replace("/", ".")
        )

    def _imports_itself(self, thing: wm.Thing, module: Module) -> bool:
        """As `from . import x` does in a package's `__init__.py`."""
        if not isinstance(thing, Value) or thing.symbol.kind not in wm.FORWARDING_KINDS:
            return False
        value = thing.symbol.definition.value
        if not isinstance(value, tuple) or value[0] != Op.MEMBER:
            return False
        owners = wm.found(self.lookup(value[1], Place(thing.symbol.source)))
        return any(isinstance(x, Module) and x.sources == module.sources for x in owners)


_NONE = Environment("")
